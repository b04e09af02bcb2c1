import ts from "typescript";
import { MAKES_BY_CALL, MAKES_BY_NEW } from "../../probe/manifest.ts";
import { decoratorsOf } from "../decorators.ts";
import { type Analysis, walk } from "../program.ts";
import { type Binding, bindingsOf, type Call, callOf, membersAfter, mentionsIn } from "./bindings.ts";
import type { Reach } from "./reach.ts";

const PURE = /^(is[A-Z]\w*|Types|Schema|ObjectId|\w*(Error|Exception))$/;
const ROUTING = /^(get|post|put|patch|delete|all|use)$/;
const COLLABORATOR =
  /(^db|Db|DB|database|repo|repository|store|dao|model|client|service|gateway|mailer|sender|notifier|queue|cache|api|prisma|pool|bus|publisher)$/i;

/** A place where the source uses something of a collaborator's. */
export interface Site {
  /** As the source spells it. */
  name: string;
  path: string[];
  node: ts.Node;
  /** Absent where it is only handed to a router. */
  call?: Call;
  isMiddleware?: boolean;
}

/** How the source uses one import. */
export interface ImportUse {
  binding: Binding;
  sites: Site[];
  /** The exports of which something is needed as it really is. */
  real: string[];
}

export function importUses(analysis: Analysis, reach: Reach): ImportUse[] {
  const { file, checker } = analysis;
  const mentions = mentionsIn(file);
  const usesOf = (name: ts.Identifier): ts.Identifier[] =>
    mentions.filter(
      (node) =>
        node.text === name.text &&
        (ts.isShorthandPropertyAssignment(node.parent) ||
          checker.getSymbolAtLocation(node) === checker.getSymbolAtLocation(name)),
    );
  return bindingsOf(file).map((binding) => {
    const use: ImportUse = { binding, sites: [], real: [] };
    const follow = (node: ts.Identifier, before: string[]): void => {
      const { names, end } = membersAfter(node);
      const path = [...before, ...names];
      const call = callOf(end);
      const site = { name: [node.text, ...names].join("."), path, node, call };
      const isOutward = reach.through(binding.specifier, path[0], file) && !path.some((name) => PURE.test(name));
      const made = call && ts.isVariableDeclaration(call.parent) ? call.parent.name : undefined;
      const maker = call && ts.isNewExpression(call) ? MAKES_BY_NEW : MAKES_BY_CALL;
      if (isOutward && isMiddleware(call ?? end)) {
        use.sites.push({ ...site, path: call ? [...path, maker] : path, call: undefined, isMiddleware: true });
      } else if (isOutward && call && ts.findAncestor(node, ts.isFunctionLike)) {
        use.sites.push(site);
      } else if (isOutward && made && ts.isIdentifier(made) && usesOf(made).every(isCalledLater)) {
        for (const inner of usesOf(made)) follow(inner, [...path, maker]);
      } else {
        use.real.push(path[0] ?? "");
      }
    };
    for (const node of usesOf(binding.local)) follow(node, binding.path);
    return use;
  });
}

function isCalledLater(node: ts.Node): boolean {
  return ts.findAncestor(node, ts.isFunctionLike) !== undefined && callOf(membersAfter(node).end) !== undefined;
}

/** Whether it stands before a route's handler, or is a guard that a whole router uses. */
function isMiddleware(node: ts.Node): boolean {
  const { parent } = node;
  if (!ts.isCallExpression(parent) || !ts.isPropertyAccessExpression(parent.expression)) return false;
  const { name, expression: owner } = parent.expression;
  if (!ROUTING.test(name.text) || !/^\w*(router|app|routes)\b/i.test(owner.getText())) return false;
  if (name.text === "use")
    return /auth|protect|guard|require|verify|jwt/i.test(node.getText()) && !/rout/i.test(node.getText());
  return parent.arguments.slice(0, -1).some((argument) => argument === node);
}

export function fetchSites({ file, checker }: Analysis): Site[] {
  return mentionsIn(file).flatMap((node) => {
    const call = node.text === "fetch" ? callOf(node) : undefined;
    const isShadowed = call && checker.getSymbolAtLocation(node)?.declarations?.[0]?.getSourceFile() === file;
    return call && !isShadowed ? [{ name: "fetch", path: ["fetch"], node, call }] : [];
  });
}

/** Whether a container such as NestJS's supplies it: an object that the constructor of a decorated class takes. */
export function isProvided(param: ts.ParameterDeclaration, checker: ts.TypeChecker): boolean {
  if (!ts.isConstructorDeclaration(param.parent) || !param.type || !ts.isTypeReferenceNode(param.type)) return false;
  if (decoratorsOf(param.parent.parent).length + decoratorsOf(param).length === 0) return false;
  const type = checker.getTypeAtLocation(param);
  const isMethod = (member: ts.Symbol): boolean => checker.getTypeOfSymbol(member).getCallSignatures().length > 0;
  // A type from a package that is not installed, or that has none, is `any`.
  if (type.flags & ts.TypeFlags.Any) return true;
  const isBuiltIn = /^(?:Array|ReadonlyArray|Map|Set|Date)$/.test(type.symbol?.name ?? "");
  return !isBuiltIn && (type.flags & ts.TypeFlags.Object) !== 0 && type.getProperties().some(isMethod);
}

/** The calls on a parameter that is a collaborator. None where it is anything else. */
export function injectedSites(param: ts.ParameterDeclaration, provided: boolean): Site[] {
  const name = param.name.getText();
  if (!ts.isIdentifier(param.name) || param.dotDotDotToken) return [];
  if (!provided && !COLLABORATOR.test(name) && !COLLABORATOR.test(param.type?.getText() ?? "")) return [];
  const starts: ts.Node[] = mentionsIn(param.parent).filter(({ text }) => text === name);
  const kept = starts.find(
    ({ parent }) => ts.isBinaryExpression(parent) && /^this\.#?\w+$/.test(parent.left.getText()),
  );
  const field = kept ? (kept.parent as ts.BinaryExpression).left.getText() : `this.${name}`;
  if (ts.isConstructorDeclaration(param.parent))
    walk(
      param.parent.parent,
      (node) => ts.isPropertyAccessExpression(node) && node.getText() === field && starts.push(node),
    );
  const sites: Site[] = [];
  for (const node of starts) {
    const { names: path, end } = membersAfter(node);
    const call = callOf(end);
    if (call && path.length > 0) sites.push({ name: [name, ...path].join("."), path, node, call });
    else if (!provided && node.parent !== kept?.parent) return [];
  }
  // What is never waited for is no database and no network.
  return provided || sites.some(({ call }) => call && ts.isAwaitExpression(call.parent)) ? sites : [];
}
