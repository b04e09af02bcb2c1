import type { Shape, Value } from "./value.ts";

/** Something that a test can call. */
export interface Operation {
  /** The index in `Api.targets` of the code that it runs. */
  target: number;
  /** `pipe` sends a list of chunks through a stream and collects what comes out. */
  how: "call" | "new" | "get" | "set" | "pipe";
  /** The way to it from its module, or from its receiver. Empty for the module or the receiver itself. */
  path: string[];
  /** Where it has no receiver: which of the adapter's modules holds it. */
  module?: number;
  /** The type of object that it is known to make. */
  makes?: string;
  /** What it takes, where that is not what its target does: an event on a rendered component, for one. */
  takes?: Shape[];
}

export interface Step {
  /** Unique in its case, and kept when other steps come and go. */
  id: number;
  op: Operation;
  /** The step whose result is the receiver. */
  on?: number;
  args: Value[];
}

/** A short program: calls whose arguments are literals or earlier results. */
export type Case = Step[];

/** One thing seen, which the printer spells as one assertion. */
export interface Fact {
  step: number;
  /** `calls` are those that a recording callback has had by the end of the case. */
  about: "result" | "error" | "receiver" | "argument" | "calls";
  /** Which argument, or which of the case's recording callbacks. */
  index?: number;
  path: (string | number)[];
  /** The subject is read through this first: all of its items, the first few of endless ones, or its text. */
  view?: "items" | "first-items" | "text";
  value: Value;
  /** A computed float, compared with a tolerance. */
  approximate?: boolean;
  /** True of almost any code, such as a method that returns its receiver. It carries no test by itself. */
  weak?: boolean;
}

/** Why a case can never be a test. */
export interface Obstacle {
  /**
   * `crash` is an error of the runtime's own making, as against one that the code raises on purpose. `setup` is one
   * that only shows something to be missing around the code: a variable, a provider, a container, a connection.
   */
  kind: "effect" | "setup" | "crash" | "hang" | "waits";
  detail: string;
  /** It cost real time, so the search should not provoke it often. */
  slow?: boolean;
  /** The last point reached. */
  point?: number;
}

/** What the code compared while it ran. */
export type Hint =
  { compared: [Value, Value] } | { sought: string; within: string } | { regex: string; flags: string; on: string };

export interface StepResult {
  id: number;
  raised?: boolean;
  /** The result was a promise, or an asynchronous sequence. */
  awaited?: "result" | "items";
  /** The result's type, where it is an object. */
  type?: string;
  /** What can be called on the result. */
  offers?: Operation[];
  /** The indexes of the arguments that are stubs, or objects of them, and were never called. */
  idleStubs?: number[];
  /** The stubs, by the language's own numbers, that this step set up and that nothing called. */
  uncalledStubs?: number[];
}

export interface Observation {
  /** Pairs of a point's index and how often it was reached. */
  hits: [point: number, times: number][];
  /** The steps that ran. A step that raises an error is the last. */
  steps: StepResult[];
  facts: Fact[];
  hints: Hint[];
  obstacle?: Obstacle;
  /** What it read that differs between runs, such as "the clock". */
  volatile?: string;
}

/** The probe protocol: a JSON line for each batch of requests in, and a marked JSON line for each request out. */
export interface ProbeRequest {
  steps: Case;
  /** The point whose mutant is switched on. */
  mutant?: number;
  /** Start from freshly loaded code, not from the state that earlier cases left. */
  fresh?: boolean;
  /** Only `hits`, `steps` and `obstacle` are wanted. */
  brief?: boolean;
  /** `hints` are wanted, which costs time. */
  hints?: boolean;
}

/** The probe's first line. */
export type ProbeGreeting = { entries: Operation[]; hits: number[] } | { failed: Obstacle };

/** Opens each line of the protocol, since the code under test may print too. */
export const PROBE_MARK = "\x1etestloop:";
/** A probe may send this line while it is loading a framework, which then does not count as a hang. */
export const PROBE_LOADING = '{"loading":true}';
/**
 * Names the probe's surroundings, 0, 1 or 2: each has another clock, randomness and environment.
 * A variable of the probe's command whose value is `$` and this name gets the same number.
 */
export const PROBE_WORLD_VARIABLE = "TESTLOOP_PROBE_WORLD";

export function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) < 5e-9;
}
