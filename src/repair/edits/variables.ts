import { addTo } from "../../model/lists.ts";
import { enclosing, holds, lineage, type Node, walk } from "../../model/outline.ts";
import type { Phrasing } from "../../model/phrasing.ts";

export interface Variable {
  name: string;
  /** Its name, where it is first declared. */
  node: Node;
  /** What declares it: a variable, a parameter, a loop. */
  declaration: Node;
  /** The offset from which it can be used. */
  from: number;
  /** It belongs to a function, and not to a class or the file. */
  isLocal: boolean;
  /** The names that read or set it, after the first. */
  uses: Node[];
}

/** Longer lines are generated or minified, and nobody mends them by hand. */
export const LONGEST_LINE = 2000;

/** A file's variables, and which of them each name means. */
export class Variables {
  /** The names that declare. */
  readonly binders = new Set<Node>();
  private readonly scopes = new Map<Node, Variable[]>();
  private readonly meanings = new Map<Node, Variable>();
  private readonly unused = new Set<string>();
  private readonly phrasing: Phrasing;

  constructor(nodes: readonly Node[], phrasing: Phrasing) {
    this.phrasing = phrasing;
    for (const node of nodes) this.declareBy(node);
    for (const node of nodes) {
      if (node.role !== "name" || this.meanings.has(node) || isLabel(node)) continue;
      const variable = this.named(node.text, node);
      if (!variable) continue;
      this.meanings.set(node, variable);
      variable.uses.push(node);
    }
    for (const { name, uses } of this.meanings.values()) if (uses.length === 0) this.unused.add(name);
  }

  meant(node: Node): Variable | undefined {
    return this.meanings.get(node);
  }

  /** Whether a name means a function's variable that nothing uses. */
  isUnused(name: string, place: Node): boolean {
    if (!this.unused.has(name)) return false;
    const variable = this.named(name, place);
    return variable?.isLocal === true && variable.uses.length === 0;
  }

  private named(name: string, place: Node): Variable | undefined {
    for (const scope of lineage(place)) {
      const found = this.scopes
        .get(scope)
        ?.findLast((one) => one.name === name && this.isSeen(one, place.start, place));
      if (found) return found;
    }
    return undefined;
  }

  /** Those that can be used at an offset in or just after a node, innermost and latest first. */
  visibleAt(place: Node, offset = place.start): Variable[] {
    const found = new Map<string, Variable>();
    for (const scope of lineage(offset === place.start ? place : place.parent)) {
      for (const variable of this.scopes.get(scope)?.toReversed() ?? []) {
        if (!found.has(variable.name) && this.isSeen(variable, offset, place)) found.set(variable.name, variable);
      }
    }
    return [...found.values()];
  }

  private isSeen({ from, isLocal, node }: Variable, offset: number, place: Node): boolean {
    if (from <= offset) return true;
    // What an outer function or the file declares later is there by the time that a function runs.
    const inner = enclosing(place, "function");
    if (inner && !holds(inner, node)) return !isLocal || this.phrasing.checks === "nothing";
    const loop = this.phrasing.hoists ? enclosing(place, "loop") : undefined;
    return loop !== undefined && holds(loop, node) && place.line !== node.line;
  }

  private declareBy(node: Node): void {
    const { role, parts, parent, children } = node;
    const form = this.phrasing.formOf(node);
    if (!parent) return;
    if (role === "variable" && parts.name) {
      const beside = children.filter((child) => child.role === "name" && child !== parts.value);
      for (const pattern of new Set([parts.name, ...beside]))
        this.declare(pattern, node, this.scopeAround(node), node.end);
    } else if (role === "function" || role === "catch") {
      const lists = [parts.parameters, parts.object, parts.type].flatMap((list) => list ?? []);
      for (const one of lists.flatMap((list) =>
        list.role === "name" || list.role === "parameter" ? list : list.children,
      )) {
        const isResult = one.parent === parts.type;
        if (one.role === "parameter" ? one.parts.name : !isResult)
          this.declare(one.parts.name ?? one, one, node, one.end);
      }
    } else if (role === "loop" && parts.left) {
      this.declare(
        parts.left,
        node,
        this.phrasing.hoists ? this.scopeAround(node) : node,
        (parts.right ?? parts.left).end,
      );
    } else if (form === "match" && parts.left) this.declare(parts.left, node, this.scopeAround(node), node.end);
    else if (form === "iteration" && children[0]) this.declare(children[0], node, parent, parent.start + 1);
    else if (form === "alias") this.declare(node, node, this.scopeAround(node), node.end);
    else if (form === "pattern" && parent.role === "case") this.declare(node, parent, parent, node.end);
  }

  private scopeAround(node: Node): Node {
    const roles = this.phrasing.hoists
      ? /^(?:function|class|module)$/
      : /^(?:block|module|loop|if|switch|case|function)$/;
    for (const above of lineage(node.parent)) if (roles.test(above.role)) return above;
    return node;
  }

  private declare(pattern: Node, declaration: Node, scope: Node, from: number): void {
    const isLocal = scope.role === "function" || enclosing(scope, "function") !== undefined;
    for (const node of walk(pattern, ({ role }) => role !== "member" && role !== "index")) {
      const { role, text, parent } = node;
      const isDefault = parent?.role === "parameter" && parent.parts.value === node;
      const isCase =
        /^[A-Z]/.test(text) && (node !== pattern ? this.phrasing.checks === "types" : declaration.role === "case");
      if (
        role !== "name" ||
        text === "_" ||
        isDefault ||
        isCase ||
        pattern.role === "member" ||
        pattern.role === "index"
      )
        continue;
      if (this.meanings.has(node)) continue;
      this.binders.add(node);
      const earlier = this.phrasing.hoists && this.scopes.get(scope)?.find(({ name }) => name === text);
      const variable = earlier || { name: text, node, declaration, from, isLocal, uses: [] };
      if (earlier) earlier.uses.push(node);
      // In a language that hoists, a method cannot use the bare names of its class.
      else if (scope.role !== "class") addTo(this.scopes, scope, variable);
      this.meanings.set(node, variable);
    }
  }
}

/** A name that stands for no value: a key, or that of a function, a class or a type. */
export function isLabel(node: Node): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (parent.parts.type === node || (parent.role === "member" && parent.parts.key === node)) return true;
  return parent.parts.name === node && /^(?:function|class|pair|parameter)$/.test(parent.role);
}

/** A node's children, and the guard of an arm, which some grammars keep apart. */
function childrenOf({ children, parts: { condition } }: Node): Node[] {
  return condition && !children.some((child) => holds(child, condition)) ? [condition, ...children] : children;
}

/** `root` and all below it, except what was generated, or lies at or below a node that `keep` refuses. */
export function nodesBelow(root: Node, keep: (node: Node) => boolean = () => true): Node[] {
  const found: Node[] = [];
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    found.push(node);
    for (const child of childrenOf(node).toReversed())
      if (keep(child) && (child.line < child.endLine || child.text.length <= LONGEST_LINE)) stack.push(child);
  }
  return found;
}
