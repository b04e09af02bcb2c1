import { type Context, timeLeftMs } from "../../../model/context.ts";
import { applyEdit, type Trial, type Workshop } from "../../../model/repair.ts";
import { Allowances } from "./allowance.ts";
import { Editable } from "./change.ts";
import {
  type Answer,
  type Change,
  type Ending,
  type Entry,
  type Excuse,
  type Job,
  type Result,
  Server,
} from "./server.ts";
import { type Collected, isCutShort, untilOf } from "./trace.ts";

export interface Tried {
  passed: string[];
  /** A test ran out of CPU time. */
  wasSlow: boolean;
  /** A test failed for some other reason. */
  hasFailed: boolean;
  excuse?: Excuse;
}

const ALONE_EXTRA_MS = 3000;
const SLOW_LOAD_MS = 1500;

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
  private readonly passing = new Set<string>();
  /** Whether a test passes by itself, on the code as it is, for those that have been run so. */
  private readonly alone = new Map<string, boolean>();
  /** Whether a test gives the same result when it runs again in the same fork. */
  private readonly repeats = new Map<string, boolean>();
  private imports: string[] = [];
  private loaded?: Set<number>;
  private prepared?: Ending["prepared"];

  constructor(workshop: Workshop, warm: Server, tests: ReadonlyMap<string, Collected>, loadMs: number) {
    this.workshop = workshop;
    this.warm = warm;
    this.tests = tests;
    this.loadMs = loadMs;
    this.files = new Map(workshop.patients.map((patient, number) => [patient.path, new Editable(patient, number)]));
  }

  get isSlowToLoad(): boolean {
    return this.loadMs + this.allowances.fixturesMs > SLOW_LOAD_MS;
  }

  learn(traced: readonly Result[]): void {
    const files = [...this.files.values()];
    for (const result of traced) {
      this.allowances.note(result);
      if (isCutShort(result)) this.alone.set(result.key, false);
      if (result.spawns) this.spawning.add(result.key);
      if (result.outcome === "passed") this.passing.add(result.key);
      for (const [number, lines] of Object.entries(result.lines ?? {})) {
        for (const line of lines) files[Number(number)]?.reached.add(line);
      }
    }
    this.imports = [...new Set(traced.flatMap(({ imports }) => imports ?? []))];
  }

  /**
   * Runs at once those of the trials that have one and the same test, and need only a switch. Most fail, and a fork
   * costs ten times as much as such a test.
   */
  async tryTogether(trials: readonly Trial[], context: Context): Promise<Map<Trial, Tried>> {
    const key = trials[0]?.tests[0]?.key;
    if (!key || this.passing.has(key) || !(await this.settle(context))) return new Map();
    // A fork that ran one candidate has used up the session's fixtures.
    if (this.prepared) return new Map();
    const alike = trials.filter(
      (trial) => trial.tests.length === 1 && trial.tests[0]?.key === key && this.wayOf(trial) === "switch",
    );
    if (alike.length < 2 || !(await this.canRepeat(key, context))) return new Map();
    const entries = alike.map((trial, id) => ({ key, id, change: this.changeFor(trial) }));
    const tried = new Map<Trial, Tried>();
    for (const { id, outcome } of await this.series(entries, context)) {
      tried.set(alike[id ?? 0] as Trial, {
        passed: outcome === "passed" ? [key] : [],
        wasSlow: outcome === "overran",
        hasFailed: outcome !== "passed" && outcome !== "overran",
        excuse: outcome === "invalid" || outcome === "import" ? outcome : undefined,
      });
    }
    return tried;
  }

  private async canRepeat(key: string, context: Context): Promise<boolean> {
    if (!this.repeats.has(key)) {
      await this.runAlone(key, context);
      const [first, second] = await this.series([{ key }, { key }], context);
      this.repeats.set(key, first?.sign !== null && first?.sign === second?.sign);
    }
    return this.repeats.get(key) === true;
  }

  private jobOf(tests: Job["tests"], spare: number, context: Context): Job {
    return { tests, spare, until: untilOf(context), fixtureMs: this.allowances.fixtureMs };
  }

  private async series(entries: readonly Entry[], context: Context): Promise<Result[]> {
    const tests = entries.map((entry) => ({ ...entry, ...this.allowances.of(entry.key, 0) }));
    return (await this.warm.ask({ ...this.jobOf(tests, 0, context), isSeries: true }, context)).results;
  }

  private async settle(context: Context): Promise<boolean> {
    if (this.loaded) return true;
    const { ending } = await this.warm.ask({ modules: this.imports, costly: this.allowances.costly }, context);
    if (!ending) return false;
    this.loaded = new Set(ending.loaded);
    this.prepared = ending.prepared;
    return true;
  }

  private fileOf({ candidate }: Trial): Editable {
    const file = this.files.get(candidate.path);
    if (!file) throw new Error(`${candidate.path} is no patient.`);
    return file;
  }

  /** How a candidate gets into a warm fork. What is not loaded yet is read from the disk, as other processes do. */
  private wayOf(trial: Trial): "unchanged" | "switch" | "write" | "both" | "import" {
    const file = this.fileOf(trial);
    const { edit } = trial.candidate;
    if (file.patient.text.slice(edit.start, edit.end) === edit.text) return "unchanged";
    if (!this.loaded?.has(file.number)) return "write";
    if (file.isInFunctionWith(edit, new Set(this.prepared?.[file.number]))) return "import";
    if (trial.tests.some(({ key }) => this.spawning.has(key))) return "both";
    return file.isRunByTests(edit) ? "switch" : "import";
  }

  /** Gives nothing once the deadline has come. */
  async try(trial: Trial, manner: Manner, context: Context): Promise<Tried | undefined> {
    if (!(await this.settle(context))) return undefined;
    const { path, edit } = trial.candidate;
    const file = this.fileOf(trial);
    const way = manner.isCold ? "write" : this.wayOf(trial);
    if (way === "import") return { passed: [], wasSlow: false, hasFailed: false, excuse: "import" };
    const isWritten = way === "write" || way === "both";
    const isSwitched = way === "switch" || way === "both";
    const run = async (keys: string[], spare: number): Promise<Answer> => {
      if (isWritten) await this.workshop.write(path, applyEdit(file.patient.text, edit));
      try {
        return await this.ask(keys, spare, manner, isSwitched ? this.changeFor(trial) : undefined, context);
      } finally {
        if (isWritten) await this.workshop.write(path, file.patient.text);
      }
    };
    return this.runAll(trial, run, context);
  }

  private changeFor(trial: Trial): Change {
    const file = this.fileOf(trial);
    const change = file.changeFor(trial.candidate.edit);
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
      let done = 0;
      for (const { key, outcome } of results) {
        if (outcome === "invalid" || outcome === "import") return { ...tried, excuse: outcome };
        const isNew = outcome !== "passed" && !this.alone.has(key);
        if (isNew) await this.runAlone(key, context);
        // Its limit was not fair, and now is.
        if (isNew && outcome === "overran") break;
        done++;
        // A test that passes only after some other cannot speak against a candidate here.
        if (outcome === "passed" || (this.passing.has(key) && this.alone.get(key) === false)) {
          tried.passed.push(key);
          continue;
        }
        spare--;
        if (outcome === "overran") tried.wasSlow = true;
        else tried.hasFailed = true;
      }
      keys = keys.slice(results.length === 0 ? 1 : done);
    }
    return tried;
  }

  /** In the trace a test may have found caches filled and modules loaded, so this is its true measure. */
  private async runAlone(key: string, context: Context): Promise<void> {
    if (this.alone.has(key)) return;
    const manner = { extraMs: ALONE_EXTRA_MS, isCold: false };
    const [result] = (await this.ask([key], 0, manner, undefined, context)).results;
    if (!result) return;
    this.alone.set(key, result.outcome === "passed");
    this.allowances.note(result);
  }

  private async ask(
    keys: string[],
    spare: number,
    { extraMs, isCold }: Manner,
    change: Change | undefined,
    context: Context,
  ): Promise<Answer> {
    const firstMs = isCold ? 2 * this.loadMs : 0;
    const tests = keys.map((key, at) =>
      at === 0
        ? { key, change, ...this.allowances.of(key, extraMs + firstMs) }
        : { key, ...this.allowances.of(key, extraMs) },
    );
    const job = this.jobOf(tests, spare, context);
    if (!isCold) return this.warm.ask(job, context);
    if (!this.cold) {
      this.cold = new Server();
      await this.cold.start(this.workshop, true, context);
    }
    const files = [...new Set(keys.flatMap((key) => this.tests.get(key)?.file ?? []))];
    return this.cold.ask({ ...job, files }, context);
  }
}
