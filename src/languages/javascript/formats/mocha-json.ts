import { withStack } from "../../../model/json-report.ts";
import { type Attempt, afterTries, failedTries, type Problem, type RunEvent } from "../../../model/run.ts";
import { jsonDocument } from "./json-document.ts";

interface Test {
  title: string;
  fullTitle: string;
  file?: string;
  duration?: number;
  currentRetry?: number;
  err?: { message?: string; stack?: string; expected?: unknown; actual?: unknown };
}

interface Report {
  stats: { failures?: number };
}

/** Mocha lists these among its failed tests. */
export function isHook(title: string): boolean {
  return /^(?:"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite)/.test(title);
}

function attemptOf(test: Test, outcome: Attempt["outcome"], problem?: Problem): Attempt {
  const { title, fullTitle, file, duration, currentRetry = 0 } = test;
  const suite = fullTitle.slice(0, Math.max(0, fullTitle.length - title.length)).trim();
  const attempt = { suite, name: title, outcome, testFile: file, durationMs: duration, problem };
  return { ...afterTries(failedTries([], currentRetry), attempt), retried: currentRetry > 0 };
}

function problemOf({ err = {}, file }: Test): Problem {
  const { message = "", stack = "", expected, actual } = err;
  const show = (value: unknown): string | undefined => (typeof value === "string" ? value : JSON.stringify(value));
  return { message: withStack(message, stack), file, expected: show(expected), received: show(actual) };
}

function failureOf(test: Test): RunEvent {
  const problem = problemOf(test);
  if (!isHook(test.title)) return { type: "attempt", attempt: attemptOf(test, "failed", problem) };
  return { type: "error", problem: { ...problem, message: `${test.fullTitle}: ${problem.message}` } };
}

export const mochaJson = jsonDocument<Test, Report>({
  framework: "mocha",
  start: /^\s{1,8}"stats": ?\{\s*$|\{ ?"stats": ?\{ ?"suites"/,
  proof: /^\{\s*"stats": ?\{\s*"suites"/,
  lists: ["tests", "passes", "pending", "failures"],
  read(emit) {
    let hasFailure = false;
    return {
      item(list, test) {
        if (list === "tests") return;
        hasFailure ||= list === "failures";
        emit(
          list === "failures"
            ? failureOf(test)
            : { type: "attempt", attempt: attemptOf(test, list === "passes" ? "passed" : "skipped") },
        );
      },
      end({ stats }) {
        if (!hasFailure) emit({ type: "totals", counts: { failed: Number(stats.failures) || 0 } });
        emit({ type: "end" });
      },
    };
  },
});
