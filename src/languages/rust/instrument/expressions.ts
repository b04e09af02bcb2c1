import { lineage, type Node, walk } from "../../../model/outline.ts";
import type { Insert, Plan, Purpose } from "./splices.ts";
import { isConstant, methodOf, unbracketed } from "./tree.ts";
import { isComparison, wordingsOf } from "./wording.ts";

/** The function that is being instrumented. */
export interface Scope {
  plan: Plan;
  /** Where a wrong number or a skipped statement might spoil the probe's memory, values are not mutated. */
  isUnsafe: boolean;
  splice(purpose: Purpose, node: Node): Insert;
  visit(node: Node | undefined): void;
}

const ARITHMETIC = new Set(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]);
const SEARCHES =
  /^(?:(?:starts|ends)_with|strip_(?:pre|suf)fix|contains|r?find|r?split(?:_once|_terminator|_inclusive)?|trim(?:_start|_end)?_matches|replace|eq_ignore_ascii_case)$/;
const TEXT = /^(?:string|raw_string|char)_literal$/;
const MOST_LABELS = 48;

/** Passes an expression through the runtime. `inner` instruments what it holds. */
export function wrap(scope: Scope, purpose: Purpose, node: Node, around: [string, string], inner?: () => void): void {
  const insert = scope.splice(purpose, node);
  insert(node.start, around[0]);
  if (inner) inner();
  else scope.visit(node);
  insert(node.end, around[1]);
}

export function isLogical({ type, operator }: Node): boolean {
  return type === "binary_expression" && (operator === "&&" || operator === "||");
}

/** Gives each operand of `&&` and `||` two branches. */
export function condition(scope: Scope, node: Node): void {
  const inner = unbracketed(node);
  const [operand] = inner.children;
  if (isLogical(inner) || inner.type === "let_chain") for (const part of inner.children) condition(scope, part);
  else if (inner.type === "let_condition") scope.visit(inner.parts.value);
  else if (inner.text.startsWith("!") && inner.type === "unary_expression" && operand && isSurelyBool(operand))
    condition(scope, operand);
  else if (inner.type !== "boolean_literal" && !inner.text.startsWith("cfg!")) {
    const isNegated = inner.type === "unary_expression" && inner.text.startsWith("!") && operand;
    const point = scope.plan.pair(inner, true, isNegated ? wordingsOf(operand).toReversed() : wordingsOf(inner));
    wrap(scope, "count", inner, [`@test(${point}, `, ")"], () =>
      isComparison(inner) ? comparison(scope, inner) : scope.visit(inner),
    );
  }
}

/** `!` also takes a reference to a bool, and types of the user's. */
function isSurelyBool(node: Node): boolean {
  const inner = unbracketed(node);
  return isLogical(inner) || isComparison(inner);
}

/** `*left(&a) < *right(&b)` borrows and copies just as `a < b` does. */
function comparison(scope: Scope, node: Node): void {
  const { left, right } = node.parts;
  if (!left || !right) return;
  const site = scope.plan.site();
  const isOrdering = node.operator !== "==" && node.operator !== "!=";
  const insert = scope.splice("search", node);
  if (isOrdering) insert(node.start, `@compared(${scope.plan.point(node, "difference", true)}, ${site}, `);
  for (const [side, operand] of Object.entries({ left, right })) {
    insert(operand.start, `*@${side}(${site}, &(`);
    scope.visit(operand);
    insert(operand.end, "))");
  }
  if (isOrdering) insert(node.end, ")");
}

export function arithmetic(scope: Scope, node: Node): boolean {
  const { operator = "", children } = node;
  const isOfText = children.some(({ type }) => type === "reference_expression" || TEXT.test(type));
  if (!ARITHMETIC.has(operator) || scope.isUnsafe || isOfText || isConstant(node)) return false;
  const site = scope.plan.site();
  const insert = scope.splice("search", node);
  insert(node.start, `@computed(${scope.plan.point(node, "difference", true)}, ${site}, '${operator[0]}', `);
  for (const [side, operand] of children.entries()) {
    insert(operand.start, `@operand(${site}, ${side}, `);
    scope.visit(operand);
    insert(operand.end, ")");
  }
  insert(node.end, ")");
  return true;
}

/** A call would keep a literal from being static, or from taking its type from a cast or a sign. */
const BINDS_LITERALS = /^(?:reference|type_cast|unary|array)_expression$/;
const HOLDS_RESULTS = /^(?:block|match_arm|let_declaration|field_initializer|(?:return|assignment|tuple)_expression)$/;

/** Mutates a literal that is kept or returned. The mutants of an operator stand for those of its operands. */
export function literal(scope: Scope, node: Node): void {
  const { parent } = node;
  const isWrapped = parent?.type === "arguments" && /^[A-Z]/.test(parent.parent?.text ?? "");
  if (scope.isUnsafe || !parent || !(isWrapped || HOLDS_RESULTS.test(parent.type))) return;
  if ([...lineage(node)].some(({ type }) => BINDS_LITERALS.test(type))) return;
  const point = scope.plan.point(node, "difference", true);
  const around: [string, string] =
    node.type === "boolean_literal" ? ["(", ` != @mutated(${point}))`] : [`@nudged(${point}, `, ")"];
  wrap(scope, "search", node, around, () => {});
}

/** Notes what a text is searched for. */
export function search(scope: Scope, call: Node): boolean {
  const method = methodOf(call);
  const [sought, ...rest] = call.parts.arguments?.children ?? [];
  if (!method || !sought || !SEARCHES.test(method.name) || !TEXT.test(sought.type)) return false;
  const insert = scope.splice("search", call);
  insert(call.start, "@within(&(");
  scope.visit(method.receiver);
  insert(method.receiver.end, "))");
  // Called for its hint alone, since the argument itself may need a coercion.
  if (!/[@\n]/.test(sought.text)) {
    insert(sought.start, `{ @sought(${sought.text}); `);
    insert(sought.end, "}");
  }
  for (const argument of rest) scope.visit(argument);
  return true;
}

/** Offers the literals of a match's patterns as what its value might have been. */
export function scrutinee(scope: Scope, value: Node, patterns: readonly Node[]): void {
  const parts = patterns.flatMap((pattern) => [...walk(pattern, ({ type }) => !type.endsWith("_literal"))]);
  const labels = parts.filter(({ type, text }) => /^(?:string|char|integer)_literal$/.test(type) && !/\n/.test(text));
  // Any other pattern may move or change a part of the value, which a reference to it would not allow.
  const isPlain = patterns.every(({ text }) => !/[{[,]|\b(?:ref|mut)\b|(?<!Some)\(/.test(withoutTexts(text)));
  if (labels.length === 0 || !isPlain) {
    scope.visit(value);
    return;
  }
  const calls = [...new Set(labels.map(labelOf))].slice(0, MOST_LABELS).map((label) => `@label(&${label});`);
  wrap(scope, "search", value, ["*@among(&(", `), || { ${calls.join(" ")} })`]);
}

function labelOf({ type, text }: Node): string {
  if (type === "integer_literal") return /[iu]/.test(text) ? text : `${text}_u128`;
  return text.replaceAll("@", "\\x40");
}

function withoutTexts(code: string): string {
  return code.replace(/'(?:\\.|[^'\\])+'|"(?:\\.|[^"\\])*"/g, "");
}
