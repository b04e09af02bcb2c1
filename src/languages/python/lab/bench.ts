import { type Context, timeLeftMs } from "../../../model/context.ts";
import { applyEdit, type Trial, type Workshop } from "../../../model/repair.ts";
import { Allowances } from "./allowance.ts";
import { Editable } from "./change.ts";
import { type Answer, type Change, type Ending, type Job, type Result, Server } from "./server.ts";
import { type Collected, untilOf } from "./trace.ts";

export interface Tried {
  passed: string[];
  /** A test ran out of CPU time. */
  wasSlow: boolean;
  /** A test failed for some other reason. */
  hasFailed: boolean;
  excuse?: Ending["excuse"];
}

interface Manner {
  extraMs: number;
  isCold: boolean;
}

/** Runs one trial, in as many forks as it takes. */
export class Bench {
  private readonly allowances = new Allowances();
  private readonly workshop: Workshop;
  private readonly warm: Server;
  private cold?: Server;
  private readonly tests: ReadonlyMap<string, Collected>;
  private readonly loadMs: number;
  private readonly files: Map<string, Editable>;
  private readonly sent = new Set<Editable>();
  /** The tests that start a process, which reads the candidate from the disk. */
  private readonly spawning = new Set<string>();
  /** The tests that passed when traced, and whether they also pass by themselves, once that is known. */
  private readonly standsAlone = new Map<string, boolean | undefined>();
  private imports: string[] = [];
  private loaded?: Set<number>;

  constructor(workshop: Workshop, warm: Server, tests: ReadonlyMap<string, Collected>, loadMs: number) {
    this.workshop = workshop;
    this.warm = warm;
    this.tests = tests;
    this.loadMs = loadMs;
    this.files = new Map(workshop.patients.map((patient, number) => [patient.path, new Editable(patient, number)]));
  }

  learn(traced: readonly Result[]): void {
    const files = [...this.files.values()];
    for (const result of traced) {
      this.allowances.note(result, true);
      if (result.spawns) this.spawning.add(result.key);
      if (result.outcome === "passed") this.standsAlone.set(result.key, undefined);
      for (const [number, lines] of Object.entries(result.lines ?? {})) {
        for (const line of lines) files[Number(number)]?.reached.add(line);
      }
    }
    this.imports = [...new Set(traced.flatMap(({ imports }) => imports ?? []))];
  }

  /** Gives nothing once the deadline has come. */
  async try(trial: Trial, manner: Manner, context: Context): Promise<Tried | undefined> {
    const { path, edit } = trial.candidate;
    const file = this.files.get(path);
    if (!file) throw new Error(`${path} is no patient.`);
    if (!this.loaded) {
      const { ending } = await this.warm.ask({ modules: this.imports }, context);
      if (!ending) return undefined;
      this.loaded = new Set(ending.loaded);
    }
    if (!manner.isCold && file.patient.text.slice(edit.start, edit.end) === edit.text) {
      return this.runAll(trial, (keys, spare) => this.ask(keys, spare, manner, undefined, context), context);
    }
    const spawns = trial.tests.some(({ key }) => this.spawning.has(key));
    const isSwitched = !manner.isCold && this.loaded.has(file.number);
    if (isSwitched && !spawns && !file.isRunByTests(edit)) {
      return { passed: [], wasSlow: false, hasFailed: false, excuse: "import" };
    }
    const change = isSwitched ? file.changeFor(edit) : undefined;
    const isWritten = spawns || !isSwitched;
    const run = async (keys: string[], spare: number): Promise<Answer> => {
      if (isWritten) await this.workshop.write(path, applyEdit(file.patient.text, edit));
      try {
        return await this.ask(keys, spare, manner, change && this.introduced(file, change), context);
      } finally {
        if (isWritten) await this.workshop.write(path, file.patient.text);
      }
    };
    return this.runAll(trial, run, context);
  }

  private introduced(file: Editable, change: Change): Change {
    if (this.sent.has(file)) return change;
    this.sent.add(file);
    return { ...change, whole: file.whole };
  }

  private async runAll(
    trial: Trial,
    run: (keys: string[], spare: number) => Promise<Answer>,
    context: Context,
  ): Promise<Tried | undefined> {
    const tried: Tried = { passed: [], wasSlow: false, hasFailed: false };
    let { spare } = trial;
    for (let keys = trial.tests.map(({ key }) => key); keys.length > 0 && spare >= 0; ) {
      if (timeLeftMs(context) === 0) return undefined;
      const { results, ending } = await run(keys, spare);
      if (!ending) return undefined;
      if (ending.excuse) return { ...tried, excuse: ending.excuse };
      for (const result of results) {
        const { key, outcome } = result;
        this.allowances.note(result, false);
        if (outcome === "passed" || (await this.needsOthers(key, context))) {
          tried.passed.push(key);
          continue;
        }
        spare--;
        if (outcome === "overran") tried.wasSlow = true;
        else tried.hasFailed = true;
      }
      keys = keys.slice(Math.max(1, results.length));
    }
    return tried;
  }

  /** A test that passes only after some other cannot speak against a candidate here. */
  private async needsOthers(key: string, context: Context): Promise<boolean> {
    if (!this.standsAlone.has(key)) return false;
    if (this.standsAlone.get(key) === undefined) {
      const { results, ending } = await this.ask([key], 0, { extraMs: 0, isCold: false }, undefined, context);
      if (ending) this.standsAlone.set(key, results[0]?.outcome === "passed");
    }
    return this.standsAlone.get(key) === false;
  }

  private async ask(
    keys: string[],
    spare: number,
    { extraMs, isCold }: Manner,
    change: Change | undefined,
    context: Context,
  ): Promise<Answer> {
    const firstMs = isCold ? 2 * this.loadMs : 0;
    const tests = keys.map((key, at) => ({ key, ...this.allowances.of(key, extraMs + (at === 0 ? firstMs : 0)) }));
    const job: Job = { tests, spare, until: untilOf(context), change };
    if (!isCold) return this.warm.ask(job, context);
    if (!this.cold) {
      this.cold = new Server();
      await this.cold.start(this.workshop, true, context);
    }
    const files = [...new Set(keys.flatMap((key) => this.tests.get(key)?.file ?? []))];
    return this.cold.ask({ ...job, files }, context);
  }
}
