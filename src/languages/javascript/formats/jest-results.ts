import { type Attempt, testIdOf } from "../../../model/run.ts";

/** One test's result, as Jest gives it to reporters and as Jest and Vitest write it in JSON. */
export interface AssertionResult {
  ancestorTitles?: string[];
  title: string;
  status: string;
  duration?: number | null;
  invocations?: number;
  /** Declared with `test.failing`. */
  failing?: boolean;
  failureMessages?: string[] | null;
  location?: { line: number } | null;
}

const SKIPPED = ["pending", "skipped", "todo", "disabled"];

export function titlesOf(result: AssertionResult): string[] {
  return [...(result.ancestorTitles ?? []).filter(Boolean), result.title];
}

export function attemptOf(result: AssertionResult, testFile: string): Attempt {
  const { status, failing, failureMessages } = result;
  const skipped = SKIPPED.includes(status) || (status === "passed" && failing);
  const outcome = skipped ? "skipped" : status === "passed" ? "passed" : "failed";
  const message = failureMessages?.join("\n\n") ?? "";
  return {
    ...testIdOf(titlesOf(result)),
    outcome,
    testFile,
    durationMs: result.duration ?? undefined,
    // Vitest's JSON shows a retry only by the messages that a pass has kept.
    retried: (result.invocations ?? 1) > 1 || (outcome === "passed" && message !== ""),
    problem: outcome === "failed" ? { message, line: result.location?.line } : undefined,
  };
}
