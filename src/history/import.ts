// Reads the SQLite file of flakiness-knowledge-graph-mcp, which has a row for each attempt and knows no runs.

import { UserError } from "../model/errors.ts";
import { groupBy } from "../model/lists.ts";
import type { Attempt, Try } from "../model/run.ts";
import { statNamed } from "../system/files.ts";
import type { Limits } from "../system/process.ts";
import type { RunFacts, Shard } from "./record.ts";
import { openSqlite } from "./sqlite.ts";

type Row = Record<"test_id" | "title" | "suite" | "file" | "status" | "browser" | "os" | "error", string> &
  Record<"duration_ms" | "timestamp" | "retry", number>;

export interface ImportedRun {
  shard: Shard;
  facts: RunFacts;
}

/** After so long with no result, the next one belongs to another run. */
const PAUSE_MS = 30 * 60_000;
const TEXTS = ["test_id", "title", "suite", "file", "status", "browser", "os", "error"];
const NUMBERS = ["duration_ms", "timestamp", "retry"];

/** The file's runs, oldest first. */
export async function readFlakinessFile(path: string, limits: Limits): Promise<ImportedRun[]> {
  if (!(await statNamed(path)).isFile()) throw new UserError(`${path} is not a file.`, "Name the SQLite file.");
  const source = await openSqlite(path, false, limits);
  try {
    if (!(await source.hasTable("test_runs"))) {
      throw new UserError(
        `${path} has no table test_runs.`,
        "Name the flakiness server's file, by default flakiness.db.",
      );
    }
    const columns = [
      ...TEXTS.map((name) => `coalesce(cast(${name} as text), '') as ${name}`),
      ...NUMBERS.map((name) => `coalesce(cast(${name} as integer), 0) as ${name}`),
    ];
    const rows = await source.query<Row>(`select ${columns} from test_runs order by timestamp, rowid`);
    const projectOf = projectsOf(rows);
    return [...groupBy(rows, ({ os }) => os).values()]
      .flatMap(splitIntoRuns)
      .map((run) => importedRun(run, projectOf))
      .sort((a, b) => (a.facts.at ?? 0) - (b.facts.at ?? 0));
  } finally {
    await source.close();
  }
}

const keyOf = ({ test_id, browser }: Row): string => `${test_id}\0${browser}`;

/** The file gives all of Playwright's projects the first one's browser. Only their tests' ids keep them apart. */
function projectsOf(rows: readonly Row[]): (row: Row) => string {
  const projects = new Map<string, string>();
  for (const namesakes of groupBy(rows, (row) => [row.browser, row.file, row.suite, row.title].join("\0")).values()) {
    for (const [at, key] of [...new Set(namesakes.map(keyOf))].entries()) {
      projects.set(key, `${namesakes[0]?.browser}${at > 0 ? ` #${at + 1}` : ""}`);
    }
  }
  return (row) => projects.get(keyOf(row)) as string;
}

/** A run ends where one of its tests starts afresh. */
function splitIntoRuns(rows: readonly Row[]): Row[][] {
  const runs: Row[][] = [];
  const begun = new Set<string>();
  for (const row of rows) {
    const previous = runs.at(-1)?.at(-1);
    if (!previous || row.timestamp - previous.timestamp > PAUSE_MS || (row.retry === 0 && begun.has(keyOf(row)))) {
      runs.push([]);
      begun.clear();
    }
    begun.add(keyOf(row));
    runs.at(-1)?.push(row);
  }
  return runs;
}

function tryOf({ status, duration_ms: durationMs, error }: Row): Try {
  const outcome = ["passed", "flaky"].includes(status) ? "passed" : status === "skipped" ? "skipped" : "failed";
  return { outcome, durationMs, problem: outcome === "failed" ? { message: error } : undefined };
}

function importedRun(rows: readonly Row[], projectOf: (row: Row) => string): ImportedRun {
  const tests = [...groupBy(rows, keyOf).values()].map((attempts): Attempt => {
    const row = attempts.findLast(({ status }) => status !== "skipped") ?? (attempts[0] as Row);
    return {
      project: projectOf(row),
      suite: row.suite,
      name: row.title,
      testFile: row.file || undefined,
      ...tryOf(row),
      retried: row.status === "flaky" || (attempts.length > 1 && attempts.some(({ status }) => status === "failed")),
      tries: attempts.length > 1 ? attempts.map(tryOf) : undefined,
    };
  });
  const { timestamp, os } = rows[0] as Row;
  const runId = `import-${timestamp}-${rows.length}-${rows.at(-1)?.timestamp}`;
  return {
    shard: { tests, errors: [] },
    facts: { runId, environment: os, at: timestamp, dirty: false, partial: true },
  };
}
