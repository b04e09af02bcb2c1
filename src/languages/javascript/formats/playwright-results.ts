import { withStack } from "../../../model/json-report.ts";
import type { Attempt, Place, Problem } from "../../../model/run.ts";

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
}

export function problemOf({ message, stack, value, location }: TestError): Problem {
  return { message: withStack(message ?? value, stack), ...location };
}

/** What a test's last result comes to, given what was expected of it. */
export function verdictOf(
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
