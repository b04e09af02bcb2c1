// Whether a run under a patch shows all that a verified patch must: pure, and strict where it cannot tell.
import { keyOf as exactKeyOf, finder } from "../history/identity.ts";
import {
  type Attempt,
  fullName,
  type Problem,
  type Run,
  ranNothing,
  SUITE_SEPARATOR,
  type TestId,
} from "../model/run.ts";

/** What is to pass. */
export interface Goal {
  tests: Attempt[];
  errors: Problem[];
  /** Tests that fail in the lab, and that the runner did not get to the end of. */
  unseen: TestId[];
  /** Tests that pass in the lab, where the runner's first run was cut short. */
  kept?: TestId[];
}

export interface Breach {
  why: string;
  /** Something failed that the earlier run did not get to, so it may fail without the patch too. */
  isUnknown?: boolean;
}

/** `before` is a run of the same tests without the patch. With no `goal`, nothing need improve. */
export function breachOf(run: Run, before: Run | undefined, goal: Goal | undefined, root: string): Breach | undefined {
  const keyOf = keyerOf(run.tests, before?.tests ?? []);
  const [now, then] = [talliesOf(run, keyOf), talliesOf(before, keyOf)];
  for (const test of goal?.tests ?? []) {
    const { passed = 0, failed = 0 } = now.get(keyOf(test)) ?? {};
    const old = then.get(keyOf(test));
    if (failed > 0 || passed < Math.max(1, (old?.passed ?? 0) + (old?.failed ?? 0))) {
      return { why: `${fullName(test)} still does not pass` };
    }
  }
  const find = testFinder(run.tests, root);
  for (const test of [...(goal?.unseen ?? []), ...(goal?.kept ?? [])]) {
    const found = find(test);
    const isGood = ({ outcome, retried }: Attempt): boolean => outcome === "passed" && !retried;
    // A table's rows may skip themselves.
    if (!found.some(isGood) || found.some(({ outcome }) => outcome === "failed"))
      return { why: `${fullName(test)} does not pass` };
  }
  for (const [key, { test, passed }] of then) {
    if ((now.get(key)?.passed ?? 0) < passed) return { why: `${fullName(test)} no longer passes` };
  }
  const old = new Set(before?.errors.filter((error) => !goal?.errors.includes(error)).map(gist));
  const meant = new Set(goal?.errors.map(gist));
  const error = run.errors.find((one) => !old.has(gist(one)) || meant.has(gist(one)));
  if (error) return { why: gist(error), isUnknown: before === undefined };
  for (const [key, { test, failed }] of now) {
    if (failed > (then.get(key)?.failed ?? 0)) return { why: `${fullName(test)} fails`, isUnknown: !then.has(key) };
  }
  if (run.counts.failed > (before?.counts.failed ?? 0)) return { why: "more tests fail", isUnknown: !before };
  return goal && (ranNothing(run) || run.counts.passed === 0) ? { why: "no test passed" } : undefined;
}

/** Finds a lab's test in a run. The lab's unit may hold several of the runner's: subtests, or a test's parameters. */
export function testFinder(tests: readonly Attempt[], root: string): (test: TestId) => Attempt[] {
  const find = finder(tests, root);
  return (test) => {
    const same = find({ failure: test, testFiles: [] });
    const isPart = ({ name, suite }: Attempt): boolean =>
      (name.startsWith(test.name) && /^[/[( ]/.test(name.slice(test.name.length))) ||
      suite.split(SUITE_SEPARATOR).includes(test.name);
    return same.length > 0 ? same : tests.filter(isPart);
  };
}

type Keyer = (test: Attempt) => string;

/**
 * Tests may be named after what varies between runs: a row's place in a set, a time, an address. A family whose
 * names are not the same in both runs is counted as one test, which then has to do as well in all its rows.
 */
function keyerOf(now: readonly Attempt[], then: readonly Attempt[]): Keyer {
  const familyOf: Keyer = (test) =>
    exactKeyOf({ ...test, name: test.name.replace(/\[.*/s, "").replace(/\d[\da-f]*/g, "0") });
  const present = new Set(now.map(exactKeyOf));
  const unstable = new Set(then.filter((test) => !present.has(exactKeyOf(test))).map(familyOf));
  return (test) => (unstable.has(familyOf(test)) ? familyOf(test) : exactKeyOf(test));
}

/** Whether a run has these tests, which an earlier run had, and all of them passed. */
export function passesAll(run: Run, tests: readonly Attempt[]): boolean {
  const keyOf = keyerOf(run.tests, tests);
  const tallies = talliesOf(run, keyOf);
  return tests
    .map((test) => tallies.get(keyOf(test)))
    .every((tally) => tally && tally.passed > 0 && tally.failed === 0);
}

function gist({ message }: Problem): string {
  return message.trim().split("\n", 1)[0] ?? "";
}

/** A pass on a retry counts as neither, since it shows no more than luck. */
function talliesOf(run: Run | undefined, keyOf: Keyer): Map<string, { test: Attempt; passed: number; failed: number }> {
  const tallies = new Map<string, { test: Attempt; passed: number; failed: number }>();
  for (const test of run?.tests ?? []) {
    const tally = tallies.get(keyOf(test)) ?? { test, passed: 0, failed: 0 };
    if (test.outcome === "failed") tally.failed++;
    if (test.outcome === "passed" && !test.retried) tally.passed++;
    tallies.set(keyOf(test), tally);
  }
  return tallies;
}
