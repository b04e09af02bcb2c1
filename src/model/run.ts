import type { FileCoverage } from "./coverage.ts";
import type { AnyFormat } from "./format.ts";
import type { Command, Project } from "./project.ts";

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

/** Why a test failed, or what broke outside any test. The place is in the user's code, nearest the failure. */
export interface Problem extends Place {
  message: string;
  expected?: string;
  received?: string;
}

export interface TestId {
  /** What tells apart runs of one test that each count: a package, a browser. */
  project?: string;
  suite: string;
  name: string;
}

/** One execution of one leaf test. */
export interface Attempt extends TestId {
  outcome: "passed" | "failed" | "skipped";
  /** The test's own file, where the report names it. */
  testFile?: string;
  durationMs?: number;
  /** The test failed before, in this run, and was tried again. */
  retried?: boolean;
  problem?: Problem;
  /** Each try of a test that had several, in order and with the last, as far as the report shows them. */
  tries?: Try[];
  /** Playwright's traces of a failed test's tries, the latest first. */
  traces?: string[];
}

export type Try = Pick<Attempt, "outcome" | "durationMs" | "problem">;

/** One of the parts that a suite was split into. `current` counts from 1. */
export interface Shard {
  current: number;
  total: number;
}

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
  flaky: number;
}

/** A run with no `end` was cut short and cannot pass. A problem's message may hold its stack; the fold reads it. */
export type RunEvent =
  | { type: "start"; framework: string }
  /** An attempt replaces the one with the same `key` that its source gave before. */
  | { type: "attempt"; attempt: Attempt; key?: string }
  | { type: "error"; problem: Problem }
  /** A summary of this run's leaf tests, named ones included. It can raise a count and never lowers one. */
  | { type: "totals"; counts: Partial<Counts> }
  /** A test or file has begun, or is over. What is still going when a run is cut short gets named. */
  | { type: "enter" | "leave"; what: string }
  /** Tests passed that the text neither names nor counts. */
  | { type: "uncounted" }
  | { type: "coverage"; percent: number }
  | { type: "note"; note: string }
  | { type: "shard"; shard: Shard }
  /** `framework` is for formats that show their runner only at the end. */
  | { type: "end"; framework?: string };

export type Emit = (event: RunEvent) => void;

export interface Run {
  /** Several are joined by commas. */
  framework: string;
  counts: Counts;
  /** The last attempt of each test that the report names, passes included. */
  tests: Attempt[];
  errors: Problem[];
  /** Tests passed that `counts` leaves out. */
  hasUncounted?: boolean;
  /** The shards that it holds, where their reports number them. */
  shards?: Shard[];
  /** What the caller should know, such as tests that were left out. */
  notes: string[];
  coverage?: FileCoverage[];
  /** The figure that the log itself prints. */
  coveragePercent?: number;
}

/** Stands between the titles of nested suites. */
export const SUITE_SEPARATOR = " > ";

export function fullName({ suite, name }: TestId): string {
  return suite ? `${suite}${SUITE_SEPARATOR}${name}` : name;
}

/** The identity of the test at the end of a path of titles. */
export function testIdOf(titles: readonly string[]): TestId {
  return { suite: titles.slice(0, -1).join(SUITE_SEPARATOR), name: titles.at(-1) ?? "" };
}

const MOST_COUNTED_TRIES = 100;

/** A failed try for each message, and one with no problem for each further failure that a report only counts. */
export function failedTries(messages: readonly (string | undefined)[], count = 0): Try[] {
  const length = Math.max(messages.length, Math.min(Number(count) || 0, MOST_COUNTED_TRIES));
  return Array.from({ length }, (_, at) => {
    const message = messages[at];
    return { outcome: "failed", problem: typeof message === "string" && message.trim() ? { message } : undefined };
  });
}

/** An attempt as the last try after these. */
export function afterTries<T extends Try>(earlier: readonly Try[] | undefined, last: T): T & Pick<Attempt, "tries"> {
  const { outcome, durationMs, problem } = last;
  return earlier?.length ? { ...last, tries: [...earlier, { outcome, durationMs, problem }] } : last;
}

export function hasFailed(run: Pick<Run, "counts" | "errors">): boolean {
  return run.counts.failed > 0 || run.errors.length > 0;
}

/** Whether no test passed and nothing says why. Such a run is never a pass. */
export function ranNothing(run: Pick<Run, "counts" | "errors" | "hasUncounted">): boolean {
  return run.counts.passed === 0 && !run.hasUncounted && !hasFailed(run);
}

export interface Selection {
  /** Absolute paths of test files or folders. Empty means the whole project. */
  paths: readonly string[];
  /** Each a test's title, with or without its suites before it. */
  testNames?: readonly string[];
}

export interface PlanOptions {
  coverage: boolean;
  verbose: boolean;
  /** An empty folder for this run's reports, so that none from an earlier run is ever read. */
  reportDir: string;
  /** The run is one of many on a copy. It leaves out examples in documentation where each is built by itself. */
  isConfined?: boolean;
}

/** One file, or with `globs` the files that match under a folder. Only those that the run wrote are read. */
export interface ReportFiles {
  path: string;
  globs?: readonly string[];
}

/** Where a run's results will be: in files, or in what its test commands print. */
export type ResultSource = {
  /** A format, or the id of one. */
  format: AnyFormat<RunEvent> | string;
} & (
  | (ReportFiles & {
      /** The one file is only ever appended to, so it is read while the tests run. */
      live?: boolean;
    })
  | { output: "stdout" | "both" }
);

/** Commands, and the reports that they will leave. A language describes; `run/` executes. */
export interface Plan {
  /** Builds that the tests need. When one fails, no test runs. */
  setUp?: Command[];
  /** Each runs, however the one before it ended. */
  commands: Command[];
  results: ResultSource[];
  /** What the log keeps of a chunk of the test commands' output, where that is not meant for people. */
  shown?(chunk: string): string;
  /** What the runner prints, in place of a report, when it finds no test. */
  noTests?: RegExp;
  /** Turns raw coverage data into `coverageReport`. Its failure costs the coverage alone. */
  coverageCommand?: Command;
  coverageReport?: string | ReportFiles;
  /** What the caller should know, such as the coverage tool to install. */
  notes: string[];
}

export interface Runner {
  framework: string;
  /** Throws a `UserError` that gives the install command when the runner is missing. */
  plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan>;
  /**
   * What a person would type in `project.root` to run that selection, as an argument array. With `skipsExamples`,
   * it may leave out examples in documentation where running them means running everything.
   */
  commandLine(project: Project, selection: Selection & { skipsExamples?: boolean }): Promise<string[]>;
}
