import { type Context, timeLeftMs } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Candidate, Lab, OpenLab, TracedTest, Trial, TrialResult, Workshop } from "../../../model/repair.ts";
import { interpreterOf } from "../projects/interpreter.ts";
import { Bench, type Tried } from "./bench.ts";
import { Server } from "./server.ts";
import { type Collected, traceTests } from "./trace.ts";

const OLDEST_MINOR = 8;
/** The second chance of a candidate that ran out of time: longer where it has passed some other test. */
const LIKELY_EXTRA_MS = 2500;
const UNLIKELY_EXTRA_MS = 300;
const LIKELY_BUDGET_MS = 5000;
const UNLIKELY_SHARE = 0.2;
/** The most candidates that share a fork. */
const SERIES = 50;
/** A batch is sized to take about this long, since what it finds is verified only after it. */
const BATCH = { ms: 3000, least: 25, most: 400 };

export const openLab: OpenLab = async (workshop, context) => {
  if (process.platform === "win32") {
    throw new UserError("Quick trials of Python need fork, which Windows lacks.", "Under WSL many more are tried.");
  }
  if ((await interpreterOf(workshop.original)).minor < OLDEST_MINOR)
    throw new UserError(`Quick trials need Python 3.${OLDEST_MINOR} or later.`);
  const server = new Server();
  const { ending } = await server.start(workshop, false, context);
  if (!ending) throw new UserError("pytest did not collect the tests in time.", "Allow more time.");
  const tests = (ending.tests ?? []).map(([key, suite, name, file]) => ({ key, suite, name, file }));
  return new PytestLab(workshop, server, tests, ending.cpuMs ?? 0);
};

class PytestLab implements Lab {
  private readonly workshop: Workshop;
  private readonly server: Server;
  private readonly tests: Map<string, Collected>;
  private readonly bench: Bench;
  /** The candidates that have passed a test. */
  private readonly likely = new Set<number>();
  private unlikelyBudgetMs = 1000;
  private batch?: { began: number; size: number };

  constructor(workshop: Workshop, server: Server, tests: Collected[], loadMs: number) {
    this.workshop = workshop;
    this.server = server;
    this.tests = new Map(tests.map((test) => [test.key, test]));
    this.bench = new Bench(workshop, server, this.tests, loadMs);
  }

  get batchSize(): number {
    const fitting = this.batch ? (this.batch.size * BATCH.ms) / (Date.now() - this.batch.began) : 0;
    return Math.round(Math.max(BATCH.least, Math.min(BATCH.most, fitting || 0)));
  }

  async trace(context: Context): Promise<TracedTest[]> {
    const { results, tests } = await traceTests(this.server, [...this.tests.values()], this.workshop, context);
    this.bench.learn(results);
    return tests;
  }

  /** Each candidate is compiled as its trial begins. */
  load(candidates: readonly Candidate[]): Promise<void> {
    this.likely.clear();
    this.batch = { began: Date.now(), size: candidates.length };
    return Promise.resolve();
  }

  /**
   * Runaways are common, so all trials first run within tight limits. What is slow comes after: the second chance of
   * those that only ran out of time, and candidates for which the project has to be imported anew.
   */
  async run(
    trials: readonly Trial[],
    report: (trial: Trial, result: TrialResult) => void,
    context: Context,
  ): Promise<void> {
    const late: [Trial, Tried][] = [];
    const cold: Trial[] = [];
    const began = Date.now();
    let hasPassed = false;
    let together = new Map<Trial, Tried>();
    for (const [at, trial] of trials.entries()) {
      if (at % SERIES === 0) together = await this.bench.tryTogether(trials.slice(at, at + SERIES), context);
      const tried = together.get(trial) ?? (await this.bench.try(trial, { extraMs: 0, isCold: false }, context));
      if (!tried) continue;
      if (tried.passed.length > 0) this.likely.add(trial.candidate.id);
      hasPassed ||= tried.passed.length > 0;
      // Where a new import is slow, it must not hold up a likelier candidate. It stays unanswered, and comes again.
      const canWait = hasPassed && this.bench.isSlowToLoad && !this.likely.has(trial.candidate.id);
      if (tried.excuse === "import") cold.push(...(canWait ? [] : [trial]));
      else if (tried.wasSlow && !tried.hasFailed) late.push([trial, tried]);
      else report(trial, { passed: tried.passed, excuse: tried.excuse });
    }
    this.unlikelyBudgetMs += UNLIKELY_SHARE * (Date.now() - began);
    await this.retry(late, report, context);
    for (const trial of cold) {
      const tried = await this.bench.try(trial, { extraMs: UNLIKELY_EXTRA_MS, isCold: true }, context);
      if (!tried) return;
      if (tried.passed.length > 0) this.likely.add(trial.candidate.id);
      report(trial, { passed: tried.passed });
    }
  }

  private async retry(
    late: [Trial, Tried][],
    report: (trial: Trial, result: TrialResult) => void,
    context: Context,
  ): Promise<void> {
    let likelyBudgetMs = LIKELY_BUDGET_MS;
    const lacking = ([trial, { passed }]: [Trial, Tried]): number => trial.tests.length - passed.length;
    for (const [trial, first] of late.sort((a, b) => lacking(a) - lacking(b))) {
      const isLikely = this.likely.has(trial.candidate.id);
      const canAfford = (isLikely ? likelyBudgetMs : this.unlikelyBudgetMs) > 0 && timeLeftMs(context) > 0;
      let { passed } = first;
      if (canAfford) {
        const began = Date.now();
        const rest = { ...trial, spare: 0, tests: trial.tests.filter(({ key }) => !first.passed.includes(key)) };
        const extraMs = isLikely ? LIKELY_EXTRA_MS : UNLIKELY_EXTRA_MS;
        passed = [...passed, ...((await this.bench.try(rest, { extraMs, isCold: false }, context))?.passed ?? [])];
        if (isLikely) likelyBudgetMs -= Date.now() - began;
        else this.unlikelyBudgetMs -= Date.now() - began;
      }
      report(trial, { passed });
    }
  }
}
