import type { Case } from "../model/case.ts";
import { kills, type Lab, type Trial } from "./lab.ts";
import type { Proposer } from "./vary.ts";

const KNOWN_TRIES = [1, 2, 6];
const VARIED_ROUNDS = 5;
/** A round's variations are shared among the survivors, so the last few get the most. */
const VARIED_PER_ROUND = 240;
const LEAST_VARIED = 6;
const MOST_VARIED = 30;

/**
 * Finds, for each mutant, a trial that would fail on it: first among those known, then among their variations.
 * Reaching a line says little; this is what puts both sides of a boundary, and a look at changed state, into the tests.
 */
export async function hunt(
  lab: Lab,
  proposer: Proposer,
  known: readonly Trial[],
  mutants: readonly number[],
): Promise<Trial[]> {
  const byCost = known.toSorted((a, b) => a.cost - b.cost);
  const reaching = new Map(mutants.map((mutant) => [mutant, byCost.filter((trial) => trial.points.has(mutant))]));
  const killers = new Map<number, Trial>();
  const survivors = (): number[] => mutants.filter((mutant) => !killers.has(mutant) && reaching.get(mutant)?.length);
  const challenge = async (pairs: [Trial, number][]): Promise<void> => {
    await lab.challenge(pairs);
    for (const [trial, mutant] of pairs) {
      if (kills(trial, mutant) && trial.cost < (killers.get(mutant)?.cost ?? Number.POSITIVE_INFINITY)) {
        killers.set(mutant, trial);
      }
    }
  };

  for (const tries of KNOWN_TRIES) {
    await challenge(
      survivors().flatMap((mutant) =>
        spread(reaching.get(mutant)?.filter((trial) => !trial.flaw && !trial.mutants.has(mutant)) ?? [], tries).map(
          (trial): [Trial, number] => [trial, mutant],
        ),
      ),
    );
  }

  const onLine = new Map<number, Trial[]>();
  /** Where no input has yet made the mutant compute another value, those that run its line come nearest. */
  const nearTo = (mutant: number): Trial[] => {
    const line = lab.api.points[mutant]?.line ?? 0;
    const runsLine = (trial: Trial): boolean => [...trial.points].some((point) => lab.api.points[point]?.line === line);
    if (!onLine.has(line)) onLine.set(line, byCost.filter(runsLine));
    const reached = reaching.get(mutant) ?? [];
    return (reached.length > 0 ? reached : (onLine.get(line) ?? [])).filter((trial) => !trial.observation.obstacle);
  };

  for (let round = 0; round < VARIED_ROUNDS * lab.effort && lab.hasTime(); round++) {
    const open = mutants.filter((mutant) => !killers.has(mutant) && nearTo(mutant).length > 0);
    const each = Math.min(
      MOST_VARIED,
      Math.max(LEAST_VARIED, Math.floor((VARIED_PER_ROUND * lab.effort) / open.length)),
    );
    const pairs: [Trial, number][] = [];
    for (const mutant of open) {
      const parents = nearTo(mutant);
      const variations = Array.from({ length: each }, (): Case[] => {
        const parent = lab.random.pick(parents);
        const hasState = parent.observation.steps.some((step) => step.offers?.length);
        const varied = hasState && lab.random.chance(0.5) ? proposer.extend(parent) : proposer.vary(parent);
        return varied ? [varied] : [];
      });
      const trials = (await lab.try(variations.flat())).filter((trial) => !trial.flaw && trial.points.has(mutant));
      reaching.get(mutant)?.push(...trials);
      pairs.push(...trials.map((trial): [Trial, number] => [trial, mutant]));
    }
    await challenge(pairs);
  }
  return [...new Set(killers.values())];
}

/** Some items from all along a list, the first among them. */
function spread<T>(items: readonly T[], amount: number): T[] {
  const stride = Math.max(1, Math.floor(items.length / amount));
  return items.filter((_, index) => index % stride === 0).slice(0, amount);
}
