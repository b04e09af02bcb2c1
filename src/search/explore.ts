import { setImmediate } from "node:timers/promises";
import type { Case, Observation } from "../model/case.ts";
import { caseKey, opKey, paramsOf } from "./cases.ts";
import type { Lab, Trial } from "./lab.ts";
import { argsFit } from "./shapes.ts";
import type { Proposer } from "./vary.ts";

const BATCH = 100;
/** Work is counted in proposals, so that a rerun gives the same file. Time is only a cap. */
const MOST_PROPOSALS = 60_000;
const PATIENCE_PER_POINT = 25;
const LEAST_PATIENCE = 1500;
const MOST_PATIENCE = 10_000;
/** An operation that stalls the probe this often is left alone. */
const MOST_STALLS = 3;

/** What the search has found: for each feature, such as a point reached so many times, its best trial. */
class Corpus {
  readonly #best = new Map<string, Trial>();
  /** The plainest flawed trial of each kind, for the report. */
  readonly flawed = new Map<string, Trial>();

  trials(): Trial[] {
    return [...new Set(this.#best.values())];
  }

  /** A trial for each feature, so that one which alone reaches many is varied more often. */
  parents(): Trial[] {
    const shares = new Map<Trial, number>();
    for (const trial of this.#best.values()) shares.set(trial, Math.min(3, (shares.get(trial) ?? 0) + 1));
    return [...shares].flatMap(([trial, share]) => Array.from({ length: share }, () => trial));
  }

  /** Whether a closer look might change the corpus. */
  mayImprove(steps: Case, observation: Observation, cost: number): boolean {
    if (observation.obstacle) {
      const known = this.flawed.get(flawKey(steps, observation, observation.obstacle.kind));
      if (!known || cost < known.cost) return true;
    }
    return featuresOf(steps, observation).some((feature) => {
      const best = this.#best.get(feature);
      return !best || (!observation.obstacle && (best.flaw !== undefined || cost < best.cost - 0.2));
    });
  }

  /** Returns whether the trial reached something new, or is the first sound one to reach it. */
  add(trial: Trial): boolean {
    const { steps, observation, flaw, cost } = trial;
    if (flaw) {
      const key = flawKey(steps, observation, flaw.kind);
      if (cost < (this.flawed.get(key)?.cost ?? Number.POSITIVE_INFINITY)) this.flawed.set(key, trial);
    }
    let advanced = false;
    for (const feature of featuresOf(steps, observation)) {
      const best = this.#best.get(feature);
      const gain = best ? rank(trial) - rank(best) : 1;
      if (gain > 0 || (best && gain === 0 && cost < best.cost)) this.#best.set(feature, trial);
      advanced ||= gain > 0;
    }
    return advanced;
  }
}

function rank({ flaw, observation }: Trial): number {
  return observation.obstacle ? 0 : flaw ? 1 : 2;
}

function flawKey(steps: Case, observation: Observation, kind: string): string {
  return `${lastRun(steps, observation)} ${kind} ${observation.obstacle?.point}`;
}

function lastRun(steps: Case, observation: Observation): string {
  const step = steps[observation.steps.length - 1] ?? steps.at(-1);
  return step ? opKey(step.op) : "";
}

function featuresOf(steps: Case, observation: Observation): string[] {
  if (observation.steps.length === 0) return [];
  const reached = observation.hits.map(([point, times]) => `${point}x${Math.min(times, 3)}`);
  // Each operation is called for its own sake, also where others reach all of its code.
  return [...reached, `${lastRun(steps, observation)} ${observation.steps.at(-1)?.raised ?? false}`];
}

/** Proposes and runs cases until they stop reaching anything new. */
export async function explore(lab: Lab, proposer: Proposer, onProgress: (corpus: Corpus) => void): Promise<Corpus> {
  const corpus = new Corpus();
  const stalls = new Map<string, number>();
  const seen = new Set<string>();
  const isQuick = (steps: Case): boolean =>
    stalls.size === 0 || steps.every((step) => (stalls.get(opKey(step.op)) ?? 0) < MOST_STALLS);
  const isNew = (steps: Case | undefined): steps is Case => {
    if (!steps) return false;
    const key = caseKey(steps);
    return !seen.has(key) && Boolean(seen.add(key));
  };
  if (lab.entries.length === 0) return corpus;
  const patience =
    lab.effort * Math.min(MOST_PATIENCE, Math.max(LEAST_PATIENCE, lab.api.points.length * PATIENCE_PER_POINT));

  let made = 0;
  const nextBatch = (): { cases: Case[]; size: number } => {
    // Small batches at first, so that an operation which hangs is found out before it has cost much.
    const size = Math.min(BATCH, 4 + made);
    const parents = corpus.parents();
    made += size;
    return { cases: Array.from({ length: size }, () => propose(lab, proposer, parents)).filter(isNew), size };
  };
  let next = { cases: documentedCalls(lab).filter(isNew), size: 0 };
  for (let idle = 0; made < MOST_PROPOSALS && idle < patience && lab.hasTime(); ) {
    const batch = next.cases.filter(isQuick);
    idle += next.size;
    const running = lab.probe.run(
      batch.map((steps, index) => ({ steps, brief: true, fresh: index === 0 })),
      lab.until,
    );
    // The next batch is made up while the probes work on this one.
    const [observations, proposed] = await Promise.all([running, setImmediate().then(nextBatch)]);
    next = proposed;
    const promising: Case[] = [];
    for (const [index, observation] of observations.entries()) {
      const steps = batch[index] as Case;
      if (observation.obstacle?.slow) {
        const key = lastRun(steps, observation);
        stalls.set(key, (stalls.get(key) ?? 0) + 1);
        corpus.add(lab.judge(steps, observation));
      } else if (corpus.mayImprove(steps, observation, lab.costOf(steps))) {
        promising.push(steps);
      }
    }
    for (const trial of await lab.try(promising, true)) {
      if (!corpus.add(trial)) continue;
      idle = 0;
      lab.pool.learn(trial.observation);
      proposer.learn(trial);
    }
    onProgress(corpus);
  }
  return corpus;
}

function propose(lab: Lab, proposer: Proposer, parents: readonly Trial[]): Case | undefined {
  const { random, entries } = lab;
  return parents.length === 0 || random.chance(0.2)
    ? proposer.fresh(random.pick(entries))
    : proposer.vary(random.pick(parents));
}

/** The calls that docs and existing tests make, where their arguments suit an operation of that name. */
function documentedCalls({ api, entries }: Lab): Case[] {
  return entries.flatMap((op) => {
    const target = api.targets[op.target];
    const names = [op.path.at(-1), op.how === "new" ? target?.className : target?.name];
    return api.seeds.calls
      .filter(({ name, args }) => names.includes(name) && argsFit(paramsOf(api, op), args))
      .map(({ args }) => [{ id: 0, op, args }]);
  });
}
