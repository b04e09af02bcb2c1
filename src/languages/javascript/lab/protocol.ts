// What the lab and its agent, which runs inside the project's test runner, say to each other through two files.

/** Names the JSON file that holds the `Job`. */
export const JOB_VARIABLE = "TESTLOOP_LAB_JOB";
/** The function on `process` that gives instrumented code the runtime. Unlike a global, it reaches into Jest's sandbox. */
export const RUNTIME_KEY = "__testloop";
/** A hit is a patient's index times this, plus a line. */
export const LINES_PER_FILE = 2 ** 20;

/** What a test or hook may use before it counts as a runaway, or what one used. */
export interface Effort {
  /** Loop turns and calls in the patients. */
  fuel: number;
  cpuMs: number;
  /** Spent waiting while a timer or other work was under way. */
  waitMs: number;
  /** Spent waiting with nothing in sight that could end the wait. */
  idleMs: number;
}

export interface TestOrder {
  allowance: Effort;
  /** It depends on the tests before it in its file. */
  isSequel: boolean;
}

export interface TrialOrder {
  candidate: number;
  /** The switch that holds the candidate. */
  site: number;
  keys: string[];
  spare: number;
}

/** With no `trials`, the tests are traced. */
export interface Job {
  /** The file of `Entry` lines. An agent reads it too, and does nothing that has been done. */
  log: string;
  /** Test files, in the order in which they are to run. */
  files: string[];
  failing: { file?: string; name: string }[];
  tests: Record<string, TestOrder>;
  trials?: TrialOrder[];
  /** The agent then waits for another job for the files that it has loaded. */
  stays?: boolean;
}

/** Where a runner that has stayed finds its next job. */
export function nextJobFile(jobFile: string): string {
  return `${jobFile}.next`;
}

/** Why a test was stopped. An `idle` one waited for what nothing could bring. */
export type Stop = "fuel" | "memory" | "time" | "idle";

export interface Begun {
  type: "begun";
  key: string;
  /** An index into the job's trials. */
  trial?: number;
  /** Only when tracing. */
  titles?: string[];
}

export interface Tried {
  type: "tried";
  key: string;
  trial: number;
  passed: boolean;
  /** The candidate's switch was not reached. It was, or was not, while the modules loaded. */
  missed?: "loading" | "wholly";
}

export interface Traced {
  type: "traced";
  key: string;
  /** Absent for a test that skipped itself. */
  titles?: string[];
  passed: boolean;
  /** Absent where it never ended. */
  effort?: Effort;
  /** After a runaway the allowance is small, and to use it up shows no more than a `loop`. */
  stop?: Stop | "loop";
  hits: number[];
  isSequel: boolean;
}

export type Entry =
  | Begun
  | Tried
  | Traced
  /** Sent at once by tests that may take their process with them. */
  | { type: "hit"; hit: number }
  | { type: "alive" }
  | { type: "served"; file: string };

export function keyOf(file: string, index: number): string {
  return `${index}:${file}`;
}

export function placeOf(key: string): { file: string; index: number } {
  return { file: key.slice(key.indexOf(":") + 1), index: Number.parseInt(key, 10) };
}

/** A line that a dying process left unfinished is passed over. */
export function parseEntries(text: string): Entry[] {
  return text.split("\n").flatMap((line) => (line.endsWith("}") ? [JSON.parse(line) as Entry] : []));
}
