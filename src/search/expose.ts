import { opKey } from "./cases.ts";
import { kills, type Lab, type Trial } from "./lab.ts";
import type { Choice, Goals } from "./select.ts";
import type { Proposer } from "./vary.ts";

const TRIES = 40;

/**
 * Tests for methods that return nothing and change only private state, where no chosen test calls them: each is
 * followed by a call whose result depends on it, as a mutant of the method shows.
 */
export async function expose(
  lab: Lab,
  proposer: Proposer,
  flawed: readonly Trial[],
  chosen: readonly Choice[],
  goals: Goals,
): Promise<Choice[]> {
  const called = new Set(chosen.flatMap(({ trial }) => trial.steps.map(({ op }) => opKey(op))));
  const found: Choice[] = [];
  for (const silent of flawed.filter((trial) => trial.flaw?.kind === "silent")) {
    const about = silent.steps.at(-1)?.op;
    if (!about || called.has(opKey(about)) || !goals.targets.has(about.target)) continue;
    const own = [...silent.points].filter(
      (point) => goals.mutants.has(point) && lab.api.points[point]?.target === about.target,
    );
    const longer = Array.from({ length: TRIES }, () => proposer.extend(silent)).filter((steps) => steps !== undefined);
    const sound = (await lab.try(longer)).filter((trial) => !trial.flaw && !trial.observation.steps.at(-1)?.raised);
    for (const trial of sound.sort((a, b) => a.cost - b.cost)) {
      await lab.challenge(own.map((mutant) => [trial, mutant]));
      const mutants = own.filter((mutant) => kills(trial, mutant));
      if (mutants.length === 0) continue;
      found.push({ trial, points: [], mutants, about });
      called.add(opKey(about));
      break;
    }
  }
  return found;
}
