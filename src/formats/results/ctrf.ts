import type { Format } from "../../model/format.ts";
import { type JsonReading, JsonReport, withStack } from "../../model/json-report.ts";
import { type Attempt, type Emit, type RunEvent, SUITE_SEPARATOR } from "../../model/run.ts";

interface Test {
  name: string;
  status: string;
  suite?: string | string[];
  duration?: number;
  message?: string;
  trace?: string;
  filePath?: string;
  line?: number;
  flaky?: boolean;
  retries?: number;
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

function attemptOf(test: Test): Attempt {
  const { status } = test;
  // `other` is a test that timed out, was interrupted or ended in some way that the tool has no word for.
  const outcome = status === "passed" ? "passed" : status === "skipped" || status === "pending" ? "skipped" : "failed";
  const message = withStack(test.message, test.trace) || `Its status is ${status}.`;
  return {
    project: test.browser || undefined,
    suite: [test.suite ?? []].flat().join(SUITE_SEPARATOR),
    name: String(test.name),
    outcome,
    testFile: test.filePath ? String(test.filePath) : undefined,
    durationMs: test.duration,
    retried: test.flaky ?? (test.retries ?? 0) > 0,
    problem: outcome === "failed" ? { message, line: Number(test.line) || undefined } : undefined,
  };
}
