import type { History } from "./open.ts";
import { parseRanges, positionsIn } from "./ranges.ts";
import { OUTCOMES, type Outcome } from "./schema.ts";
import type { KnownTest } from "./tests.ts";

/** Empty text means not known. */
export interface StoredRun {
  id: number;
  runId: string;
  environment: string;
  commit: string;
  branch: string;
  /** Equal for runs of the same code. */
  code: string;
  /** The commit that a failure's `related` looks back to. */
  comparedCommit: string;
  dirty: boolean;
  whole: boolean;
  at: number;
  passed: number;
  flaky: number;
  failed: number;
  errors: number;
  passedTests: string;
}

/** What one run showed of one test: its worst result, as namesakes and shards may give several. */
export interface Sighting {
  run: StoredRun;
  outcome: Exclude<Outcome, "skipped">;
  related?: boolean;
}

/** The most runs that an estimate reads. */
export const WINDOW = 1000;

export interface RunFilter {
  since?: number;
  branch?: string;
  /** A branch whose runs are left out. */
  outside?: string;
  /** Only runs that are whole and clean. */
  wholeOnly?: boolean;
  limit?: number;
}

/** The latest runs, oldest first. */
export async function latestRuns({ database, repository }: History, filter: RunFilter = {}): Promise<StoredRun[]> {
  const { since = 0, branch, outside, wholeOnly, limit = WINDOW } = filter;
  const rows = await database.query<StoredRun>(
    `select id, name as "runId", environment, commit_id as "commit", branch, code, compared_commit as "comparedCommit",
       dirty, whole, recorded_at as "at", passed, flaky, failed, errors, passed_tests as "passedTests"
     from testloop_runs where repository = ? and recorded_at >= ? ${branch ? "and branch = ?" : ""}
       ${outside ? "and branch <> ?" : ""} ${wholeOnly ? "and whole = 1 and dirty = 0" : ""}
     order by recorded_at desc, id desc limit ?`,
    ...[repository, since, ...(branch ? [branch] : []), ...(outside ? [outside] : []), limit],
  );
  return rows.reverse().map((row) => ({ ...row, dirty: Boolean(row.dirty), whole: Boolean(row.whole) }));
}

/** Every test's outcomes in some runs, read from the runs and their failures alone. */
export class Timelines {
  readonly #runs: readonly StoredRun[];
  /** By test id, then by the run's position. */
  readonly #failures = new Map<number, Map<number, Sighting>>();

  private constructor(runs: readonly StoredRun[]) {
    this.#runs = runs;
  }

  static async of({ database }: History, runs: readonly StoredRun[]): Promise<Timelines> {
    const timelines = new Timelines(runs);
    const positions = new Map(runs.map(({ id }, at) => [id, at]));
    // A row costs far more to fetch than a number in a list. The worse outcome comes last, and so stays.
    const rows = await database.query<{ run: number; outcome: number; related: number | null; tests: string }>(
      `select run, outcome, related, string_agg(cast(test as text), ',') as tests from testloop_failures
       where run in ? group by run, outcome, related order by outcome`,
      [...positions.keys()],
    );
    for (const { run, outcome, related, tests } of rows) {
      const at = positions.get(run) as number;
      const sighting = {
        run: runs[at],
        outcome: OUTCOMES[outcome],
        related: related === null ? undefined : related > 0,
      };
      for (const id of tests.split(",").map(Number)) {
        timelines.#failures.set(id, (timelines.#failures.get(id) ?? new Map()).set(at, sighting));
      }
    }
    return timelines;
  }

  /** The ids of the tests that failed or needed a retry. */
  get troubled(): number[] {
    return [...this.#failures.keys()];
  }

  /** Each test with its sightings, oldest first. */
  *of(tests: readonly KnownTest[]): Iterable<[KnownTest, Sighting[]]> {
    const runs = this.#runs;
    const ids = [...new Set(tests.flatMap((test) => test.ids))].sort((a, b) => a - b);
    const rowOf = new Map(ids.map((id, at) => [id, at * runs.length]));
    const hasPassed = new Uint8Array(ids.length * runs.length);
    for (const [at, { passedTests }] of runs.entries()) {
      for (const row of positionsIn(parseRanges(passedTests), ids)) hasPassed[row * runs.length + at] = 1;
    }
    const passes = runs.map((run): Sighting => ({ run, outcome: "passed", related: undefined }));
    for (const test of tests) {
      const seen = new Array<Sighting | undefined>(runs.length).fill(undefined);
      for (const id of test.ids) {
        const row = rowOf.get(id) as number;
        for (let at = 0; at < runs.length; at++) if (hasPassed[row + at]) seen[at] ??= passes[at];
        for (const [at, sighting] of this.#failures.get(id) ?? [])
          if (seen[at]?.outcome !== "failed") seen[at] = sighting;
      }
      yield [test, seen.filter((one) => one !== undefined)];
    }
  }
}
