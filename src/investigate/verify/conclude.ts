// The rules of the experiment, as one pure function. docs/verify.md gives the same rules and counts.
import { chanceOfGap, type Reruns, type Scope, type Setting, type Side, type Tally, tallyOf } from "./reruns.ts";
import { areAmong, areSame, mayBeReported, type Way } from "./ways.ts";

/** What is known of a failure before any rerun. */
export interface Prior {
  reported: Way;
  /** It is an error outside any test. */
  isError: boolean;
  hasBase: boolean;
  /** False only where the import graph shows that the change does not reach it. */
  isReached: boolean;
  /** By its history outside the change. */
  isKnownFlaky: boolean;
  /** The narrowest scope that holds its suite. */
  suite: Exclude<Scope, "alone">;
}

export type Conclusion =
  | "broken-by-change"
  | "made-flaky"
  | "new-test"
  | "flaky"
  | "flaky-by-history"
  | "flaky-out-of-reach"
  | "pre-existing"
  | "order"
  | "differs"
  | "not-as-reported"
  | "outage"
  | "old-error"
  | "not-reproduced"
  | "no-base"
  | "not-run"
  | "unclear";

export interface Standing {
  /** What holds if nothing more is run. */
  conclusion: Conclusion;
  /** The scope in which the two sides are compared. */
  scope: Prior["suite"];
  /** It fails in that scope, and passes in the next narrower one. */
  dependsOnOrder: boolean;
  /** One more rerun in each of these may change the conclusion. None once it is clear. */
  wanted: Setting[];
}

/** How many runs each claim takes. */
export const RUNS = {
  /** On each side, for "always fails here, always passes there". */
  plain: 3,
  plainIfFlaky: 5,
  /** On each side, before two rates of failure count as one. */
  flaky: 6,
  /** At the base, for "always failed". A test that failed half of the time there gets by once in a thousand. */
  old: 10,
  oldIfFlaky: 16,
  /** Passes that excuse a failure which history or the import graph already speaks for. */
  quiet: 10,
  project: 2,
  alone: 15,
  most: 40,
} as const;

/** Limits on `chanceOfGap`. They are looked at after every round, so the early ones are strict. */
const CHANCE = { clear: 0.01, clearIfBothFlake: 0.001, likely: 0.05, faint: 0.1, none: 0.3 } as const;
/** A setting is given up after so many runs that broke. */
const MOST_BROKEN = 2;

type Step = [conclusion: Conclusion, ...wanted: Setting[][]];

export function conclude(prior: Prior, reruns: Reruns): Standing {
  const bench = new Bench(prior, reruns);
  const [conclusion, ...wanted] = stepOf(bench);
  const settings = new Map(wanted.flat().map((one) => [`${one.side} ${one.scope}`, one]));
  return { conclusion, scope: bench.scope, dependsOnOrder: bench.dependsOnOrder, wanted: [...settings.values()] };
}

/** The reruns, seen from the narrowest suite in which the test has failed here. */
class Bench {
  readonly prior: Prior;
  readonly scope: Prior["suite"];
  /** The scope that tells whether other tests make it fail. */
  readonly narrower: Scope;
  readonly here: Tally;
  readonly base: Tally;
  private readonly reruns: Reruns;

  constructor(prior: Prior, reruns: Reruns) {
    this.prior = prior;
    this.reruns = reruns;
    const [file, project] = [this.tally("here", "file"), this.tally("here", "project")];
    const isMisplaced = file.runs === 0 && (file.blanks.length >= MOST_BROKEN || file.blanks[0]?.outcome === "absent");
    const isWide =
      prior.suite === "project" || isMisplaced || (file.runs > 0 && file.failed === 0 && project.failed > 0);
    this.scope = isWide ? "project" : "file";
    this.narrower = isWide && file.runs > 0 ? "file" : "alone";
    this.here = this.tally("here", this.scope);
    this.base = this.tally("base", this.scope);
  }

  tally(side: Side, scope: Scope): Tally {
    return tallyOf(this.reruns[side][scope]);
  }

  /** One more run, unless the setting has `runs` of them or has shown that it gives none. */
  upTo(runs: number, side: Side, scope: Scope = this.scope): Setting[] {
    const { runs: done, blanks } = this.tally(side, scope);
    const isMissing = done === 0 && blanks.some(({ outcome }) => outcome !== "broken");
    const isOver = done >= runs || isMissing || blanks.length >= MOST_BROKEN + done;
    return isOver || (side === "base" && !this.prior.hasBase) ? [] : [{ side, scope }];
  }

  both(runs: number): Setting[] {
    return [...this.upTo(runs, "here"), ...this.upTo(runs, "base")];
  }

  /** Runs without the rest of its suite, until one of them fails. */
  apart(runs: number): Setting[] {
    return this.tally("here", this.narrower).failed > 0 ? [] : this.upTo(runs, "here", this.narrower);
  }

  get dependsOnOrder(): boolean {
    const { here, base } = this;
    const apart = this.tally("here", this.narrower);
    const inSuite = base.failed > 0 ? { runs: here.runs + base.runs, failed: here.failed + base.failed } : here;
    return here.failed > 0 && apart.failed === 0 && isAtMost(chanceOfGap(inSuite, apart), CHANCE.likely);
  }
}

function isAtMost(chance: number, limit: number): boolean {
  return chance <= limit + 1e-9;
}

function stepOf(bench: Bench): Step {
  const { here, base, prior } = bench;
  if (here.runs === 0) return ["not-run", bench.upTo(1, "here")];
  if (prior.isError) return ofError(bench);
  if (here.failed === 0) return ofUnreproduced(bench);
  if (base.runs === 0) return ofOneSide(bench);
  if (here.passed + base.passed === 0) return ofFailingTwice(bench);
  const worse = ofWorse(bench);
  if (worse || here.passed > 0) return worse ?? ofFlaking(bench);
  const few = bench.both(RUNS.plain);
  return ["unclear", few.length > 0 ? few : bench.both(RUNS.most)];
}

/** Tests did not run behind an error, so nothing excuses one. */
function ofError(bench: Bench): Step {
  const { here, base } = bench;
  if (here.passed > 0) return [here.failed > 0 ? "unclear" : "not-reproduced"];
  if (base.failed > 0) return ["old-error"];
  if (base.runs === 0) return [isNew(base) ? "new-test" : "no-base", bench.upTo(1, "base")];
  const isClear = Math.min(here.runs, base.runs) > 1;
  return [isClear ? "broken-by-change" : "unclear", bench.both(2)];
}

function isNew({ runs, blanks }: Tally): boolean {
  return runs === 0 && blanks.some(({ outcome }) => outcome !== "broken");
}

/** What speaks for a flake that was not seen at the base. */
function excuseOf({ isKnownFlaky, isReached }: Prior): Conclusion | undefined {
  if (isKnownFlaky) return "flaky-by-history";
  return isReached ? undefined : "flaky-out-of-reach";
}

/** It passes every rerun. The report's failure shows a flake only if the test also passes among all the others. */
function ofUnreproduced(bench: Bench): Step {
  const { here, base, prior } = bench;
  if (here.runs < RUNS.plain) return ["unclear", bench.upTo(RUNS.plain, "here")];
  const excuse = isNew(base) ? undefined : excuseOf(prior);
  const flakedAtBase = mayBeReported(prior.reported, base.ways, true);
  const needed = flakedAtBase ? RUNS.flaky : RUNS.quiet;
  const wanted = [bench.upTo(needed, "here"), excuse || flakedAtBase ? [] : bench.upTo(RUNS.most, "base")];
  // The whole project is the dearest run, and is spared where a cheap one shows the failure first.
  if (here.runs < needed) return ["not-reproduced", ...wanted];
  wanted.push(bench.upTo(RUNS.project, "here", "project"));
  if (bench.tally("here", "project").passed === 0) return ["not-reproduced", ...wanted];
  if (flakedAtBase) return ["flaky", ...wanted];
  return excuse ? [excuse, ...wanted] : ["not-reproduced", ...wanted, bench.upTo(RUNS.most / 2, "here")];
}

/** It fails here, and the base has not run it. */
function ofOneSide(bench: Bench): Step {
  const { here, base, prior } = bench;
  if (isNew(base)) return ["new-test", bench.upTo(RUNS.plain, "here")];
  const atBase = bench.upTo(1, "base");
  const excuse = excuseOf(prior);
  if (atBase.length > 0 || !excuse || here.passed === 0 || here.runs < RUNS.flaky) {
    return [atBase.length > 0 ? "unclear" : "no-base", atBase, bench.upTo(excuse ? RUNS.flaky : RUNS.plain, "here")];
  }
  return unlessByOrder(bench, excuse);
}

function ofFailingTwice(bench: Bench): Step {
  const { here, base, prior } = bench;
  const isOutage = [...here.ways, ...base.ways].every(({ outage }) => outage);
  if (isOutage) return ["outage", bench.both(RUNS.plain)];
  // A flaky test that the change broke for good fails at the base too, for a while.
  const needed = prior.isKnownFlaky ? RUNS.oldIfFlaky : prior.isReached ? RUNS.old : RUNS.flaky;
  const wanted = [bench.upTo(RUNS.plain, "here"), bench.upTo(needed, "base")];
  if (!areSame(here.ways, base.ways)) return ["differs", ...wanted, bench.both(RUNS.flaky)];
  if (!mayBeReported(prior.reported, here.ways, true)) return ["not-as-reported", ...wanted];
  const apart = bench.apart(RUNS.plain);
  if (here.runs < RUNS.plain || base.runs < needed || apart.length > 0) return ["unclear", ...wanted, apart];
  return [bench.dependsOnOrder ? "order" : "pre-existing"];
}

/** A regression, where it fails more often here than chance explains. */
function ofWorse(bench: Bench): Step | undefined {
  const { here, base, prior } = bench;
  const plain = prior.isKnownFlaky ? RUNS.plainIfFlaky : RUNS.plain;
  const isPlain = here.passed + base.failed === 0 && Math.min(here.runs, base.runs) >= plain;
  const limit = here.passed > 0 && base.failed > 0 ? CHANCE.clearIfBothFlake : CHANCE.clear;
  if (!isPlain && !isAtMost(chanceOfGap(here, base), limit)) return undefined;
  return here.passed > 0 ? ["made-flaky"] : ["broken-by-change", bench.apart(RUNS.plain)];
}

/** It passes and fails here. It is harmless only if it is no worse than it was. */
function ofFlaking(bench: Bench): Step {
  const { here, base, prior } = bench;
  const chance = chanceOfGap(here, base);
  const more = bench.both(RUNS.most);
  const excuse = excuseOf(prior);
  const runs = Math.min(here.runs, base.runs);
  if (base.failed === 0 && !excuse) {
    return [runs >= RUNS.most && isAtMost(chance, CHANCE.likely) ? "made-flaky" : "unclear", more];
  }
  if (runs < (base.failed > 0 ? RUNS.flaky : RUNS.quiet) || isAtMost(chance, CHANCE.faint)) {
    const isLetGo = runs >= RUNS.most && !isAtMost(chance, CHANCE.likely);
    if (!isLetGo) return ["unclear", more];
  }
  if (base.failed > 0 && prior.isReached && !areAmong(here.ways, base.ways)) return ["differs", more];
  if (!mayBeReported(prior.reported, [...here.ways, ...base.ways], false)) return ["not-as-reported", more];
  const flaky = base.failed === 0 && excuse ? excuse : "flaky";
  return [...unlessByOrder(bench, flaky), isAtMost(chance, CHANCE.none) ? more : []];
}

/** A suite that runs in random order makes a test that depends on order look flaky. */
function unlessByOrder(bench: Bench, flaky: Conclusion): Step {
  const { here, base } = bench;
  // So few failures could not be told from chance, however often it passed alone.
  if (here.failed + base.failed < RUNS.plain) return [flaky];
  const apart = bench.apart(RUNS.alone);
  if (bench.dependsOnOrder) return ["order", apart];
  return [apart.length > 0 ? "unclear" : flaky, apart];
}
