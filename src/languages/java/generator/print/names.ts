import type { PlannedTest } from "../../../../model/generator.ts";
import { decapitalised } from "../types.ts";

const LONGEST_NAME = 72;
const DANGLING = /(?<=[a-z\d])(?:For|Given|After|When|And|With|An?|Is|On|At|To)+$/;
const KEYWORDS = new Set(
  `abstract assert boolean break byte case catch char class const continue default do double else enum extends false final
  finally float for goto if implements import instanceof int interface long native new null package private protected public
  return short static strictfp super switch synchronized this throw throws transient true try void volatile while`.split(
    /\s+/,
  ),
);
/** What signs say, where they are all that there is to a value. */
const WORDS: readonly [RegExp, string][] = [
  [/""|\[\]|\{\}/g, " empty "],
  [/"\s+"|' '/g, " blank "],
  [/\\u[\da-f]{4}|\\[nrt]/g, " "],
  [/"[^\w"]+"(?=$|[ ,)\]])|'[^\w']'/g, " symbol "],
  [/\b(?:get)(\p{Lu}\w*)\(\)/gu, "$1"],
  [/(?<![\w"])-(?=\d)/g, " minus "],
  [/(\d)\.0\b/g, "$1"],
  [/(\d)\.(?=\d)/g, "$1 point "],
  [/(\d{4})-(\d\d)-(\d\d)\S*/g, " date "],
  [/(\d), (?=\d)/g, "$1 and "],
  [/ <= /g, " at most "],
  [/ >= /g, " at least "],
  [/ < /g, " below "],
  [/ > /g, " above "],
  [/ == /g, " is "],
  [/ != /g, " is not "],
  [/returns a result whose (\S+) is/, "gives $1"],
  [/changes its argument's/, "sets"],
  [/ at true\b/, " true"],
  [/ at false\b/, " false"],
  [/\[(?:[^,\]]*,){3}[^\]]*\]/g, " items "],
  [/a text of (\d+) characters/g, "$1 characters"],
  [/(?<=for |, )an? \p{Lu}[\w.]*, |, an? \p{Lu}[\w.]*|(?<=\()an? \p{Lu}[\w.]*/gu, ""],
  [/ on a new \S+$| and more/g, ""],
];

export function identifier(name: string): string {
  return KEYWORDS.has(name) ? `${name}Value` : name;
}

export function freeName(name: string, taken: ReadonlySet<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}${/\d$/.test(name) ? "_" : ""}${number}`;
  return free;
}

/** The name of the function under test, as the start of a method's name. */
export function prefixOf(group: string, className: string): string {
  const parts = group.replace(/<.*>/, "").split(".");
  const own = /^\p{Lu}/u.test(parts.at(-1) ?? "") ? [...parts, "constructor"] : parts;
  return camelCase((own[0] === className && own.length > 1 ? own.slice(1) : own).join(" "));
}

export function methodName({ group, name, isNamedByCaller }: PlannedTest, className: string): string {
  if (isNamedByCaller && /^[a-z_][\w$]*$/i.test(name)) return identifier(name);
  const words = WORDS.reduce((text, [pattern, word]) => text.replace(pattern, word), name.replace(/ \(\d+\)$/, ""));
  const whole = camelCase(isNamedByCaller ? words : `${prefixOf(group, className)} ${words}`);
  return identifier(/^[a-z]/i.test(whole) ? whole : `test${whole}`);
}

function camelCase(text: string): string {
  let name = "";
  for (const word of text.match(/[A-Za-z\d]+/g) ?? []) {
    if (name && name.length + word.length > LONGEST_NAME) return name.replace(DANGLING, "");
    const plain = /[a-z]/.test(word) ? word : word.toLowerCase();
    name += name ? plain.charAt(0).toUpperCase() + plain.slice(1) : decapitalised(plain);
  }
  return name;
}
