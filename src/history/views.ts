// The views that follow tests through time.
import { groupBy } from "../model/lists.ts";
import { estimate, type Sign, type SignKind } from "./estimate.ts";
import type { History } from "./open.ts";
import { OUTCOMES, type Outcome } from "./schema.ts";
import { type KnownTest, testsWithIds } from "./tests.ts";
import { latestRuns, type Sighting, type StoredRun, Timelines } from "./timeline.ts";
import { type StoredTry, triesColumn, unpackTries } from "./tries.ts";

export interface ViewQuery {
  /** By default, all. */
  tests?: readonly KnownTest[];
  /** In `Date.now()` milliseconds. */
  since?: number;
}

/** At or under this, a test is called stable, as in a verdict. */
const STABLE_UP_TO = 0.1;

async function troubledTests(
  history: History,
  { tests, since }: ViewQuery,
): Promise<Iterable<[KnownTest, Sighting[]]>> {
  const timelines = await Timelines.of(history, await latestRuns(history, { since }));
  return timelines.of(tests ?? (await testsWithIds(history, timelines.troubled)));
}

export interface FlakyTest {
  test: KnownTest;
  probability: number;
  runs: number;
  failures: number;
  /** The share of runs with a failure or a retry. */
  rate: number;
  signs: Partial<Record<SignKind, number>>;
  latest: StoredRun;
}

/** Likeliest first. */
export async function flakyTests(history: History, query: ViewQuery): Promise<FlakyTest[]> {
  const rows: FlakyTest[] = [];
  for (const [test, seen] of await troubledTests(history, query)) {
    const { probability, signs } = estimate(seen);
    if (probability <= STABLE_UP_TO) continue;
    const troubled = seen.filter(({ outcome }) => outcome !== "passed");
    rows.push({
      test,
      probability,
      runs: seen.length,
      failures: troubled.filter(({ outcome }) => outcome === "failed").length,
      rate: troubled.length / seen.length,
      signs: Object.fromEntries([...groupBy(signs, ({ kind }) => kind)].map(([kind, all]) => [kind, all.length])),
      latest: (signs.at(-1) as Sign).run,
    });
  }
  return rows.sort((a, b) => b.probability - a.probability || byName(a.test, b.test));
}

export function byName(a: KnownTest, b: KnownTest): number {
  const [first, second] = [a, b].map(({ handle, project, file }) => `${handle}\0${project}\0${file}`) as [
    string,
    string,
  ];
  return first < second ? -1 : Number(first > second);
}

export interface Origin {
  test: KnownTest;
  state: "failing" | "flaky" | "fixed";
  /** The first run of the trouble. */
  first: StoredRun;
  /** The last pass before it, on other code. */
  before?: StoredRun;
  fixed?: StoredRun;
}

const STATES = ["failing", "flaky", "fixed"];

/** Where tests began to fail or flake: those that still fail first, then the latest first. */
export async function origins(history: History, query: ViewQuery): Promise<Origin[]> {
  const rows: Origin[] = [];
  for (const [test, all] of await troubledTests(history, query)) {
    for (const seen of groupBy(all, ({ run }) => run.environment).values()) {
      const { probability, signs } = estimate(seen);
      const clean = seen.filter(({ run }) => !run.dirty);
      const found = probability > STABLE_UP_TO ? flakeOrigin(clean, signs[0] as Sign) : breakOrigins(clean);
      rows.push(...found.map((origin) => ({ test, ...origin })));
    }
  }
  const rank = ({ state }: Origin): number => STATES.indexOf(state);
  return rows.sort((a, b) => rank(a) - rank(b) || b.first.at - a.first.at || byName(a.test, b.test));
}

function flakeOrigin(seen: readonly Sighting[], sign: Sign): Omit<Origin, "test">[] {
  const branch = seen.filter(({ run }) => run.branch === sign.run.branch);
  // The first lone failures gave no sign at the time, but were the start.
  const isLone = ({ outcome, related }: Sighting, at: number): boolean =>
    outcome === "failed" && !related && branch[at - 1]?.outcome === "passed" && branch[at + 1]?.outcome === "passed";
  const start = branch.findIndex((one, at) => one.run === sign.run || (sign.kind === "unexplained" && isLone(one, at)));
  const first = branch[start]?.run ?? sign.run;
  const before = branch.findLast(
    ({ run, outcome }, at) => at < start && outcome === "passed" && (!run.code || run.code !== first.code),
  );
  return [{ state: "flaky", first, before: before?.run }];
}

/** The latest streak of failures on each branch. */
function breakOrigins(seen: readonly Sighting[]): Omit<Origin, "test">[] {
  return [...groupBy(seen, ({ run }) => run.branch).values()].flatMap((branch) => {
    const last = branch.findLastIndex(({ outcome }) => outcome === "failed");
    if (last < 0) return [];
    const pass = branch.findLastIndex(({ outcome }, at) => at < last && outcome !== "failed");
    const fixed = branch[last + 1]?.run;
    const first = (branch[pass + 1] as Sighting).run;
    return [{ state: fixed ? "fixed" : "failing", first, before: branch[pass]?.run, fixed }];
  });
}

export interface StoredResult {
  test: KnownTest;
  run: StoredRun;
  outcome: Outcome;
  durationMs?: number;
  signature?: string;
  tries?: StoredTry[];
}

export function byId(tests: readonly KnownTest[]): Map<number, KnownTest> {
  return new Map(tests.flatMap((test) => test.ids.map((id) => [id, test] as const)));
}

/** The results of some tests, latest first. */
export async function resultsOf(
  history: History,
  { tests = [], since }: ViewQuery,
  limit: number,
): Promise<StoredResult[]> {
  const runs = new Map((await latestRuns(history, { since })).map((run) => [run.id, run]));
  const known = byId(tests);
  type Row = { run: number; test: number; outcome: number; duration_ms: number | null; signature: string | null };
  const rows = await history.database.query<Row & { tries: string | null }>(
    `select r.run, r.test, r.outcome, r.duration_ms, f.signature, ${triesColumn(history, "f")} as tries
     from testloop_results r
     join testloop_runs on testloop_runs.id = r.run
     left join testloop_failures f on f.run = r.run and f.test = r.test and f.ordinal = r.ordinal
     where r.run in ? and r.test in ? order by recorded_at desc, r.run desc, r.ordinal desc limit ?`,
    ...[[...runs.keys()], [...known.keys()], limit],
  );
  return rows.map((row) => ({
    test: known.get(row.test) as KnownTest,
    run: runs.get(row.run) as StoredRun,
    outcome: OUTCOMES[row.outcome] as Outcome,
    durationMs: row.duration_ms ?? undefined,
    signature: row.signature ?? undefined,
    tries: row.tries ? unpackTries(row.tries) : undefined,
  }));
}
