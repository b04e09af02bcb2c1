import { remember } from "../model/remember.ts";
import type { FailedTest } from "./failed-test.ts";
import { indexFolders, indexPaths, lastWordOf, mayMention, pathsIn, tidyPath } from "./paths.ts";
import { type IsTestOf, indexTestedFiles, stemOf, subjectOf } from "./tested-files.ts";

export interface Change {
  files: readonly string[];
  /** Names or files of the tests that the change reaches, where the caller knows them. */
  affectedTests: readonly string[];
}

/** How a failure is tied to the change, as a clause: "it tests the changed src/cart.ts". Nothing where it is not. */
export type Relate = (failure: FailedTest) => string | undefined;

/** What runners put between a file, a suite and a test. */
const JOINT = /[\s:>›#./\\]+/;

export function relater(change: Change, isTestOf: IsTestOf): Relate {
  const changed = [...new Set(change.files)].sort();
  const changedFile = indexPaths(changed.map((path) => [path, path]));
  const mentioned = indexPaths(changed.map((path) => [lastWordOf(path), path]));
  const mayNameChanged = mayMention(changed.map(lastWordOf));
  const affectedFile = indexPaths(change.affectedTests.map((path) => [path, path]));
  const changedFolder = indexFolders(changed);
  const affectedFolder = indexFolders(change.affectedTests);
  const testedFile = indexTestedFiles(changed, isTestOf);
  const byStem = new Map(changed.map((path) => [stemOf(tidyPath(path)), path]));
  const byModuleFolder = new Map(changed.map((path) => [/(\w{1,100})\/mod\.rs$/.exec(tidyPath(path))?.[1], path]));
  const isNamed = namedTests(change.affectedTests);

  const byFile = remember(
    (file) =>
      clause("the change affects its file", affectedFile(file)) ??
      clause("it fails in the changed", changedFile(file)) ??
      clause("it tests the changed", testedFile(file)) ??
      clause("it lies in the changed", changedFolder(file)) ??
      clause("the change affects its folder", affectedFolder(file)),
  );
  const byMention = remember((path) => clause("its message names the changed", mentioned(path)));
  const pathsOf = remember(pathsIn);
  const namesTest = remember((path) => subjectOf(stemOf(tidyPath(path))) !== undefined);
  // Reports often give no file, but then the suite is named after it: `com.acme.CartTest`, `webkit > cart.spec.ts`.
  const bySuite = remember((suite) => {
    const stems = suite.split(JOINT).flatMap((part) => (subjectOf(part) ? [part, subjectOf(part)] : []));
    // A module of tests inside its source file: `lexer::tests`.
    const module = /(\w{1,100})::tests?(?:::|$)/.exec(suite)?.[1];
    const namesake =
      [...stems, ...(module ? [module] : [])].map((stem) => byStem.get(stem ?? "")).find(Boolean) ??
      (module && byModuleFolder.get(module));
    return firstOf(pathsIn(suite), byFile) ?? clause("its suite is named after the changed", namesake);
  });

  // The only file given may be the helper that threw. The test's own is then in its stack, or in its suite's name.
  const byGuessedFile = ({ suite, message, files }: FailedTest): string | undefined =>
    files.some(namesTest) ? undefined : (bySuite(suite) ?? firstOf(pathsOf(message).filter(namesTest), byFile));

  return (failure) =>
    (isNamed(failure) ? "it is among the tests that the change affects" : undefined) ??
    firstOf(failure.files, byFile) ??
    (mayNameChanged(failure.message) ? firstOf(pathsOf(failure.message), byMention) : undefined) ??
    byGuessedFile(failure);
}

function firstOf(paths: readonly string[], tie: (path: string) => string | undefined): string | undefined {
  for (const path of paths) {
    const found = tie(path);
    if (found) return found;
  }
  return undefined;
}

function clause(start: string, path: string | undefined): string | undefined {
  return path === undefined ? undefined : `${start} ${path}`;
}

/** A bare name reaches every test of that name. One with its suite or file in front reaches that test alone. */
function namedTests(entries: readonly string[]): (failure: FailedTest) => boolean {
  if (entries.length === 0) return () => false;
  const plain = remember((text) => text.split(JOINT).filter(Boolean).join(" "));
  const joined = (front: string, back: string): string => (front && back ? `${front} ${back}` : front || back);
  const named = new Set(entries.map((entry) => plain(entry) || entry));
  named.delete("");
  // A report may spell the file of `tests/test_a.py::test_sum` from another folder, or leave it out.
  for (const entry of entries) {
    const [, file, rest] = /^(.+?\.\w+)(?:::| [>›] )(.+)$/.exec(entry) ?? [];
    if (file && rest) named.add(joined(plain(stemOf(tidyPath(file))), plain(rest)));
  }
  const frontsOf = remember((file) => (file ? [plain(file), plain(stemOf(tidyPath(file)))] : [""]));
  const placesOf = remember((suite) => {
    const owners = ["", plain(suite), plain(suite).split(" ").at(-1) ?? ""];
    return remember((file) => {
      const places = [...new Set(frontsOf(file).flatMap((front) => owners.map((owner) => joined(front, owner))))];
      return { places, isWhollyNamed: places.some((place) => named.has(place)) };
    });
  });
  return ({ suite, name, files }) => {
    // A case of a parameterised test, or a subtest, goes by its parent's name too.
    const parent = /^[\w$]+(?=[[(/])/.exec(name)?.[0];
    const names = parent ? [plain(name), parent] : [plain(name)];
    const isNamedIn = (file: string): boolean => {
      const { places, isWhollyNamed } = placesOf(suite)(file);
      return isWhollyNamed || places.some((place) => names.some((one) => named.has(joined(place, one))));
    };
    return named.has(name) || isNamedIn("") || files.some(isNamedIn);
  };
}
