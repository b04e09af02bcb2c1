import type { Data, Dialect } from "../../../model/dialect.ts";
import { argumentsOf, calledName, enclosing, headOf, type Node, walk } from "../../../model/outline.ts";
import { evaluate } from "./evaluate.ts";

export const dialect: Dialect = { self: "this", evaluate, isTrue: Boolean, print, membersOf, samples, signalsError };

function membersOf(value: Data): string[] {
  return [Object(value), Object.getPrototypeOf(Object(value))].flatMap((holder) => Object.getOwnPropertyNames(holder));
}

function print(value: Data): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value);
  const key = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));
  const entries = Object.entries(value).map(([name, inner]) => `${key(name)}: ${print(inner)}`);
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}

const BY_TYPE = {
  number: [0, 1],
  string: ["", "a"],
  boolean: [true, false],
  list: [[], [1]],
  object: [{}, null],
} satisfies Record<string, Data[]>;

const OF_EVERY_TYPE: Data[] = [1, "a", {}, true, null, undefined, 1n];
const TEXT_METHOD = /^(?:charAt|charCodeAt|endsWith|match|replace|split|startsWith|to(?:Lower|Upper)Case|trim)$/;
const LIST_METHOD = /^(?:every|filter|find|forEach|join|map|pop|push|reduce|shift|some|sort)$/;

function samples(use: Node, declaration: Node | undefined): Data[] {
  const { parent } = use;
  if (parent?.operator === "typeof" || parent?.operator === "instanceof") return OF_EVERY_TYPE;
  const test = parent?.parent?.role === "call" ? calledName(parent.parent) : undefined;
  if (test === "isArray") return [[], null];
  if (test === "isNaN" || test === "isFinite") return [1, Number.NaN];
  if (test === "isInteger") return [1, 1.5];
  if (test === "keys") return [{}, { a: 1 }];
  const declared = declaration?.parts.name?.text === use.text ? declaration : undefined;
  const type = (declared && declaredType(declared)) ?? usedType(use);
  const absent = declared?.type === "optional_parameter" ? [undefined] : [];
  if (type) return [...absent, ...BY_TYPE[type]];
  // What is passed on or returned is data and not a flag, so it is false by being absent.
  const isData = usesLike(use).some((node) => node.parent?.type === "arguments" || node.parent?.role === "return");
  return isData ? [...absent, null] : absent;
}

function declaredType({ parts: { type, value } }: Node): keyof typeof BY_TYPE | undefined {
  const written = type?.text.replace(/^:\s*/, "") ?? "";
  if (/\[\]|Array</.test(written) || value?.role === "list") return "list";
  if (/^number\b/.test(written) || value?.type === "number") return "number";
  if (/^string\b/.test(written) || value?.type === "string") return "string";
  return /^boolean\b/.test(written) || value?.type === "true" || value?.type === "false" ? "boolean" : undefined;
}

function usesLike(use: Node): Node[] {
  return [...walk(enclosing(use, "function") ?? use)].filter(({ text }) => text === use.text);
}

/** The type that the function's other uses of the same expression show. */
function usedType(use: Node): keyof typeof BY_TYPE | undefined {
  const uses = usesLike(use);
  const keys = uses.flatMap((node) => (node.parent?.parts.object === node ? (node.parent.parts.key?.text ?? []) : []));
  if (keys.some((key) => TEXT_METHOD.test(key))) return "string";
  if (keys.some((key) => key === "length" || LIST_METHOD.test(key))) return "list";
  if (uses.some((node) => node.parent?.role === "loop" && node.parent.operator === "of")) return "list";
  if (keys.length > 0) return "object";
  return uses.some(({ parent }) => parent?.role === "binary" && /^(?:[-*/%]|[<>]=?)$/.test(parent.operator ?? ""))
    ? "number"
    : undefined;
}

function signalsError(node: Node): boolean {
  if (node.role !== "call") return false;
  const name = calledName(node) ?? "";
  if (/(?:Error|Exception)$|^(?:reject|error)$/.test(name)) return true;
  const [first] = argumentsOf(node);
  return (
    /^(?:callback|cb|done|next)$/.test(name) && first !== undefined && /^(?:e|err|error)$/.test(headOf(first).text)
  );
}
