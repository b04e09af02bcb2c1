// What the dialects of languages that convert nothing by themselves have in common.
import { type Data, type Known, UNKNOWN } from "./dialect.ts";
import { manageable, NUMERIC, sameData, shortCircuit, type Valuer } from "./evaluation.ts";
import type { Node } from "./outline.ts";

export type TextTest = "startsWith" | "endsWith" | "includes" | "trim" | "toLowerCase" | "toUpperCase";

export function numberIn(text: string): Known {
  return manageable(Number(text.replaceAll("_", "")));
}

export function field(holder: Known, name: string | undefined): Known {
  const isRecord = typeof holder === "object" && holder !== null && !Array.isArray(holder);
  return isRecord && name !== undefined && Object.hasOwn(holder, name) ? holder[name] : UNKNOWN;
}

export function fieldNames(value: Data): string[] {
  return typeof value === "object" && !Array.isArray(value) ? Object.keys(value ?? {}) : [];
}

/** A struct, from its fields. */
export function record(pairs: readonly Node[], part: Valuer): Known {
  if (pairs.some(({ role }) => role !== "pair")) return UNKNOWN;
  const entries = pairs.map(({ parts, children }) => [parts.name?.text, part(children.at(-1))] as const);
  return entries.some(([, value]) => value === UNKNOWN) ? UNKNOWN : Object.fromEntries(entries);
}

export function element(list: Known, index: Known): Known {
  return Array.isArray(list) && typeof index === "number" && index in list ? list[index] : UNKNOWN;
}

export function textTest(test: TextTest, text: Known, other: Known): Known {
  return typeof text === "string" && (other === undefined || typeof other === "string")
    ? text[test](other ?? "")
    : UNKNOWN;
}

/** The value of a unary or binary operation. */
export function operation(node: Node, part: Valuer): Known {
  const { role, operator = "", parts } = node;
  if (role === "unary") {
    const value = part(parts.value);
    if (operator === "!" && typeof value === "boolean") return !value;
    return operator === "-" && typeof value === "number" ? -value : UNKNOWN;
  }
  if (role !== "binary") return UNKNOWN;
  if (operator === "&&" || operator === "||") return shortCircuit(node, part, Boolean);
  const left = part(parts.left);
  const right = part(parts.right);
  if (left === UNKNOWN || right === UNKNOWN) return UNKNOWN;
  if (operator === "==" || operator === "!=") {
    const isComparable = typeof left === typeof right || left === null || right === null;
    return isComparable ? sameData(left, right) === (operator === "==") : UNKNOWN;
  }
  if (typeof left === "string" && typeof right === "string" && operator === "+") return manageable(left + right);
  if (typeof left !== "number" || typeof right !== "number") return UNKNOWN;
  if (operator === "%") return manageable(left % right);
  // Whether a division rounds depends on types that a value does not carry.
  if (operator === "/") return left % right === 0 ? left / right : UNKNOWN;
  return manageable(NUMERIC[operator]?.(left, right) ?? UNKNOWN);
}
