// Does the job's work in one test file.

import { fullName, SUITE_SEPARATOR, testIdOf } from "../../../../model/run.ts";
import { MANY_STOPPED } from "../../../../model/stopped.ts";
import { type Effort, keyOf, placeOf, type Traced, type TrialOrder } from "../protocol.ts";
import { Bench, type Case, type Loaded, type Result } from "./bench.ts";
import { guard } from "./guard.ts";
import { awaitNextJob, inJobOrder, job, log, logged, plainPath } from "./job.ts";
import { runtime } from "./runtime.ts";

const FIRST_RUN: Effort = { fuel: 5e7, cpuMs: 2500, waitMs: 5000, idleMs: 1000 };
/** One fault can make many tests run away. */
const AFTER_A_RUNAWAY: Effort = { fuel: 1e6, cpuMs: 300, waitMs: 1000, idleMs: 50 };
/** Slow tests must leave time for the others. */
const AFTER_A_SLOW_TEST: Effort = { ...FIRST_RUN, cpuMs: 1000, waitMs: 1000 };
/** Where the tests before it are quicker than this, any test is also run after them. */
const QUICK_START_MS = 150;
/** Writing each hit at once saves the lines of a test that crashes, but is too slow for a long suite. */
const MAX_HITS_AT_ONCE = 20_000;

let hitsAtOnce = 0;
let slowTests = 0;
let allowanceInTracing = FIRST_RUN;

/** Runs the files of one process. */
export async function serve(files: readonly Loaded[]): Promise<void> {
  const loadingSites = runtime.passedSites ?? new Set();
  Object.assign(runtime, { loading: false, passedSites: undefined });
  const all = files.map((given) => ({ ...given, file: plainPath(given.file) }));
  do {
    for (const loaded of inJobOrder(all, ({ file }) => file)) {
      if (!job.trials || job.files.includes(loaded.file)) await serveFile(loaded, loadingSites);
    }
  } while (all.length > 0 && awaitNextJob());
  runtime.startOver();
}

async function serveFile(loaded: Loaded, loadingSites: Set<number>): Promise<void> {
  const unwatch = guard.watch(loaded.global.process);
  const bench = new Bench(loaded);
  await (job.trials ? tryAll(job.trials, bench, loaded, loadingSites) : new Tracer(bench, loaded).traceAll());
  log({ type: "served", file: loaded.file });
  await bench.close();
  unwatch();
}

async function tryAll(trials: TrialOrder[], bench: Bench, loaded: Loaded, loadingSites: Set<number>): Promise<void> {
  const earlier = logged().filter((entry) => entry.type === "tried");
  const done = new Set(earlier.map(({ trial, key }) => `${trial} ${key}`));
  const failures = trials.map(() => 0);
  for (const { trial, passed } of earlier) failures[trial] = (failures[trial] ?? 0) + (passed ? 0 : 1);
  const allowanceOf = (index: number): Effort => job.tests[keyOf(loaded.file, index)]?.allowance ?? AFTER_A_RUNAWAY;
  for (const [trial, { candidate, site, keys, spare }] of trials.entries()) {
    let failed = failures[trial] ?? 0;
    for (const key of keys) {
      const { file, index } = placeOf(key);
      if (failed > spare) break;
      if (file !== loaded.file || !loaded.cases[index] || done.has(`${trial} ${key}`)) continue;
      log({ type: "begun", key, trial });
      if (runtime.on !== candidate) await bench.select(candidate, site);
      const { failure } = await (job.tests[key]?.isSequel
        ? bench.runInTurn(index, allowanceOf)
        : bench.runAlone(index, allowanceOf(index)));
      const missed = loadingSites.has(site) ? "loading" : "wholly";
      log({ type: "tried", key, trial, passed: failure === undefined, missed: runtime.isReached ? undefined : missed });
      if (failure !== undefined) failed++;
    }
  }
}

class Tracer {
  readonly #bench: Bench;
  readonly #loaded: Loaded;
  /** Tests that have ended their process, or had to be stopped. No other is run after them. */
  #firstHarmful = Number.POSITIVE_INFINITY;
  readonly #alone = new Map<number, Result>();

  constructor(bench: Bench, loaded: Loaded) {
    this.#bench = bench;
    this.#loaded = loaded;
  }

  /** Each test runs alone, so that no cache hides its lines. Those that may depend on others then run in turn. */
  async traceAll(): Promise<void> {
    const { cases, file } = this.#loaded;
    const done = new Map(logged().flatMap((entry) => (entry.type === "traced" ? [[entry.key, entry] as const] : [])));
    const indexes = [...cases.keys()];
    const order = [...indexes.filter((at) => this.#isFailing(at)), ...indexes.filter((at) => !this.#isFailing(at))];
    for (const index of order) {
      const entry = done.get(keyOf(file, index)) ?? (await this.#traceAlone(index));
      if (entry.effort) continue;
      this.#firstHarmful = Math.min(this.#firstHarmful, index);
      if (entry.stop !== "time" || ++slowTests >= MANY_STOPPED) allowanceInTracing = AFTER_A_RUNAWAY;
      else if (allowanceInTracing === FIRST_RUN) allowanceInTracing = AFTER_A_SLOW_TEST;
    }
    for (const index of indexes.slice(1, this.#firstHarmful)) await this.#traceInTurn(index);
  }

  /** A failing subtest of `node:test` counts for the test that holds it. */
  #isFailing(index: number): boolean {
    const own = fullName(testIdOf((this.#loaded.cases[index] as Case).titles));
    return job.failing.some(
      ({ file = this.#loaded.file, name }) =>
        file === this.#loaded.file && (name === own || name.startsWith(own + SUITE_SEPARATOR)),
    );
  }

  async #traceAlone(index: number): Promise<Traced> {
    const { titles } = this.#loaded.cases[index] as Case;
    log({ type: "begun", key: keyOf(this.#loaded.file, index), titles });
    const isFailing = this.#isFailing(index);
    runtime.onNewHit = (hit) => (isFailing || hitsAtOnce++ < MAX_HITS_AT_ONCE) && log({ type: "hit", hit });
    const result = await this.#bench.runAlone(index, allowanceInTracing);
    runtime.onNewHit = undefined;
    this.#alone.set(index, result);
    return this.#report(index, result, false);
  }

  async #traceInTurn(index: number): Promise<void> {
    const alone = this.#alone.get(index);
    if (!alone || alone.isSkipped) return;
    const isAsReported = this.#isFailing(index) === (alone.failure !== undefined);
    if (isAsReported && this.#costBefore(index) > QUICK_START_MS) return;
    const inTurn = await this.#bench.runInTurn(index, () => allowanceInTracing);
    if (inTurn.failure !== alone.failure) this.#report(index, inTurn, true);
  }

  #costBefore(index: number): number {
    const efforts = [...this.#alone].flatMap(([at, { effort }]) => (at < index && effort ? [effort] : []));
    return efforts.reduce((sum, { cpuMs, waitMs, idleMs }) => sum + cpuMs + waitMs + idleMs, 0);
  }

  #report(index: number, { failure, effort, stop, isSkipped }: Result, isSequel: boolean): Traced {
    const key = keyOf(this.#loaded.file, index);
    const titles = isSkipped ? undefined : this.#loaded.cases[index]?.titles;
    const hits = [...runtime.hits];
    const entry: Traced = { type: "traced", key, titles, passed: failure === undefined, effort, hits, isSequel };
    entry.stop = allowanceInTracing === AFTER_A_RUNAWAY && (stop === "fuel" || stop === "idle") ? "loop" : stop;
    log(entry);
    return entry;
  }
}
