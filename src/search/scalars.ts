import type { Shape } from "../model/value.ts";
import { type Pool, WORDS } from "./pool.ts";
import type { Random } from "./random.ts";

/** What a text looks like, by the name of its parameter. */
const BY_NAME: readonly [RegExp, string[]][] = [
  [/mail/i, ["user@example.com", "user@example"]],
  [/ur[li]|href|link/i, ["https://example.com/docs?page=2#top", "http://example.com:8080/a/b", "/docs"]],
  [/date|time|day/i, ["2024-03-15", "2024-03-15T12:30:00Z", "12:30"]],
  [/path|file|dir/i, ["docs/guide.md", "/srv/app/index.js", "../notes.txt"]],
  [/json/i, ['{"a":1}', "[1,2]"]],
  [/colou?r|hex/i, ["#ff8800", "#f80", "red"]],
  [/html|xml/i, ['<p class="a">b &amp; c</p>']],
  [/version/i, ["1.2.3", "2.0.0"]],
];
const SYMBOLS = [..." \n,.-_:/=aZ019é", "\r\n", "\t"];
const MAX_TEXT = 200;

export function namedSamples(name: string | undefined): string[] {
  return BY_NAME.find(([pattern]) => name !== undefined && pattern.test(name))?.[1] ?? [];
}

export function proposeText(random: Random, pool: Pool, name?: string): string {
  const from = (texts: readonly string[], weight: number): [number, () => string] => [
    texts.length > 0 ? weight : 0,
    () => random.pick(texts),
  ];
  const joined = (): string => Array.from({ length: 2 + random.below(4) }, () => token(random, pool)).join("");
  return random.choose([
    from(pool.exampleTexts, 4),
    from(pool.texts, 3),
    from(pool.outputs, 1),
    from(namedSamples(name), 2),
    from(WORDS, 2),
    [pool.samplers.length > 0 ? 3 : 0, () => random.pick(pool.samplers)(random)],
    [1.5, joined],
    [0.4, () => ""],
  ]);
}

function token(random: Random, pool: Pool): string {
  const short = pool.texts.length > 0 && random.chance(0.6) ? random.pick(pool.texts) : undefined;
  if (short !== undefined && short.length <= 16) return short;
  return random.pick(random.chance(0.5) ? WORDS : SYMBOLS);
}

export function varyText(text: string, random: Random, pool: Pool): string {
  const characters = [...text];
  const at = random.below(characters.length + 1);
  const splice = (removed: number, added: string): string => characters.toSpliced(at, removed, added).join("");
  const varied = random.choose<string>([
    [2, () => splice(0, token(random, pool))],
    [2, () => text + token(random, pool)],
    [1, () => token(random, pool) + text],
    [2, () => splice(1 + random.below(4), "")],
    [1, () => splice(1, token(random, pool))],
    [2, () => replaceOne(text, /\d+/g, random, (digits) => random.pick(["0", "1", "2", String(Number(digits) + 1)]))],
    [2, () => replaceOne(text, /[\p{L}\d]+/gu, random, () => token(random, pool))],
    [1, () => text + random.pick(["", " ", "\n", ","]) + proposeText(random, pool)],
    [0.3, () => text + text],
    [0.3, () => (text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase())],
  ]);
  return varied.length > MAX_TEXT ? text : varied;
}

function replaceOne(text: string, pattern: RegExp, random: Random, change: (found: string) => string): string {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { 0: found, index } = random.pick(matches);
  return text.slice(0, index) + change(found) + text.slice(index + found.length);
}

export function proposeNumber(random: Random, pool: Pool, special = false): number {
  return random.choose<number>([
    [6, () => 1 + random.below(10)],
    [1.5, () => 0],
    [1, () => -1 - random.below(5)],
    [1.5, () => random.pick([20, 25, 50, 100, 250, 1000])],
    [1.5, () => random.pick([0.5, 0.25, 0.75, 0.1, 0.2, 0.9, 1.5, 2.5, 0.01, 19.99])],
    [pool.numbers.length > 0 ? 3 : 0, () => random.pick(pool.numbers) + random.pick([0, 0, 1, -1])],
    [0.15, () => random.pick([1e6, 1e9, 1e16, 1e-6, -1e6, 12_345])],
    [special ? 0.6 : 0, () => random.pick([Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY])],
  ]);
}

export function varyNumber(number: number, random: Random): number {
  const varied = random.pick([
    number + 1,
    number - 1,
    number * 2,
    number / 2,
    number * 10,
    number / 10,
    -number,
    number + 0.5,
  ]);
  return Number(varied.toPrecision(12)) + 0;
}

/** The nearest whole number that the shape admits, as text. Now and then, one of its limits. */
export function wholeNumber(number: number, { min, max }: Shape & { k: "int" }, random?: Random): string {
  if (min !== undefined && max !== undefined && random?.chance(0.03)) return random.pick([min, max]);
  const whole = BigInt(Number.isFinite(number) ? Math.trunc(number) : 0);
  if (min !== undefined && whole < BigInt(min)) return min;
  return max !== undefined && whole > BigInt(max) ? max : String(whole);
}
