import type { FileCoverage } from "./coverage.ts";
import type { AnyFormat, Format } from "./format.ts";
import type { Language } from "./language.ts";
import type { RunEvent } from "./run.ts";

/** Everything that knows a particular language or format. Only `bin` assembles it. */
export interface Plugins {
  languages: readonly Language[];
  /** Formats that belong to no one language. A language lists its runners' own. */
  resultFormats: readonly AnyFormat<RunEvent>[];
  coverageFormats: readonly Format<FileCoverage>[];
}

/** What one call may use. There are no globals. */
export interface Context {
  /** Aborted when the caller cancels. Work then stops by throwing. */
  signal: AbortSignal;
  /** When to return what there is, in `Date.now()` milliseconds. `Infinity` for tools that run no code. */
  deadline: number;
  /** A command is ended when one of its processes holds more memory than this. It is watched on Linux alone. */
  memoryBytes?: number;
  progress(message: string): void;
  /** A line for the log of whatever started the program, apart from the answer. Only a command line has one. */
  announce?(line: string): void;
  /** The folder that relative paths start from. */
  cwd: string;
  plugins: Plugins;
}

export function timeLeftMs(context: Pick<Context, "deadline">): number {
  return Math.max(0, context.deadline - Date.now());
}

/** For a helper that outlasts the step which starts it. Its owner ends it. */
export function unhurried(context: Context): Context {
  return { ...context, deadline: Number.POSITIVE_INFINITY };
}

/** The same context with an earlier deadline. */
export function within(context: Context, ms: number): Context {
  return { ...context, deadline: Math.min(context.deadline, Date.now() + ms) };
}
