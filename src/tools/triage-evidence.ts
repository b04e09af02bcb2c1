import { isAbsolute, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { languageOf } from "../model/language.ts";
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
import { relater } from "../verdict/relatedness.ts";
import { remember } from "../verdict/remember.ts";
import { type IsTestOf, isNamedAfter } from "../verdict/tested-files.ts";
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
  const { findCause, notes } = causeFinder(failures, [...(args.customInfraPatterns ?? []), ...settings.infraPatterns]);
  const findHistory = indexHistory((args.flakinessHistory ?? []).map(testHistory));
  const findDomain = domainFinder(settings.criticalDomains);
  const relate = relater({ files: changedFiles ?? [], affectedTests: affectedTests ?? [] }, conventionsOf(context));
  const gapOf = (at: number): Evidence["gap"] =>
    at < errors.length ? "broken" : at < errors.length + unlisted.length ? "unlisted" : undefined;
  const change: Evidence["change"] = affectedTests ? "tests" : changedFiles ? "files" : "unknown";
  const findings = failures.map((failure, at) => ({
    failure,
    evidence: {
      cause: findCause(failure),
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

function failedTest(given: TriageFailure, cwd: string): FailedTest {
  // The folders above the project say nothing of a test's domain: a CI job may well run in /builds/checkout.
  const local = (path: string): string => (isAbsolute(path) && isInside(path, cwd) ? relative(cwd, path) : path);
  return {
    name: given.testName ?? given.test_name ?? "",
    suite: given.suiteName || given.suite || "",
    message: given.errorMessage || given.error || "",
    files: [given.filePath, given.test_file, given.file].flatMap((path) => (path ? [local(path)] : [])),
    compared: Boolean(given.expected || given.received),
  };
}

function testHistory({ testName, suiteName, flakyProbability, recentFailures, totalRuns }: HistoryEntry): TestHistory {
  return { name: testName, suite: suiteName, flakyProbability, failures: recentFailures, runs: totalRuns };
}

function causeFinder(
  failures: readonly FailedTest[],
  patterns: readonly string[],
): { findCause(failure: FailedTest): Cause; notes: string[] } {
  const said = remember(statementOf);
  const { patternOf, notes } = matchPatterns(patterns, [...new Set(failures.map(({ message }) => said(message)))]);
  const cause = remember((statement) => causeOf(statement, patternOf.get(statement)));
  return { findCause: ({ message, compared }) => (compared ? { category: "assertion" } : cause(said(message))), notes };
}

function conventionsOf({ plugins }: Context): IsTestOf {
  return (test, source) => {
    const language = languageOf(test, plugins.languages);
    return language ? language.isTestOf(test, source) : isNamedAfter(test, source);
  };
}
