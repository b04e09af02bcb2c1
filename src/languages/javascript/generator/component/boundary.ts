import { posix } from "node:path";
import ts from "typescript";
import { type Analysis, importsOf, isOwn, walk } from "../program.ts";
import { isOutwardPackage, Reach } from "../services/reach.ts";
import { isPromised } from "../services/results.ts";
import { declarationOf, exportsOf, HOOK, holds } from "./units.ts";

const DATA_PACKAGE = /query|^swr\b|apollo|^urql$/;
const DATA_HOOK = /^use(SWR\w*|\w*(Query|Queries|Mutation))$/;
const ROUTING = /^use(Navigate|Params)$/;
const VERB = /^(get|post|put|patch|delete|request)$/;

/** A call by which code that is rendered would reach the network, or leave or read its route. */
export interface Exit {
  /** A hook or a function is replaced in its module. A client's method, or `fetch`, is swapped on its owner. */
  kind: "hook" | "function" | "client";
  call: ts.CallExpression;
  /** Absent for a global. */
  from?: { specifier: string; file?: string; local: string };
  path: string[];
}

/** The project's code that a function may run, up to the calls that a test stubs. */
export interface Extent {
  nodes: Set<ts.Node>;
  exits: Exit[];
}

interface Imported {
  specifier: string;
  name: string;
}

/** Where a name comes from, if it is imported. */
export function importOf(checker: ts.TypeChecker, node: ts.Node): Imported | undefined {
  const [binding] = checker.getSymbolAtLocation(node)?.declarations ?? [];
  const statement = binding && ts.findAncestor(binding, ts.isImportDeclaration);
  if (!binding || !statement) return undefined;
  const name = ts.isImportSpecifier(binding) ? (binding.propertyName ?? binding.name).text : "default";
  return { specifier: statement.moduleSpecifier.getText().slice(1, -1), name };
}

/** The declaration in the project's own code that a name refers to. */
export function ownDeclarationOf(checker: ts.TypeChecker, node: ts.Node): ts.Declaration | undefined {
  const symbol = ts.isShorthandPropertyAssignment(node.parent)
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : checker.getSymbolAtLocation(node);
  const declared = declarationOf(checker, symbol);
  return declared && !ts.isSourceFile(declared) && isOwn(declared.getSourceFile()) ? declared : undefined;
}

/** Draws the line between what a test renders and what it stubs. Children are rendered, so the line may lie in them. */
export class Boundary {
  readonly #analysis: Analysis;
  readonly #reach: Reach;

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
    this.#reach = new Reach(analysis);
  }

  extentOf(...roots: ts.Node[]): Extent {
    const extent: Extent = { nodes: new Set(roots), exits: [] };
    const visit = (node: ts.Node): void => {
      if (!ts.isIdentifier(node) || ts.findAncestor(node, ts.isTypeNode)) return;
      const declared = ownDeclarationOf(this.#analysis.checker, node);
      const exit = this.#exitAt(node, declared);
      if (exit) extent.exits.push(exit);
      else if (declared && !ts.findAncestor(declared.parent, ts.isFunctionLike)) extent.nodes.add(wholeOf(declared));
    };
    for (const node of extent.nodes) walk(node, visit);
    return extent;
  }

  #exitAt(node: ts.Identifier, declared: ts.Declaration | undefined): Exit | undefined {
    const { checker } = this.#analysis;
    const access = ts.isPropertyAccessExpression(node.parent) && node.parent.expression === node && node.parent;
    const callee = access || node;
    const call = callee.parent;
    if (!ts.isCallExpression(call) || call.expression !== callee) return undefined;
    const imported = importOf(checker, node);
    if (!imported)
      return node.text === "fetch" && !access && !declared ? { kind: "client", call, path: ["fetch"] } : undefined;
    const method = access ? [access.name.text] : [];
    const isRequest = VERB.test(method[0] ?? "");
    if (!declared) {
      const from = { specifier: imported.specifier, local: node.text };
      if (ROUTING.test(imported.name) && /^react-router(-dom)?$/.test(imported.specifier))
        return { kind: "hook", call, from, path: [imported.name] };
      const isClient = isRequest && isOutwardPackage(imported.specifier);
      return isClient ? { kind: "client", call, from, path: [imported.name, ...method] } : undefined;
    }
    const home = declared.getSourceFile();
    const exported = exportsOf(checker, home).find((symbol) => declarationOf(checker, symbol) === declared)?.name;
    if (!exported || home === this.#analysis.file) return undefined;
    const reaches = (): boolean => this.#reach.through(imported.specifier, imported.name, node.getSourceFile());
    const from = { specifier: this.#specifierOf(home), file: home.fileName, local: node.text };
    const exit = { call, from, path: [exported, ...method] };
    if (!access && HOOK.test(node.text))
      return this.#fetches(declared) || this.#isShownStore(declared) ? { ...exit, kind: "hook" } : undefined;
    const isAwaited = isRequest || isPromised(call, checker);
    return isAwaited && reaches() ? { ...exit, kind: access ? "client" : "function" } : undefined;
  }

  /** By an alias that the source uses, where the file is not close by. A dot leaves the path to the printer. */
  #specifierOf({ fileName }: ts.SourceFile): string {
    const { file, program } = this.#analysis;
    const { paths = {}, baseUrl, pathsBasePath } = program.getCompilerOptions();
    if (!posix.relative(posix.dirname(file.fileName), fileName).startsWith("../../")) return ".";
    for (const [pattern, [target = ""]] of Object.entries(paths)) {
      const prefix = pattern.slice(0, -1);
      const folder = posix.resolve(String(baseUrl ?? pathsBasePath), target.slice(0, -1));
      const isUsed = pattern.endsWith("/*") && importsOf(file.text).some((other) => other.startsWith(prefix));
      if (isUsed && fileName.startsWith(`${folder}/`))
        return prefix + posix.relative(folder, fileName).replace(/\.[jt]sx?$/, "");
    }
    return ".";
  }

  /** A Zustand store whose state the source reads, and which nothing calls with a selector. It would start empty. */
  #isShownStore(hook: ts.Declaration): boolean {
    if (!ts.isVariableDeclaration(hook) || !importsOf(hook.getSourceFile().text).includes("zustand")) return false;
    const { checker, file, program } = this.#analysis;
    const isCall = (node: ts.Node | undefined): node is ts.CallExpression =>
      node !== undefined && ts.isCallExpression(node) && node.expression.getText() === hook.name.getText();
    const readsState = (node: ts.Node): boolean =>
      ts.isBindingElement(node) &&
      isCall(node.parent.parent.initializer) &&
      checker.getTypeAtLocation(node).getCallSignatures().length === 0;
    const selects = (other: ts.SourceFile): boolean =>
      isOwn(other) && holds(other, (node) => isCall(node) && node.arguments.length > 0);
    return holds(file, readsState) && !program.getSourceFiles().some(selects);
  }

  /** Whether a hook is a thin one over a library that fetches. Others hold logic, and run. */
  #fetches(hook: ts.Declaration): boolean {
    const isMade = ts.isBindingElement(hook);
    if (isMade && DATA_HOOK.test(hook.name.getText())) return true;
    return holds(wholeOf(hook), (node) => {
      const imported = ts.isCallExpression(node) ? importOf(this.#analysis.checker, node.expression) : undefined;
      if (!imported || /^[.~]|^@\//.test(imported.specifier) || !DATA_PACKAGE.test(imported.specifier)) return false;
      return isMade || DATA_HOOK.test((node as ts.CallExpression).expression.getText());
    });
  }
}

/** What is destructured is made by the whole of its declaration. */
function wholeOf(declared: ts.Declaration): ts.Node {
  return ts.isBindingElement(declared) ? ts.walkUpBindingElementsAndPatterns(declared) : declared;
}
