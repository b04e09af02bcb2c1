import type { Try } from "../../../../model/run.ts";
import { type AssertionResult, attemptOf, titlesOf } from "../../formats/jest-results.ts";
import { emit, isDeselected, noteFocus } from "./shared.ts";

interface TestFile {
  path: string;
  context?: { config?: { id?: string; name?: string; displayName?: { name?: string } } };
}

interface FileResult {
  testResults: AssertionResult[];
  testExecError?: { message?: string; stack?: string | null };
  failureMessage?: string | null;
}

/** Reports each test as it ends, in case its file never does, and again with the file's final word. */
export default class JestReporter {
  private readonly streamed = new Map<string, number>();

  onRunStart(): void {
    emit({ type: "start", framework: "jest" });
  }

  onTestStart(file: TestFile): void {
    emit({ type: "enter", what: file.path });
  }

  onTestCaseResult(file: TestFile, result: AssertionResult): void {
    if (result.status === "passed" || result.status === "failed") report(file, result, this.streamed, true);
  }

  onTestResult(file: TestFile, { testResults, testExecError, failureMessage }: FileResult): void {
    const seen = new Map<string, number>();
    const counted = testResults.filter((result) => hasRun(result) || !isDeselected(titlesOf(result)));
    for (const result of counted) report(file, result, seen, false);
    if (counted.some(({ status }) => status === "pending")) noteFocus(file.path);
    if (testExecError) {
      const whole = failureMessage?.split("Test suite failed to run").at(-1);
      const message = whole ?? `${testExecError.message}\n${testExecError.stack}`;
      emit({ type: "error", problem: { message, file: file.path } });
    }
    emit({ type: "leave", what: file.path });
  }

  onRunComplete(_: unknown, results: { runExecError?: { message: string }; wasInterrupted: boolean }): void {
    if (results.runExecError) emit({ type: "error", problem: { message: results.runExecError.message } });
    if (!results.wasInterrupted) emit({ type: "end" });
  }
}

function hasRun({ status }: AssertionResult): boolean {
  return status === "passed" || status === "failed";
}

/** The failed tries of each key, which Jest itself forgets. */
const failures = new Map<string, Try[]>();

/** Tests may share a name, so a key counts the namesakes before it. A retry is no namesake. */
function report(file: TestFile, result: AssertionResult, seen: Map<string, number>, streaming: boolean): void {
  const config = file.context?.config;
  const name = JSON.stringify([config?.id ?? config?.name, file.path, titlesOf(result), hasRun(result)]);
  const isRetry = streaming && (result.invocations ?? 1) > 1;
  seen.set(name, (seen.get(name) ?? 0) + (isRetry ? 0 : 1));
  const key = `${name}${seen.get(name)}`;
  const retries = (result.invocations ?? 1) - 1;
  const earlier = failures.get(key)?.slice(0, retries) ?? [];
  const attempt = attemptOf(result, file.path, earlier.length === retries ? earlier : undefined);
  const { outcome, durationMs, problem } = attempt;
  if (streaming && problem) failures.set(key, [...earlier, { outcome, durationMs, problem }]);
  emit({ type: "attempt", attempt: { ...attempt, project: config?.displayName?.name }, key });
}
