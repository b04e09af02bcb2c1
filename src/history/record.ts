import { createHash, randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { UserError } from "../model/errors.ts";
import type { Attempt, Run, Try } from "../model/run.ts";
import type { Checkout } from "./checkout.ts";
import { storable, transaction } from "./database.ts";
import { speller } from "./names.ts";
import type { History } from "./open.ts";
import { withIds } from "./ranges.ts";
import { OUTCOMES, type Outcome } from "./schema.ts";
import { idsOf } from "./tests.ts";
import { packTries, type StoredTry } from "./tries.ts";

export interface RunFacts extends Checkout {
  /** Shards share it. Without one, the reports are a run of their own. */
  runId?: string;
  /** The system, by default this one. Results of two environments are never compared. */
  environment?: string;
  /** Only some of the repository's tests were meant to run. */
  partial?: boolean;
  /** In `Date.now()` milliseconds, by default now. */
  at?: number;
}

/** Whether a change reaches a test. Undefined where that cannot be told. */
export type Reach = (test: Attempt) => boolean | undefined;

/** What other folders know, and history cannot import. */
export interface Judges {
  /** What the messages of one cause share: `signatureOf`. */
  sign(message: string): string;
  /** What the change from an earlier commit to the run's reaches. Asked only where a clean run has failures. */
  reachSince?(commit: string): Promise<Reach | undefined>;
}

export interface Recorded {
  recorded: number;
  duplicates: number;
}

export type Shard = Pick<Run, "tests" | "errors"> & Partial<Pick<Run, "counts">>;
interface RunRow {
  id: number;
  code: string;
  compared_commit: string;
  results: number;
  passed_tests: string;
}

const LONGEST_LABEL = 250;
const RESULT = { run: "bigint", test: "bigint", ordinal: "bigint", outcome: "bigint" } as const;
const FAILURE = { ...RESULT, related: "bigint", signature: "text", tries: "text" } as const;

/** Stores reports as shards of one run, all or none. A report that the run already holds is left out. */
export async function recordRun(
  history: History,
  shards: readonly Shard[],
  facts: RunFacts,
  judges: Judges,
): Promise<Recorded> {
  const labels = labelsOf(facts);
  const digests = shards.map(digestOf);
  const mayHaveFlipped = !facts.dirty && shards.some(({ tests }) => tests.some(({ outcome }) => outcome === "failed"));
  const compared = facts.commit ? await previousCommit(history, labels) : "";
  const reach = compared && mayHaveFlipped ? await judges.reachSince?.(compared) : undefined;
  const { database, repository } = history;
  return transaction(database, repository, async () => {
    const total = { recorded: 0, duplicates: 0 };
    for (const [at, shard] of shards.entries()) {
      // SQLite never waits, so without this no signal would be heard until the last shard.
      await setImmediate();
      const run = await runFor(history, labels, facts, compared);
      const added = await database.query(
        "insert into testloop_reports (run, digest) values (?, ?) on conflict do nothing returning run",
        run.id,
        digests[at] as string,
      );
      total[added.length > 0 ? "recorded" : "duplicates"] += shard.tests.length;
      if (added.length === 0) continue;
      const ids = await addResults(history, run, shard, judges, run.compared_commit === compared ? reach : undefined);
      await addToRun(history, run, shard, ids, facts);
    }
    return total;
  });
}

type Labels = Record<"runId" | "environment" | "commit" | "branch", string>;

function labelsOf({
  runId = randomUUID(),
  environment = process.platform,
  commit = "",
  branch = "",
}: RunFacts): Labels {
  const labels = { runId, environment, commit, branch };
  if (Object.values(labels).every((text) => text.length <= LONGEST_LABEL && text === storable(text))) return labels;
  throw new UserError(
    `A run's id, environment, commit and branch must each be text of ${LONGEST_LABEL} characters at most.`,
  );
}

function digestOf({ tests, errors }: Shard): string {
  const hash = createHash("sha256");
  for (const { project, suite, name, testFile, outcome, retried, durationMs, problem } of tests) {
    hash.update(
      `${project}\0${suite}\0${name}\0${testFile}\0${outcome}${!retried}${durationMs}\0${problem?.message}\0`,
    );
  }
  for (const { message } of errors) hash.update(`${message}\0`);
  return hash.digest("base64url");
}

async function previousCommit({ database, repository }: History, labels: Labels): Promise<string> {
  const [row] = await database.query<{ commit_id: string }>(
    `select commit_id from testloop_runs
     where repository = ? and environment = ? and branch = ? and dirty = 0 and commit_id not in ('', ?)
     order by recorded_at desc, id desc limit 1`,
    ...[repository, labels.environment, labels.branch, labels.commit],
  );
  return row?.commit_id ?? "";
}

function codeOf({ commit = "", dirty, fingerprint }: Checkout): string {
  if (!dirty) return commit;
  return fingerprint ? `${commit}+${fingerprint}` : "";
}

async function runFor(history: History, labels: Labels, facts: RunFacts, compared: string): Promise<RunRow> {
  const [run] = await history.database.query<RunRow>(
    `insert into testloop_runs
       (repository, name, environment, commit_id, branch, code, dirty, compared_commit, whole, recorded_at)
     values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     on conflict (repository, name, environment, commit_id) do update set name = excluded.name
     returning id, code, compared_commit, passed + skipped + flaky + failed as results, passed_tests`,
    ...[history.repository, labels.runId, labels.environment, labels.commit, labels.branch, codeOf(facts)],
    ...[Number(facts.dirty), compared, Number(!facts.partial), Math.round(facts.at ?? Date.now())],
  );
  return run as RunRow;
}

function outcomeOf({ outcome, retried }: Attempt): Outcome {
  return outcome === "passed" && retried ? "flaky" : outcome;
}

function millisecondsOf({ durationMs = -1 }: Try): number | null {
  return typeof durationMs === "number" && durationMs >= 0 && durationMs < 2 ** 31 ? Math.round(durationMs) : null;
}

async function addResults(
  history: History,
  run: RunRow,
  shard: Shard,
  judges: Judges,
  reach?: Reach,
): Promise<number[]> {
  const ids = await idsOf(history, shard.tests.map(speller(history.root)));
  const signatures = new Map<string, string>();
  const sign = (message: string): string => {
    const signature = signatures.get(message) ?? storable(judges.sign(message));
    signatures.set(message, signature);
    return signature;
  };
  const stored = (one: Try): StoredTry => ({
    outcome: one.outcome,
    durationMs: millisecondsOf(one) ?? undefined,
    signature: one.problem && sign(one.problem.message),
  });
  const results: (number | null)[][] = [];
  const failures: (string | number | null)[][] = [];
  for (const [at, test] of shard.tests.entries()) {
    const outcome = outcomeOf(test);
    const key = [run.id, ids[at] as number, run.results + at, OUTCOMES.indexOf(outcome)];
    results.push([...key, millisecondsOf(test)]);
    if (outcome !== "flaky" && outcome !== "failed") continue;
    const related = outcome === "failed" ? reach?.(test) : undefined;
    const signature = outcome === "failed" ? sign(test.problem?.message ?? "") : null;
    const tries = test.tries ? packTries(test.tries.map(stored)) : null;
    failures.push([...key, related === undefined ? null : Number(related), signature, tries]);
  }
  await history.database.insert("testloop_results", { ...RESULT, duration_ms: "bigint" }, results);
  await history.database.insert("testloop_failures", FAILURE, failures);
  return ids;
}

async function addToRun(history: History, run: RunRow, shard: Shard, ids: number[], facts: RunFacts): Promise<void> {
  const { tests, errors, counts } = shard;
  const named = { passed: 0, skipped: 0, flaky: 0, failed: 0 };
  for (const test of tests) named[outcomeOf(test)]++;
  const unnamedFailures = Math.max(0, (counts?.failed ?? 0) - named.failed);
  const namesAll = !counts || counts.passed <= named.passed + named.flaky;
  const durationMs = tests.reduce((sum, test) => sum + (millisecondsOf(test) ?? 0), 0);
  const passed = ids.filter((_, at) => tests[at]?.outcome === "passed");
  // A run is as dirty and as partial as any of its shards.
  await history.database.query(
    `update testloop_runs set passed = passed + ?, skipped = skipped + ?, flaky = flaky + ?, failed = failed + ?,
       errors = errors + ?, duration_ms = duration_ms + ?, passed_tests = ?, code = ?, dirty = dirty | ?, whole = whole & ?
     where id = ?`,
    ...[named.passed, named.skipped, named.flaky, named.failed, errors.length + unnamedFailures, durationMs],
    ...[withIds(run.passed_tests, passed), run.code === codeOf(facts) ? run.code : ""],
    ...[Number(facts.dirty), Number(!facts.partial && namesAll), run.id],
  );
}
