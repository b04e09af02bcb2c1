import { withStack } from "../../../model/json-report.ts";
import type { Attempt, Place, Problem, TestId, Try } from "../../../model/run.ts";

/** As Playwright gives it to reporters and writes it in JSON. */
export interface TestError {
  message?: string;
  stack?: string;
  value?: string;
  location?: Place;
}

export interface TestResult {
  status?: string;
  retry?: number;
  duration?: number;
  error?: TestError;
  errors?: TestError[];
  attachments?: { name: string; path?: string }[];
}

/** The traces of the tries that did not pass, the latest first. */
function tracesOf(results: readonly TestResult[]): string[] | undefined {
  const traces = results
    .flatMap(({ status, attachments = [] }) => (status === "passed" ? [] : attachments))
    .flatMap(({ name, path }) => (name === "trace" && path ? [path] : []));
  return traces.length > 0 ? traces.reverse() : undefined;
}

/** What all of a test's tries come to. */
export function outcomeOf(
  results: readonly TestResult[],
  expectedStatus: string,
  line: number | undefined,
): Omit<Attempt, keyof TestId> {
  // In a serial group, a retry that an earlier test's failure skipped does not undo this test's own result.
  const last = results.findLast(({ status }) => status !== "skipped");
  const verdict = verdictOf(last, expectedStatus, line);
  verdict.retried &&= results.some(({ status }) => status !== "passed" && status !== "skipped");
  const judged = results.length > 1 ? { ...verdict, tries: triesOf(results, expectedStatus) } : verdict;
  return verdict.outcome === "failed" ? { ...judged, traces: tracesOf(results) } : judged;
}

/** A serial group runs its sound tests again too, which is no retry of theirs. */
function triesOf(results: readonly TestResult[], expectedStatus: string): Try[] | undefined {
  const tries = results
    .map((result) => verdictOf(result, expectedStatus, undefined))
    .flatMap(({ outcome, durationMs, problem }) => (outcome === "skipped" ? [] : { outcome, durationMs, problem }));
  return tries.length > 1 && tries.some(({ problem }) => problem) ? tries : undefined;
}

/** An empty selection is no fault of a run. */
export function isRealError({ message = "" }: TestError): boolean {
  return !/^(?:Error: )?No tests found/.test(message);
}

export function problemOf({ message, stack, value, location }: TestError): Problem {
  return { message: withStack(message ?? value, stack), ...location };
}

/** What a test's last result comes to, given what was expected of it. */
function verdictOf(
  result: TestResult | undefined,
  expectedStatus: string,
  line: number | undefined,
): Pick<Attempt, "outcome" | "durationMs" | "retried" | "problem"> {
  const { status = "skipped", retry = 0, duration: durationMs, error, errors = [] } = result ?? {};
  if (status === "skipped" || (status === "failed" && expectedStatus === "failed")) return { outcome: "skipped" };
  if (status === "passed" && expectedStatus === "passed") return { outcome: "passed", durationMs, retried: retry > 0 };
  // A time-out comes first, and the step that it stopped second.
  const problems = (errors.length > 1 || !error ? errors : [error]).map(problemOf);
  const bare = status === "passed" ? "Expected to fail, but passed." : `Its status is ${status}.`;
  const message = problems.map((problem) => problem.message).join("\n\n") || bare;
  return { outcome: "failed", durationMs, problem: { line, ...problems.find(({ file }) => file), message } };
}
