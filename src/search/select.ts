import type { Operation, Step } from "../model/case.ts";
import type { Api } from "../model/generator.ts";
import { hasStrayStep, opKey } from "./cases.ts";
import { kills, type Trial } from "./lab.ts";
import type { Duty } from "./shrink.ts";

/** Past this many tests of one operation, a case must reach new code: killing one more mutant is not enough. */
const TESTS_PER_OPERATION = 10;
const COVER_WORTH = 3;
/** An example that comes up empty wins only over one that is several times as hard to read. */
const EMPTY_WORTH = 0.3;

export interface Choice extends Duty {
  trial: Trial;
  /** The operation that the test is about, where that is not its last. */
  about?: Operation;
}

/** What the tests are to achieve. */
export interface Goals {
  points: ReadonlySet<number>;
  mutants: ReadonlySet<number>;
  /** Targets that deserve a test of their own, even where others reach all of their code. */
  targets: ReadonlySet<number>;
}

/** A few trials that together do all that the candidates do, each with its share of the duty. */
export function select(api: Api, candidates: readonly Trial[], goals: Goals): Choice[] {
  const points = new Set(goals.points);
  const mutants = new Set(goals.mutants);
  const stray = new Set(candidates.filter((trial) => hasStrayStep(trial.steps)));
  const chosen: Choice[] = [];
  const amounts = new Map<string, number>();
  const dutyOf = (trial: Trial): Duty => ({
    // Code that is merely run, with nothing depending on it, is not tested.
    points: [...trial.points].filter((point) => points.has(point) && (!stray.has(trial) || kills(trial, point))),
    mutants: [...trial.mutants.keys()].filter((mutant) => mutants.has(mutant) && kills(trial, mutant)),
  });
  const worth = (trial: Trial): number => {
    const duty = dutyOf(trial);
    const full = (amounts.get(subjectOf(trial)) ?? 0) >= TESTS_PER_OPERATION;
    return full && duty.points.length === 0 ? 0 : (COVER_WORTH * duty.points.length + duty.mutants.length) / trial.cost;
  };
  const take = (trial: Trial): void => {
    const duty = dutyOf(trial);
    for (const point of duty.points) points.delete(point);
    for (const mutant of duty.mutants) mutants.delete(mutant);
    amounts.set(subjectOf(trial), (amounts.get(subjectOf(trial)) ?? 0) + 1);
    chosen.push({ trial, ...duty });
  };

  // One ordinary example of each operation first.
  const examples = new Set<Trial>();
  for (const trials of bySubject(candidates)) {
    const target = trials[0]?.steps.at(-1)?.op.target ?? -1;
    if (!goals.targets.has(target)) continue;
    const returning = trials.filter(
      (trial) => !stray.has(trial) && !trial.facts.some((fact) => fact.about === "error"),
    );
    const ownKills = (trial: Trial): number[] =>
      [...trial.mutants.keys()].filter((mutant) => kills(trial, mutant) && api.points[mutant]?.target === target);
    const example = bestBy(
      returning,
      (trial) => ((comesUpEmpty(trial) ? EMPTY_WORTH : 1) * (1 + ownKills(trial).length)) / trial.cost ** 1.5,
    );
    if (!example) continue;
    examples.add(example);
    take(example);
  }

  // Short cases before long ones, so that a constructor's branches are not left to a test of some method.
  for (const length of [1, 2, Number.POSITIVE_INFINITY]) {
    let open = candidates.filter((trial) => trial.steps.length <= length);
    for (;;) {
      open = open.filter((trial) => worth(trial) > 0);
      const best = bestBy(open, worth);
      if (!best) break;
      take(best);
    }
  }
  const kept = withoutRedundant(chosen, examples);
  for (const choice of kept) {
    const isSpare = kept.some(
      (other) => other !== choice && !other.about && subjectOf(other.trial) === subjectOf(choice.trial),
    );
    if (isSpare && !examples.has(choice.trial)) choice.about = testedEarlier(api, choice);
  }
  return kept;
}

/** The set-up call that a case was chosen for, where its last call only shows what that did. */
function testedEarlier(api: Api, { trial, points, mutants }: Choice): Operation | undefined {
  const duty = [...new Set([...points, ...mutants])];
  const shareOf = ({ op }: Step): number => duty.filter((point) => api.points[point]?.target === op.target).length;
  const last = trial.steps.at(-1);
  if (!last || shareOf(last) > 0 || trial.facts.some((fact) => fact.about === "error")) return undefined;
  const [step] = trial.steps.filter(({ op }) => op.how !== "set").sort((a, b) => shareOf(b) - shareOf(a));
  const isTested =
    step && api.targets[step.op.target]?.role !== "helper" && shareOf(step) * 2 >= Math.max(1, duty.length);
  return isTested ? step.op : undefined;
}

/** Whether the last call gives nothing or an empty collection, which shows little of what it is for. */
function comesUpEmpty({ steps, facts }: Trial): boolean {
  const { value } = facts.find((fact) => fact.step === steps.at(-1)?.id && !fact.weak) ?? {};
  return value?.t === "unit" || value?.t === "null" || (value?.t === "list" && value.items.length === 0);
}

function subjectOf(trial: Trial): string {
  const last = trial.steps.at(-1);
  return last ? opKey(last.op) : "";
}

function bySubject(trials: readonly Trial[]): Trial[][] {
  const groups = new Map<string, Trial[]>();
  for (const trial of trials.toSorted((a, b) => a.steps.length - b.steps.length)) {
    const group = groups.get(subjectOf(trial)) ?? [];
    groups.set(subjectOf(trial), group);
    group.push(trial);
  }
  return [...groups.values()];
}

function bestBy(trials: readonly Trial[], score: (trial: Trial) => number): Trial | undefined {
  let best: { trial: Trial; score: number } | undefined;
  for (const trial of trials) {
    const value = score(trial);
    if (!best || value > best.score) best = { trial, score: value };
  }
  return best?.trial;
}

/** Drops each choice whose whole duty others of the same operation can take over. */
function withoutRedundant(chosen: readonly Choice[], examples: ReadonlySet<Trial>): Choice[] {
  const kept = new Set(chosen);
  for (const choice of chosen.toSorted((a, b) => b.trial.cost - a.trial.cost)) {
    if (examples.has(choice.trial)) continue;
    const peers = [...kept].filter((peer) => peer !== choice && subjectOf(peer.trial) === subjectOf(choice.trial));
    const pointHeirs = choice.points.map((point) => peers.find((peer) => peer.trial.points.has(point)));
    const mutantHeirs = choice.mutants.map((mutant) => peers.find((peer) => kills(peer.trial, mutant)));
    if ([...pointHeirs, ...mutantHeirs].includes(undefined)) continue;
    kept.delete(choice);
    for (const peer of peers) {
      peer.points = [...peer.points, ...choice.points.filter((_, index) => pointHeirs[index] === peer)];
      peer.mutants = [...peer.mutants, ...choice.mutants.filter((_, index) => mutantHeirs[index] === peer)];
    }
  }
  return [...kept];
}
