import type { PlannedTest } from "../../../../model/generator.ts";
import { childrenOf, partsOf, type Value } from "../../../../model/value.ts";
import type { Fake } from "../crate/fakes.ts";

const LONGEST_TITLE = 72;
const SIGNS: Record<string, string> = {
  ...{ ".": "dot", ",": "comma", "-": "dash", "+": "plus", "*": "star", "/": "slash", ":": "colon", " ": "space" },
  ...{ "=": "eq", "<": "lt", ">": "gt", "^": "caret", "~": "tilde", _: "underscore", "\\n": "newline", "\\t": "tab" },
};
const OPERATORS: Record<string, string> = {
  ...{ "==": "is", "!=": "is not", "<": "below", ">": "above", "<=": "at most", ">=": "at least" },
  ...{ "&&": "and", "||": "or" },
};

export function snakeCase(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");
}

/** A function name that says what the test's name does, and that is not taken. */
export function titleOf(test: PlannedTest, taken: Set<string>, fakes: ReadonlyMap<string, Fake>): string {
  const words = test.isNamedByCaller
    ? test.name
    : `${test.group} ${inWords({ ...test, name: withFakes(test, fakes) })}`;
  let title = snakeCase(words).replace(/^(?=\d|$)/, "case_");
  if (title.length > LONGEST_TITLE && !test.isNamedByCaller)
    title = title
      .slice(0, LONGEST_TITLE + 1)
      .replace(/(_(for|after|given|with|when|on|a|an|and|is|at|of|to))*_[^_]*$/, "");
  let unique = title;
  for (let number = 2; taken.has(unique); number++) unique = `${title}_case_${number}`;
  taken.add(unique);
  return unique;
}

/** Its name with what its fakes do, in the place of their mere mention. */
function withFakes({ name, steps, facts }: PlannedTest, fakes: ReadonlyMap<string, Fake>): string {
  const given = steps
    .flatMap(({ args }) => args.flatMap(partsOf))
    .flatMap((value) => (value.t === "record" && fakes.has(value.type ?? "") ? value : []));
  if (given.length === 0) return name;
  const mentions = [
    "a fake",
    ...given.flatMap(({ type }) => fakes.get(type ?? "")?.methods.map((one) => one.name) ?? []),
  ];
  const mention = `(?:${mentions.join("|")})(?:, |(?= |$))`;
  const [call] = facts.flatMap(({ about, value }) => (about === "calls" ? childrenOf(value).slice(-1) : []));
  const bare = name
    .replace(new RegExp(`(?<= (?:for|given) |, )(?:${mention})+`, "g"), "")
    .replace(/ (for|given) (?= |$)/g, "")
    .replace(/calls back( once)?/, `calls ${call?.t === "str" ? call.v.split("(")[0] : "nothing"}`);
  const [mishap] = given.flatMap(({ fields }) => fields.flatMap(([method, answer]) => mishapOf(method, answer)));
  return mishap ? `${bare.replace(/ (when|for|given|on a new) .*/, "")} when ${mishap}` : bare;
}

function mishapOf(method: string, answer: Value): string[] {
  const [inside] = childrenOf(answer);
  if (answer.t === "null") return [`${method} gives none`];
  if (answer.t === "variant" && answer.name === "Err") return [`${method} fails`];
  return inside && (answer.t === "callback" || (answer.t === "variant" && answer.name === "Ok"))
    ? mishapOf(method, inside)
    : [];
}

export function panics({ facts }: PlannedTest): boolean {
  const error = facts.find(({ about }) => about === "error")?.value;
  return error?.t === "record" && error.fields.some(([field]) => field === "panic");
}

function inWords(test: PlannedTest): string {
  const { name, steps } = test;
  return name
    .replace(
      /^throws (panic|an error|Error\b)?/,
      (_, kind) => `${panics(test) ? "panics" : "fails"} ${kind ? "" : "with "}`,
    )
    .replace(/ \(\d+\)$/, "")
    .replace(/ on a new \S+/, (clause) => (steps[0]?.args.length === 0 ? clause : ""))
    .replace(/a result whose (\S+) is/, "$1")
    .replace(/a text of \d+ characters/g, "a long text")
    .replace(" given value ", " for ")
    .replace(/an object with (\d+ fields|\w+(, \w+)*)/g, "a struct")
    .replace(/"((?:[^"\\]|\\.)*)"/g, (_, text: string) => textInWords(text))
    .replace(/ ([=!<>]=|[<>]|&&|\|\|) /g, (_, sign: string) => ` ${OPERATORS[sign]} `)
    .replace(/(?<=[ ([])-(?=\d)/g, "minus ")
    .replace(/(?<= )!/g, "not ")
    .replaceAll("[]", "empty")
    .replace(/(?<= )\(\)/g, "ok")
    .replace(/<[^ ]*>/g, "");
}

/** A text with no letter or digit would leave nothing in a name. */
function textInWords(text: string): string {
  if (/[a-z\d]/i.test(text.replace(/\\./g, ""))) return text.replace(/\\./g, " ");
  const signs = text.match(/\\.|./gu)?.slice(0, 3) ?? [];
  return signs.map((sign) => SIGNS[sign] ?? "symbol").join(" ") || "empty";
}
