// Finds a reported test in a rerun, whose reporter may spell it differently.

import { groupBy } from "../model/lists.ts";
import type { Attempt, TestId } from "../model/run.ts";
import { mayBeFile, speller } from "./names.ts";

/** A test as a report names it, and the files that may hold it. */
export interface Sought {
  failure: TestId & { testFile?: string };
  testFiles: readonly string[];
}

const JOINT = / [>›-] |::|[./\\#$]/;
/** An example in Rust's documentation is named after its line, which a change moves. */
const LINE = / \(line \d+\)$/;

/** The same for one test in every rerun, at any revision. */
export function keyOf({ project, suite, name, testFile }: Attempt): string {
  return [project, testFile, suite, name.replace(LINE, "")].join("\0");
}

/** Gives the tests of a rerun that the sought one may be. There are several where its report does not tell namesakes apart. */
export function finder(tests: readonly Attempt[], folder: string): (sought: Sought) => Attempt[] {
  const spell = speller(folder);
  const spelled = tests.map((test) => ({ test, ...spell(test), parts: partsOf(test) }));
  const byLeaf = groupBy(spelled, ({ parts }) => parts.at(-1));
  const byHandle = groupBy(spelled, ({ handle }) => handle);
  return ({ failure, testFiles }) => {
    const parts = partsOf(failure);
    const isInFile = (file: string): boolean => testFiles.some((own) => mayBeFile(file, own) || mayBeFile(own, file));
    const fitting = (found: typeof spelled = []): typeof spelled => {
      const inProject = found.filter(({ project }) => !project || !failure.project || project === failure.project);
      return testFiles.length > 0 ? inProject.filter(({ file }) => isInFile(file)) : inProject;
    };
    const namesakes = fitting(byLeaf.get(parts.at(-1)));
    const readings = [
      fitting(byHandle.get(spell(failure).handle)),
      namesakes.filter((one) => endsWith(one.parts, parts) || endsWith(parts, one.parts)),
      // Some reporters put a word of their own in the place of the suite.
      namesakes.length === 1 ? namesakes : [],
    ];
    return readings.find((found) => found.length > 0)?.map(({ test }) => test) ?? [];
  };
}

/** Its packages, modules, suites and title. A method's parameter types are left out, as some reporters do. */
function partsOf({ suite, name }: TestId): string[] {
  const title = name.replace(LINE, "").replace(/(?<=\w)\([\w, .[\]]{0,300}\)(?=\[|$)/, "");
  return [...suite.split(JOINT), ...title.split(JOINT)].map((part) => part.trim()).filter(Boolean);
}

function endsWith(long: readonly string[], short: readonly string[]): boolean {
  return short.length <= long.length && short.every((part, at) => part === long[long.length - short.length + at]);
}
