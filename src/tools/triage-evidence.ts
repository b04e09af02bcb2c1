import { isAbsolute, relative } from "node:path";
import { findingsOf, type Knowledge, namesRelater, OUTSIDE_TESTS } from "../investigate/findings.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { isInside } from "../system/files.ts";
import { loadSettings } from "../system/settings.ts";
import type { FailedTest } from "../verdict/failed-test.ts";
import { indexHistory, type TestHistory } from "../verdict/flakiness.ts";
import type { Finding } from "../verdict/recommend.ts";
import type { HistoryEntry, RunError, TriageFailure } from "./triage-schemas.ts";

export interface TriageArguments {
  failures: TriageFailure[];
  errors?: RunError[];
  failed?: number;
  flakinessHistory?: HistoryEntry[];
  changedFiles?: string[];
  affectedTests?: string[];
  customInfraPatterns?: string[];
  repo_path?: string;
}

export type ChangeKnown = Pick<Knowledge, "change" | "relate">;

/** The evidence that the arguments, the project file and the repository hold on each failure. */
export async function gatherEvidence(
  args: TriageArguments,
  context: Context,
): Promise<{ findings: Finding[]; notes: string[] }> {
  const root = args.repo_path ?? context.cwd;
  const { criticalDomains, infraPatterns } = await loadSettings(root);
  const errors = (args.errors ?? []).map(({ error, file }) =>
    failedTest({ testName: OUTSIDE_TESTS, suiteName: file, error }, root),
  );
  const failures = args.failures.map((failure) => failedTest(failure, root));
  const sources = await sourcesFor(args, context);
  const { findings, notes } = findingsOf(
    { errors, failures, failed: args.failed },
    {
      policy: { criticalDomains, infraPatterns: [...(args.customInfraPatterns ?? []), ...infraPatterns] },
      ...(await sources.change()),
      historyOf: await sources.history(failures),
    },
  );
  return { findings, notes: [...sources.notes, ...notes] };
}

/** Where the change and the history come from. `notes` is whole once both have been asked for. */
export interface Sources {
  change(): Promise<ChangeKnown>;
  history(failures: readonly FailedTest[]): Promise<Knowledge["historyOf"]>;
  notes: Iterable<string>;
}

/** The arguments, and for what they leave out, the repository. */
export async function sourcesFor(args: TriageArguments, context: Context): Promise<Sources> {
  const { changedFiles, affectedTests, flakinessHistory = [], repo_path: folder } = args;
  const given: Sources = {
    change: async () => ({
      change: affectedTests ? "tests" : changedFiles ? "files" : "unknown",
      relate: namesRelater({ files: changedFiles ?? [], affectedTests: affectedTests ?? [] }, context),
    }),
    history: async () => indexHistory(flakinessHistory.map(testHistory)),
    notes: [],
  };
  if (folder === undefined) return given;
  return (await import("./triage-repository.ts")).completed(given, folder, args, context);
}

/** For an argument that only `repo_path` can stand in for. */
export function requireUnlessRepository(args: { repo_path?: string }, name: string, value: unknown): void {
  if (value === undefined && args.repo_path === undefined) {
    throw new UserError(`${name} is required.`, "Give it, or give repo_path to have it looked up.");
  }
}

export function failedTest(given: TriageFailure, cwd: string): FailedTest {
  const files: string[] = [];
  for (const path of [given.filePath, given.test_file, given.file]) {
    // The folders above the project say nothing of a test's domain: a CI job may well run in /builds/checkout.
    if (path) files.push(isAbsolute(path) && isInside(path, cwd) ? relative(cwd, path) : path);
  }
  return {
    name: given.testName ?? given.test_name ?? "",
    suite: given.suiteName || given.suite || "",
    message: given.errorMessage || given.error || "",
    files,
    compared: Boolean(given.expected || given.received),
  };
}

function testHistory({ testName, suiteName, flakyProbability, recentFailures, totalRuns }: HistoryEntry): TestHistory {
  return { name: testName, suite: suiteName, flakyProbability, failures: recentFailures, runs: totalRuns };
}
