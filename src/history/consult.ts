// What a verdict asks of history.
import { batches, groupBy } from "../model/lists.ts";
import type { TestId } from "../model/run.ts";
import { estimate } from "./estimate.ts";
import { type NamedTest, speller } from "./names.ts";
import type { History } from "./open.ts";
import { parseRanges } from "./ranges.ts";
import { findTests, type KnownTest, testsWithIds } from "./tests.ts";
import { latestRuns, type Sighting, type StoredRun, Timelines } from "./timeline.ts";

/** The change under judgement. Nothing that was seen on it may excuse it. */
export interface Judged {
  branch?: string;
  runId?: string;
  /** Its own commits, under whichever branch they were recorded. */
  commits?: readonly string[];
  /** The commit under its uncommitted edits. */
  editedCommit?: string;
  /** Where given, flakiness in other environments excuses nothing. */
  environment?: string;
}

export interface Past extends TestId {
  /** Relative to `history.root`, where a report named it. */
  testFile?: string;
  /** These three count only what was seen outside the judged change. */
  flakyProbability: number;
  failures: number;
  runs: number;
  /** When it failed outside the change, in `Date.now()` milliseconds. */
  failedAt: number[];
  /** For display: the latest outcomes on any branch, oldest first, without the judged run. */
  recent: (Pick<Sighting, "outcome"> & Pick<StoredRun, "at" | "commit" | "branch" | "environment">)[];
}

const RECENT = 30;

/** The past of each test, in order and under the caller's own names. Undefined for a test that history does not know. */
export async function pastOf(
  history: History,
  tests: readonly NamedTest[],
  judged: Judged,
): Promise<(Past | undefined)[]> {
  const candidates = await findTests(history, tests);
  const known = [...new Set(candidates.flat())];
  if (known.length === 0) return tests.map(() => undefined);
  const own = new Set(judged.commits);
  const isOutside = ({ branch, commit, dirty, environment }: StoredRun): boolean =>
    !(judged.branch && branch === judged.branch) &&
    !own.has(commit) &&
    !(dirty && commit === judged.editedCommit) &&
    (!judged.environment || environment === judged.environment);
  // A busy branch must not crowd the others out of the window.
  const both = [...(await latestRuns(history, { outside: judged.branch })), ...(await latestRuns(history))];
  const runs = [...new Map(both.map((run) => [run.id, run])).values()]
    .filter(({ runId }) => runId !== judged.runId)
    .sort((a, b) => a.at - b.at || a.id - b.id);
  const pasts = new Map<KnownTest, Omit<Past, keyof TestId>>();
  for (const [test, seen] of (await Timelines.of(history, runs)).of(known)) {
    const outside = seen.filter(({ run }) => isOutside(run));
    const failed = outside.filter(({ outcome }) => outcome === "failed");
    if (seen.length === 0) continue;
    pasts.set(test, {
      testFile: test.file || undefined,
      flakyProbability: estimate(outside).probability,
      failures: failed.length,
      runs: outside.length,
      failedAt: failed.filter(({ run }) => !run.dirty).map(({ run }) => run.at),
      recent: seen
        .slice(-RECENT)
        .map(({ outcome, run: { at, commit, branch, environment } }) => ({ outcome, at, commit, branch, environment })),
    });
  }
  return tests.map(({ project, suite, name }, at) => {
    // Of the tests that a name may mean, the one that excuses it least counts.
    const [past] = (candidates[at] ?? [])
      .flatMap((test) => pasts.get(test) ?? [])
      .sort((a, b) => a.flakyProbability - b.flakyProbability || b.runs - a.runs);
    return past && { project, suite, name, ...past };
  });
}

/** The latest commit of a branch with a whole, clean run that passed, and no clean run that failed. */
export async function lastGreenCommit(
  history: History,
  branch: string,
  except: readonly string[] = [],
): Promise<string | undefined> {
  const runs = (await latestRuns(history, { branch })).filter(({ dirty, commit }) => !dirty && commit);
  const barred = new Set([...except, ...runs.filter((run) => run.failed + run.errors > 0).map(({ commit }) => commit)]);
  return runs.findLast((run) => run.whole && run.passed + run.flaky > 0 && !barred.has(run.commit))?.commit;
}

export interface KnownSuite {
  project?: string;
  suite: string;
  /** Relative to `history.root`, where a report named it. */
  file?: string;
  tests: number;
}

export interface SuiteQuery {
  /** Whose runs to read. By default, any branch's. */
  branch?: string;
  /** The commits that led to the change. Runs of other commits are read only where none of these has any. */
  lineage?: readonly string[];
  /** Likewise for runs in other environments. */
  environment?: string;
  /** The run to leave out. */
  runId?: string;
  /** Gives only the suites with no test among these, under any spelling. */
  absentFrom?: readonly NamedTest[];
}

const SUITE_RUNS = 3;
const TESTS_AT_ONCE = 1000;

/** The suites that ran in the latest whole, clean runs: in the last, and in most of the last three. */
export async function recentSuites(history: History, query: SuiteQuery = {}): Promise<KnownSuite[]> {
  const latest = await wholeRuns(history, query);
  const held: Set<number>[] = [];
  for (const runs of latest) held.push(await idsThatRan(history, runs));
  const absent = await absentSuites(history, [...(held.at(-1) ?? [])], presenceIn(history, query.absentFrom ?? []));
  return absent.flatMap((members) => {
    const times = held.filter((ran) => members.some(({ ids }) => ids.some((id) => ran.has(id)))).length;
    if (times * 2 < held.length) return [];
    const { project, suite, file } = members[0] as KnownTest;
    return [{ project: project || undefined, suite, file: file || undefined, tests: members.length }];
  });
}

function presenceIn({ root }: History, tests: readonly NamedTest[]): (test: KnownTest) => boolean {
  const spell = speller(root);
  const handles = new Map<string, Set<string>>();
  for (const test of tests) {
    const { project, handle } = spell(test);
    handles.set(project, (handles.get(project) ?? new Set<string>()).add(handle));
  }
  const all = [...handles.values()];
  return ({ handle, project }) =>
    (project ? [handles.get(project), handles.get("")] : all).some((some) => some?.has(handle));
}

/** The members of each suite that has none present. A run may hold a million tests, so only those are kept. */
async function absentSuites(
  history: History,
  ids: number[],
  isPresent: (test: KnownTest) => boolean,
): Promise<KnownTest[][]> {
  const present = new Set<string>();
  const absent = new Map<string, Map<number | undefined, KnownTest>>();
  for (const batch of batches(ids, TESTS_AT_ONCE)) {
    for (const test of await testsWithIds(history, batch)) {
      const key = `${test.project}\0${test.suite}\0${test.file}`;
      if (isPresent(test)) present.add(key);
      if (present.has(key)) absent.delete(key);
      // The spellings of one test may fall in several batches.
      else absent.set(key, (absent.get(key) ?? new Map()).set(test.ids[0], test));
    }
  }
  return [...absent.values()].map((members) => [...members.values()]);
}

/** Whether each test ran, and was not skipped, in the latest whole, clean run. Undefined where there is no telling. */
export async function ranLately(
  history: History,
  tests: readonly NamedTest[],
  query: SuiteQuery,
): Promise<(boolean | undefined)[]> {
  const last = (await wholeRuns(history, query)).at(-1);
  if (!last) return [];
  const ran = await idsThatRan(history, last);
  return (await findTests(history, tests)).map((known) =>
    known.length === 0 ? undefined : known.some(({ ids }) => ids.some((id) => ran.has(id))),
  );
}

/** The latest few, oldest first, each as its rows. */
async function wholeRuns(history: History, query: SuiteQuery): Promise<StoredRun[][]> {
  const lineage = new Set(query.lineage);
  let runs = (await latestRuns(history, { branch: query.branch, wholeOnly: true, limit: 300 })).filter(
    ({ runId, errors }) => runId !== query.runId && errors === 0,
  );
  for (const isNearer of [
    ({ commit }: StoredRun): boolean => lineage.has(commit),
    ({ environment }: StoredRun): boolean => environment === query.environment,
  ]) {
    if (runs.some(isNearer)) runs = runs.filter(isNearer);
  }
  return [...groupBy(runs, ({ runId }) => runId).values()].slice(-SUITE_RUNS);
}

async function idsThatRan(history: History, runs: readonly StoredRun[]): Promise<Set<number>> {
  const ids = new Set((await Timelines.of(history, runs)).troubled);
  for (const [first, last] of runs.flatMap(({ passedTests }) => parseRanges(passedTests))) {
    for (let id = first; id <= last; id++) ids.add(id);
  }
  return ids;
}
