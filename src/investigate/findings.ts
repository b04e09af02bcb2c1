// What is known of each failure, as the policy wants it.

import type { Context } from "../model/context.ts";
import { languageOf } from "../model/language.ts";
import { remember } from "../model/remember.ts";
import { count } from "../model/text.ts";
import { matchPatterns } from "../system/patterns.ts";
import type { Settings } from "../system/settings.ts";
import { type Cause, causeOf, statementOf } from "../verdict/category.ts";
import { domainFinder } from "../verdict/domain.ts";
import type { FailedTest } from "../verdict/failed-test.ts";
import type { TestHistory } from "../verdict/flakiness.ts";
import type { Evidence } from "../verdict/policy.ts";
import type { Finding } from "../verdict/recommend.ts";
import { type Change, type Relate, relater } from "../verdict/relatedness.ts";
import { isNamedAfter, nameSharing } from "../verdict/tested-files.ts";

export interface RedRun {
  failures: readonly FailedTest[];
  /** What broke outside any test. */
  errors: readonly FailedTest[];
  /** How many tests failed, where that may be more than are listed. */
  failed?: number;
}

export interface Knowledge {
  policy: Pick<Settings, "criticalDomains" | "infraPatterns">;
  change: Evidence["change"];
  relate: Relate;
  historyOf(failure: FailedTest): TestHistory | undefined;
}

export const OUTSIDE_TESTS = "(outside any test)";

/** Gaps in the run come first. `notes` names the patterns that could not be used. */
export function findingsOf(run: RedRun, known: Knowledge): { findings: Finding[]; notes: string[] } {
  const { errors } = run;
  const unlisted = unlistedFailures(run);
  const failures = [...errors, ...unlisted, ...run.failures];
  const { read, notes } = messageReader(failures, known.policy.infraPatterns);
  const findDomain = domainFinder(known.policy.criticalDomains);
  const gapOf = (at: number): Evidence["gap"] =>
    at < errors.length ? "broken" : at < errors.length + unlisted.length ? "unlisted" : undefined;
  const findings = failures.map((failure, at) => ({
    failure,
    evidence: {
      cause: read(failure).cause,
      history: known.historyOf(failure),
      change: known.change,
      relation: known.relate(failure),
      domain: findDomain(failure),
      gap: gapOf(at),
    },
  }));
  return { findings, notes };
}

/** One entry that stands for the failed tests which a cut answer or a cut log does not name. */
function unlistedFailures({ failed = 0, failures }: RedRun): FailedTest[] {
  const missing = failed - failures.length;
  return missing > 0
    ? [{ name: `(${count(missing, "failed test")} not listed)`, suite: "", message: "", files: [] }]
    : [];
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

/** Ties failures to a change by paths, names and each language's conventions. It follows no imports. */
export function namesRelater(change: Change, { plugins }: Context): Relate {
  const sharesName = nameSharing();
  const languageOfTest = remember((test) => languageOf(test, plugins.languages));
  return relater(change, (test, source) => {
    const language = languageOfTest(test);
    return language ? sharesName(test, source) && language.isTestOf(test, source) : isNamedAfter(test, source);
  });
}
