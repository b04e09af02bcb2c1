import type { Format } from "../../model/format.ts";
import { type JsonReading, JsonReport, withStack } from "../../model/json-report.ts";
import {
  type Attempt,
  afterTries,
  type Emit,
  failedTries,
  type RunEvent,
  SUITE_SEPARATOR,
  type Try,
} from "../../model/run.ts";

interface Result {
  status: string;
  duration?: number;
  message?: string;
  trace?: string;
}

interface Test extends Result {
  name: string;
  suite?: string | string[];
  filePath?: string;
  line?: number;
  flaky?: boolean;
  retries?: number;
  retryAttempts?: Result[];
  browser?: string;
}

interface Rest {
  results: { summary?: { failed?: number } };
}

/** The Common Test Report Format. */
export const ctrf: Format<RunEvent> = {
  id: "ctrf",
  sniff: (head) =>
    /^\s*\{\s*"/.test(head) &&
    /"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(?:tool|summary|tests|environment|extra)"\s*:\s*[{[]/.test(head),
  async open(emit) {
    const begin = (): JsonReport<Test, Rest> => {
      emit({ type: "start", framework: "ctrf" });
      return new JsonReport(["results.tests"], reading(emit), emit);
    };
    let report = begin();
    return {
      write(chunk) {
        // Reports that were joined with `cat` are all read.
        for (let text = chunk; text !== ""; text = report.write(text)) {
          if (report.isOver && /^\s*\{/.test(text)) report = begin();
        }
      },
      end: () => report.end(),
    };
  },
};

function reading(emit: Emit): JsonReading<Test, Rest> {
  let hasFailure = false;
  return {
    item(_list, test) {
      const attempt = attemptOf(test);
      hasFailure ||= attempt.outcome === "failed";
      emit({ type: "attempt", attempt });
    },
    end({ results }) {
      if (!hasFailure) emit({ type: "totals", counts: { failed: Number(results.summary?.failed) || 0 } });
      emit({ type: "end" });
    },
  };
}

function tryOf({ status, duration: durationMs, message, trace }: Result, line?: number): Try {
  // `other` is a test that timed out, was interrupted or ended in some way that the tool has no word for.
  const outcome = status === "passed" ? "passed" : status === "skipped" || status === "pending" ? "skipped" : "failed";
  if (outcome !== "failed") return { outcome, durationMs };
  return { outcome, durationMs, problem: { message: withStack(message, trace) || `Its status is ${status}.`, line } };
}

/** Some tools list the last try among the `retryAttempts`, and some do not. */
function earlierTries({ retryAttempts, retries }: Test): Try[] | undefined {
  if (!Array.isArray(retryAttempts) || retryAttempts.length === 0)
    return retries ? failedTries([], retries) : undefined;
  const tries = retryAttempts.slice(0, retries || undefined).map((result) => tryOf(result ?? {}));
  return tries.at(-1)?.outcome === "passed" ? tries.slice(0, -1) : tries;
}

function attemptOf(test: Test): Attempt {
  const earlier = earlierTries(test);
  return afterTries(earlier, {
    project: test.browser || undefined,
    suite: [test.suite ?? []].flat().join(SUITE_SEPARATOR),
    name: String(test.name),
    testFile: test.filePath ? String(test.filePath) : undefined,
    retried: test.flaky ?? Boolean(earlier?.length),
    ...tryOf(test, Number(test.line) || undefined),
  });
}
