import type { Case, Fact, Observation, Obstacle, Operation } from "../model/case.ts";
import type { Api } from "../model/generator.ts";
import { partsOf } from "../model/value.ts";
import { caseKey } from "./cases.ts";
import { caseCost } from "./cost.ts";
import { carriesTest, echoes, isGarbled, keepParts, onlyEchoesStubs, wouldFail } from "./facts.ts";
import type { Lanes } from "./lanes.ts";
import { Pool } from "./pool.ts";
import { Random } from "./random.ts";

/** Why a case that ran is no test. */
export type Flaw = Obstacle | { kind: "volatile" | "garbled" | "silent" | "unstable"; detail: string };

/** A case that was run from a fresh start, with what a test of it would assert. */
export interface Trial {
  steps: Case;
  observation: Observation;
  facts: Fact[];
  points: Set<number>;
  cost: number;
  flaw?: Flaw;
  /** Each mutant tried against it: the facts that notice it, or undefined where none does. */
  mutants: Map<number, Fact[] | undefined>;
}

export interface Setting {
  api: Api;
  entries: readonly Operation[];
  probe: Lanes;
  /** Texts that only this machine would produce: the paths of the project and of its copy. */
  localTexts: readonly string[];
}

const RAISING_COST = 1;
const EFFORT_ON_COSTLY_CASES = 0.1;

/** Runs cases and judges them. The stages of the search share one. */
export class Lab {
  readonly api: Api;
  readonly entries: readonly Operation[];
  readonly probe: Lanes;
  readonly pool: Pool;
  readonly random = new Random(1);
  /** When the current stage must stop. */
  until = 0;
  /** Whether any stage ran out of time before its work was done. */
  hurried = false;
  readonly #localTexts: readonly string[];
  readonly #trials = new Map<string, Trial>();

  constructor({ api, entries, probe, localTexts }: Setting) {
    this.api = api;
    this.entries = entries;
    this.probe = probe;
    this.pool = new Pool(api.seeds);
    this.#localTexts = localTexts;
  }

  /** The share of the usual number of tries that the stages make. */
  get effort(): number {
    return this.api.hasCostlyCases ? EFFORT_ON_COSTLY_CASES : 1;
  }

  hasTime(): boolean {
    this.hurried ||= Date.now() >= this.until;
    return Date.now() < this.until;
  }

  costOf(steps: Case): number {
    return caseCost(this.api, steps, this.pool.familiar);
  }

  /** A trial for each case, as far as time allows. No case is run twice. */
  async try(cases: readonly Case[], hints = false): Promise<Trial[]> {
    const keys = cases.map(caseKey);
    const untried = [...new Map(cases.map((steps, index) => [keys[index] ?? "", steps]))].filter(
      ([key]) => !this.#trials.has(key),
    );
    const observations = await this.probe.run(
      untried.map(([, steps]) => ({ steps, fresh: true, hints })),
      this.until,
    );
    for (const [index, observation] of observations.entries()) {
      const [key, steps] = untried[index] as [string, Case];
      if (!this.#trials.has(key)) this.#trials.set(key, this.judge(steps, observation));
    }
    return keys.flatMap((key) => this.#trials.get(key) ?? []);
  }

  /** Runs each trial against a mutant, and notes the outcome on the trial. */
  async challenge(pairs: readonly (readonly [Trial, number])[]): Promise<void> {
    const open = pairs.filter(([trial, mutant]) => trial.points.has(mutant) && !trial.mutants.has(mutant));
    const observations = await this.probe.run(
      open.map(([{ steps }, mutant]) => ({ steps, mutant, fresh: true })),
      this.until,
    );
    for (const [index, observed] of observations.entries()) {
      const [trial, mutant] = open[index] as [Trial, number];
      const noticing = trial.facts.filter((fact) => wouldFail([fact], trial.steps, observed));
      trial.mutants.set(mutant, wouldFail(trial.facts, trial.steps, observed) ? noticing : undefined);
    }
  }

  judge(planned: Case, observation: Observation): Trial {
    const steps = observation.steps.length > 0 ? planned.slice(0, observation.steps.length) : planned;
    const portable = keepParts(observation.facts, (fact) => !this.#isLocal(fact));
    const facts = observation.volatile ? echoes(steps, portable) : portable;
    const raises = facts.some((fact) => fact.about === "error");
    return {
      steps,
      observation,
      facts,
      points: new Set(observation.hits.map(([point]) => point)),
      cost: this.costOf(steps) + (raises ? RAISING_COST : 0),
      flaw: this.#flawOf(steps, observation, facts),
      mutants: new Map(),
    };
  }

  #flawOf(steps: Case, observation: Observation, facts: readonly Fact[]): Flaw | undefined {
    if (observation.obstacle) return observation.obstacle;
    if (isGarbled(steps, facts, this.api.garble)) return { kind: "garbled", detail: "returns a meaningless value" };
    if (onlyEchoesStubs(this.api, steps, facts))
      return { kind: "silent", detail: "only hands back what its collaborator returns" };
    const lostError = observation.facts.some((fact) => fact.about === "error" && !facts.includes(fact));
    if (!lostError && carriesTest(steps, facts)) return undefined;
    if (observation.volatile) return { kind: "volatile", detail: `depends on ${observation.volatile}` };
    return facts.length < observation.facts.length
      ? { kind: "volatile", detail: "depends on where the project is" }
      : { kind: "silent", detail: "returns nothing and changes nothing that a test can see" };
  }

  #isLocal(fact: Fact): boolean {
    return partsOf(fact.value).some(
      (part) => part.t === "str" && this.#localTexts.some((text) => part.v.includes(text)),
    );
  }
}

export function kills(trial: Trial, mutant: number): boolean {
  return trial.mutants.get(mutant) !== undefined;
}
