import { type Data, type Dialect, type Known, UNKNOWN } from "../../../model/dialect.ts";
import { unescaped, type Valuer, valuesOf } from "../../../model/evaluation.ts";
import { argumentsOf, calledName, type Node } from "../../../model/outline.ts";
import { element, field, fieldNames, numberIn, operation, record, textTest } from "../../../model/typed-evaluation.ts";

/** `None` is null, and `Some(1)` is `{ Some: 1 }`. */
export const dialect: Dialect = {
  self: "self",
  evaluate,
  isTrue: (value) => value === true,
  print,
  membersOf: fieldNames,
  samples,
  signalsError: (node) => node.role === "call" && calledName(node) === "Err",
};

const WRAPPER = /^(?:Some|Ok|Err)$/;
const TEXT_TESTS = new Map(
  Object.entries({
    starts_with: "startsWith",
    ends_with: "endsWith",
    contains: "includes",
    trim: "trim",
    to_lowercase: "toLowerCase",
    to_uppercase: "toUpperCase",
  } as const),
);

function evaluate(node: Node, part: Valuer): Known {
  const { role, parts, operator } = node;
  if (node.text === "None") return null;
  if (role === "literal") return literal(node);
  if (role === "list") return parts.key ? UNKNOWN : valuesOf(node.children, part);
  if (role === "object") return record(parts.body?.children ?? [], part);
  if (role === "member") return field(part(parts.object), parts.key?.text);
  if (role === "index") return element(part(parts.object), part(parts.key));
  if (role === "call") return call(node, part);
  if (role === "unary" && operator === "*") return part(parts.value);
  if (node.type !== "let_condition") return operation(node, part);
  const value = /^Some\((?:[a-z_]\w*)\)$|^None$/.test(parts.left?.text ?? "") ? part(parts.right) : UNKNOWN;
  return value === UNKNOWN ? UNKNOWN : (value === null) === (parts.left?.text === "None");
}

function literal({ type, text }: Node): Known {
  if (type === "boolean_literal") return text === "true";
  if (type === "string_literal") return text.startsWith('"') ? unescaped(text.slice(1, -1)) : UNKNOWN;
  return numberIn(text.replace(text.startsWith("0x") ? /[iu](?:\d+|size)$/ : /[iuf](?:\d+|size)$/, ""));
}

function call(node: Node, part: Valuer): Known {
  const name = calledName(node) ?? "";
  const [argument] = argumentsOf(node).map((one) => part(one));
  if (WRAPPER.test(name)) return argument === UNKNOWN ? UNKNOWN : { [name]: argument };
  if (node.parts.callee?.text === "String::from") return argument;
  const receiver = part(node.parts.callee?.parts.object);
  const test = TEXT_TESTS.get(name);
  if (test) return textTest(test, receiver, argument);
  if (receiver === UNKNOWN) return UNKNOWN;
  if (name === "is_none" || name === "is_some") return (receiver === null) === (name === "is_none");
  if (typeof receiver !== "string" && !Array.isArray(receiver)) return UNKNOWN;
  if (/^(?:to_string|to_owned|as_str|clone)$/.test(name)) return receiver;
  const length = typeof receiver === "string" ? Buffer.byteLength(receiver) : receiver.length;
  return name === "len" ? length : name === "is_empty" ? length === 0 : UNKNOWN;
}

function print(value: Data): string {
  if (value == null) return "None";
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (typeof value !== "object") return typeof value === "string" ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value);
  const [[name = "", inner] = []] = entries;
  if (WRAPPER.test(name)) return `${name}(${print(inner)})`;
  return `{ ${entries.map(([key, one]) => `${key}: ${print(one)}`).join(", ")} }`;
}

function typeOf(use: Node, declaration: Node | undefined): string {
  const type = declaration?.parts.name?.text === use.text ? declaration.parts.type?.text : undefined;
  return type?.replace(/^&(?:'\w+ )?(?:mut )?/, "") ?? "";
}

function samples(use: Node, declaration: Node | undefined): Data[] {
  return samplesOf(typeOf(use, declaration));
}

function samplesOf(type: string): Data[] {
  const inner = /^Option<&?(.*)>$/.exec(type)?.[1];
  if (inner) return [null, ...samplesOf(inner).map((value) => ({ Some: value }))];
  if (/^(?:\[|Vec<)/.test(type)) return [[], [1]];
  if (type === "str" || type === "String") return ["", "a"];
  if (type === "bool") return [true, false];
  return /^[iuf](?:\d+|size)$/.test(type) ? [0, 1] : [];
}

export function admits(use: Node, declaration: Node | undefined, value: Data): boolean {
  const type = typeOf(use, declaration);
  if (type.startsWith("Option<")) return typeof value === "object";
  return typeof value !== "number" || !/^u(?:\d+|size)$/.test(type) || value >= 0;
}
