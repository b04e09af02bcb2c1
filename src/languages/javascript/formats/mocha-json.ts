import type { Attempt, Problem } from "../../../model/run.ts";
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
  passes: Test[];
  pending: Test[];
  failures: Test[];
}

/** Mocha lists these among its failed tests. */
export function isHook(title: string): boolean {
  return /^(?:"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite)/.test(title);
}

function attemptOf(test: Test, outcome: Attempt["outcome"]): Attempt {
  const { title, fullTitle, file, duration, currentRetry = 0 } = test;
  const suite = fullTitle.slice(0, Math.max(0, fullTitle.length - title.length)).trim();
  return { suite, name: title, outcome, testFile: file, durationMs: duration, retried: currentRetry > 0 };
}

function problemOf({ err = {}, file }: Test): Problem {
  const { message = "", stack = "", expected, actual } = err;
  const show = (value: unknown): string | undefined => (typeof value === "string" ? value : JSON.stringify(value));
  const text = stack.includes(message) ? stack : `${message}\n${stack}`;
  return { message: text, file, expected: show(expected), received: show(actual) };
}

export const mochaJson = jsonDocument<Report>({
  framework: "mocha",
  start: /^\s{1,8}"stats": ?\{\s*$|\{ ?"stats": ?\{ ?"suites"/,
  proof: /^\{\s*"stats": ?\{\s*"suites"/,
  read({ stats, passes, pending, failures }, emit) {
    for (const test of passes) emit({ type: "attempt", attempt: attemptOf(test, "passed") });
    for (const test of pending) emit({ type: "attempt", attempt: attemptOf(test, "skipped") });
    for (const test of failures) {
      const problem = problemOf(test);
      if (isHook(test.title))
        emit({ type: "error", problem: { ...problem, message: `${test.fullTitle}: ${problem.message}` } });
      else emit({ type: "attempt", attempt: { ...attemptOf(test, "failed"), problem } });
    }
    if (failures.length === 0) emit({ type: "totals", counts: { failed: Number(stats.failures) || 0 } });
    emit({ type: "end" });
  },
});
