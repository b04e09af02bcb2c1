import type { Node } from "./outline.ts";
import type { Edit } from "./repair.ts";

/** Tokens that are most easily taken for each other, as languages spell them. */
const TWINS = [
  ["<", "<="],
  [">", ">="],
  ["==", "!="],
  ["===", "!=="],
  ["&&", "||"],
  ["and", "or"],
  ["+", "-"],
  ["*", "/"],
  ["+=", "-="],
  ["true", "false"],
  ["True", "False"],
];

export const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];
export const ARITHMETIC = ["+", "-", "*", "/", "%"];
export const BITWISE = ["&", "|", "^", "<<", ">>"];

export function twinOf(token: string): string | undefined {
  return TWINS.find((pair) => pair.includes(token))?.find((other) => other !== token);
}

/** The operator between two operands, as it is written. */
export function operatorBetween(left: Node, right: Node, source: string): Edit | undefined {
  const operator = /[^\s()]+/.exec(source.slice(left.end, right.start));
  if (!operator) return undefined;
  const start = left.end + operator.index;
  return { start, end: start + operator[0].length, text: operator[0] };
}
