import { ARITHMETIC, BITWISE, COMPARISONS, twinOf } from "../../model/operators.ts";
import type { Node } from "../../model/outline.ts";
import type { Edit } from "../../model/repair.ts";
import { COSTS, type Sort } from "./costs.ts";
import { atom, outerOf, type Phrase } from "./phrases.ts";
import type { Site } from "./site.ts";
import { isLogical } from "./survey.ts";
import { isNumber, type Type } from "./types.ts";

const OPPOSITE: Readonly<Record<string, string>> = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" };
/** Beside the twins, these are the slips that are made most. */
const NEAR = [
  "< >",
  "<= >=",
  "< >=",
  "<= >",
  "& |",
  "& ^",
  "| ^",
  "/ %",
  "<< >>",
  "/ //",
  "in not in",
  "is is not",
  "|| ??",
];
const COMMUTES = /^(?:[*&|^]|[=!]==?|is|is not)$/;

export function editOperators(site: Site): void {
  for (const node of site.nodes) {
    if (node.role === "binary") editBinary(site, node);
    else if (node.role === "assignment") editAssignment(site, node);
    else if (node.role === "unary" && site.survey.placeOf(node) === "value") editUnary(site, node);
    else if (site.phrasing.formOf(node) === "tokens") {
      for (const operator of operatorsIn(site, node)) {
        for (const [text, sort] of alternatives(site, operator.text, undefined)) site.offer(sort, operator, text, 0.5);
      }
    }
  }
}

/** The opposite of a condition, as one would write it. */
export function negated(site: Site, node: Node): Phrase {
  const { writer, phrasing } = site;
  const { left, right, value } = node.parts;
  if (node.role === "unary" && node.operator === "!" && value) return writer.of(value);
  const operator = node.role === "binary" && node.children.length === 2 ? writer.operatorOf(node) : "";
  const pair = phrasing.families.find((family) => family.includes(operator) && /\bnot\b/.test(family.join()));
  const opposite =
    OPPOSITE[operator] ?? (/^[=!]=/.test(operator) ? twinOf(operator) : pair?.find((other) => other !== operator));
  if (opposite && left && right) return { ...writer.inner(node), text: withOperator(site, node, opposite) };
  return writer.fill(phrasing.not, writer.inner(node));
}

function withOperator({ writer }: Site, node: Node, text: string): string {
  const operator = writer.between(node.children[0] as Node, node.children[1] as Node) as Edit;
  return writer.source.slice(node.start, operator.start) + text + writer.source.slice(operator.end, node.end);
}

function operatorsIn({ writer }: Site, { children }: Node): Edit[] {
  return children.slice(1).flatMap((right, at) => writer.between(children[at] as Node, right) ?? []);
}

/** The operators that can stand for one between operands of a type. */
function alternatives(site: Site, operator: string, type: Type | undefined): Map<string, Sort> {
  const { families, words } = site.phrasing;
  const comparisons = COMPARISONS.map((one) => (one === "==" ? words.equal : one === "!=" ? words.unequal : one));
  const isCounted = !type || isNumber(type) || type.kind === "character";
  const isOrdered = isCounted || (type.kind === "text" && site.phrasing.checks !== "kinds");
  const found = new Map<string, Sort>();
  const add = (others: readonly string[], sort: Sort): void => {
    for (const other of others) {
      const isNear = NEAR.includes(`${operator} ${other}`) || NEAR.includes(`${other} ${operator}`);
      if (other !== operator) found.set(other, isNear ? "operator" : sort);
    }
  };
  // Without a compiler a type is only a guess, and any operator may have stood here.
  const isOpen = !site.isTyped || (isCounted && type?.kind !== "float");
  const all = [...ARITHMETIC, ...families.flat().filter((one) => one === "//" || one === "**")];
  const hasBits = (): boolean => site.neighbours.some((node) => BITWISE.includes(node.operator ?? ""));
  if (isOpen && (BITWISE.includes(operator) || all.includes(operator)))
    add([...all, ...(hasBits() ? BITWISE : [])], "alienOperator");
  if (!site.isTyped && COMPARISONS.includes(operator))
    add([...comparisons, ...families.flat().filter((one) => /^is\b/.test(one))], "alienOperator");
  if (BITWISE.includes(operator)) add(isCounted ? BITWISE : BITWISE.slice(0, 3), "farOperator");
  if (isCounted && (ARITHMETIC.includes(operator) || operator === "//")) add(ARITHMETIC, "farOperator");
  if (isOrdered && (COMPARISONS.includes(operator) || comparisons.includes(operator))) add(comparisons, "farOperator");
  for (const family of families) if (family.includes(operator)) add(family, "farOperator");
  const twin = twinOf(operator);
  if (twin && (isCounted || !ARITHMETIC.includes(operator)))
    found.set(twin, /^[<>]/.test(twin) ? "boundary" : "operator");
  return found;
}

function operandType({ types }: Site, operands: readonly Node[]): Type | undefined {
  const known = operands.flatMap((operand) => types.of(operand) ?? []);
  return known.find((type) => !isNumber(type)) ?? known.find(({ kind }) => kind === "float") ?? known[0];
}

function editBinary(site: Site, node: Node): void {
  const { writer } = site;
  const [left, right] = node.children;
  if (!left || !right || writer.operatorOf(node) === "instanceof") return;
  const type = operandType(site, node.children);
  for (const operator of operatorsIn(site, node)) {
    // What is ordered or subtracted acts as a number, whatever else it looked like.
    const isNumeric =
      /^(?:[-/<>]|[<>]=)$/.test(operator.text) || (type?.kind === "object" && ARITHMETIC.includes(operator.text));
    for (const [text, sort] of alternatives(site, operator.text, isNumeric ? undefined : type)) {
      const spaced = /^[a-z]/.test(text) && writer.source[operator.end] !== " " ? ` ${text} ` : text;
      const regroups = node.children.length === 2 && writer.rankOf(text) !== writer.rankOf(operator.text);
      const grouped = regroups ? writer.fill(`$1 ${text} $2`, writer.of(left), writer.of(right)) : undefined;
      const addsParentheses = grouped && writer.fit(node, grouped).split("(").length > node.text.split("(").length;
      site.offer(sort, operator, spaced);
      if (grouped && addsParentheses) site.replace(sort, node, grouped, 0.4);
    }
  }
  if (node.children.length > 2) return;
  dropOperands(site, node, left, right);
  widenEquality(site, node, left, right);
  swapOperands(site, node, type);
  regroup(site, node, left, right);
}

/** A test for one number where the next one needs the same treatment: `n == 0` for `n <= 1`. */
function widenEquality(site: Site, node: Node, left: Node, right: Node): void {
  if (!/^[=!]=$/.test(node.operator ?? "") || !/^\d{1,9}$/.test(right.text)) return;
  const [below, above] = node.operator === "==" ? ["<=", ">="] : [">", "<"];
  const value = Number(right.text);
  site.replace("threshold", node, site.writer.fill(`$1 ${below} ${value + 1}`, site.writer.of(left)));
  if (value > 1) site.replace("threshold", node, site.writer.fill(`$1 ${above} ${value - 1}`, site.writer.of(left)));
}

function dropOperands(site: Site, node: Node, left: Node, right: Node): void {
  const { types, writer } = site;
  if (!isLogical(node) && types.of(node)?.kind === "boolean") {
    // A comparison with a constant may be meant as a test of truth.
    if (!site.isTyped && right.role === "literal" && site.survey.isTested(node)) {
      site.replace("dropOperand", node, writer.of(left), 1);
      site.replace("dropOperand", node, writer.fill(site.phrasing.not, writer.of(left)), 1);
    }
    return;
  }
  for (const [kept, lost] of [
    [left, right],
    [right, left],
  ] as const) {
    const isStep = /^[-+]$/.test(node.operator ?? "") && lost.text === "1" && (lost === right || node.operator === "+");
    const misfit = isLogical(node) ? 0 : Math.max(0, types.misfit(types.of(node), types.of(kept)) - 1);
    const extra =
      misfit + (kept.role === "literal" ? 2.5 : 0) + (isStep ? COSTS.neighbour - COSTS.dropOperand - 0.5 : 0);
    site.replace(isLogical(node) ? "dropClause" : "dropOperand", node, writer.of(kept), extra);
  }
}

function swapOperands(site: Site, node: Node, type: Type | undefined): void {
  const { writer } = site;
  const [left, right] = node.children as [Node, Node];
  const operator = writer.operatorOf(node);
  // To swap the sides of an ordering is to turn its operator.
  if (!operator || COMMUTES.test(operator) || operator in OPPOSITE || (operator === "+" && isNumber(type))) return;
  const extra = (isLogical(node) ? 2 : 0) + (right.role === "literal" && isNumber(type) ? 1.5 : 0);
  site.replace("swapOperands", node, site.sum(node, `$1 ${operator} $2`, writer.of(right), writer.of(left)), extra);
}

/** Parentheses that are missing, or that should not be there. */
function regroup(site: Site, node: Node, left: Node, right: Node): void {
  const { writer } = site;
  const operator = writer.operatorOf(node);
  const isAlike = (other: Node): boolean =>
    other.role === "binary" &&
    other.children.length === 2 &&
    isLogical(other) === isLogical(node) &&
    (isLogical(node)
      ? other.operator !== node.operator
      : [node, other].every((one) => site.types.of(one)?.kind !== "boolean"));
  for (const side of [left, right].filter(isAlike)) {
    const inner = writer.operatorOf(side);
    if (!inner || !operator || (inner === operator && /^[+*&|^]$/.test(inner))) continue;
    const [first, second] = side.children.map((child) => writer.of(child)) as [Phrase, Phrase];
    const regrouped =
      side === left
        ? writer.fill(`$1 ${inner} $2`, first, writer.fill(`$1 ${operator} $2`, second, writer.of(right)))
        : writer.fill(`$1 ${inner} $2`, writer.fill(`$1 ${operator} $2`, writer.of(left), first), second);
    site.replace("grouping", node, regrouped);
  }
}

function editAssignment(site: Site, node: Node): void {
  const { writer } = site;
  const { name, value } = node.parts;
  if (!name || site.survey.placeOf(name) !== "target") return;
  if (!value) {
    const step = /^(\+\+|--)|(\+\+|--)$/.exec(node.text);
    if (!step) return;
    const start = node.start + step.index;
    site.offer("operator", { start, end: start + 2 }, step[0] === "++" ? "--" : "++");
    const isRead =
      /^(?:index|binary|assignment|variable|return)$/.test(node.parent?.role ?? "") ||
      node.parent?.parent?.role === "call";
    if (isRead) site.offer("farOperator", node, step[1] ? name.text + step[0] : step[0] + name.text);
    return;
  }
  const operator = writer.between(name, value);
  if (!operator || operator.text === ":=" || name.role === "list" || value.role === "assignment") return;
  const type = operandType(site, [name, value]);
  if (operator.text !== "=") {
    for (const [text, sort] of alternatives(site, operator.text.slice(0, -1), type))
      site.offer(sort, operator, `${text}=`);
    site.offer("farOperator", operator, "=", -0.4);
  } else if (!type || isNumber(type) || type.kind === "text" || (type.kind === "list" && site.phrasing.hoists)) {
    site.offer("farOperator", operator, "+=", type ? 0 : 1.5);
    if (!type || isNumber(type))
      for (const text of ["-=", "*=", "|="]) site.offer("farOperator", operator, text, type ? 1.5 : 3);
  }
}

function editUnary(site: Site, node: Node): void {
  const { value } = node.parts;
  const { operator = "" } = node;
  if (!value || !/^[-+~^!]$/.test(operator)) return;
  site.replace("dropUnary", node, site.writer.of(value), value.role === "literal" ? 0.6 : 0);
  const rest = site.writer.textOf(outerOf(value));
  if (operator === "!") {
    if (!site.isTyped && !site.survey.isTested(node))
      site.replace("negation", node, site.writer.fill(site.phrasing.not, site.writer.inner(node)), 1);
  } else if (operator !== "-") site.replace("operator", node, atom(`-${rest}`));
  else if (!site.isTyped && value.role !== "literal") site.offer("operator", node, `+${rest}`, 2);
}
