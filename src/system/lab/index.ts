// The lab of a language that compiles its tests to executables: one build for a batch, one process for a trial.
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Context, timeLeftMs } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import { addTo, batches } from "../../model/lists.ts";
import type { Command } from "../../model/project.ts";
import type { Candidate, Lab, TracedTest, Trial, TrialResult, Workshop } from "../../model/repair.ts";
import { clip } from "../../model/text.ts";
import { Builder } from "./builder.ts";
import { Driver } from "./driver.ts";
import { type Examination, OUT_OF_FUEL, type Program, type Toolkit, type Unit } from "./toolkit.ts";

const PROGRAMS_A_BUILD = 4;
/** A command line has a limit. */
const TESTS_A_PROCESS = 100;
const TRACING = { fuel: 1_000_000_000, cpuMs: 3000, idleMs: 4000 };
const HASTY_TRACING = { fuel: 10_000_000, cpuMs: 300, idleMs: 600 };
/** Where one test never ends, many may not. */
const TRACING_AFTER_RUNAWAY = { fuel: 5_000_000, cpuMs: 1000, idleMs: 1500 };
/** Mended code runs further than a failing run did, so a failed test gets more than one that passed. */
const ALLOWANCE = {
  passed: { fuel: 200_000, cpuMs: 300, idleMs: 1000 },
  failed: { fuel: 1_000_000, cpuMs: 1000, idleMs: 1500 },
  /** Where a test that never ended is a trial's only one, nearly every candidate uses all of this. */
  endless: { fuel: 200_000, cpuMs: 250, idleMs: 500 },
};
const FUEL_FACTOR = 20;
const TIME_FACTOR = 5;

interface Known {
  program: Program;
  names: string[];
  state: keyof typeof ALLOWANCE;
  /** What it took when traced, or 0 where it never ended. */
  fuel: number;
  durationMs: number;
}

export class CompiledLab implements Lab {
  readonly batchSize: number;
  readonly #toolkit: Toolkit;
  readonly #builder: Builder;
  readonly #driver: Driver;
  readonly #hitsFile: string;
  readonly #known = new Map<string, Known>();
  #tracing = TRACING;

  constructor(workshop: Workshop, toolkit: Toolkit) {
    this.batchSize = toolkit.batchSize;
    this.#toolkit = toolkit;
    this.#builder = new Builder(workshop, toolkit);
    this.#driver = new Driver(workshop);
    this.#hitsFile = join(workshop.scratch, "hits");
  }

  async trace(context: Context): Promise<TracedTest[]> {
    let waiting = this.#toolkit.programs;
    let refusal: string | undefined;
    const traced: TracedTest[] = [];
    while (waiting.length > 0 && timeLeftMs(context) > 0) {
      // The failing tests may become known only now.
      const suspects = waiting.filter((program) => program.isSuspect());
      const programs = (suspects.length > 0 ? suspects : waiting).slice(0, PROGRAMS_A_BUILD);
      waiting = waiting.filter((program) => !programs.includes(program));
      const [fault] = await this.#builder.withCounters(programs, context);
      refusal ??= fault?.message;
      for (const program of fault ? [] : programs) {
        for await (const [unit, seen] of program.survey((command, isHasty) => this.#examine(command, isHasty, context)))
          traced.push(this.#record(program, unit, seen));
      }
    }
    if (refusal !== undefined && traced.every(({ passed }) => passed) && timeLeftMs(context) > 0)
      throw new UserError(`The tests do not build once they are instrumented: ${clip(refusal, 300)}`);
    return traced;
  }

  /** The build waits for the trials, which say what programs it needs. */
  load(candidates: readonly Candidate[]): Promise<void> {
    return this.#builder.admit(candidates);
  }

  async run(
    trials: readonly Trial[],
    report: (trial: Trial, result: TrialResult) => void,
    context: Context,
  ): Promise<void> {
    const programs = new Set(trials.flatMap(({ tests }) => tests.map((test) => this.#of(test).program)));
    await this.#builder.withCandidates([...programs], context);
    for (const trial of trials) {
      const excuse = this.#builder.excuses.get(trial.candidate.id);
      const passed = excuse ? [] : await this.#try(trial, context);
      if (passed) report(trial, excuse ? { passed, excuse } : { passed });
    }
  }

  #of({ key }: TracedTest): Known {
    return this.#known.get(key) as Known;
  }

  async #examine(command: Command, isHasty: boolean | undefined, context: Context): Promise<Examination | undefined> {
    await rm(this.#hitsFile, { force: true });
    const { fuel, ...times } = isHasty ? HASTY_TRACING : this.#tracing;
    const env = { ...command.env, TESTLOOP_FUEL: String(fuel), TESTLOOP_HITS: this.#hitsFile };
    const ending = await this.#driver.run({ ...times, command: { ...command, env }, keepsOutput: true }, context);
    if (!ending) return undefined;
    const numbers = (await readFile(this.#hitsFile, "utf8").catch(() => "")).split("\n").filter(Boolean).map(Number);
    const wasStopped = ending.wasStopped || ending.code === OUT_OF_FUEL;
    if (wasStopped && !isHasty) this.#tracing = TRACING_AFTER_RUNAWAY;
    return {
      ...ending,
      wasStopped,
      points: numbers.filter((number) => number >= 0),
      fuel: -2 * numbers.reduce((least, number) => Math.min(least, number), 0),
    };
  }

  #record(program: Program, { names, suite, name }: Unit, seen: Examination): TracedTest {
    const key = String(this.#known.size);
    const { durationMs, fuel } = seen;
    const passed = seen.code === 0;
    const measure = seen.wasStopped
      ? ({ state: "endless", fuel: 0, durationMs: 0 } as const)
      : ({ state: passed ? "passed" : "failed", fuel, durationMs } as const);
    this.#known.set(key, { program, names, ...measure });
    const reached = new Map<string, number[]>();
    for (const { path, lines } of seen.points.flatMap((point) => this.#toolkit.points[point] ?? []))
      for (const line of lines) addTo(reached, path, line);
    const lines = new Map([...reached].map(([path, all]) => [path, [...new Set(all)].sort((a, b) => a - b)]));
    return { suite, name, key, passed, isEndless: seen.wasStopped, durationMs, lines };
  }

  /** The first test runs alone, as the likeliest to fail. The rest share processes, and are halved where one fails. */
  async #try({ candidate, tests, spare }: Trial, context: Context): Promise<string[] | undefined> {
    const byProgram = new Map<Program, TracedTest[]>();
    for (const test of tests.slice(1)) addTo(byProgram, this.#of(test).program, test);
    const groups = [tests.slice(0, 1), ...[...byProgram.values()].flatMap((own) => batches(own, TESTS_A_PROCESS))];
    const passed: string[] = [];
    let failures = 0;
    for (let group = groups.shift(); group?.length && failures <= spare; group = groups.shift()) {
      const passes = await this.#passes(candidate, group, tests.length === 1, context);
      if (passes === undefined) return undefined;
      if (passes) passed.push(...group.map(({ key }) => key));
      else if (group.length === 1) failures++;
      else groups.unshift(...batches(group, Math.ceil(group.length / 2)));
    }
    return passed;
  }

  async #passes(
    candidate: Candidate,
    tests: readonly TracedTest[],
    isAlone: boolean,
    context: Context,
  ): Promise<boolean | undefined> {
    const number = this.#builder.numberOf(candidate);
    const known = tests.map((test) => this.#of(test));
    const command = known[0]?.program.command(known.flatMap(({ names }) => names));
    if (number === undefined || !command) return undefined;
    const limit = (kind: keyof typeof TRACING, measure: "fuel" | "durationMs", factor: number): number =>
      Math.max(...known.map(({ state }) => ALLOWANCE[state === "endless" && !isAlone ? "failed" : state][kind])) +
      factor * known.reduce((sum, one) => sum + one[measure], 0);
    const fuel = limit("fuel", "fuel", FUEL_FACTOR);
    const env = { ...command.env, TESTLOOP_SWITCH: String(number), TESTLOOP_FUEL: String(fuel) };
    const times = { cpuMs: limit("cpuMs", "durationMs", TIME_FACTOR), idleMs: limit("idleMs", "durationMs", 2) };
    const ending = await this.#driver.run({ command: { ...command, env }, ...times }, context);
    return ending && ending.code === 0;
  }
}
