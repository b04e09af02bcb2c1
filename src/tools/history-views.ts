import type { SignKind } from "../history/estimate.ts";
import { type History, historyMode, readHistory } from "../history/open.ts";
import { type KnownTest, testsNamed } from "../history/tests.ts";
import type { StoredRun } from "../history/timeline.ts";
import { environments, errorClusters, slowTests, trend } from "../history/totals.ts";
import { flakyTests, origins, resultsOf, type ViewQuery } from "../history/views.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { fullName } from "../model/run.ts";
import { count } from "../model/text.ts";
import type { VIEWS } from "./query-test-history.ts";

type Row = Record<string, unknown>;
interface View {
  /** What a row is, and the rows' order. */
  noun: string;
  order: string;
  /** Gives more than `limit` rows where there are more. */
  rows(history: History, query: ViewQuery, limit: number): Promise<Row[]>;
}

const SIGNS: Record<SignKind, string> = {
  retry: "passed on a retry",
  sameCode: "passed and failed on the same code",
  unrelated: "flipped with no related change",
  unexplained: "failed once between passes",
};
const SHOWN_TESTS = 3;
const UNITS_MS: Record<string, number> = { h: 3_600_000, d: 86_400_000, w: 604_800_000 };

const time = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;
const share = (value: number): number => Math.round(value * 1000) / 1000;

function named({ name, suite, project, file }: KnownTest): Row {
  return { test_name: name, suite, project: project || undefined, file: file || undefined };
}

function placed({ commit, branch, environment, at }: StoredRun): Row {
  return { commit: commit || undefined, branch: branch || undefined, environment, time: time(at) };
}

const BY_NAME: Record<(typeof VIEWS)[number], View> = {
  flaky: {
    noun: "flaky test",
    order: "likeliest first",
    rows: async (history, query) =>
      (await flakyTests(history, query)).map(({ test, probability, runs, failures, rate, signs, latest }) => ({
        ...named(test),
        flaky_probability: share(probability),
        runs,
        failures,
        flake_rate: share(rate),
        environment: latest.environment,
        evidence: Object.entries(signs).map(([kind, times]) => `${SIGNS[kind as SignKind]} (${times})`),
      })),
  },
  test: {
    noun: "result",
    order: "latest first",
    rows: async (history, query, limit) =>
      (await resultsOf(history, query, limit + 1)).map(({ test, run, outcome, durationMs, signature, tries }) => ({
        ...named(test),
        outcome,
        duration_ms: durationMs,
        ...placed(run),
        dirty: run.dirty,
        run_id: run.runId,
        error: signature,
        attempts: tries?.map((one) => ({ outcome: one.outcome, duration_ms: one.durationMs, error: one.signature })),
      })),
  },
  slow: {
    noun: "timed test",
    order: "those that are slowing first, then the slowest",
    rows: async (history, query) =>
      (await slowTests(history, query)).map(({ test, environment, runs, recentMs, earlierMs, slowing }) => ({
        ...named(test),
        duration_ms: recentMs,
        earlier_ms: earlierMs,
        slowing,
        runs,
        environment,
      })),
  },
  errors: {
    noun: "error cluster",
    order: "commonest first",
    rows: async (history, query, limit) =>
      (await errorClusters(history, query, limit + 1)).map(
        ({ signature, failures, flaky, tests, firstAt, lastAt }) => ({
          signature,
          failures,
          flaky,
          tests: tests.length,
          examples: tests.slice(0, SHOWN_TESTS).map(fullName),
          first_seen: time(firstAt),
          last_seen: time(lastAt),
        }),
      ),
  },
  trend: {
    noun: "day",
    order: "latest first",
    rows: async (history, query) =>
      (await trend(history, query)).map(({ date, runs, passed, flaky, failed, durationMs }) => ({
        date,
        runs,
        passed: passed + flaky,
        failed,
        flaky,
        failure_rate: share(failed / (passed + flaky + failed || 1)),
        duration_ms: durationMs,
      })),
  },
  environments: {
    noun: "environment",
    order: "the worst first",
    rows: async (history, query) =>
      (await environments(history, query)).map(({ environment, project, results, failed, flaky }) => ({
        environment,
        project: project || undefined,
        results,
        failures: failed,
        flaky,
        failure_rate: share(failed / results),
      })),
  },
  origin: {
    noun: "origin",
    order: "tests that still fail first. The cause came after last_passed_commit, and by commit",
    rows: async (history, query) =>
      (await origins(history, query)).map(({ test, state, first, before, fixed }) => ({
        ...named(test),
        state,
        ...placed(first),
        last_passed_commit: before?.commit || undefined,
        fixed_commit: fixed?.commit || undefined,
      })),
  },
};

/** The time that an ISO date or an age stands for. `what` names the argument. */
export function timeOf(text: string, what: string): number {
  const [, amount, unit = ""] =
    /^(\d{1,5}) ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?)$/.exec(text)?.filter(Boolean) ?? [];
  const date = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  const at = amount ? Date.now() - Number(amount) * (UNITS_MS[unit] as number) : date;
  if (!Number.isNaN(at)) return at;
  throw new UserError(`${what} is neither a date nor an age.`, "Write it as 2026-01-31, 12h, 14d or 8w.");
}

export async function historyView(
  path: string,
  { view, testName, since, limit }: { view: keyof typeof BY_NAME; testName?: string; since?: string; limit: number },
  context: Context,
): Promise<{ summary: string; rows: Row[] }> {
  if (view === "test" && !testName) throw new UserError("The view test needs a test.", "Give test_name.");
  const from = since === undefined ? undefined : timeOf(since, "since");
  const { noun, order, rows: rowsOf } = BY_NAME[view];
  const answer = await readHistory(path, context, async (history) => {
    const tests = testName === undefined ? undefined : await testsNamed(history, testName);
    if (tests?.length === 0) return { summary: "No recorded test has that name.", rows: [] };
    const all = await rowsOf(history, { tests, since: from }, limit);
    if (all.length === 0) return { summary: `The recorded runs show no ${noun}.`, rows: [] };
    const rows = all.slice(0, limit);
    const more = all.length > limit ? " There are more: raise limit." : "";
    return { summary: `${count(rows.length, noun)}, ${order}.${more}`, rows };
  });
  const why = historyMode() === "off" ? "TESTLOOP_HISTORY is off" : "run_tests and record_results add to it";
  return answer ?? { summary: `${path} has no history: ${why}.`, rows: [] };
}
