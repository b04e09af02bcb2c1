import { basename, dirname } from "node:path";
import ts from "typescript";
import { walk } from "./program.ts";

/** What becomes a target: a function with a body, or a class, which stands for its constructor. */
export type Callable = ts.FunctionLikeDeclaration | ts.ClassLikeDeclaration;

export function isCallable(node: ts.Node): node is Callable {
  return (
    ts.isClassLike(node) ||
    (ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node) && "body" in node && node.body !== undefined)
  );
}

/** In source order, outer before inner. A callable's place in this list is its target's index. */
export function callablesOf(file: ts.SourceFile): Callable[] {
  const found: Callable[] = [];
  walk(file, (node) => isCallable(node) && found.push(node));
  return found;
}

function constructorOf(node: ts.ClassLikeDeclaration): ts.ConstructorDeclaration | undefined {
  return node.members.filter(ts.isConstructorDeclaration).find((member) => member.body);
}

/** The code that runs when the callable is called. */
export function codeOf(node: Callable): ts.FunctionLikeDeclaration | undefined {
  return ts.isClassLike(node) ? constructorOf(node) : node;
}

/** Visits a function's own nodes, not those of the functions inside it. */
export function walkOwn(code: ts.FunctionLikeDeclaration | undefined, visit: (node: ts.Node) => void): void {
  const step = (node: ts.Node): void => {
    if (isCallable(node)) return;
    visit(node);
    node.forEachChild(step);
  };
  if (code?.body) step(code.body);
}

export function returnedExpressions(code: ts.FunctionLikeDeclaration | undefined): ts.Expression[] {
  if (code?.body && !ts.isBlock(code.body)) return [code.body];
  const found: ts.Expression[] = [];
  walkOwn(code, (node) => ts.isReturnStatement(node) && node.expression && found.push(node.expression));
  return found;
}

export function isPrivate(node: ts.Declaration): boolean {
  const name = ts.getNameOfDeclaration(node);
  return (
    (name !== undefined && ts.isPrivateIdentifier(name)) ||
    (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) !== 0
  );
}

/** An identifier made from a file's name, for what it exports without a name. */
export function nameFromPath(path: string): string {
  const stem = basename(path).replace(/\..*/, "");
  const words = (stem === "index" ? basename(dirname(path)) : stem).split(/[^\p{L}\d]+/u).filter(Boolean);
  const name = words
    .map((word, index) => (index === 0 ? word : word.replace(/^./u, (first) => first.toUpperCase())))
    .join("");
  return isIdentifier(name) ? name : "subject";
}

export function isIdentifier(name: string): boolean {
  if (!/^[\p{L}_$][\p{L}\d_$]*$/u.test(name)) return false;
  const keyword = ts.identifierToKeywordKind(ts.factory.createIdentifier(name));
  return name !== "await" && (keyword === undefined || keyword > ts.SyntaxKind.LastFutureReservedWord);
}

/** The name that a reader would call it by, and that of the class or object which it belongs to. */
export function nameOf(node: Callable): { name: string; owner?: string } {
  const holder = ts.isClassElement(node) || ts.isObjectLiteralElement(node) ? node : outside(node);
  if (ts.isClassElement(holder) && ts.isClassLike(holder.parent)) {
    return { name: holder.name?.getText() ?? "", owner: nameOf(holder.parent).name };
  }
  if (ts.isObjectLiteralElement(holder)) {
    return {
      name: holder.name?.getText().replace(/^["']|["']$/g, "") ?? "",
      owner: ownerIn(boundName(outside(holder.parent)) ?? ""),
    };
  }
  const bound = boundName(holder) ?? "";
  const name = /^(module\.)?exports(\.default)?$|^default$/.test(bound) ? undefined : bound.split(".").at(-1);
  const fallback = bound === "" ? "(anonymous)" : nameFromPath(node.getSourceFile().fileName);
  const isDefault = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Default;
  return {
    name: name || node.name?.getText() || (isDefault ? nameFromPath(node.getSourceFile().fileName) : fallback),
    owner: ownerIn(bound.split(".").slice(0, -1).join(".")),
  };
}

function ownerIn(path: string): string | undefined {
  return path.split(".").findLast((part) => !/^(module|exports|prototype|default|this|)$/.test(part));
}

/** The node that holds an expression, past brackets and type assertions. */
function outside(node: ts.Node): ts.Node {
  const { parent } = node;
  return ts.isParenthesizedExpression(parent) || ts.isAsExpression(parent) || ts.isSatisfiesExpression(parent)
    ? outside(parent)
    : parent;
}

function boundName(holder: ts.Node): string | undefined {
  if (ts.isVariableDeclaration(holder)) return holder.name.getText();
  if (ts.isExportAssignment(holder)) return "default";
  return ts.isBinaryExpression(holder) && holder.operatorToken.kind === ts.SyntaxKind.EqualsToken
    ? holder.left.getText()
    : undefined;
}
