import { type Data, type Dialect, type Known, UNKNOWN } from "../../../model/dialect.ts";
import { unescaped, type Valuer, valuesOf } from "../../../model/evaluation.ts";
import { argumentsOf, calledName, type Node } from "../../../model/outline.ts";
import { element, field, fieldNames, numberIn, operation, record, textTest } from "../../../model/typed-evaluation.ts";

export const dialect: Dialect = {
  self: "",
  evaluate,
  isTrue: (value) => value === true,
  print,
  membersOf: fieldNames,
  samples,
  signalsError,
};

const CONSTANTS = new Map<string, Data>(Object.entries({ true: true, false: false, nil: null }));
const TEXT_TESTS = new Map(
  Object.entries({
    "strings.HasPrefix": "startsWith",
    "strings.HasSuffix": "endsWith",
    "strings.Contains": "includes",
    "strings.TrimSpace": "trim",
    "strings.ToLower": "toLowerCase",
    "strings.ToUpper": "toUpperCase",
  } as const),
);

function evaluate(node: Node, part: Valuer): Known {
  const { role, parts, operator } = node;
  if (role === "literal") return literal(node);
  if (role === "object") return composite(node, part);
  if (role === "member") return field(part(parts.object), parts.key?.text);
  if (role === "index") return element(part(parts.object), part(parts.key));
  if (role === "call") return call(node, part);
  if (role === "unary" && (operator === "&" || operator === "*")) return part(parts.value);
  return operation(node, part);
}

function literal({ type, text }: Node): Known {
  if (CONSTANTS.has(text)) return CONSTANTS.get(text);
  if (type === "raw_string_literal") return text.slice(1, -1);
  if (type === "interpreted_string_literal") return unescaped(text.slice(1, -1));
  if (type !== "rune_literal") return numberIn(text.replace(/^0(?=[0-7]+$)/, "0o"));
  const rune = unescaped(text.slice(1, -1));
  return typeof rune === "string" ? (rune.codePointAt(0) ?? UNKNOWN) : UNKNOWN;
}

function composite({ parts: { type, body } }: Node, part: Valuer): Known {
  const items = body?.children ?? [];
  if (type?.text.startsWith("[")) return valuesOf(items, part);
  return type?.type === "map_type" ? UNKNOWN : record(items, part);
}

function call(node: Node, part: Valuer): Known {
  const name = node.parts.callee?.text ?? "";
  const test = TEXT_TESTS.get(name);
  if (name !== "len" && !test) return UNKNOWN;
  const [subject, other] = argumentsOf(node).map((argument) => part(argument));
  if (test) return textTest(test, subject, other);
  if (typeof subject === "string") return Buffer.byteLength(subject);
  return subject === null ? 0 : Array.isArray(subject) ? subject.length : UNKNOWN;
}

/** A value does not know its type, so a literal is written as Go writes one whose type is implied. */
function print(value: Data): string {
  if (value == null) return "nil";
  if (Array.isArray(value)) return `{${value.map(print).join(", ")}}`;
  if (typeof value !== "object") return typeof value === "string" ? JSON.stringify(value) : String(value);
  const fields = Object.entries(value).map(([name, inner]) => `${name}: ${print(inner)}`);
  return `{${fields.join(", ")}}`;
}

function typeOf(use: Node, declaration: Node | undefined): string {
  return declaration?.parts.name?.text === use.text ? (declaration.parts.type?.text ?? "") : "";
}

/** What is compared with nil is no number, text or flag. */
export function admits(use: Node, declaration: Node | undefined, value: Data): boolean {
  if (typeof value === "object") return true;
  if (use.parent?.role === "binary" && use.parent.children.some(({ type }) => type === "nil")) return false;
  return typeof value !== "number" || value >= 0 || !/^(?:uint|byte)/.test(typeOf(use, declaration));
}

function samples(use: Node, declaration: Node | undefined): Data[] {
  const type = typeOf(use, declaration);
  if (type.startsWith("[]") || declaration?.type === "variadic_parameter_declaration") return [[], [1]];
  if (type === "string") return ["", "a"];
  if (type === "bool") return [true, false];
  if (/^(?:u?int\d*|float\d+|byte|rune|time\.Duration)$/.test(type)) return [0, 1];
  if (/^(?:\*|map\[)/.test(type)) return [{}, null];
  return !type && use.parent?.parent?.parts.callee?.text === "len" ? [[], [1]] : [];
}

function signalsError(node: Node): boolean {
  if (node.role === "call")
    return node.parts.callee?.text === "errors.New" || /^(?:Errorf|Wrapf?|Fatal\w*)$/.test(calledName(node) ?? "");
  const value = node.role === "return" ? node.parts.value : undefined;
  const last = value?.type === "expression_list" ? value.children.at(-1) : value;
  return /^(?:err$|(?:\w+\.)?(?:[eE]rr[A-Z]|EOF$)|&?\w*Error\{)/.test(last?.text ?? "");
}
