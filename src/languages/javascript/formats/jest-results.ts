import { type Attempt, afterTries, failedTries, type Try, testIdOf } from "../../../model/run.ts";

/** One test's result, as Jest gives it to reporters and as Jest and Vitest write it in JSON. */
export interface AssertionResult {
  ancestorTitles?: string[];
  title: string;
  status: string;
  duration?: number | null;
  invocations?: number;
  /** Filled only with `logErrorsBeforeRetry`. */
  retryReasons?: string[];
  /** Declared with `test.failing`. */
  failing?: boolean;
  failureMessages?: string[] | null;
  location?: { line: number } | null;
}

const SKIPPED = ["pending", "skipped", "todo", "disabled"];

export function titlesOf(result: AssertionResult): string[] {
  // Older versions of Jest pass on whatever a test was named with, such as a number.
  return [...(result.ancestorTitles ?? []).filter(Boolean), result.title].map((title) => String(title ?? ""));
}

function earlierTries({ status, invocations, retryReasons, failureMessages }: AssertionResult): Try[] | undefined {
  if (invocations === undefined) return status === "passed" ? failedTries(failureMessages ?? []) : undefined;
  // A try with several errors gives several reasons, and nothing says where the next try's begin.
  const reasons = retryReasons?.length === invocations - 1 ? retryReasons : retryReasons?.slice(0, 1);
  return invocations > 1 ? failedTries(reasons ?? [], invocations - 1) : undefined;
}

export function attemptOf(result: AssertionResult, testFile: string, earlier = earlierTries(result)): Attempt {
  const { status, failing, failureMessages } = result;
  const skipped = SKIPPED.includes(status) || (status === "passed" && failing);
  const outcome = skipped ? "skipped" : status === "passed" ? "passed" : "failed";
  const message = failureMessages?.join("\n\n") ?? "";
  return afterTries<Attempt>(earlier, {
    ...testIdOf(titlesOf(result)),
    outcome,
    testFile,
    durationMs: result.duration ?? undefined,
    // Vitest's JSON shows a retry only by the messages that a pass has kept.
    retried: (result.invocations ?? 1) > 1 || (outcome === "passed" && message !== ""),
    problem: outcome === "failed" ? { message, line: result.location?.line } : undefined,
  });
}
