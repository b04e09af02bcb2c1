import { posix } from "node:path";
import { tidyPath } from "./paths.ts";
import { wordsOf } from "./words.ts";

/** Whether `test` is the conventional test of `source`. Both are paths with forward slashes. */
export type IsTestOf = (test: string, source: string) => boolean;

/** How many changed files of one kind are tried for one name. Where more share it, their folders tell them apart. */
const MOST_NAMESAKES = 8;
const MOST_WORDS = 12;
const NEAR_FOLDERS = 3;
const TEST_MARK = /^[Tt]ests?[_-]|^Test(?=[A-Z])|[._-](?:tests?|spec)$|(?<=[a-z\d])(?:Tests?|TestCase|Spec|IT)$/;

/** `Cart` for `CartTest`, `cart` for `test_cart`, and nothing for a name that does not mark a test. */
export function subjectOf(stem: string): string | undefined {
  return TEST_MARK.test(stem) ? stem.replace(TEST_MARK, "") : undefined;
}

export function stemOf(path: string): string {
  return posix.basename(path, posix.extname(path));
}

/** The convention that most languages share, for the files of one that we have no plug-in for. */
export const isNamedAfter: IsTestOf = (test, source) =>
  posix.extname(test) === posix.extname(source) && subjectOf(stemOf(test)) === stemOf(source);

/** Whether a test that is named after something is named after this file or its folder, and not a neighbour. */
export function sharesName(test: string, source: string): boolean {
  const subject = subjectOf(stemOf(test));
  if (!subject) return true;
  const named = new Set(wordsOf(subject));
  const folders = posix.dirname(source).split("/").slice(-NEAR_FOLDERS);
  return named.size === 0 || [stemOf(source), ...folders].flatMap(wordsOf).some((word) => named.has(word));
}

/**
 * Finds the changed file that a test file is the conventional test of. Asking `isTestOf` about every pair would be
 * quadratic, so it is asked only about files that share a name or a folder with the test, as every convention has it.
 */
export function indexTestedFiles(changed: readonly string[], isTestOf: IsTestOf): (test: string) => string | undefined {
  const byKey = new Map<string, string[]>();
  for (const source of changed.map(tidyPath)) {
    for (const key of keysOf(source, [wordsOf(stemOf(source)).join("")])) {
      const namesakes = byKey.get(key) ?? [];
      const alike = namesakes.filter((other) => posix.extname(other) === posix.extname(source));
      if (alike.length < MOST_NAMESAKES) byKey.set(key, [...namesakes, source]);
    }
  }
  return (path) => {
    const test = tidyPath(path);
    const candidates = new Set(keysOf(test, namesWithin(stemOf(test))).flatMap((key) => byKey.get(key) ?? []));
    return [...candidates].find((source) => isTestOf(test, source));
  };
}

/** From the most exact to the least. A folder's name counts as a name, for files such as `cart/index.js`. */
function keysOf(path: string, names: readonly string[]): string[] {
  const folder = posix.dirname(path);
  const near = folder.split("/").slice(-NEAR_FOLDERS).reverse();
  const folders = near.map((part) => wordsOf(part).join(""));
  const placed = [folder, ...folders].flatMap((place) => names.map((name) => `${place}/${name}`));
  return [...new Set([...placed, ...names, `${folder}/`, ...folders])];
}

/** Every run of a name's words, joined: `cart`, `carttotal`, `total` and so on for `cartTotal.test`. */
function namesWithin(stem: string): string[] {
  const words = wordsOf(stem);
  const starts = words.slice(0, MOST_WORDS).map((_, at) => at);
  const ends = words.map((_, at) => at + 1).slice(-MOST_WORDS);
  return [
    "",
    ...starts.flatMap((start) => ends.filter((end) => end > start).map((end) => words.slice(start, end).join(""))),
  ];
}
