import { z } from "zod";
import type { Plugins } from "../model/context.ts";
import { type Attempt, fullName, hasFailed, type Run, type TestId } from "../model/run.ts";
import { clip, count } from "../model/text.ts";
import { lastLines } from "../read/excerpt.ts";
import type { Paint } from "../render/paint.ts";
import type { Failure } from "../repair/explain/index.ts";
import { fixSuggestionSchema, suggestionText } from "./fix-suggestion.ts";

const file = z.string().describe("The user's code nearest the failure; empty where unknown");
const line = z.number().int().describe("0 where unknown");

/** What run_tests and parse_results return. */
export const runResultSchema = z.object({
  status: z.enum(["pass", "fail"]),
  action: z.string().describe("What to do next"),
  framework: z.string(),
  total: z.number().int(),
  passed: z.number().int(),
  failed: z.number().int(),
  skipped: z.number().int(),
  flaky: z.number().int().describe("Passed on a retry; also counted in passed"),
  coverage_percent: z.number().optional().describe("Absent where coverage was not measured"),
  coverage_report: z.string().optional().describe("A file for parse_coverage"),
  errors: z.array(z.object({ error: z.string(), file, line })).describe("What broke outside any test"),
  failures: z.array(
    z.object({
      test_name: z.string(),
      suite: z.string(),
      file,
      line,
      column: line,
      error: z.string(),
      expected: z.string().optional(),
      received: z.string().optional(),
      test_file: z.string().optional().describe("The test's own file, where that is not file"),
      trace: z.string().optional().describe("A Playwright trace for analyze_trace"),
    }),
  ),
  fix_suggestions: z.array(fixSuggestionSchema).optional(),
  notes: z.array(z.string()).optional(),
  log_file: z.string().optional().describe("The whole log"),
  raw_output: z.string().describe("The telling part of the log"),
});
export type RunResult = z.output<typeof runResultSchema>;

export function frameworksOf({ languages }: Plugins): string[] {
  return languages.flatMap(({ frameworks }) => frameworks);
}

export interface ReadRun extends Run {
  log: string;
  logFile?: string;
  coverageReport?: string;
  timedOut?: boolean;
}

const OUTPUT_WHEN_PASSED = 400;
const OUTPUT_WHEN_FAILED = 2400;
const OUTPUT_WHEN_VERBOSE = 6000;

/** A run in the contract's words. */
export function runResult(run: ReadRun, verbose = false): RunResult {
  const { passed, failed, skipped, flaky } = run.counts;
  const failures = run.tests.filter(({ outcome }) => outcome === "failed");
  const unnamed =
    failed > failures.length ? [`${count(failed - failures.length, "failed test")} had no name in the text.`] : [];
  const notes = [...run.notes, ...unnamed];
  return {
    status: hasFailed(run) ? "fail" : "pass",
    action: actionFor(run),
    framework: run.framework,
    total: passed + failed + skipped,
    passed,
    failed,
    skipped,
    flaky,
    coverage_percent: run.coveragePercent,
    coverage_report: run.coverageReport,
    errors: run.errors.map(({ message, file = "", line = 0 }) => ({ error: message, file, line })),
    failures: failures.map(failureOf),
    notes: notes.length > 0 ? notes : undefined,
    log_file: run.logFile,
    raw_output: rawOutput(run, failures[0], verbose),
  };
}

function failureOf({ name, suite, project, testFile, problem, traces }: Attempt): RunResult["failures"][number] {
  const { file = "", line = 0, column = 0, message = "", expected, received } = problem ?? {};
  return {
    test_name: name,
    suite: suiteOf({ project, suite }),
    file,
    line,
    column,
    error: message,
    expected,
    received,
    test_file: testFile === file ? undefined : testFile,
    trace: traces?.[0],
  };
}

function actionFor(run: ReadRun): string {
  const { failed, skipped, flaky } = run.counts;
  if (run.timedOut) return "The run did not finish. Mend what hangs, run a smaller path, or raise time_limit_s.";
  if (run.errors.length > 0)
    return "Mend what errors lists first: it broke outside any test, so some may not have run.";
  if (failed > 0) {
    const traced = run.tests.some(({ traces }) => traces) ? " For one with a trace, give that to analyze_trace." : "";
    return `Mend the code or the test behind ${count(failed, "failure")}; fix_suggestions explains each.${traced}`;
  }
  const caveats = [
    skipped > 0 ? `${skipped} did not run` : "",
    flaky > 0 ? `${flaky} needed a retry` : "",
    run.notes.length > 0 ? "see notes" : "",
  ].filter(Boolean);
  const verdict = caveats.length > 0 ? `The tests that ran passed, but ${caveats.join("; ")}.` : "All tests passed.";
  return run.coverageReport ? `${verdict} For the gaps, give coverage_report to parse_coverage.` : verdict;
}

/** From the first failure where the log shows it, since answers are cut from the end. Else the log's last lines. */
function rawOutput(run: ReadRun, first: Attempt | undefined, verbose: boolean): string {
  const { log } = run;
  const limit = verbose ? OUTPUT_WHEN_VERBOSE : hasFailed(run) ? OUTPUT_WHEN_FAILED : OUTPUT_WHEN_PASSED;
  if (log.length <= limit) return log;
  const cause = (first?.problem ?? run.errors[0])?.message.split("\n", 1)[0]?.trim();
  const at = cause ? log.indexOf(cause) : -1;
  if (at < 0) return lastLines(log, limit) || log.slice(-limit);
  const heading = first ? log.lastIndexOf(first.name, at) : at;
  const from = heading >= 0 && at - heading < limit / 4 ? heading : at;
  const lineStart = log.lastIndexOf("\n", from) + 1;
  return clip(log.slice(from - lineStart < limit / 4 ? lineStart : from), limit);
}

export function runText(result: RunResult, paint: Paint): string {
  const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");
  const place = (at: { file: string; line: number }): string =>
    paint.faint(at.line ? `${at.file}:${at.line}` : at.file);
  const entry = (title: string, at: { file: string; line: number; error: string; trace?: string }): string =>
    `${paint.bad(title)}  ${place(at)}\n${indented(at.error)}\n${at.trace ? `  ${paint.faint(`Trace: ${at.trace}`)}\n` : ""}`;
  const figures = (["passed", "failed", "skipped", "flaky"] as const)
    .filter((name) => result[name] > 0 || name === "passed")
    .map((name) => `${result[name]} ${name}`);
  if (result.errors.length > 0) figures.push(count(result.errors.length, "error"));
  if (result.coverage_percent !== undefined) figures.push(`${result.coverage_percent}% covered`);
  const status = result.status === "pass" ? paint.good("PASS") : paint.bad("FAIL");
  return [
    ...result.errors.map((error) => entry("Error", error)),
    ...result.failures.map((failure) => entry(fullName({ suite: failure.suite, name: failure.test_name }), failure)),
    ...(result.fix_suggestions ?? []).map((one) => `${suggestionText(one, paint)}\n`),
    ...(result.notes ?? []).map((note) => paint.warn(note)),
    `${paint.strong(status)} ${result.framework}: ${figures.join(", ")}`,
    ...(result.coverage_report ? [paint.faint(`Coverage: ${result.coverage_report}`)] : []),
    ...(result.log_file ? [paint.faint(`Log: ${result.log_file}`)] : []),
  ].join("\n");
}

/** The contract has no field for a test's project, which goes in front of its suite. */
export function suiteOf({ project, suite }: Omit<TestId, "name">): string {
  return project ? `[${project}] ${suite}`.trimEnd() : suite;
}

/** All that went wrong in a run, as fix_suggestions takes it. */
export function problemsOf({ errors, tests }: Run): Failure[] {
  return [...errors, ...tests.flatMap(({ name, suite, problem }) => (problem ? [{ ...problem, name, suite }] : []))];
}
