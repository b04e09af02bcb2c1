// The views that add results up.
import { groupBy } from "../model/lists.ts";
import type { Parameter } from "./database.ts";
import type { History } from "./open.ts";
import { OUTCOMES } from "./schema.ts";
import { type KnownTest, testsWithIds } from "./tests.ts";
import { latestRuns, WINDOW } from "./timeline.ts";
import { triesColumn, unpackTries } from "./tries.ts";
import { byId, byName, type ViewQuery } from "./views.ts";

const DAY_MS = 86_400_000;
/** How many runs a view reads where it must read each result, unless a time or a test is given. */
const SCANNED_RUNS = 50;
const [PASSED, SKIPPED, FLAKY, FAILED] = OUTCOMES.keys();

/** The condition that picks a query's rows from the results or the failures, as `r`. */
async function scopeOf(
  history: History,
  query: ViewQuery,
  limit: number,
): Promise<{ where: string; values: Parameter[]; runs: number[] }> {
  const { tests, since } = query;
  const runs = (await latestRuns(history, { since, limit: since || tests ? WINDOW : limit })).map(({ id }) => id);
  if (!tests) return { where: "r.run in ?", values: [runs], runs };
  return { where: "r.run in ? and r.test in ?", values: [runs, [...byId(tests).keys()]], runs };
}

const countOf = (outcome: number | undefined): string => `sum(case when r.outcome = ${outcome} then 1 else 0 end)`;
const sum = <T>(items: readonly T[], pick: (item: T) => number): number =>
  items.reduce((total, one) => total + pick(one), 0);

export interface Day {
  /** In UTC, as `2026-01-31`. */
  date: string;
  runs: number;
  /** At the first try. */
  passed: number;
  flaky: number;
  failed: number;
  /** Of the tests of a mean run. */
  durationMs: number;
}

/** The days with runs, latest first. */
export async function trend(history: History, query: ViewQuery & { branch?: string } = {}): Promise<Day[]> {
  const { tests, since = 0, branch } = query;
  const figures = tests
    ? `${countOf(PASSED)} as passed, ${countOf(FLAKY)} as flaky, ${countOf(FAILED)} as failed,
       sum(coalesce(r.duration_ms, 0)) as duration from testloop_runs
       cross join testloop_results r where r.run = id and r.test in ? and`
    : `sum(passed) as passed, sum(flaky) as flaky, sum(failed) as failed, sum(duration_ms) as duration
       from testloop_runs where`;
  const rows = await history.database.query<Omit<Day, "date" | "durationMs"> & { days: number; duration: number }>(
    `select recorded_at / ${DAY_MS} as days, count(distinct id) as runs, ${figures}
     repository = ? and recorded_at >= ? ${branch ? "and branch = ?" : ""} group by 1 order by 1 desc`,
    ...[...(tests ? [[...byId(tests).keys()]] : []), history.repository, since, ...(branch ? [branch] : [])],
  );
  return rows.map(({ days, duration, ...counts }) => ({
    date: new Date(days * DAY_MS).toISOString().slice(0, 10),
    ...counts,
    durationMs: Math.round(duration / counts.runs),
  }));
}

export interface Surroundings {
  environment: string;
  project: string;
  results: number;
  failed: number;
  flaky: number;
}

/** Results by system and by project, such as a browser. The worst share of failures is first. */
export async function environments(history: History, query: ViewQuery): Promise<Surroundings[]> {
  const { where, values } = await scopeOf(history, query, SCANNED_RUNS);
  const rows = await history.database.query<Surroundings>(
    `select environment, project, sum(results) as results, sum(failed) as failed, sum(flaky) as flaky
     from (select environment, r.test, count(*) as results, ${countOf(FAILED)} as failed, ${countOf(FLAKY)} as flaky
           from testloop_results r join testloop_runs on id = r.run
           where ${where} and r.outcome <> ${SKIPPED} group by environment, r.test) each_test
     join testloop_tests on repository = ? and id = test group by environment, project order by environment, project`,
    ...[...values, history.repository],
  );
  return rows.sort((a, b) => b.failed / b.results - a.failed / a.results);
}

export interface ErrorCluster {
  signature: string;
  failures: number;
  /** The results that passed on a retry after this error. */
  flaky: number;
  /** Those that failed most are first. */
  tests: KnownTest[];
  firstAt: number;
  lastAt: number;
}

type ErrorRow = { signature: string } & Record<"test" | "failures" | "flaky" | "earliest" | "latest", number>;

/** A row for each error of each result that passed on a retry. */
async function errorsBeforePasses(history: History, where: string, values: Parameter[]): Promise<ErrorRow[]> {
  const column = triesColumn(history, "r");
  const rows = await history.database.query<{ test: number; tries: string; at: number }>(
    `select test, ${column} as tries, recorded_at as "at" from testloop_failures r join testloop_runs on id = r.run
     where ${where} and r.outcome = ${FLAKY} and ${column} is not null order by test`,
    ...values,
  );
  return rows.flatMap(({ test, tries, at }) => {
    const signatures = new Set(unpackTries(tries).flatMap(({ signature }) => signature ?? []));
    return [...signatures].map((signature) => ({ signature, test, failures: 0, flaky: 1, earliest: at, latest: at }));
  });
}

const timesSeen = ({ failures, flaky }: Pick<ErrorRow, "failures" | "flaky">): number => failures + flaky;

/** Failures, and the failed tries of tests that then passed, by signature. The commonest is first. */
export async function errorClusters(history: History, query: ViewQuery, limit: number): Promise<ErrorCluster[]> {
  const { where, values } = await scopeOf(history, query, WINDOW);
  const failed = await history.database.query<ErrorRow>(
    `select signature, test, count(*) as failures, 0 as flaky, min(recorded_at) as earliest, max(recorded_at) as latest
     from testloop_failures r join testloop_runs on id = r.run where ${where} and r.outcome = ${FAILED}
     group by signature, test order by failures desc, test`,
    ...values,
  );
  const rows = [...failed, ...(await errorsBeforePasses(history, where, values))];
  const groups = [...groupBy(rows, ({ signature }) => signature)]
    .map(([signature, group]) => ({
      signature,
      group,
      failures: sum(group, ({ failures }) => failures),
      flaky: sum(group, ({ flaky }) => flaky),
    }))
    .sort((a, b) => timesSeen(b) - timesSeen(a))
    .slice(0, limit);
  const known = byId(
    await testsWithIds(
      history,
      groups.flatMap(({ group }) => group.map(({ test }) => test)),
    ),
  );
  return groups.map(({ group, ...cluster }) => ({
    ...cluster,
    tests: [...groupBy(group, ({ test }) => known.get(test))]
      .map(([test, own]) => ({ test, times: sum(own, timesSeen) }))
      .sort((a, b) => b.times - a.times)
      .flatMap(({ test }) => test ?? []),
    firstAt: group.reduce((at, { earliest }) => Math.min(at, earliest), Number.POSITIVE_INFINITY),
    lastAt: group.reduce((at, { latest }) => Math.max(at, latest), 0),
  }));
}

export interface SlowTest {
  test: KnownTest;
  environment: string;
  runs: number;
  /** Medians of its latest passes, and of those before them. */
  recentMs: number;
  earlierMs?: number;
  slowing: boolean;
}

const RECENT_PASSES = 5;
const FEWEST_PASSES = 3;
const SLOWING = { times: 1.5, byMs: 50 };

/** Tests that are slowing, then the slowest. Only passes count, as a failure may end early or wait for a time-out. */
export async function slowTests(history: History, query: ViewQuery): Promise<SlowTest[]> {
  const { where, values, runs } = await scopeOf(history, query, SCANNED_RUNS);
  const rows = await history.database.query<{ test: number; environment: string; times: string }>(
    `select r.test, environment, string_agg(cast(r.run as text) || ':' || cast(r.duration_ms as text), ',') as times
     from testloop_results r join testloop_runs on id = r.run
     where ${where} and r.outcome = ${PASSED} and r.duration_ms is not null group by r.test, environment`,
    ...values,
  );
  const known = byId(
    await testsWithIds(
      history,
      rows.map(({ test }) => test),
    ),
  );
  const order = new Map(runs.map((id, at) => [String(id), at]));
  const slow = [...groupBy(rows, ({ test }) => known.get(test) as KnownTest)].flatMap(([test, spellings]) =>
    [...groupBy(spellings, ({ environment }) => environment)].map(([environment, group]) => {
      const times = group
        .flatMap((row) => row.times.split(",").map((pair) => pair.split(":") as [string, string]))
        .sort(([a], [b]) => (order.get(a) ?? 0) - (order.get(b) ?? 0))
        .map(([, ms]) => Number(ms));
      return { test, environment, ...paceOf(times) };
    }),
  );
  return slow.sort(
    (a, b) => Number(b.slowing) - Number(a.slowing) || b.recentMs - a.recentMs || byName(a.test, b.test),
  );
}

function paceOf(times: readonly number[]): Omit<SlowTest, "test" | "environment"> {
  const runs = times.length;
  if (runs < 2 * FEWEST_PASSES) return { runs, recentMs: median(times), slowing: false };
  const split = runs - Math.min(RECENT_PASSES, Math.floor(runs / 2));
  const [earlierMs, recentMs] = [median(times.slice(0, split)), median(times.slice(split))];
  return {
    runs,
    recentMs,
    earlierMs,
    slowing: recentMs >= Math.max(earlierMs * SLOWING.times, earlierMs + SLOWING.byMs),
  };
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;
}
