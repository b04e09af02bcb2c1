import type { FileCoverage } from "./coverage.ts";
import type { Format } from "./format.ts";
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
}

/** A run with no `end` was cut short and cannot pass. */
export type RunEvent =
  | { type: "start"; framework: string }
  | { type: "attempt"; attempt: Attempt }
  | { type: "error"; problem: Problem }
  | { type: "end" };

export interface Run {
  framework: string;
  counts: { passed: number; failed: number; skipped: number; flaky: number };
  /** The last attempt of each test that the report names, passes included. */
  tests: Attempt[];
  errors: Problem[];
  coverage?: FileCoverage[];
}

export interface Selection {
  /** Absolute paths of test files or folders. Empty means the whole project. */
  paths: readonly string[];
  testNames?: readonly string[];
}

export interface PlanOptions {
  coverage: boolean;
  verbose: boolean;
  /** An empty folder for this run's reports, so that none from an earlier run is ever read. */
  reportDir: string;
}

/** Commands, and the reports that they will leave. A language describes; `run/` executes. */
export interface Plan {
  commands: Command[];
  results: { path: string; format: Format<RunEvent> }[];
  coverageReport?: string;
  /** What the caller should know, such as the coverage tool to install. */
  notes: string[];
}

export interface Runner {
  framework: string;
  /** Throws a `UserError` that gives the install command when the runner is missing. */
  plan(project: Project, selection: Selection, options: PlanOptions): Promise<Plan>;
  /** What a person would type in `project.root` to run that selection, as an argument array. */
  commandLine(project: Project, selection: Selection): Promise<string[]>;
}
