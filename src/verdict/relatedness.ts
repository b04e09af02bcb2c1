import type { FailedTest } from "./failed-test.ts";
import { indexPaths, lastWordOf, pathsIn, tidyPath } from "./paths.ts";
import { remember } from "./remember.ts";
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
  const affectedFile = indexPaths(change.affectedTests.map((path) => [path, path]));
  const testedFile = indexTestedFiles(changed, isTestOf);
  const byStem = new Map(changed.map((path) => [stemOf(tidyPath(path)), path]));
  const isNamed = namedTests(change.affectedTests);

  const byFile = remember(
    (file) =>
      clause("the change affects its file", affectedFile(file)) ??
      clause("it fails in the changed", changedFile(file)) ??
      clause("it tests the changed", testedFile(file)),
  );
  const byMessage = remember((message) =>
    clause("its message names the changed", pathsIn(message).map(mentioned).find(Boolean)),
  );
  // Reports often give no file, but then the suite is named after it: `com.acme.CartTest`, `webkit > cart.spec.ts`.
  const bySuite = remember((suite) => {
    const stems = suite.split(JOINT).flatMap((part) => (subjectOf(part) ? [part, subjectOf(part)] : []));
    const namesake = stems.map((stem) => byStem.get(stem ?? "")).find(Boolean);
    return pathsIn(suite).map(byFile).find(Boolean) ?? clause("its suite is named after the changed", namesake);
  });

  return (failure) =>
    (isNamed(failure) ? "it is among the tests that the change affects" : undefined) ??
    failure.files.map(byFile).find(Boolean) ??
    byMessage(failure.message) ??
    (failure.files.length === 0 ? bySuite(failure.suite) : undefined);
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
  return ({ suite, name, files }) => {
    // A case of a parameterised test, or a subtest, goes by its parent's name too.
    const parent = /^[\w$]+(?=[[(/])/.exec(name)?.[0];
    const names = ["", plain(name), ...(parent ? [parent] : [])];
    const owners = new Set(["", plain(suite), plain(suite).split(" ").at(-1) ?? ""]);
    const places = ["", ...files].flatMap((file) => [...owners].map((owner) => joined(plain(file), owner)));
    return named.has(name) || places.some((place) => names.some((one) => named.has(joined(place, one))));
  };
}
