import { type Data, type Known, UNKNOWN } from "../../../model/dialect.ts";
import {
  manageable,
  NUMERIC,
  sameData,
  shortCircuit,
  unescaped,
  type Valuer,
  valuesOf,
} from "../../../model/evaluation.ts";
import { argumentsOf, calledName, type Node } from "../../../model/outline.ts";
import { comparators } from "./grammar.ts";

const CONSTANTS = new Map<string, Data>([
  ["True", true],
  ["False", false],
  ["None", null],
]);

const ARITHMETIC: Record<string, (a: number, b: number) => Data> = {
  ...NUMERIC,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => a - b * Math.floor(a / b),
  "**": (a, b) => a ** b,
};

const TYPES = new Map<string, (value: Data) => boolean>([
  ["int", (value) => Number.isInteger(value) || typeof value === "boolean"],
  ["float", (value) => typeof value === "number" && !Number.isInteger(value)],
  ["str", (value) => typeof value === "string"],
  ["bool", (value) => typeof value === "boolean"],
  ["list", Array.isArray],
  ["dict", isDictionary],
  // No value that is followed here is printed as one of these.
  ...["tuple", "set", "bytes"].map((name): [string, () => boolean] => [name, () => false]),
]);

/** The only calls that are followed: built in, quick and without effects. */
const OF_NUMBERS = new Map<string, (numbers: number[]) => number>([
  ["abs", ([first = 0]) => Math.abs(first)],
  ["min", (numbers) => Math.min(...numbers)],
  ["max", (numbers) => Math.max(...numbers)],
  ["sum", (numbers) => numbers.reduce((sum, number) => sum + number, 0)],
]);
const OF_TEXT = new Map<string, (text: string, other?: string) => Known>([
  ["startswith", (text, start = "") => text.startsWith(start)],
  ["endswith", (text, end = "") => text.endsWith(end)],
  ["lower", (text) => text.toLowerCase()],
  ["upper", (text) => text.toUpperCase()],
  ["strip", (text, characters) => (characters === undefined ? text.trim() : UNKNOWN)],
  ["isdigit", (text) => /^\d+$/.test(text)],
]);

export function isDictionary(value: Data): value is { [key: string]: Data } {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function lengthOf(value: Data): number | undefined {
  if (typeof value === "string" || Array.isArray(value)) return [...value].length;
  return isDictionary(value) ? Object.keys(value).length : undefined;
}

export function isTrue(value: Data): boolean {
  return Boolean(lengthOf(value) ?? value);
}

export function evaluate(node: Node, part: Valuer): Known {
  return CONSTANTS.has(node.text) ? CONSTANTS.get(node.text) : manageable(compute(node, part));
}

function compute(node: Node, part: Valuer): Known {
  // A pattern's minus sign is no node of its own.
  if (node.type === "case_pattern") return /^-\d+$/.test(node.text) ? Number(node.text) : part(node.children[0]);
  if (node.type === "keyword_argument" || node.type === "named_expression") return part(node.parts.value);
  if (node.role === "literal") return literal(node, part);
  if (node.role === "list") return valuesOf(node.children, part);
  if (node.role === "object") return dictionary(node, part);
  if (node.role === "unary") return unary(node.operator, part(node.parts.value));
  if (node.role === "index") return item(part(node.parts.object), part(node.parts.key));
  if (node.role === "call") return call(node, part);
  if (node.type === "boolean_operator") return shortCircuit(node, part, isTrue);
  const values = node.role === "binary" ? valuesOf(node.children, part) : UNKNOWN;
  if (values === UNKNOWN) return UNKNOWN;
  const operators = [node.operator ?? "", ...comparators(node).slice(1)];
  const results = operators.map((operator, at) => binary(operator, values[at], values[at + 1]));
  return results.length === 1 ? results[0] : results.includes(UNKNOWN) ? UNKNOWN : results.every(Boolean);
}

function literal({ type, text, children }: Node, part: Valuer): Known {
  if (type === "integer" || type === "float") return Number(text.replaceAll("_", ""));
  if (/^r?b/i.test(text)) return UNKNOWN;
  const pieces = children.map((piece): Known => {
    if (piece.type === "string_content") return /^f?r/i.test(text) ? piece.text : unescaped(piece.text);
    if (piece.type === "string") return part(piece);
    if (piece.type !== "interpolation") return "";
    const value = piece.children.length === 1 ? part(piece.children[0]) : UNKNOWN;
    return typeof value === "string" ? value : UNKNOWN;
  });
  return pieces.includes(UNKNOWN) ? UNKNOWN : pieces.join("");
}

function dictionary({ children }: Node, part: Valuer): Known {
  const entries = children.map(({ parts }) => [part(parts.name), part(parts.value)]);
  const isKnown = entries.every(([key, value]) => typeof key === "string" && value !== UNKNOWN);
  return isKnown ? Object.fromEntries(entries) : UNKNOWN;
}

function unary(operator: string | undefined, value: Known): Known {
  if (value === UNKNOWN) return UNKNOWN;
  if (operator === "!") return !isTrue(value);
  return operator === "-" && typeof value === "number" ? -value : UNKNOWN;
}

function binary(operator: string, left: Data, right: Data): Known {
  if (operator === "==" || operator === "!=") return sameData(left, right) === (operator === "==");
  if (operator === "in" || operator === "not in") {
    const found = contains(right, left);
    return found === undefined ? UNKNOWN : found === (operator === "in");
  }
  const isText = typeof left === "string" && typeof right === "string" && /^(?:\+|[<>]=?)$/.test(operator);
  if (!isText && (typeof left !== "number" || typeof right !== "number")) return UNKNOWN;
  return ARITHMETIC[operator]?.(left as number, right as number) ?? UNKNOWN;
}

function contains(holder: Data, sought: Data): boolean | undefined {
  if (Array.isArray(holder)) return holder.some((one) => sameData(one, sought));
  if (typeof sought !== "string") return undefined;
  if (typeof holder === "string") return holder.includes(sought);
  return isDictionary(holder) ? Object.hasOwn(holder, sought) : undefined;
}

function item(holder: Known, key: Known): Known {
  if (holder === UNKNOWN) return UNKNOWN;
  if (isDictionary(holder)) return typeof key === "string" && Object.hasOwn(holder, key) ? holder[key] : UNKNOWN;
  if (typeof key !== "number" || !(typeof holder === "string" || Array.isArray(holder))) return UNKNOWN;
  const found = holder.at(key);
  return found === undefined ? UNKNOWN : found;
}

function call(node: Node, part: Valuer): Known {
  const name = calledName(node) ?? "";
  const given = argumentsOf(node);
  if (node.parts.arguments?.type !== "argument_list" || given.some(({ role }) => role === "pair")) return UNKNOWN;
  if (name === "isinstance") return isInstance(part(given[0]), given[1]);
  const values = valuesOf(given, part);
  if (values === UNKNOWN) return UNKNOWN;
  const [first, second = null] = values;
  if (node.parts.callee?.role === "member") {
    const receiver = part(node.parts.callee.parts.object);
    if (receiver !== UNKNOWN && isDictionary(receiver) && name === "get" && typeof first === "string") {
      return Object.hasOwn(receiver, first) ? receiver[first] : second;
    }
    const isText = typeof receiver === "string" && (first === undefined || typeof first === "string");
    return isText ? (OF_TEXT.get(name)?.(receiver, first) ?? UNKNOWN) : UNKNOWN;
  }
  if (name === "len") return lengthOf(first) ?? UNKNOWN;
  const numbers = values.flat();
  return numbers.every((one) => typeof one === "number") ? (OF_NUMBERS.get(name)?.(numbers) ?? UNKNOWN) : UNKNOWN;
}

function isInstance(value: Known, types: Node | undefined): Known {
  if (value === UNKNOWN || !types) return UNKNOWN;
  const answers = types.text.split(/[\s,|()]+/).flatMap((name) => (name ? [TYPES.get(name)?.(value)] : []));
  return answers.includes(true) || (answers.includes(undefined) && value !== null ? UNKNOWN : false);
}
