import { COMPARISONS } from "../../model/operators.ts";
import type { Node } from "../../model/outline.ts";
import type { Phrasing, Template } from "../../model/phrasing.ts";
import type { Edit } from "../../model/repair.ts";

/** An expression, and how tightly it binds. The binary operators rank between `LOOSE` and `CAST`. */
export interface Phrase {
  text: string;
  rank: number;
}

export interface Span {
  start: number;
  end: number;
}

const BARE = -1;
const LOOSE = 0;
const CAST = 49;
const UNARY = 50;
const ATOM = 100;

export function atom(text: string): Phrase {
  return { text, rank: text.startsWith("-") ? UNARY : ATOM };
}

export function outerOf(node: Node): Span {
  return node.outer ?? node;
}

/** Builds expressions in one file's language, with the parentheses that they need and no others. */
export class Writer {
  readonly source: string;
  private readonly phrasing: Phrasing;
  private readonly ranks = new Map<string, number>();

  constructor(source: string, phrasing: Phrasing) {
    this.source = source;
    this.phrasing = phrasing;
    for (const [at, level] of phrasing.precedence.entries()) {
      for (const operator of level.split(" ")) this.ranks.set(operator.replace("_", " "), at + 1);
    }
  }

  textOf({ start, end }: Span): string {
    return this.source.slice(start, end);
  }

  rankOf(operator: string): number | undefined {
    return this.ranks.get(operator);
  }

  /** What stands between two neighbours, if that is nothing but an operator. */
  between(left: Node, right: Node): Edit | undefined {
    const from = outerOf(left).end;
    const gap = this.source.slice(from, outerOf(right).start);
    const text = gap.replaceAll("\\", " ").trim();
    const start = from + gap.indexOf(text);
    return /^(?:[-+*/%&|^<>=!?@:]{1,4}|[a-z]+(?: [a-z]+)?)$/.test(text)
      ? { start, end: start + text.length, text }
      : undefined;
  }

  operatorOf({ children: [left, right] }: Node): string {
    return (left && right && this.between(left, right)?.text) ?? "";
  }

  /** The node without what is around it. */
  inner(node: Node): Phrase {
    return { text: this.textOf(node), rank: this.rankOfNode(node) };
  }

  /** The node as an operand elsewhere: with an `await` or a cast that it has, but without its parentheses. */
  of(node: Node): Phrase {
    if (!this.isWrapped(node)) return this.inner(node);
    const { start, end } = outerOf(node);
    const text = this.textOf({ start, end });
    if (/^(?:if|else)\b/.test(text)) return this.inner(node);
    return { text, rank: end > node.end && !/[)!]$/.test(text) ? LOOSE : text.startsWith("(") ? ATOM : UNARY };
  }

  fill(template: Template, ...operands: Phrase[]): Phrase {
    const text = template.replace(/\$(\d)/g, (hole, number: string, at: number) => {
      const least = this.leastBetween(template.slice(0, at), template.slice(at + hole.length));
      return enclose(operands[Number(number) - 1] as Phrase, least);
    });
    const top = template.replace(/\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}/g, "");
    const ranks = top.split(" ").flatMap((word) => this.ranks.get(word) ?? []);
    const own =
      template === "$1"
        ? (operands[0]?.rank ?? ATOM)
        : /^[-!~]/.test(template)
          ? UNARY
          : /^\(\w+\) /.test(template)
            ? CAST
            : ATOM;
    return { text, rank: Math.min(own, ...ranks) };
  }

  /** A phrase as it has to be written in the node's place. */
  fit(node: Node, phrase: Phrase): string {
    return enclose(phrase, this.isEnclosed(node) ? LOOSE : this.leastAt(node));
  }

  /** Whether the node has parentheses directly around it. */
  isEnclosed(node: Node): boolean {
    const { start, end } = outerOf(node);
    return (
      this.source.slice(start, node.start).trimEnd().endsWith("(") && /^\s*\)/.test(this.source.slice(node.end, end))
    );
  }

  /** Whether more than parentheses was left out around the node. */
  isWrapped(node: Node): boolean {
    const { start, end } = outerOf(node);
    return /[^\s()]/.test(this.source.slice(start, node.start) + this.source.slice(node.end, end));
  }

  /** The lowest rank that can stand in the node's place, were its parentheses gone. */
  leastAt(node: Node): number {
    const { parent } = node;
    if (!parent) return BARE;
    const { role, parts, children } = parent;
    const form = this.phrasing.formOf(parent);
    const isHead = parts.object === node || parts.callee === node || (form === "slice" && children[0] === node);
    if (isHead || (form === "operand" && parent.start === outerOf(node).start)) return ATOM;
    if (this.isWrapped(node) && !/^(?:if|else)\b/.test(this.textOf(outerOf(node)))) return UNARY;
    if (role === "unary") return parent.operator === "!" ? (this.ranks.get("not") ?? UNARY) : UNARY + 1;
    if (form === "cast") return UNARY;
    if (role === "binary") return this.leastBeside(this.operatorOf(parent), children[0] === node);
    const isPart =
      (role === "if" && parts.otherwise !== node && !this.phrasing.isStatement(parent)) || form === "range";
    return isPart || form === "iteration" ? LOOSE + 1 : LOOSE;
  }

  private leastBeside(operator: string, isLeft: boolean): number {
    if (operator === "**") return ATOM;
    if (operator === "??") return (this.ranks.get("&&") ?? LOOSE) + 1;
    const rank = this.ranks.get(operator) ?? UNARY;
    const chains = !COMPARISONS.includes(operator) && !/^i[ns]\b/.test(operator);
    return (isLeft && chains) || /^(?:&&|\|\||and|or|not)$/.test(operator) ? rank : rank + 1;
  }

  private leastBetween(before: string, after: string): number {
    if (/^(?:[.[(]|\+\+|--)/.test(after) || /[-&]$/.test(before)) return ATOM;
    if (/(?:[!~]|\) )$/.test(before)) return UNARY;
    const left = /(\S+) $/.exec(before)?.[1] ?? "";
    const right = /^ (\S+)/.exec(after)?.[1] ?? "";
    return Math.max(
      this.ranks.has(left) ? this.leastBeside(/\bis not $/.test(before) ? "is" : left, false) : LOOSE,
      this.ranks.has(right) ? this.leastBeside(right === "not" ? "in" : right, true) : LOOSE,
    );
  }

  private rankOfNode(node: Node): number {
    const { role, text, operator } = node;
    const form = this.phrasing.formOf(node);
    if (role === "binary") return this.ranks.get(this.operatorOf(node)) ?? LOOSE;
    if (role === "unary") return (operator === "!" && this.ranks.get("not")) || UNARY;
    if (form === "cast") return CAST;
    if (form === "tuple") return node.children[0] && outerOf(node.children[0]).start > node.start ? ATOM : BARE;
    if (form === "loose" || form === "range" || /^(?:if|function|assignment|switch)$/.test(role)) return LOOSE;
    return atom(text).rank;
  }
}

function enclose({ text, rank }: Phrase, least: number): string {
  return rank < least ? `(${text})` : text;
}
