import type { Case } from "../model/case.ts";
import { kills, type Lab, type Trial } from "./lab.ts";
import type { Proposer } from "./vary.ts";

const KNOWN_TRIES = [1, 2, 6];
const VARIED_ROUNDS = 5;
const VARIED_PER_ROUND = 6;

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

  for (let round = 0; round < VARIED_ROUNDS && lab.hasTime(); round++) {
    const pairs: [Trial, number][] = [];
    for (const mutant of survivors()) {
      const parents = (reaching.get(mutant) ?? []).filter((trial) => !trial.observation.obstacle);
      if (parents.length === 0) continue;
      const variations = Array.from({ length: VARIED_PER_ROUND }, (): Case[] => {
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
