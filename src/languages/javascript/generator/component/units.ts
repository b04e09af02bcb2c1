import ts from "typescript";
import { type Callable, isCallable } from "../functions.ts";
import { type Analysis, walk } from "../program.ts";

/** An export that React calls, and the function or class behind it. */
export interface Found {
  kind: "component" | "hook";
  exported: string;
  name: string;
  symbol: ts.Symbol;
  node: Callable;
}

export const HOOK = /^use[A-Z]/;

export function isJsx(node: ts.Node): boolean {
  return ts.isJsxElement(node) || ts.isJsxSelfClosingElement(node) || ts.isJsxFragment(node);
}

export function holds(root: ts.Node, test: (node: ts.Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => {
    found ||= test(node);
  });
  return found;
}

/** Whether a file may hold a component or a hook, judged cheaply, so that other files pay nothing. */
export function mayUseReact({ fileName, text }: ts.SourceFile): boolean {
  return /x$/.test(fileName) || /["']react["']|\buse[A-Z]\w*[(<]|<\/|\/>/.test(text);
}

export function declarationOf(checker: ts.TypeChecker, symbol: ts.Symbol | undefined): ts.Declaration | undefined {
  return symbol && (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol).valueDeclaration;
}

export function exportsOf(checker: ts.TypeChecker, file: ts.SourceFile): ts.Symbol[] {
  const module = checker.getSymbolAtLocation(file);
  return module ? checker.getExportsOfModule(module) : [];
}

export function unitsOf({ checker, file }: Analysis): Found[] {
  const found: Found[] = [];
  const defaultLast = (a: ts.Symbol, b: ts.Symbol): number =>
    Number(a.name === "default") - Number(b.name === "default");
  for (const symbol of exportsOf(checker, file).sort(defaultLast)) {
    const node = callableBehind(checker, declarationOf(checker, symbol));
    if (!node || node.getSourceFile() !== file || found.some((other) => other.node === node)) continue;
    const variable = ts.findAncestor(node, ts.isVariableDeclaration);
    const name = symbol.name === "default" ? ((node.name ?? variable?.name)?.getText() ?? "Component") : symbol.name;
    const callsHook = holds(
      node,
      (inner) => ts.isCallExpression(inner) && /(^|\.)use([A-Z]\w*)?$/.test(inner.expression.getText()),
    );
    const isComponent = ts.isClassLike(node)
      ? /Component\b/.test(node.heritageClauses?.[0]?.getText() ?? "")
      : /^[A-Z]/.test(name) && (holds(node, isJsx) || callsHook);
    if (isComponent || (HOOK.test(name) && callsHook))
      found.push({ kind: isComponent ? "component" : "hook", exported: symbol.name, name, symbol, node });
  }
  return found;
}

/** Looks through variables, and through wrappers such as `memo`, `forwardRef` and `connect(…)`. */
function callableBehind(checker: ts.TypeChecker, node: ts.Node | undefined, depth = 0): Callable | undefined {
  if (!node || depth > 8) return undefined;
  const next = (inner: ts.Node | undefined): Callable | undefined => callableBehind(checker, inner, depth + 1);
  if (isCallable(node)) return node;
  if (ts.isVariableDeclaration(node)) return next(node.initializer);
  if (ts.isIdentifier(node)) return next(declarationOf(checker, checker.getSymbolAtLocation(node)));
  if (ts.isCallExpression(node)) return next(node.arguments[0]);
  return ts.isExportAssignment(node) || ts.isAsExpression(node) || ts.isParenthesizedExpression(node)
    ? next(node.expression)
    : undefined;
}

/** The texts that stand alone in an element of the markup. */
export function textsOf(file: ts.SourceFile): string[] {
  const texts = new Set<string>();
  walk(file, (node) => {
    const [only, other] = ts.isJsxElement(node) ? node.children : [];
    if (only && !other && ts.isJsxText(only) && /^[^&]*\w[^&]*$/.test(only.text.slice(0, 200)))
      texts.add(only.text.trim().replace(/\s+/g, " "));
  });
  return [...texts];
}

export function literalsOf(file: ts.SourceFile): string[] {
  const texts = new Set<string>();
  walk(file, (node) => {
    if (ts.isJsxText(node) || ts.isStringLiteralLike(node)) texts.add(node.text.trim().replace(/\s+/g, " "));
  });
  return [...texts];
}
