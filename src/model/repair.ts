import type { Context } from "./context.ts";
import type { Outline } from "./outline.ts";
import type { Captured, Command, Project } from "./project.ts";
import type { Attempt, Plan, Selection, TestId } from "./run.ts";

/** A span of a file and its new text. Offsets are those of the file's `Node`s. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function applyEdit(text: string, edit: Edit): string {
  return text.slice(0, edit.start) + edit.text + text.slice(edit.end);
}

/** A change that might mend the fault. Its `id` counts from 1, so that 0 can stand for the code as it is. */
export interface Candidate {
  id: number;
  path: string;
  edit: Edit;
}

/** A file in which the fault may lie. Its tests, where it has some inside it, are never edited. */
export interface Patient {
  path: string;
  text: string;
  outline: Outline;
}

/** A long-lived process whose output is lines. */
export interface Helper {
  send(line: string): void;
  /** Settles, with the end of its error output, once its whole tree has ended. */
  exited: Promise<string>;
  kill(): void;
}

/**
 * A disposable copy of the work tree, which a lab may instrument as it likes: no run in it verifies a patch.
 * Paths are the user's, and absolute, until they are located. All commands are contained, and end with the call.
 */
export interface Workshop {
  /** At its place in the copy, after the builds that come before its tests. */
  project: Project;
  /** The same project in the user's tree. */
  original: Project;
  /** An empty folder outside the copy, which its commands may write to. */
  scratch: string;
  /** Those nearest the failing tests first. */
  patients: readonly Patient[];
  /** The tests that are to pass, as far as the project's runner has reported them yet. It may still be empty. */
  failing: readonly Attempt[];
  /** The files whose tests are to be traced, those of the failing tests first. Empty means the whole project. */
  testFiles: readonly string[];
  locate(path: string): string;
  write(path: string, text: string): Promise<void>;
  /** How the project's runner would run these tests of the copy. */
  plan(selection: Selection, context: Context): Promise<Plan>;
  /** A command gets the variables that make the copy load its own code. `onLine` gets the lines of its output. */
  start(command: Command, onLine: (line: string) => void, context: Context): Helper;
  capture(command: Command, context: Context): Promise<Captured>;
  /** `capture` outside the sandbox, for a build tool that may have to fetch. It must run no test and no candidate. */
  ask(command: Command, context: Context): Promise<Captured>;
}

/** The least that a lab can run by itself, as a rule one test. It is named as the runner's report names it. */
export interface TracedTest extends TestId {
  /** What the lab knows it by. */
  key: string;
  /** One that crashes or never ends has failed, and keeps the lines that it reached. Skipped tests are left out. */
  passed: boolean;
  /** It had to be stopped. */
  isEndless?: boolean;
  durationMs: number;
  /**
   * For each patient that it entered, the lines on which a statement, a condition or an arm that it ran begins.
   * What runs once for all tests, as a module loads, is left out.
   */
  lines: Map<string, number[]>;
}

/** Tests to run under a candidate, in order, until more than `spare` of them have failed. */
export interface Trial {
  candidate: Candidate;
  tests: readonly TracedTest[];
  spare: number;
}

export interface TrialResult {
  /** The keys of the tests that passed. A crash, or a test that runs far longer than when traced, is a failure. */
  passed: string[];
  /** The candidate does not compile, or the lab cannot switch to it and a run of the real runner has to judge it. */
  excuse?: "invalid" | "unswitchable";
}

/** Runs tests under many candidates at little cost for each. It only sifts: the project's own runner verifies. */
export interface Lab {
  /** How many candidates are worth one `load`. */
  batchSize: number;
  /** Runs each test on the code as it is. At the deadline it gives what it has, so the failing tests go first. */
  trace(context: Context): Promise<TracedTest[]>;
  /** Builds a batch, in place of the one before. Trials name candidates of the last batch alone. */
  load(candidates: readonly Candidate[], context: Context): Promise<void>;
  /** Reports each trial as it ends. At the deadline it returns, and the rest stay unreported. */
  run(trials: readonly Trial[], report: (trial: Trial, result: TrialResult) => void, context: Context): Promise<void>;
}

/** Throws a `UserError` for a project that it cannot serve. The core then tries a few candidates on the real runner. */
export type OpenLab = (workshop: Workshop, context: Context) => Promise<Lab>;
