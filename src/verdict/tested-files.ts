import { posix } from "node:path";
import { remember } from "../model/remember.ts";
import { lastPartOf, tidyPath } from "./paths.ts";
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

/** Tells whether a test that is named after something is named after this file or its folder, and not a neighbour. */
export function nameSharing(): IsTestOf {
  const subjectWords = remember((test) => wordsOf(subjectOf(stemOf(test)) ?? ""));
  const sourceWords = remember(
    (source) => new Set([stemOf(source), ...posix.dirname(source).split("/").slice(-NEAR_FOLDERS)].flatMap(wordsOf)),
  );
  return (test, source) => {
    const named = subjectWords(test);
    return named.length === 0 || named.some((word) => sourceWords(source).has(word));
  };
}

/**
 * Finds the changed file that a test file is the conventional test of. Asking `isTestOf` about every pair would be
 * quadratic, so it is asked only about files that share a name or a folder with the test, as every convention has it.
 */
export function indexTestedFiles(changed: readonly string[], isTestOf: IsTestOf): (test: string) => string | undefined {
  const byKey = new Map<string, string[]>();
  const nearFolders = remember((folder) => folder.split("/").slice(-NEAR_FOLDERS).reverse().map(joinedWords));
  for (const source of changed.map(tidyPath)) {
    const folder = posix.dirname(source);
    for (const key of new Set(keysOf(folder, nearFolders(folder), [joinedWords(stemOf(source))]))) {
      const namesakes = byKey.get(key) ?? [];
      const alike = namesakes.filter((other) => posix.extname(other) === posix.extname(source));
      if (alike.length < MOST_NAMESAKES) byKey.set(key, [...namesakes, source]);
    }
  }
  const lastParts = new Set([...byKey.keys()].map(lastPartOf));
  return (path) => {
    const test = tidyPath(path);
    const folder = posix.dirname(test);
    const names = namesWithin(stemOf(test)).filter((name) => lastParts.has(name));
    const candidates = new Set<string>();
    for (const key of keysOf(folder, nearFolders(folder), names)) {
      for (const source of byKey.get(key) ?? []) candidates.add(source);
    }
    return [...candidates].find((source) => isTestOf(test, source));
  };
}

function joinedWords(name: string): string {
  return wordsOf(name).join("");
}

/** From the most exact to the least. A folder's name counts as a name, for files such as `cart/index.js`. */
function keysOf(folder: string, near: readonly string[], names: readonly string[]): string[] {
  const keys: string[] = [];
  for (const place of [folder, ...near]) for (const name of names) keys.push(`${place}/${name}`);
  return [...keys, ...names, `${folder}/`, ...near];
}

/** Every run of a name's words, joined: `cart`, `carttotal`, `total` and so on for `cartTotal.test`. */
function namesWithin(stem: string): string[] {
  const words = wordsOf(stem);
  const names = [""];
  for (let start = 0; start < Math.min(words.length, MOST_WORDS); start++) {
    for (let end = Math.max(start, words.length - MOST_WORDS); end < words.length; end++) {
      names.push(words.slice(start, end + 1).join(""));
    }
  }
  return names;
}
