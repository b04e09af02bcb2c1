import type { Fact, Observation } from "../model/case.ts";
import { carriesTest, holds, keepParts, wouldFail } from "./facts.ts";
import type { Trial } from "./lab.ts";
import type { Probe } from "./probe.ts";

const UNSTABLE = "gives other results in another time zone, locale, environment or order of calls";

/**
 * Replays trials in other surroundings, in both orders and on the state that the others leave behind. Facts that do
 * not hold every time are removed; a trial with nothing left to say is marked as flawed. Returns those that
 * time did not allow.
 */
export async function stabilise(trials: readonly Trial[], probes: readonly Probe[], until: number): Promise<Trial[]> {
  const sound = trials.filter((trial) => !trial.flaw);
  const replays = new Map<Trial, (Observation | undefined)[]>(sound.map((trial) => [trial, []]));
  await Promise.all(
    probes.map(async (probe, index) => {
      const order = index % 2 === 0 ? sound : sound.toReversed();
      const twice = order.flatMap((trial) => [trial, trial]);
      const observations = await probe.run(
        twice.map(({ steps }, at) => ({ steps, fresh: at === 0 })),
        until,
      );
      for (const [at, trial] of twice.entries()) replays.get(trial)?.push(observations[at]);
    }),
  );
  const late: Trial[] = [];
  for (const [trial, observations] of replays) {
    const seen = observations.filter((observation) => observation !== undefined);
    if (seen.length < observations.length) {
      late.push(trial);
      continue;
    }
    const facts = keepParts(trial.facts, (fact) => seen.every((observation) => holds(fact, observation.facts)));
    const volatile = !trial.observation.volatile && seen.find((observation) => observation.volatile)?.volatile;
    const fails = seen.some((observation) => observation.obstacle || wouldFail(facts, trial.steps, observation));
    if (volatile) trial.flaw = { kind: "volatile", detail: `depends on ${volatile}` };
    else if (fails || !carriesTest(trial.steps, facts)) trial.flaw = { kind: "unstable", detail: UNSTABLE };
    else keepOnly(trial, facts);
  }
  return late;
}

function keepOnly(trial: Trial, facts: Fact[]): void {
  trial.facts = facts;
  for (const [mutant, noticing] of trial.mutants) {
    const left = noticing?.filter((fact) => facts.includes(fact));
    trial.mutants.set(mutant, left?.length ? left : undefined);
  }
}
