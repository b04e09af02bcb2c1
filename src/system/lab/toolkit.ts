// What a compiled language supplies to `CompiledLab`. Its instrumented code reads three variables:
// TESTLOOP_SWITCH, the number of the alternative to run, or 0;
// TESTLOOP_FUEL, the loop turns and calls after which it exits with OUT_OF_FUEL;
// TESTLOOP_HITS, a file to append a line to as each point is first reached (`7`) and as the fuel used doubles (`-2048`).
import type { Context } from "../../model/context.ts";
import type { Command } from "../../model/project.ts";
import type { TestId } from "../../model/run.ts";
import type { Ending } from "./driver.ts";
import type { Layout } from "./schema.ts";

export const OUT_OF_FUEL = 97;

/** The lines that each counter stands for. A counter's number is its index. */
export type Points = { path: string; lines: number[] }[];

export interface Location {
  /** In the copy. */
  file: string;
  line: number;
}

/** An error of the compiler's. */
export interface Fault {
  message: string;
  /** The place of the error first, then others that it mentions. */
  places: Location[];
  /** Where the compiler says that the trouble began, if that is elsewhere. */
  causes?: Location[];
  /** At a site whose type is inferred, the alternative may be sound and only unfit to stand beside the original. */
  wantsRoom?: boolean;
}

/** Tests that run as one. */
export interface Unit extends TestId {
  /** What their program knows them by. */
  names: string[];
}

/** A run of tests on the code as it is. */
export interface Examination extends Ending {
  points: number[];
  fuel: number;
}

/** Runs a command of the program with counters on. A hasty run is stopped early. Gives nothing at the deadline. */
export type Examine = (command: Command, isHasty?: boolean) => Promise<Examination | undefined>;

/** Runs each test alone: first those known to fail, and last those that prove slow, which must not hold up the rest. */
export async function* examineEach(
  names: readonly string[],
  isFailing: (name: string) => boolean,
  commandOf: (name: string) => Command,
  examine: Examine,
): AsyncIterable<[string, Examination]> {
  const waiting = names.toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  for (const [at, name] of waiting.entries()) {
    const isHasty = at < names.length && !isFailing(name);
    const seen = await examine(commandOf(name), isHasty);
    if (!seen) return;
    if (isHasty && seen.wasStopped) waiting.push(name);
    else yield [name, seen];
  }
}

/** An executable of tests. */
export interface Program {
  /** It may hold a test that is to pass. */
  isSuspect(): boolean;
  command(names: readonly string[]): Command;
  /** Finds and runs its tests, the failing ones first. */
  survey(examine: Examine): AsyncIterable<[Unit, Examination]>;
}

export interface Toolkit<Own extends Program = Program> {
  batchSize: number;
  programs: Own[];
  /** By the user's path. */
  layouts: Map<string, Layout>;
  points: Points;
  /** Gives no fault where all were built. */
  build(programs: readonly Own[], context: Context): Promise<Fault[]>;
  /** Whether a piece of code that stands between a function's braces is free of syntax errors. */
  parses(body: string): Promise<boolean>;
  /** Changes the layouts where it knows why the counters do not compile. Says whether it did. */
  retreat?(faults: readonly Fault[]): boolean;
}
