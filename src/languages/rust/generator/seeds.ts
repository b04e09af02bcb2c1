import type { Seeds } from "../../../model/generator.ts";
import { float, str, type Value } from "../../../model/value.ts";

const MOST_EXAMPLES = 80;
const MOST_CHARACTERS = 24;
const LONGEST_TEXT = 200;
const USUAL_CHARACTERS = [..."a Z0-é"];
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

/** A comment, a raw string, a string, a character, a word or a number. */
const TOKEN =
  /\/\/.*|\bb?r(#*)"([\s\S]{0,2000}?)"\1|"((?:[^"\\]|\\[\s\S]){0,2000})"|'([^'\\]|\\[^'][^' ]{0,8}|\\')'|[A-Za-z_]\w*|(0x[\da-fA-F_]+|\d[\d_]*(?:\.\d+)?)/gu;
/** What stands before a text that is a message, or no data. */
const BEFORE_MESSAGE = /(?:(?:panic|unreachable|todo)!\(|expect\(|#!?\[[^\]]*|feature = )\s*$/;

export interface Material {
  /** The source file, without its tests. */
  code: string;
  /** Docs, tests and hints, the most telling first. */
  examples: string[];
  /** The crate's other files. */
  neighbours: string[];
}

interface Literals {
  texts: string[];
  characters: string[];
  numbers: string[];
}

export function seedsOf({ code, examples, neighbours }: Material): Seeds & { characters: string[] } {
  const own = literalsIn(code);
  const shown = examples.map((text) => literalsIn(text, true));
  const near = neighbours.flatMap((text) => literalsIn(text).characters);
  const sample = spread([...new Set(shown.flatMap(({ texts }) => texts))].filter((text) => !/\{[\w:?#]*\}/.test(text)));
  const codes = /\bu8\b|bytes\(\)/.test(code) ? own.characters.map((one) => String(one.codePointAt(0))) : [];
  return {
    examples: [...sample.map(str), ...shown.flatMap(({ numbers }) => numbers.slice(0, 12).map(numberOf))],
    calls: examples.flatMap(callsIn),
    constants: [
      ...[...own.characters, ...own.texts.filter((text) => text.split(" ").length < 4), ...near.slice(0, 12)].map(str),
      ...[...own.numbers, ...codes].map(numberOf),
      // Code that parses numbers has a path for those that are too large.
      ...(/checked_|overflow/i.test(code) ? ["18446744073709551615", "18446744073709551616"].map(str) : []),
    ],
    regexes: [...code.matchAll(/Regex::new\(\s*(r#*".*"#*|".*")/g)].flatMap(([, literal = ""]) =>
      literalsIn(literal).texts.map((text) => ({
        source: text.replace(/\(\?[imsxU]+\)/g, "").replaceAll("(?P<", "(?<"),
        flags: "",
      })),
    ),
    catches: false,
    characters: [...new Set([...USUAL_CHARACTERS, ...own.characters, ...shown.flatMap((one) => one.characters)])].slice(
      0,
      MOST_CHARACTERS,
    ),
  };
}

/** The code in a text's doc comments, or in a README: its blocks, and as texts its spans that are no names. */
export function documented(text: string, isMarkdown = false): string {
  const prose = isMarkdown ? text : [...text.matchAll(/^[ \t]*\/\/[/!] ?(.*)/gm)].map(([, line]) => line).join("\n");
  const pieces = prose.split("```");
  const spans = pieces.flatMap((piece, at) => (at % 2 ? [] : [...piece.matchAll(/`([^`\n"\\]{1,60})`/g)]));
  const data = spans.map(([, span = ""]) => span).filter((span) => /\d/.test(span) && !/::|\(|^[uif]\d+$/.test(span));
  return [...pieces.filter((_, at) => at % 2), ...data.map((span) => `"${span}"`)].join("\n");
}

function spread(texts: readonly string[]): string[] {
  const first = MOST_EXAMPLES / 2;
  const stride = Math.ceil((texts.length - first) / first);
  return texts.filter((_, at) => at < first || at % stride === 0);
}

function numberOf(text: string): Value {
  return text.includes(".") ? float(Number(text)) : { t: "int", v: String(BigInt(text)) };
}

function literalsIn(code: string, isExample = false): Literals {
  const found: Literals = { texts: [], characters: [], numbers: [] };
  for (const { 2: raw, 3: text, 4: character, 5: number, index } of code.matchAll(TOKEN)) {
    const content = raw ?? (text === undefined ? undefined : unescaped(text));
    const isData = (): boolean => !BEFORE_MESSAGE.test(code.slice(Math.max(0, index - 40), index));
    if (content !== undefined && content.length <= LONGEST_TEXT && isData())
      found.texts.push(...(isExample || raw ? [content] : content.split(/\{[\w:?#.<>$]*\}/)));
    if (character) found.characters.push(unescaped(character));
    if (number && !/^0x_*$/.test(number)) found.numbers.push(number.replaceAll("_", ""));
  }
  return found;
}

function unescaped(text: string): string {
  return text.replace(
    /\\(?:u\{(10[\da-f]{4}|[\da-f]{1,5})\}|x([\da-f]{2})|\r?\n\s*|(.))/gi,
    (_, wide, narrow, other = "") =>
      wide || narrow ? String.fromCodePoint(Number.parseInt(wide ?? narrow, 16)) : (ESCAPES[other] ?? other),
  );
}

/** Calls whose arguments are all texts or numbers. */
function callsIn(code: string): Seeds["calls"] {
  const literal = /"(?:[^"\\\n]|\\.){0,200}"|-?\d[\d_]{0,30}(?:\.\d{1,20})?/g;
  const call = new RegExp(
    `\\b(\\w{1,80})\\((\\s{0,20}(?:${literal.source})(?:,\\s{0,20}(?:${literal.source})){0,5})\\s{0,20}\\)`,
    "g",
  );
  return [...code.matchAll(call)].slice(0, 200).map(([, name = "", list = ""]) => ({
    name,
    args: (list.match(literal) ?? []).map((one) =>
      one.startsWith('"') ? str(unescaped(one.slice(1, -1))) : numberOf(one.replaceAll("_", "")),
    ),
  }));
}
