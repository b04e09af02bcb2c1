import ts from "typescript";
import type { Target } from "../../../../model/generator.ts";
import type { Route } from "../../probe/manifest.ts";
import type { Callable } from "../functions.ts";
import { type Analysis, walk } from "../program.ts";
import type { Usage } from "../usage.ts";
import { definitionOf } from "./bindings.ts";
import { assignedIn, errorParam, isHandler, requestParams } from "./request-shapes.ts";
import { Schemas } from "./schemas.ts";

const METHOD = /^(get|post|put|patch|delete|all)$/;

/** Where a handler is reached, as the source shows it. */
interface Place {
  handler: ts.FunctionLikeDeclaration;
  exported: string[] | undefined;
  /** For one that the file puts on a router. */
  mount?: { method: string; path: string; before: readonly ts.Node[] };
}

/** Turns the targets that are Express handlers into routes, whose parameters are the parts of a request. */
export function describeRoutes(
  analysis: Analysis,
  callables: readonly Callable[],
  targets: readonly Target[],
  usage: Usage,
  isStubbed: (node: ts.Node) => boolean,
): Route[] {
  const { checker } = analysis;
  const places = [...mountedIn(analysis), ...callables.flatMap(standingAlone)];
  return callables.flatMap((node, index): Route[] => {
    const place = places.find(({ handler }) => handler === node);
    if (!place) return [];
    const { handler, exported, mount } = place;
    const target = targets[index] as Target;
    const name = mount ? `${mount.method.toUpperCase()} ${mount.path}` : (exported?.at(-1) ?? "default");
    Object.assign(target, { role: "subject", kind: "function", className: undefined }, name !== "default" && { name });
    const blocker = blockerOf(place);
    if (blocker || !exported) {
      target.blocker = blocker;
      return [];
    }
    const before = mount?.before.filter((one) => !isStubbed(one)) ?? [];
    const functions = [handler, ...before.flatMap((one) => middlewareIn(checker, one))];
    const pathNames = mount && [...mount.path.matchAll(/:(\w+)/g)].map(([, param = ""]) => param);
    const schemas = new Schemas(checker).partsIn([...before, handler]);
    target.params = requestParams({ functions, pathNames, schemas }, usage);
    if (handler.parameters.length === 4) target.params.push(errorParam(handler, usage));
    const parts = target.params.map((param) => param.name);
    const [{ shape: inPath } = { shape: undefined }] = target.params.filter((param) => param.name === "params");
    const path = `/${inPath?.k === "record" ? inPath.fields.map((field) => `:${field.name}`).join("/") : ""}`;
    const passesOn = !mount && /\bnext\(\)/.test(handler.getText()) ? assignedIn(handler.getText()) : undefined;
    const method = mount?.method ?? (parts.includes("body") ? "post" : "get");
    return [{ target: index, exported, parts, passesOn, method, path: mount?.path ?? path, isMounted: Boolean(mount) }];
  });
}

function blockerOf({ exported, mount }: Place): string | undefined {
  if (!exported) return "its router is not exported from the top level of the file";
  return mount && /[*({]/.test(mount.path) ? "its path is a pattern, for which testloop makes no URL" : undefined;
}

function mountedIn({ file, checker }: Analysis): Place[] {
  const places: Place[] = [];
  walk(file, (node) => {
    if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return;
    const method = node.expression.name.text;
    if (!METHOD.test(method)) return;
    let [path]: readonly ts.Expression[] = node.arguments;
    let router: ts.Expression = node.expression.expression;
    for (
      ;
      ts.isCallExpression(router) && ts.isPropertyAccessExpression(router.expression);
      router = router.expression.expression
    )
      if (router.expression.name.text === "route") [path] = router.arguments;
    const handler = unwrapped(checker, node.arguments.at(-1));
    if (!path || !ts.isStringLiteralLike(path) || !path.text.startsWith("/") || !handler) return;
    const made = definitionOf(checker, router);
    if (!ts.isIdentifier(router) || !(isHandler(handler) || /express|Router/.test(made.getText()))) return;
    const before = [...usedBy(router.text, file), ...node.arguments.slice(0, -1)];
    const exported = ts.findAncestor(node, ts.isFunctionLike) ? undefined : exportOf(router.text, file);
    places.push({ handler, exported, mount: { method: method === "all" ? "get" : method, path: path.text, before } });
  });
  return places;
}

/** The middleware that every route of a router passes. */
function usedBy(router: string, file: ts.SourceFile): ts.Node[] {
  return file.statements.flatMap((statement) => {
    const call = ts.isExpressionStatement(statement) ? statement.expression : undefined;
    return call && ts.isCallExpression(call) && call.expression.getText() === `${router}.use`
      ? [...call.arguments]
      : [];
  });
}

/** The function that an expression names, or hands to a wrapper such as `asyncHandler`. */
function unwrapped(checker: ts.TypeChecker, node: ts.Node | undefined): ts.FunctionLikeDeclaration | undefined {
  const defined = node && definitionOf(checker, node);
  const inner = defined && ts.isCallExpression(defined) ? defined.arguments.at(-1) : defined;
  return inner && (ts.isFunctionExpression(inner) || ts.isArrowFunction(inner) || ts.isFunctionDeclaration(inner))
    ? inner
    : undefined;
}

function middlewareIn(checker: ts.TypeChecker, node: ts.Node): ts.FunctionLikeDeclaration[] {
  const found: ts.FunctionLikeDeclaration[] = [];
  for (const part of ts.isCallExpression(node) ? [node.expression, ...node.arguments] : [node])
    walk(definitionOf(checker, part), (inner) => isHandler(inner) && inner.parameters.length < 4 && found.push(inner));
  return found;
}

/** An exported handler or middleware, which a test mounts itself. */
function standingAlone(handler: Callable): Place[] {
  if (!isHandler(handler) || ts.findAncestor(handler.parent, (one) => ts.isFunctionLike(one) || ts.isClassLike(one)))
    return [];
  const value = ts.isCallExpression(handler.parent) ? handler.parent : handler;
  const exported = exportOfValue(value);
  return exported ? [{ handler, exported }] : [];
}

function exportOfValue(value: ts.Node): string[] | undefined {
  const file = value.getSourceFile();
  const holder = ts.isFunctionDeclaration(value) || ts.isMethodDeclaration(value) ? value : value.parent;
  if (ts.isExportAssignment(holder)) return holder.isExportEquals ? [] : ["default"];
  if (ts.isBinaryExpression(holder) && holder.right === value) {
    const match = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(holder.left.getText());
    return match ? match.slice(1).filter(Boolean) : undefined;
  }
  if (ts.isVariableDeclaration(holder) || ts.isFunctionDeclaration(holder)) {
    const flags = ts.getCombinedModifierFlags(holder);
    const name = holder.name?.getText() ?? "";
    if (flags & ts.ModifierFlags.Export) return [flags & ts.ModifierFlags.Default ? "default" : name];
    return exportOf(name, file);
  }
  if (!ts.isObjectLiteralElement(holder) || !holder.name) return undefined;
  const outer = exportOfValue(holder.parent);
  return outer && [...outer, holder.name.getText()];
}

/** The way from the module to a variable of its top level. */
function exportOf(name: string, file: ts.SourceFile): string[] | undefined {
  let found: string[] | undefined;
  walk(file, (node) => {
    if (found || !ts.isIdentifier(node) || node.text !== name) return;
    const { parent } = node;
    if (ts.isExportSpecifier(parent)) found = [parent.name.text];
    else if (ts.isVariableDeclaration(parent))
      found =
        parent.name === node && ts.getCombinedModifierFlags(parent) & ts.ModifierFlags.Export ? [name] : undefined;
    else if (!ts.isFunctionDeclaration(parent) && !ts.findAncestor(node, ts.isFunctionLike))
      found = exportOfValue(node);
  });
  return found;
}
