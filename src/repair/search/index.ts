// Spends the time that there is on finding the likeliest patch that the real runner accepts.
import { type Context, timeLeftMs, within } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Lab, TracedTest } from "../../model/repair.ts";
import { count } from "../../model/text.ts";
import type { Judge, Ruling } from "../judge.ts";
import type { Spectrum } from "../locate/spectrum.ts";
import { coversOf, rankOf } from "./covers.ts";
import type { Memory } from "./memory.ts";
import { applied, type Option } from "./options.ts";
import { controlFor, type Mender, Sieve } from "./sieve.ts";

export interface Means {
  judge: Judge;
  memory: Memory;
  quick?: { lab: Lab; spectrum: Spectrum };
}

export interface Outcome {
  /** The edits that the real runner accepted, and what it ran. */
  patch?: { options: Option[]; ran: string[] };
  /** Edits that passed in the lab and that no run has refuted, the likeliest first. */
  menders: Mender[];
  helpful: ReadonlyMap<Option, number>;
  flaky: TracedTest[];
  /** The real runner has passed the failing tests on the code as it is. */
  isFlaky?: boolean;
  tried: number;
  untried: number;
  notes: string[];
}

/** The share of the time that edits which need the real runner may take while the lab has others. */
const SLOW_SHARE = 0.3;

export async function search(options: readonly Option[], means: Means, context: Context): Promise<Outcome> {
  const hunt = new Hunt(options, means, context);
  await hunt.run();
  return hunt.outcome;
}

class Hunt {
  readonly outcome: Outcome;
  readonly #all: readonly Option[];
  readonly #means: Means;
  readonly #context: Context;
  readonly #sieve?: Sieve;
  #waiting: Option[];
  /** Those that only the real runner can judge. */
  #slow: Option[] = [];
  #slowMsLeft: number;
  readonly #judged = new Set<string>();

  constructor(options: readonly Option[], means: Means, context: Context) {
    this.#all = options;
    this.#means = means;
    this.#context = context;
    this.#sieve = means.quick && new Sieve(means.quick.lab, means.quick.spectrum);
    this.#waiting = means.memory.reorder(options);
    this.#slowMsLeft = timeLeftMs(context) * SLOW_SHARE;
    const helpful = this.#sieve?.helpful ?? new Map();
    this.outcome = { menders: [], helpful, flaky: [], tried: 0, untried: options.length, notes: [] };
  }

  async run(): Promise<void> {
    try {
      await this.#siftAll();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (timeLeftMs(this.#sifting()) > 0) this.outcome.notes.push(`The quick trials stopped: ${error.message}`);
    }
    if (this.#isOver()) return;
    this.#slowMsLeft = Number.POSITIVE_INFINITY;
    await this.#judgeCovers(Number.POSITIVE_INFINITY);
    this.#slow.push(...this.#waiting);
    await this.#judgeSlow(Number.POSITIVE_INFINITY);
  }

  #isOver(): boolean {
    const { patch, isFlaky } = this.outcome;
    return patch !== undefined || isFlaky === true || timeLeftMs(this.#context) === 0;
  }

  /** Sifting ends while there is still time to verify what it found. */
  #sifting(): Context {
    return within(this.#context, timeLeftMs(this.#context) - this.#means.judge.reserveMs);
  }

  async #siftAll(): Promise<void> {
    const { quick, memory } = this.#means;
    const control = quick && controlFor(this.#all, quick.spectrum);
    const { outcome } = this;
    while (this.#sieve && control && this.#waiting.length > 0 && timeLeftMs(this.#sifting()) > 0 && !this.#isOver()) {
      this.#context.progress(`Trying edits: ${outcome.tried} of ${this.#all.length}`);
      const batch = this.#waiting.slice(0, quick.lab.batchSize);
      const { menders, unswitchable, refuted } = await this.#sieve.sift(batch, control, this.#sifting());
      const done = new Set([...refuted, ...unswitchable, ...batch.filter((option) => outcome.helpful.has(option))]);
      // A lab that answers nothing would be asked for ever.
      if (done.size === 0) return;
      this.#waiting = this.#waiting.filter((option) => !done.has(option));
      this.#count(done.size - unswitchable.length);
      this.#slow.push(...unswitchable);
      outcome.menders.push(...menders);
      outcome.flaky = [...this.#sieve.flaky];
      outcome.isFlaky = outcome.flaky.length === quick.spectrum.failing.length;
      await memory.add(refuted);
      debug(`sifted ${done.size}: ${menders.length} menders, ${unswitchable.length} unswitchable`);
      const next = this.#waiting[0]?.rank ?? Number.POSITIVE_INFINITY;
      await this.#judgeCovers(next);
      if (this.#covers().length === 0) await this.#judgeSlow(next);
    }
  }

  #count(tried: number): void {
    this.outcome.tried += tried;
    this.outcome.untried -= tried;
  }

  #covers(): Option[][] {
    const failing = this.#means.quick?.spectrum.failing.filter((test) => !this.outcome.flaky.includes(test)) ?? [];
    return coversOf(this.outcome.menders, failing).filter((cover) => !this.#judged.has(keyOf(cover)));
  }

  /** Verifies what the lab found, unless an edit that is still untried could be likelier. */
  async #judgeCovers(rival: number): Promise<void> {
    for (let [cover] = this.#covers(); cover && !this.#isOver(); [cover] = this.#covers()) {
      if (cover.length > 1 && rankOf(cover) > rival) return;
      await this.#judgeSlow(rankOf(cover), ({ undoes }) => undoes !== undefined);
      if (this.#isOver()) return;
      const ruling = await this.#judge(cover, true);
      if (ruling.kind !== "refuted") continue;
      this.outcome.menders = this.outcome.menders.filter(({ option }) => cover?.length !== 1 || option !== cover[0]);
    }
  }

  async #judgeSlow(rival: number, accept: (option: Option) => boolean = () => true): Promise<void> {
    for (const option of this.#slow.filter((one) => one.rank <= rival && accept(one))) {
      if (this.#isOver() || this.#slowMsLeft <= 0) return;
      if (this.#sieve && timeLeftMs(this.#context) < this.#means.judge.runMs) return;
      const began = Date.now();
      this.#slow = this.#slow.filter((one) => one !== option);
      const { kind } = await this.#judge([option], false);
      this.#slowMsLeft -= Date.now() - began;
      if (kind !== "unfinished") this.#count(1);
      if (kind === "refuted") await this.#means.memory.add([option]);
    }
  }

  async #judge(options: Option[], isSifted: boolean): Promise<Ruling> {
    const { judge } = this.#means;
    this.#judged.add(keyOf(options));
    this.#context.progress(`Running the tests with ${count(options.length, "edit")} at line ${options[0]?.line}`);
    const ruling = await judge.rule(applied(options), { isSifted, steadyRuns: this.#sieve?.steadyRuns ?? 0 });
    debug(
      `${ruling.kind}: ${options.map(({ says, line, rank }) => `${line} (${rank.toFixed(1)}) ${says}`)} ${JSON.stringify(ruling)}`,
    );
    if (ruling.kind === "verified") this.outcome.patch = { options, ran: ruling.ran };
    if (ruling.kind === "flaky") this.outcome.isFlaky = true;
    return ruling;
  }
}

function keyOf(options: readonly Option[]): string {
  return options.map(({ id }) => id).join();
}

export function debug(line: string): void {
  if (process.env.TESTLOOP_DEBUG_REPAIR) process.stderr.write(`${process.uptime().toFixed(1)} ${line}\n`);
}
