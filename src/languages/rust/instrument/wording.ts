import type { Node } from "../../../model/outline.ts";
import { methodOf } from "./tree.ts";

const VERBS: Readonly<Record<string, readonly [string, string]>> = {
  "==": ["is", "is not"],
  "!=": ["is not", "is"],
  "<": ["<", ">="],
  "<=": ["<=", ">"],
  ">": [">", "<="],
  ">=": [">=", "<"],
};
const LONGEST = 45;
/** What means nothing outside the function: a subscript, a bit mask, a closure, a terse local. */
const CRYPTIC = /[[|\n?!{]| & |(?:^|[ (])[a-z]{1,2}\d?(?:$|[ ),+-])/;

export function isComparison({ type, operator = "" }: Node): boolean {
  return type === "binary_expression" && Object.hasOwn(VERBS, operator);
}

/** What holds when a condition is true and when it is false, for a test's name. */
export function wordingsOf(condition: Node): string[] {
  const { left, right } = condition.parts;
  if (isComparison(condition) && left && right) return worded(left.text, VERBS[condition.operator ?? ""], right.text);
  const method = methodOf(condition);
  const quality = /^is_(\w+)$/.exec(method?.name ?? "")?.[1]?.replaceAll("_", " ");
  if (method && quality) return worded(method.receiver.text, VERBS["=="], quality);
  return worded(condition.text, ["is true", "is false"], "");
}

/** The same for a value that fits a pattern. */
export function wordingsOfFit(value: Node | undefined, pattern: Node | undefined): string[] {
  const shape = /^&?(?:\w+::)*([A-Z]\w*|-?\d+$|b?'.*'$|"[^"]*"$|true$|false$)/.exec(pattern?.text ?? "")?.[1];
  return value && shape && pattern?.type !== "or_pattern" ? worded(value.text, VERBS["=="], shape) : [];
}

function worded(left: string, verbs: readonly string[] = [], right: string): string[] {
  if (left.length + right.length > LONGEST) return [];
  const [subject, object] = [left, right].map((text) => text.replace(/^[*&]+|\bself\./g, ""));
  if (CRYPTIC.test(`${subject} ${object}`.replaceAll(/\bis\b/g, ""))) return [];
  return verbs.map((verb) => `${subject} ${verb} ${object}`.trim());
}
