import type { SourceFile } from "../../gaps/sources.ts";
import { addTo } from "../../model/lists.ts";
import { calledName, enclosing, lineage, type Node } from "../../model/outline.ts";
import type { Phrasing } from "../../model/phrasing.ts";
import { Habits } from "./habits.ts";
import { Writer } from "./phrases.ts";
import { isLabel, nodesBelow, Variables } from "./variables.ts";

/**
 * What may be written where an expression stands: any `value`, a `target` of an assignment, a `callee`, a call made
 * for its `effect`, or only a `token` of the same sort.
 */
export type Place = "value" | "target" | "callee" | "effect" | "token";

const EXPRESSIONS = /^(?:name|literal|call|member|index|binary|unary|list|object)$/;
const surveys = new WeakMap<SourceFile, Survey>();

export function surveyOf(file: SourceFile): Survey {
  if (!surveys.has(file)) surveys.set(file, new Survey(file));
  return surveys.get(file) as Survey;
}

/** What a file has that an edit can draw on. Its tests are no part of that. */
export class Survey {
  readonly phrasing: Phrasing;
  readonly writer: Writer;
  readonly variables: Variables;
  readonly habits: Habits;
  readonly literals: Node[] = [];
  /** By name. */
  readonly functions = new Map<string, Node[]>();
  readonly calls = new Map<string, Node[]>();
  /** By the text of their object. */
  readonly members = new Map<string, Node[]>();
  /** The declarations of fields, by name. */
  readonly fields = new Map<string, Node[]>();

  constructor({ lines, source, outline }: SourceFile) {
    const text = lines.join("\n");
    this.phrasing = source.phrasing;
    this.writer = new Writer(text, this.phrasing);
    this.habits = new Habits(text);
    const nodes = nodesBelow(outline.root, (node) => node.parent?.role !== "module" || !source.isTestCode?.(node));
    this.variables = new Variables(nodes, this.phrasing);
    for (const node of nodes) this.note(node);
  }

  placeOf(node: Node): Place | undefined {
    const { role, parent } = node;
    const form = this.phrasing.formOf(node);
    if (!parent || isLabel(node) || form === "fixed") return undefined;
    const isChoice = role === "if" && node.parts.body?.role !== "block" && !this.phrasing.isStatement(node);
    if (!EXPRESSIONS.test(role) && !isChoice && !/^(?:operand|cast|slice)$/.test(form ?? "")) return undefined;
    const around = this.phrasing.formOf(parent);
    const whole = around === "tuple" || parent.role === "list" ? parent : node;
    const holder = whole.parent as Node;
    const isSet = holder.parts.name === whole && (holder.role === "assignment" || holder.role === "variable");
    if (isSet) return holder.role === "assignment" || this.phrasing.hoists ? "target" : undefined;
    if (this.variables.binders.has(node) || (holder.parts.left === whole && holder.role !== "binary")) return undefined;
    if (around === "tokens" || parent.role === "literal" || this.isInPattern(node)) return "token";
    if (parent.parts.callee === node) return "callee";
    const isDropped = parent.role === "block" && this.writer.source[node.end] === ";";
    return around === "effect" || isDropped ? "effect" : "value";
  }

  isCondition(node: Node): boolean {
    return node.parent?.parts.condition === node || this.phrasing.isCondition?.(node) === true;
  }

  /** A condition, or an operand that is taken for true or false. */
  isTested(node: Node): boolean {
    const { parent } = node;
    if (this.isCondition(node) || (parent?.role === "unary" && parent.operator === "!")) return true;
    return parent !== undefined && isLogical(parent) && (this.phrasing.checks !== "nothing" || this.isTested(parent));
  }

  private isInPattern(node: Node): boolean {
    for (const above of lineage(node)) {
      const { parent } = above;
      if (this.phrasing.formOf(above) === "pattern") return true;
      if (!parent || parent.role === "block" || this.isCondition(above)) break;
      if (parent.role === "case") return parent.parts.value === above;
    }
    return false;
  }

  private note(node: Node): void {
    const { role, parts, parent, children } = node;
    const name = role === "call" ? calledName(node) : role === "function" ? functionName(node) : undefined;
    if (name) addTo(role === "call" ? this.calls : this.functions, name, node);
    else if (role === "literal" && node.line === node.endLine && parent?.role !== "literal") this.literals.push(node);
    else if (role === "member" && parts.object && parts.key) addTo(this.members, parts.object.text, node);
    else if (this.phrasing.formOf(node) === "field") {
      for (const { text } of children.slice(0, -1))
        if (/^\w+$/.test(text) && text !== "pub") addTo(this.fields, text, node);
    } else if (role === "variable" && parts.name && enclosing(node, "class") && !enclosing(node, "function")) {
      addTo(this.fields, parts.name.text, node);
    }
  }
}

export function isLogical({ role, operator }: Node): boolean {
  return role === "binary" && (operator === "&&" || operator === "||");
}

function functionName({ parts, parent }: Node): string | undefined {
  return (parts.name ?? (parent?.role === "variable" ? parent.parts.name : undefined))?.text;
}

export function parametersOf({ parts: { parameters } }: Node): Node[] {
  return parameters?.role === "name" ? [parameters] : (parameters?.children ?? []);
}
