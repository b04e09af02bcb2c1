import type { Data, Dialect } from "../../../model/dialect.ts";
import { usesLike } from "../../../model/evaluation.ts";
import { calledName, type Node } from "../../../model/outline.ts";
import { evaluate, isDictionary, isTrue } from "./evaluate.ts";

export const dialect: Dialect = { self: "self", evaluate, isTrue, print, membersOf, samples, signalsError };

const SAMPLES = {
  number: [0, 1],
  text: ["", "a"],
  flag: [true, false],
  list: [[], [1]],
  dictionary: [{}, { a: 1 }],
} satisfies Record<string, Data[]>;
type Kind = keyof typeof SAMPLES;

const MEMBERS: Partial<Record<Kind, string[]>> = {
  text: "capitalize count encode endswith find format index isalpha isdigit join lower lstrip replace rstrip split splitlines startswith strip title upper".split(
    " ",
  ),
  list: "append clear copy count extend index insert pop remove reverse sort".split(" "),
  dictionary: "clear copy get items keys pop setdefault update values".split(" "),
};

/** By a parameter's annotation, or else by its default value. */
const DECLARED: readonly [RegExp, Kind][] = [
  [/^(?:(?:dict|Mapping)\b|\{)/i, "dictionary"],
  [/^(?:(?:list|tuple|set|Sequence|Iterable|Collection)\b|[[(])/i, "list"],
  [/^(?:(?:int|float)\b|-?\d)/, "number"],
  [/^(?:str\b|["'])/, "text"],
  [/^(?:bool|True|False)\b/, "flag"],
];

function print(value: Data): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (!isDictionary(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).map(([key, inner]) => `${print(key)}: ${print(inner)}`);
  return `{${entries.join(", ")}}`;
}

function membersOf(value: Data): string[] {
  if (typeof value === "string") return MEMBERS.text ?? [];
  return (Array.isArray(value) ? MEMBERS.list : isDictionary(value) ? MEMBERS.dictionary : undefined) ?? [];
}

function samples(use: Node, declaration: Node | undefined): Data[] {
  if (use.parent?.parent && calledName(use.parent.parent) === "isinstance") return [1, "a", 1.5, [], {}, null];
  const { type, value } = declaration?.parts.name?.text === use.text ? declaration.parts : ({} as Node["parts"]);
  const written = (type ?? value)?.text.replace(/^(?:\w+\.)?(?:Optional\[(?:\w+\.)?)?/, "") ?? "";
  const kind = DECLARED.find(([pattern]) => pattern.test(type ? written : (value?.text ?? "")))?.[1] ?? usedAs(use);
  const absent = /\b(?:None|Optional)\b/.test(`${type?.text} ${value?.text}`) ? [null] : [];
  return kind ? [...SAMPLES[kind], ...absent] : absent;
}

/** The kind of value that the function's other uses of the same expression show. */
function usedAs(use: Node): Kind | undefined {
  const uses = usesLike(use);
  const keys = uses.flatMap((node) => (node.parent?.parts.object === node ? (node.parent.parts.key?.text ?? []) : []));
  if (keys.some((key) => /^["']/.test(key))) return "dictionary";
  for (const kind of ["list", "text", "dictionary"] as const) {
    if (keys.some((key) => MEMBERS[kind]?.includes(key))) return kind;
  }
  const isSequence = ({ parent, text }: Node): boolean =>
    (parent?.parts.right?.text === text && /^(?:for_statement|(?:not )?in)$/.test(parent.operator ?? parent.type)) ||
    (parent?.role === "index" && parent.parts.object?.text === text) ||
    /^(?:len|sum|sorted)$/.test((parent?.parent && calledName(parent.parent)) ?? "");
  if (uses.some(isSequence)) return "list";
  return uses.some(({ parent }) => /^(?:[-*/%]|\/\/|[<>]=?)$/.test(parent?.operator ?? "")) ? "number" : undefined;
}

function signalsError(node: Node): boolean {
  return node.role === "call" && /(?:Error|Exception)$|^(?:error|exception|abort|exit)$/.test(calledName(node) ?? "");
}
