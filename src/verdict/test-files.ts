import { posix } from "node:path";
import { groupBy } from "../model/lists.ts";
import { remember } from "../model/remember.ts";
import type { FailedTest } from "./failed-test.ts";
import { lastPartOf, tidyPath } from "./paths.ts";

/** The repository's test files that may hold a test. None where the report does not show it. */
export type PlaceTest = (test: Pick<FailedTest, "suite" | "files">) => string[];

/** What runners put between folders, packages, modules and suites. */
const JOINT = /[\s:>›#$./\\]+/;

const wordsOf = (text: string): string[] => text.toLowerCase().split(JOINT).filter(Boolean);

/**
 * Reports name a test's file from any folder, or only its class, module or package. `isOnlyTests` tells a file of
 * tests from a source that also holds some, and in which another file's test may well fail.
 */
export function testPlacer(testFiles: readonly string[], isOnlyTests: (path: string) => boolean): PlaceTest {
  const byName = groupBy(testFiles, (file) => lastPartOf(file).toLowerCase());
  const byModule = groupBy(testFiles, (file) => moduleOf(file).at(-1) ?? "");
  const byFolder = groupBy(testFiles, (file) => wordsOf(posix.dirname(file)).at(-1) ?? "");

  const byPath = remember((path) => {
    const parts = tidyPath(path).toLowerCase().split("/");
    return closest(byName.get(parts.at(-1) ?? "") ?? [], (file) => {
      const own = file.toLowerCase().split("/");
      const shared = sharedEnd(own, parts);
      return shared === Math.min(own.length, parts.length) ? shared : 0;
    });
  });
  const bySuite = remember((suite) => {
    const words = wordsOf(suite);
    const modules = closest(
      words.flatMap((word) => byModule.get(word) ?? []),
      (file) => {
        const shared = Math.max(...words.map((_, at) => sharedEnd(moduleOf(file), words.slice(0, at + 1))));
        return shared >= wordsOf(posix.parse(file).name).length ? shared : 0;
      },
    );
    // A package of Go is a folder, and its name always holds a slash or a dot.
    const packages = /^\S+[./]\S+$/.test(suite) ? (byFolder.get(words.at(-1) ?? "") ?? []) : [];
    return [...modules, ...closest(packages, (file) => sharedEnd(wordsOf(posix.dirname(file)), words))];
  });

  return ({ suite, files }) => {
    const named = files.flatMap(byPath).filter(isOnlyTests);
    const implied = bySuite(suite);
    // An inherited test fails in its parent's file, and belongs to the one that its suite names.
    return [...new Set(named.some((file) => implied.includes(file)) ? named : [...implied, ...named])];
  };
}

/** `src/cart/mod.rs` is the module `src cart`. */
function moduleOf(file: string): string[] {
  const { dir, name } = posix.parse(file);
  return wordsOf(name === "mod" ? dir : `${dir}/${name}`);
}

function sharedEnd(a: readonly string[], b: readonly string[]): number {
  let shared = 0;
  while (shared < Math.min(a.length, b.length) && a.at(-1 - shared) === b.at(-1 - shared)) shared++;
  return shared;
}

/** All that share the best score, if that is above zero. */
function closest(files: readonly string[], scoreOf: (file: string) => number): string[] {
  const scores = files.map(scoreOf);
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return files.filter((_, at) => scores[at] === best);
}
