import { isMet, wayTo } from "../../gaps/conditions.ts";
import { bindingOf, evaluate, isData, isNumber, originOf } from "../../gaps/scope.ts";
import { quote } from "../../gaps/sources.ts";
import { argumentsOf, calledName, lineage, type Node, walk } from "../../model/outline.ts";
import { count } from "../../model/text.ts";
import { type Invocation, knownValues } from "./calls.ts";
import { CONFIDENCE, type Finding } from "./scene.ts";

/** Whether the call's arguments leave a node within reach. */
export function isReachable(node: Node, { file, given }: Invocation): boolean {
  const { around, before } = wayTo(node);
  return [...around, ...before].every((condition) => isMet(condition, file.source.dialect, given) !== false);
}

export function withValues(node: Node, invocation: Invocation): string {
  const values = knownValues(node, invocation);
  return values ? ` (${values})` : "";
}

/** A division whose divisor is zero, or may be. */
export function zeroDivisor(node: Node, invocation: Invocation): Finding | undefined {
  const { file, given, target } = invocation;
  const divisor = /^(?:\/\/?|%)=?$/.test(node.operator ?? "") ? (node.parts.right ?? node.parts.value) : undefined;
  if (!divisor) return undefined;
  const value = evaluate(divisor, file.source.dialect, given);
  if (isData(value) && value !== 0 && value !== 0n) return undefined;
  const is = isData(value)
    ? `is 0${originOf(divisor).role === "name" ? "" : withValues(originOf(divisor), invocation)}`
    : "may be 0";
  return {
    file: file.path,
    line: node.line,
    category: "division_by_zero",
    issue: `${quote(node)} divides by ${quote(divisor)}, which ${is}.`,
    fix: `In ${target.name}, handle ${quote(divisor)} being 0 before line ${node.line}: return the value that the test expects, or raise an error.`,
    confidence: isData(value) ? CONFIDENCE.shown : CONFIDENCE.possible,
  };
}

/** A subscript that is past its list's end, or may be. A lookup by a text key is not one. */
export function badIndex(node: Node, invocation: Invocation): Finding | undefined {
  const { file, given } = invocation;
  const { object, key } = subscriptOf(node);
  if (!object || !key) return undefined;
  const [list, index] = [object, key].map((part) => evaluate(part, file.source.dialect, given));
  const size = Array.isArray(list) || typeof list === "string" ? list.length : undefined;
  const has = size === undefined ? "" : `, and ${quote(object)} has ${count(size, "item")}`;
  const finding = (line: number, issue: string, fix: string, confidence: number): Finding => ({
    file: file.path,
    line,
    category: "index_out_of_range",
    issue,
    fix,
    confidence,
  });

  const corrected = (at: Node, issue: string, text: string, says: string): Finding => ({
    ...finding(at.line, issue, says, CONFIDENCE.shown),
    remedies: [{ path: file.path, edit: { start: at.start, end: at.end, text }, says }],
  });

  const [bound, shorter = ""] = inclusiveBound(node, object, key) ?? [];
  if (bound) {
    const issue = `${quote(node)} reads past the end: ${quote(bound)} lets ${quote(key)} reach the length${has}.`;
    return corrected(bound, issue, shorter, `Change ${quote(bound)} to ${quote(shorter)}.`);
  }
  if (isLengthOf(object, originOf(key))) {
    const last = `${node.text.slice(0, key.end - node.start)} - 1${node.text.slice(key.end - node.start)}`;
    return corrected(
      node,
      `${quote(node)} reads one past the last item${has}.`,
      last,
      `The last item is ${quote(last)}.`,
    );
  }
  const isShown = index !== undefined && isNumber(index) && size !== undefined;
  if (isShown ? index >= 0 && index < size : !looksNumeric(key, index)) return undefined;
  const where = index !== undefined && isNumber(index) ? `the index is ${index}` : `${quote(key)} is outside it`;
  return finding(
    node.line,
    `${quote(node)} ${isShown ? "finds" : "may find"} no item: ${where}${has}.`,
    `Before line ${node.line}, check that ${quote(object)} has an item at ${quote(key)}${size === 0 ? ", and handle the empty list" : ""}.`,
    isShown ? CONFIDENCE.shown : CONFIDENCE.possible,
  );
}

/** `list[i]`, or a call that reads an item by its position. */
function subscriptOf(node: Node): Node["parts"] {
  if (node.role === "index") return node.parts;
  const [key, another] = argumentsOf(node);
  return /^(?:get|charAt)$/.test(calledName(node) ?? "") && !another
    ? { object: node.parts.callee?.parts.object, key }
    : {};
}

/** A subscript that did not find `missing`, a key as the failure prints it. */
export function badKey(node: Node, missing: string, { file, given }: Invocation): Finding | undefined {
  const { object, key } = node.parts;
  if (node.role !== "index" || !object || !key) return undefined;
  const [map, value] = [object, key].map((part) => evaluate(part, file.source.dialect, given));
  const plain = missing.replace(/^(["'])(.*)\1$/, "$2");
  if (value !== undefined && isData(value) && String(value) !== plain) return undefined;
  const keys = typeof map === "object" && map !== null ? Object.keys(map) : [];
  const has = keys.length > 0 ? ` Its keys are ${quote(keys.join(", "))}.` : "";
  return {
    file: file.path,
    line: node.line,
    category: "index_out_of_range",
    issue: `${quote(node)} finds no key ${quote(missing)}.${has}`,
    fix: `Correct the key, add it to ${quote(object)}, or handle its absence before line ${node.line}.`,
    confidence: CONFIDENCE.likely,
  };
}

/** `a.length`, `a.len()` or `len(a)`. */
function isLengthOf(list: Node, node: Node | undefined): boolean {
  const [, inner, outer] =
    /^(?:(.{1,200})\.(?:length|len|size)(?:\(\))?|len\((.{1,200})\))$/.exec(node?.text ?? "") ?? [];
  return (inner ?? outer) === list.text;
}

/** What lets `i` reach the length in the head of a loop around `list[i]`, and its text when it stops one short. */
function inclusiveBound(node: Node, list: Node, key: Node): [Node, string] | undefined {
  const isLength = (one: Node | undefined): boolean => one !== undefined && isLengthOf(list, originOf(one));
  for (const loop of [...lineage(node)].filter(({ role }) => role === "loop")) {
    const head = loop.children.flatMap((child) => (child === loop.parts.body ? [] : [...walk(child)]));
    if (!head.some(({ text }) => text === key.text)) continue;
    for (const part of head) {
      const { left, right } = part.parts;
      if (part.operator === "<=" && left?.text === key.text && isLength(right))
        return [part, part.text.replace("<=", "<")];
      if (part.operator === "+" && left && isLength(left) && right?.text === "1") return [part, left.text];
      const end = part.children.at(-1);
      const isClosedRange =
        end &&
        part.text
          .slice(0, end.start - part.start)
          .trimEnd()
          .endsWith("..=");
      if (isClosedRange && isLength(end)) return [part, part.text.replace("..=", "..")];
    }
  }
  return undefined;
}

function looksNumeric(key: Node, value: unknown): boolean {
  if (typeof value !== "symbol") return typeof value === "number";
  const start = key.role === "name" ? bindingOf(key)?.name.parent?.parts.value : undefined;
  const isArithmetic = (node: Node): boolean => /^\d/.test(node.text) || /^[-*/%]$/.test(node.operator ?? "");
  return /^(?:[ijkn]|idx|pos)$|index$/i.test(key.text) || [...walk(start ?? key)].some(isArithmetic);
}
