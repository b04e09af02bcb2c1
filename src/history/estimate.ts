// How likely a test is to be flaky. docs/history.md explains the weights.
import { groupBy } from "../model/lists.ts";
import type { Sighting, StoredRun } from "./timeline.ts";

const WEIGHTS = { retry: 1, sameCode: 1, unrelated: 0.7, unexplained: 0.5 } as const;
export type SignKind = keyof typeof WEIGHTS;

export interface Sign {
  kind: SignKind;
  run: StoredRun;
  /** Its place among the sightings that count. */
  at: number;
}

export interface Estimate {
  /** That the test is flaky now, in the environment where that is likeliest. */
  probability: number;
  /** Oldest first, in that environment. */
  signs: Sign[];
}

/** In runs of the test. */
const HALF_LIFE = 100;
/** The weight of signs at which a test is as likely flaky as not. One sign alone stays under it. */
const EVEN_ODDS = 1.5;
/** So many lone failures on a branch may each be a fault that the next commit mended. */
const FORGIVEN = 2;
/** A longer streak of failures is a breakage, whatever changed. */
const LONGEST_FLAKE = 3;
/** The odds, before a streak is seen, that a flaky test has since been mended or broken. */
const CHANGE_ODDS = 0.02;
const OUTAGE_FROM = 20;

export function estimate(sightings: readonly Sighting[]): Estimate {
  let best: Estimate = { probability: 0, signs: [] };
  for (const seen of lanes(sightings, "environment")) {
    const one = estimateIn(seen.filter(({ run }) => !isOutage(run)));
    if (one.probability > best.probability) best = one;
  }
  return best;
}

function lanes(seen: readonly Sighting[], by: "environment" | "branch"): Iterable<readonly Sighting[]> {
  const first = seen[0]?.run[by];
  return seen.every(({ run }) => run[by] === first) ? [seen] : groupBy(seen, ({ run }) => run[by]).values();
}

/** When most of a run fails, its machine or a service was down, which says nothing of any one test. */
function isOutage({ passed, flaky, failed }: StoredRun): boolean {
  return failed >= OUTAGE_FROM && failed > passed + flaky;
}

function estimateIn(seen: readonly Sighting[]): Estimate {
  const found = new Map<Sighting, SignKind>();
  const mixed = mixedCodes(seen);
  for (const branch of lanes(seen, "branch")) {
    findFlips(
      branch.filter(({ run }) => !run.dirty || mixed.has(run.code)),
      mixed,
      found,
    );
  }
  const signs: Sign[] = [];
  seen.forEach((one, at) => {
    const kind = one.outcome === "passed" ? undefined : one.outcome === "flaky" ? "retry" : found.get(one);
    if (kind) signs.push({ kind, run: one.run, at });
  });
  if (signs.length === 0) return { probability: 0, signs };
  const weight = signs.reduce(
    (sum, { kind, at }) => sum + WEIGHTS[kind] * 0.5 ** ((seen.length - 1 - at) / HALF_LIFE),
    0,
  );
  return { probability: (weight / (weight + EVEN_ODDS)) * chanceUnchanged(seen.filter(counts(mixed))), signs };
}

/** A failure during an edit says nothing, unless that very edit also passed. */
function counts(mixed: ReadonlySet<string>): (sighting: Sighting) => boolean {
  return ({ run, outcome }) => outcome !== "failed" || !run.dirty || mixed.has(run.code);
}

/** The codes on which the test both passed and failed. */
function mixedCodes(seen: readonly Sighting[]): Set<string> {
  const failed = new Set<string>();
  const mixed = new Set<string>();
  for (const { run, outcome } of seen) if (outcome === "failed" && run.code) failed.add(run.code);
  for (const { run, outcome } of seen) if (outcome !== "failed" && failed.has(run.code)) mixed.add(run.code);
  return mixed;
}

/** Each streak of failures on a branch gives one sign at most. */
function findFlips(seen: readonly Sighting[], mixed: ReadonlySet<string>, found: Map<Sighting, SignKind>): void {
  let unexplained = 0;
  for (let start = 0; start < seen.length; start++) {
    if (seen[start]?.outcome !== "failed") continue;
    let end = start + 1;
    while (seen[end]?.outcome === "failed") end++;
    const streak = seen.slice(start, end);
    const [before, first, after] = [seen[start - 1], streak[0] as Sighting, seen[end]];
    const repeated = streak.find(({ run }) => mixed.has(run.code));
    const related = before?.run.commit === first.run.comparedCommit ? first.related : undefined;
    if (repeated) found.set(repeated, "sameCode");
    else if (before && after && related === false && streak.length <= LONGEST_FLAKE) found.set(first, "unrelated");
    else if (before && after && !related && streak.length === 1 && ++unexplained > FORGIVEN) {
      found.set(first, "unexplained");
    }
    start = end;
  }
}

/** A flaky test that has since passed, or failed, for longer than its record makes likely is now mended, or broken. */
function chanceUnchanged(seen: readonly Sighting[]): number {
  const last = seen.at(-1)?.outcome;
  if (last === "flaky") return 1;
  const start = seen.findLastIndex(({ outcome }) => outcome !== last) + 1;
  let alike = 0;
  for (let at = 0; at < start; at++) if ((seen[at]?.outcome === "passed") === (last === "passed")) alike++;
  // With few runs to go by, a test is taken to pass far more often than it fails.
  const assumed = last === "passed" ? { alike: 10, all: 10 } : { alike: 1, all: 2 };
  let likelihood = 1;
  // The streak's first run shows nothing: a flaky test has to end on some outcome.
  for (let more = 1; start + more < seen.length; more++) {
    likelihood *= (alike + assumed.alike + more) / (start + assumed.all + more);
  }
  return (likelihood * (1 + CHANGE_ODDS)) / (likelihood + CHANGE_ODDS);
}
