// What the reruns of one failure have shown so far.
import type { Way } from "./ways.ts";

export type Side = "here" | "base";
/** How much runs with the test: nothing else, the files that hold failures, or its whole project. */
export type Scope = "alone" | "file" | "project";

/** One kind of rerun. */
export interface Setting {
  side: Side;
  scope: Scope;
}

/** What one rerun showed of one test. `absent` is a sound run without it, and `broken` a run that cannot tell. */
export type Sighting =
  | { outcome: "passed" | "skipped" | "absent" }
  | { outcome: "failed"; way: Way; doubt?: string }
  | { outcome: "broken"; why: string };

export type Reruns = Record<Side, Record<Scope, Sighting[]>>;

export function noReruns(): Reruns {
  return { here: { alone: [], file: [], project: [] }, base: { alone: [], file: [], project: [] } };
}

/** The sightings of one setting, counted. */
export interface Tally {
  /** Those in which the test passed or failed. */
  runs: number;
  passed: number;
  failed: number;
  ways: Way[];
  /** A sentence on why a failure may be the scratch copy's fault, and not the code's. */
  doubt?: string;
  /** The others. */
  blanks: Sighting[];
}

export function tallyOf(sightings: readonly Sighting[]): Tally {
  const ways = sightings.flatMap((one) => (one.outcome === "failed" ? [one.way] : []));
  const blanks = sightings.filter(({ outcome }) => outcome !== "passed" && outcome !== "failed");
  const runs = sightings.length - blanks.length;
  const [doubt] = sightings.flatMap((one) => (one.outcome === "failed" && one.doubt) || []);
  return { runs, passed: runs - ways.length, failed: ways.length, ways, doubt, blanks };
}

type Score = Pick<Tally, "runs" | "failed">;

/** Fisher's exact test: the chance that `one` gets this many of all the failures, or more, if both fail equally often. */
export function chanceOfGap(one: Score, other: Score): number {
  const failed = one.failed + other.failed;
  let ways = 0;
  for (let own = one.failed; own <= failed; own++) ways += choose(one.runs, own) * choose(other.runs, failed - own);
  return Math.min(1, ways / choose(one.runs + other.runs, failed));
}

function choose(all: number, some: number): number {
  let ways = some > all ? 0 : 1;
  for (let at = 1; at <= some && ways > 0; at++) ways = (ways * (all - some + at)) / at;
  return ways;
}
