/** What a node does, in words that every language shares. */
export type Role =
  | "module"
  | "class"
  | "function"
  | "parameter"
  | "block"
  | "if"
  | "switch"
  | "case"
  | "loop"
  | "catch"
  | "return"
  | "throw"
  | "jump"
  | "variable"
  | "assignment"
  | "call"
  | "member"
  | "index"
  | "binary"
  | "unary"
  | "name"
  | "literal"
  | "list"
  | "object"
  | "pair"
  | "other";

/** What a node is to its parent. `if` stands for conditional expressions too, and `body` is its first arm. */
export type Part =
  | "name"
  | "parameters"
  | "body"
  | "condition"
  | "otherwise"
  | "value"
  | "type"
  | "left"
  | "right"
  | "callee"
  | "arguments"
  | "object"
  | "key";

/** A piece of source, without comments, parentheses and casts. Lines start at 1; offsets count UTF-16 units. */
export interface Node {
  role: Role;
  /** The grammar's own name for it, which only its language may read. */
  type: string;
  start: number;
  end: number;
  line: number;
  endLine: number;
  text: string;
  /** As in C: `==`, `&&`, `!`. */
  operator?: string;
  /** Its span with the parentheses, casts and the like that were left out around it, if there are any. */
  outer?: { start: number; end: number };
  parent?: Node;
  children: Node[];
  parts: Partial<Record<Part, Node>>;
}

/** What a source file holds, as a parser sees it. */
export interface Outline {
  root: Node;
  /** The named functions and methods that no other function holds, in order. */
  functions: FunctionOutline[];
  imports: Import[];
  /** The name in this file of each name that it exports. */
  exports: Map<string, string>;
  /** The first place that does not parse, and the token that the parser missed there. */
  broken?: { line: number; missing?: string };
}

export interface FunctionOutline {
  /** `parse`, or `Range.test` for a method. */
  name: string;
  kind: "function" | "method" | "constructor";
  startLine: number;
  endLine: number;
  /** Whether a test in another file can call it. */
  exported: boolean;
  node: Node;
}

/** The name of what a module exports as a whole. */
export const DEFAULT_EXPORT = "default";

export interface Import {
  /** The module, as the source spells it. */
  from: string;
  line: number;
  /** The name that it gets here. Absent where all its names are passed on. */
  local?: string;
  /** The name that it has there. Absent for the module as a whole. */
  name?: string;
  /** It is a class's member, which the file then uses by its bare name. */
  member?: boolean;
}

/** `node` and all below it, in source order, except what lies below a node that `enter` refuses. */
export function* walk(node: Node, enter: (node: Node) => boolean = () => true): Generator<Node> {
  const stack = [node];
  for (let next = stack.pop(); next; next = stack.pop()) {
    yield next;
    if (next !== node && !enter(next)) continue;
    for (let index = next.children.length - 1; index >= 0; index--) stack.push(next.children[index] as Node);
  }
}

/** `node` and all below it that runs when it does: not the insides of nested functions. */
export function ownNodes(node: Node): Node[] {
  return [...walk(node, ({ role }) => role !== "function")];
}

/** `node` and all that holds it, innermost first. */
export function* lineage(node: Node | undefined): Generator<Node> {
  for (let next = node; next; next = next.parent) yield next;
}

/** The nearest node above this one that has the role. */
export function enclosing(node: Node, role: Role): Node | undefined {
  for (const above of lineage(node.parent)) if (above.role === role) return above;
  return undefined;
}

export function holds(outer: Node, inner: Node): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function functionHolding(outline: Outline, node: Node): FunctionOutline | undefined {
  return outline.functions.find((candidate) => holds(candidate.node, node));
}

/** A block's or a case's statements. Any other node is its own only statement. */
export function statementsOf(node: Node): Node[] {
  if (node.role === "case") return node.children.filter((child) => child !== node.parts.value);
  return node.role === "block" || node.role === "module" ? node.children : [node];
}

/** What a chain of members, subscripts and calls starts with: `a` in `a.b[0].c()`. */
export function headOf(node: Node): Node {
  let head = node;
  for (let next: Node | undefined = node; next; next = next.parts.object ?? next.parts.callee) head = next;
  return head;
}

/** The last name of what a call calls: `total` in `cart.total()`. */
export function calledName(call: Node): string | undefined {
  const { callee } = call.parts;
  return callee?.role === "member" ? callee.parts.key?.text : callee?.role === "name" ? callee.text : undefined;
}

export function argumentsOf(call: Node): Node[] {
  return call.parts.arguments?.children ?? [];
}

export interface NamedFunction {
  node: Node;
  /** The names of the classes, variables and keys that hold it, outermost first. Then its own, if none is its own. */
  path: string[];
}

/** The functions that no other holds. A nameless one, such as the wrapper of a whole module, is looked into. */
export function namedFunctions(root: Node): NamedFunction[] {
  const found = new Map<Node, NamedFunction>();
  for (const node of walk(root, (inner) => !found.has(inner))) {
    if (node.role !== "function" || node.parent?.parts.callee === node) continue;
    const path = pathOf(node);
    if (path.length > 0) found.set(node, { node, path });
  }
  return [...found.values()];
}

function pathOf(target: Node): string[] {
  const path: string[] = [];
  for (const node of lineage(target)) {
    if (node !== target && node.role === "function") break;
    // In `const a = function b() {}` callers know it as `a`.
    const isValue = node.parent?.parts.value === node && node.parent.parts.name;
    if (node.parts.name && !isValue) path.unshift(node.parts.name.text);
  }
  return path;
}
