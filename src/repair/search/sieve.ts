// Sifts batches of edits in a lab: first on one failing test, then on the others, then on the passing ones.

import { type Context, timeLeftMs, within } from "../../model/context.ts";
import { spread } from "../../model/lists.ts";
import type { Candidate, Lab, TracedTest, Trial, TrialResult } from "../../model/repair.ts";
import type { Spectrum } from "../locate/spectrum.ts";
import { type Option, textOf } from "./options.ts";

/** An edit under which these failing tests pass, and no passing test that the lab tried fails. */
export interface Mender {
  option: Option;
  mends: readonly TracedTest[];
}

export interface Sifted {
  menders: Mender[];
  /** Only the real runner can judge these. */
  unswitchable: Option[];
  /** These do not compile, or fail a test. */
  refuted: Option[];
}

const MOST_FAILING = 25;
const MOST_PASSING = 300;
/** How long one candidate's passing tests may have taken when traced. The real runner runs the rest. */
const PASSING_MS = 1500;
const REPEATS = 12;
const REPEATS_MS = 1500;
const WATCHED_TESTS = 4;
const MOST_REPEATED = 8;
/** The share of the time that the first round may take. */
const FIRST_ROUND = 0.8;

export class Sieve {
  /** Failing tests that were seen to pass on the code as it is. */
  readonly flaky = new Set<TracedTest>();
  /** For each edit that helped, the share of its failing tests that passed. */
  readonly helpful = new Map<Option, number>();
  /** How often in a row the watched failing tests have failed on the code as it is. */
  steadyRuns = 0;
  #isFirst = true;
  readonly #lab: Lab;
  readonly #spectrum: Spectrum;
  /** Whether a passing test passes when the lab runs it among trials. */
  readonly #sound = new Map<TracedTest, boolean>();
  /** How many edits a passing test has refuted. */
  readonly #kills = new Map<TracedTest, number>();

  constructor(lab: Lab, spectrum: Spectrum) {
    this.#lab = lab;
    this.#spectrum = spectrum;
  }

  /** `batch` and `control` must be among those that the lab loaded last. */
  async sift(batch: readonly Option[], control: Candidate, context: Context): Promise<Sifted> {
    const sifted: Sifted = { menders: [], unswitchable: [], refuted: [] };
    const hopeful: Option[] = [];
    const checks = this.#isFirst ? this.#repeats(control, this.#spectrum.failing.slice(0, WATCHED_TESTS)) : [];
    const probes = batch.map((option) => trialOf(option, this.#failingOf(option).slice(0, 1)));
    const first = await this.#run([...checks, ...probes], within(context, timeLeftMs(context) * FIRST_ROUND));
    this.#watch(checks, first);
    this.#isFirst = false;
    for (const [at, option] of batch.entries()) {
      const result = first.get(probes[at] as Trial);
      if (result?.excuse === "unswitchable") sifted.unswitchable.push(option);
      else if (result) (result.passed.length > 0 ? hopeful : sifted.refuted).push(option);
    }
    const able = await this.#onFailing(hopeful, control, context);
    sifted.menders = await this.#onPassing(able, context);
    return sifted;
  }

  #failingOf({ path, from }: Option): TracedTest[] {
    const { failing } = this.#spectrum.reachedFrom(path, from);
    return failing.filter((test) => !this.flaky.has(test));
  }

  #passingOf({ path, from }: Option): TracedTest[] {
    const kills = (test: TracedTest): number => this.#kills.get(test) ?? 0;
    const { passing } = this.#spectrum.reachedFrom(path, from);
    let spent = 0;
    return passing
      .filter((test) => this.#sound.get(test) !== false)
      .sort((a, b) => kills(b) - kills(a))
      .slice(0, MOST_PASSING)
      .filter(({ durationMs }) => {
        spent += durationMs;
        return spent <= PASSING_MS;
      });
  }

  #repeats(candidate: Candidate, tests: readonly TracedTest[], most = REPEATS): Trial[] {
    return tests.flatMap((test) => {
      const times = Math.min(most, Math.max(1, Math.floor(REPEATS_MS / tests.length / (test.durationMs + 1))));
      return Array.from({ length: times }, () => trialOf(candidate, [test]));
    });
  }

  #watch(checks: readonly Trial[], results: ReadonlyMap<Trial, TrialResult>): void {
    const failures = new Map<TracedTest, number>();
    for (const trial of checks) {
      const [result, test] = [results.get(trial), trial.tests[0] as TracedTest];
      if (result?.passed.length) this.flaky.add(test);
      else if (result && !result.excuse) failures.set(test, (failures.get(test) ?? 0) + 1);
    }
    if (failures.size > 0) this.steadyRuns = Math.min(...failures.values());
  }

  /** Keeps the edits under which every failing test that reaches them passes. */
  async #onFailing(options: readonly Option[], control: Candidate, context: Context): Promise<Option[]> {
    const trials = options.map((option) => trialOf(option, spread(this.#failingOf(option), MOST_FAILING), 1));
    const unchecked = [...new Set(options.flatMap((one) => this.#passingOf(one)))].filter(
      (one) => !this.#sound.has(one),
    );
    const check = trialOf(control, unchecked, unchecked.length);
    const results = await this.#run([check, ...trials], context);
    const checked = results.get(check);
    if (checked && !checked.excuse)
      for (const test of unchecked) this.#sound.set(test, checked.passed.includes(test.key));
    return options.filter((option, at) => {
      const trial = trials[at] as Trial;
      const share = (results.get(trial)?.passed.length ?? 0) / trial.tests.length;
      if (share > 0) this.helpful.set(option, share);
      return share === 1;
    });
  }

  /** The best edits meet their failing test again too, since luck may have passed it. */
  async #onPassing(options: readonly Option[], context: Context): Promise<Mender[]> {
    const trials = options.map((option, at) => [
      trialOf(option, this.#passingOf(option)),
      ...(at < MOST_REPEATED ? this.#repeats(option, this.#failingOf(option).slice(0, 1), 3) : []),
    ]);
    // A test may fail of what another left in a cache, without running the line itself.
    const others = options.map((option) => {
      const own = this.#failingOf(option);
      const rest = this.#spectrum.failing.filter((test) => !own.includes(test) && !this.flaky.has(test));
      return trialOf(option, rest.length <= own.length ? rest : []);
    });
    const results = await this.#run([...trials.flat(), ...others], context);
    return options.flatMap((option, at) => {
      const broken = (trials[at] ?? []).flatMap((trial) => {
        const passed = new Set(results.get(trial)?.passed);
        return trial.tests.find(({ key }) => !passed.has(key)) ?? [];
      });
      for (const test of broken) this.#kills.set(test, (this.#kills.get(test) ?? 0) + 1);
      const more = others[at] as Trial;
      const alsoMended = more.tests.filter(({ key }) => results.get(more)?.passed.includes(key));
      return broken.length === 0 ? { option, mends: [...this.#failingOf(option), ...alsoMended] } : [];
    });
  }

  async #run(trials: readonly Trial[], context: Context): Promise<Map<Trial, TrialResult>> {
    const results = new Map<Trial, TrialResult>();
    const real = trials.filter(({ tests }) => tests.length > 0);
    if (real.length > 0 && timeLeftMs(context) > 0) {
      await this.#lab.run(real, (trial, result) => void results.set(trial, result), context);
    }
    context.signal.throwIfAborted();
    return results;
  }
}

function trialOf(candidate: Candidate, tests: readonly TracedTest[], spare = 0): Trial {
  return { candidate, tests, spare };
}

/** An edit that changes nothing, under which the lab shows how tests behave on the code as it is. */
export function controlFor(options: readonly Option[], spectrum: Spectrum, id: number): Candidate | undefined {
  const isPlain = ({ path, from, edit, undoes }: Option): boolean =>
    !undoes && edit.end > edit.start && spectrum.ochiai(path, from) > 0;
  const model = options.find(isPlain) ?? options[0];
  if (!model) return undefined;
  const { file, path, edit } = model;
  return { id, path, edit: { ...edit, text: textOf(file).slice(edit.start, edit.end) } };
}
