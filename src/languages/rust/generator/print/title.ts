import type { PlannedTest } from "../../../../model/generator.ts";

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
export function titleOf(test: PlannedTest, taken: Set<string>): string {
  const words = test.isNamedByCaller ? test.name : `${test.group} ${inWords(test)}`;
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

function inWords({ name, facts, steps }: PlannedTest): string {
  const error = facts.find(({ about }) => about === "error")?.value;
  const panics = error?.t === "record" && error.fields.some(([field]) => field === "panic");
  return name
    .replace(/^throws (panic|an error|Error\b)?/, (_, kind) => `${panics ? "panics" : "fails"} ${kind ? "" : "with "}`)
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
