import { isAbsolute, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { languageOf } from "../model/language.ts";
import type { TestId } from "../model/run.ts";
import { count } from "../model/text.ts";
import { isInside } from "../system/files.ts";
import { matchPatterns } from "../system/patterns.ts";
import { loadSettings } from "../system/settings.ts";
import { type Cause, causeOf, statementOf } from "../verdict/category.ts";
import { domainFinder } from "../verdict/domain.ts";
import type { FailedTest } from "../verdict/failed-test.ts";
import { indexHistory, type TestHistory } from "../verdict/flakiness.ts";
import type { Evidence } from "../verdict/policy.ts";
import type { Finding } from "../verdict/recommend.ts";
import { type Relate, relater } from "../verdict/relatedness.ts";
import { remember } from "../verdict/remember.ts";
import { type IsTestOf, isNamedAfter, nameSharing } from "../verdict/tested-files.ts";
import type { HistoryEntry, RunError, TriageFailure } from "./triage-schemas.ts";

export interface TriageArguments {
  failures: TriageFailure[];
  errors?: RunError[];
  failed?: number;
  flakinessHistory?: HistoryEntry[];
  changedFiles?: string[];
  affectedTests?: string[];
  customInfraPatterns?: string[];
}

/** The evidence that the arguments and the project file hold on each failure. Gaps in the run come first. */
export async function gatherEvidence(
  args: TriageArguments,
  context: Context,
): Promise<{ findings: Finding[]; notes: string[] }> {
  const settings = await loadSettings(context.cwd);
  const { changedFiles, affectedTests } = args;
  const errors = (args.errors ?? []).map(({ error, file }) =>
    failedTest({ testName: "(outside any test)", suiteName: file, error }, context.cwd),
  );
  const unlisted = unlistedFailures(args);
  const failures = [...errors, ...unlisted, ...args.failures.map((failure) => failedTest(failure, context.cwd))];
  const { read, notes } = messageReader(failures, [...(args.customInfraPatterns ?? []), ...settings.infraPatterns]);
  const findHistory = historyFinder(args.flakinessHistory);
  const findDomain = domainFinder(settings.criticalDomains);
  const relate = changeRelater(args, context);
  const gapOf = (at: number): Evidence["gap"] =>
    at < errors.length ? "broken" : at < errors.length + unlisted.length ? "unlisted" : undefined;
  const change: Evidence["change"] = affectedTests ? "tests" : changedFiles ? "files" : "unknown";
  const findings = failures.map((failure, at) => ({
    failure,
    evidence: {
      cause: read(failure).cause,
      history: findHistory(failure),
      change,
      relation: relate(failure),
      domain: findDomain(failure),
      gap: gapOf(at),
    },
  }));
  return { findings, notes };
}

/** One entry that stands for the failed tests which a cut answer or a cut log does not name. */
function unlistedFailures({ failed = 0, failures }: TriageArguments): FailedTest[] {
  const missing = failed - failures.length;
  return missing > 0
    ? [{ name: `(${count(missing, "failed test")} not listed)`, suite: "", message: "", files: [] }]
    : [];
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

/** Reads each distinct message once. `notes` names the user's patterns that could not be used. */
export function messageReader(
  failures: readonly FailedTest[],
  patterns: readonly string[],
): { read(failure: FailedTest): { statement: string; cause: Cause }; notes: string[] } {
  const said = remember(statementOf);
  const statements = patterns.length > 0 ? [...new Set(failures.map(({ message }) => said(message)))] : [];
  const { patternOf, notes } = matchPatterns(patterns, statements);
  const cause = remember((statement) => causeOf(statement, patternOf.get(statement)));
  return {
    read({ message, compared }) {
      const statement = said(message);
      return { statement, cause: compared ? { category: "assertion" } : cause(statement) };
    },
    notes,
  };
}

export function historyFinder(entries: readonly HistoryEntry[] = []): (test: TestId) => TestHistory | undefined {
  return indexHistory(entries.map(testHistory));
}

export function changeRelater(
  change: Pick<TriageArguments, "changedFiles" | "affectedTests">,
  context: Context,
): Relate {
  return relater(
    { files: change.changedFiles ?? [], affectedTests: change.affectedTests ?? [] },
    conventionsOf(context),
  );
}

function conventionsOf({ plugins }: Context): IsTestOf {
  const sharesName = nameSharing();
  const languageOfTest = remember((test) => languageOf(test, plugins.languages));
  return (test, source) => {
    const language = languageOfTest(test);
    return language ? sharesName(test, source) && language.isTestOf(test, source) : isNamedAfter(test, source);
  };
}
