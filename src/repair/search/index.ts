// Spends the time that there is on finding the likeliest patch that the real runner accepts.
import { type Context, timeLeftMs } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Candidate, Lab, TracedTest } from "../../model/repair.ts";
import { count } from "../../model/text.ts";
import type { Judge, Ruling } from "../judge.ts";
import type { Spectrum } from "../locate/spectrum.ts";
import { coversOf, rankOf } from "./covers.ts";
import type { Memory } from "./memory.ts";
import { applied, type Option } from "./options.ts";
import type { Queue } from "./queue.ts";
import { controlFor, type Mender, Sieve } from "./sieve.ts";

export interface Means {
  judge: Judge;
  memory: Memory;
  /** The lab and the real runner may run at once. */
  mayOverlap: boolean;
  quick?: { lab: Lab; spectrum: Spectrum };
}

export interface Outcome {
  /** The edits that the real runner accepted, and what it ran. */
  patch?: { options: Option[]; ran: string[] };
  /** Edits that passed in the lab and that no run has refuted, the likeliest first. */
  menders: Mender[];
  /** The likeliest edit that passed in the lab and not under the real runner. */
  refused?: { option: Option; why: string };
  helpful: ReadonlyMap<Option, number>;
  flaky: TracedTest[];
  /** The real runner has passed the failing tests on the code as it is. */
  isFlaky?: boolean;
  tried: number;
  /** Edits were left untried for lack of time. */
  isCutShort: boolean;
  notes: string[];
}

/** The share of the time that edits which need the real runner may take while the lab has others. */
const SLOW_SHARE = 0.3;
/** Less time than this is not worth a round. */
const LAST_MS = 1500;
/** How long an edit that has passed in the lab waits for a likelier one. */
const WAIT_MS = 4000;
/** The lab gets this share of the time even where that leaves too little to verify, since it also finds the line. */
const LEAST_SIFTING = 0.35;
/** The likeliest edits are sifted first, and each slice of a batch is this many times the one before. */
const SLICES = { first: 32, growth: 3 };

export async function search(queue: Queue, means: Means, context: Context): Promise<Outcome> {
  const hunt = new Hunt(queue, means, context);
  await hunt.run();
  return { ...hunt.outcome, isCutShort: hunt.hasUntried };
}

class Hunt {
  readonly outcome: Outcome;
  readonly #queue: Queue;
  readonly #means: Means;
  readonly #context: Context;
  readonly #sieve?: Sieve;
  readonly #began = Date.now();
  #siftsAtLeastUntil: number;
  /** Those that only the real runner can judge. */
  #slow: Option[] = [];
  #slowMsLeft: number;
  /** When the lab first passed a single edit. */
  #foundAt?: number;
  readonly #judged = new Set<string>();

  constructor(queue: Queue, means: Means, context: Context) {
    this.#queue = queue;
    this.#means = means;
    this.#context = context;
    this.#sieve = means.quick && new Sieve(means.quick.lab, means.quick.spectrum);
    this.#siftsAtLeastUntil = Date.now() + timeLeftMs(context) * LEAST_SIFTING;
    this.#slowMsLeft = timeLeftMs(context) * SLOW_SHARE;
    const helpful = this.#sieve?.helpful ?? new Map();
    this.outcome = { menders: [], helpful, flaky: [], tried: 0, isCutShort: false, notes: [] };
  }

  async run(): Promise<void> {
    const isSound = await this.#trySifting();
    await this.#judgeCovers(Number.POSITIVE_INFINITY);
    // What is found now may come too late to be verified, but it names the line, and a second call starts with it.
    this.#siftsAtLeastUntil = this.#context.deadline;
    if (isSound && this.#covers().length === 0) await this.#trySifting();
    this.#slowMsLeft = Number.POSITIVE_INFINITY;
    await this.#judgeCovers(Number.POSITIVE_INFINITY);
    await this.#judgeSlow(Number.POSITIVE_INFINITY);
    while (this.#slow.length === 0 && (!isSound || !this.#sieve) && !this.#queue.isEmpty && !this.#isOver()) {
      this.#slow = this.#queue.take(SLICES.first);
      await this.#judgeSlow(Number.POSITIVE_INFINITY);
    }
  }

  get hasUntried(): boolean {
    return this.#queue.hasLeads || this.#queue.size + this.#slow.length > 0;
  }

  #isOver(): boolean {
    const { patch, isFlaky } = this.outcome;
    return patch !== undefined || isFlaky === true || timeLeftMs(this.#context) === 0;
  }

  /** Says whether the lab still works. */
  async #trySifting(): Promise<boolean> {
    try {
      await this.#siftAll();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (!this.#maySift()) return true;
      this.outcome.notes.push(`The quick trials stopped: ${error.message}`);
    }
    return this.#queue.isEmpty || !this.#maySift();
  }

  /** Sifting ends while there is still time to verify what it found. */
  get #sifting(): Context {
    const deadline = Math.max(this.#context.deadline - this.#means.judge.reserveMs, this.#siftsAtLeastUntil);
    return { ...this.#context, deadline };
  }

  #maySift(): boolean {
    return timeLeftMs(this.#sifting) > LAST_MS && !this.#isOver();
  }

  async #siftAll(): Promise<void> {
    const { quick } = this.#means;
    let size = SLICES.first;
    while (quick && !this.#queue.isEmpty && this.#maySift()) {
      const batch = this.#queue.take(quick.lab.batchSize);
      const control = controlFor(batch, quick.spectrum, this.#queue.newId());
      try {
        if (!control) return;
        await quick.lab.load([control, ...batch], this.#sifting);
        for (; batch.length > 0 && this.#maySift(); size *= SLICES.growth) {
          // A lab that answers nothing would be asked for ever.
          if (!(await this.#sift(batch, size, control))) return;
          const next = Math.min(batch[0]?.rank ?? Number.POSITIVE_INFINITY, this.#queue.bestRank);
          await this.#judgeCovers(next);
          const isLong = Date.now() - this.#began > LAST_MS && this.#foundAt === undefined;
          if (isLong && this.#means.mayOverlap) this.#means.judge.measureAgain();
          if (this.#covers().length === 0 && batch.length === 0) await this.#judgeSlow(next);
        }
      } finally {
        this.#queue.giveBack(batch);
      }
    }
  }

  /** Sifts the start of a batch, and takes from it the edits that got an answer. Says whether any did. */
  async #sift(batch: Option[], size: number, control: Candidate): Promise<boolean> {
    const [{ outcome }, sieve] = [this, this.#sieve as Sieve];
    this.#context.progress(`Trying edits: ${outcome.tried} so far`);
    const slice = batch.slice(0, size);
    const { menders, unswitchable, refuted } = await sieve.sift(slice, control, this.#sifting);
    const done = new Set([...refuted, ...unswitchable, ...slice.filter((option) => sieve.helpful.has(option))]);
    batch.splice(0, slice.length, ...slice.filter((option) => !done.has(option)));
    this.#slow.push(...unswitchable);
    outcome.tried += done.size - unswitchable.length;
    outcome.menders.push(...menders);
    outcome.flaky = [...sieve.flaky];
    outcome.isFlaky = outcome.flaky.length === this.#means.quick?.spectrum.failing.length;
    await this.#means.memory.add(refuted);
    return done.size > 0;
  }

  #covers(): Option[][] {
    const failing = this.#means.quick?.spectrum.failing.filter((test) => !this.outcome.flaky.includes(test)) ?? [];
    return coversOf(this.outcome.menders, failing).filter((cover) => !this.#judged.has(keyOf(cover)));
  }

  /** Verifies what the lab found, unless an edit that is still untried could be likelier. */
  async #judgeCovers(rival: number): Promise<void> {
    for (let [cover] = this.#covers(); cover && !this.#isOver(); [cover] = this.#covers()) {
      this.#foundAt ??= cover.length === 1 ? Date.now() : undefined;
      const hasWaited = this.#foundAt !== undefined && Date.now() - this.#foundAt > WAIT_MS;
      if (rankOf(cover) > rival && !(hasWaited && !cover[0]?.smell)) return;
      await this.#judgeSlow(rankOf(cover), ({ undoes }) => undoes !== undefined);
      if (this.#isOver()) return;
      const ruling = await this.#judge(cover, true);
      if (ruling.kind !== "refuted") continue;
      // A test that fails by chance can refute the right edit, and leave a worse one to win.
      this.outcome.refused ??= { option: cover[0] as Option, why: ruling.why };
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
      if (kind === "unfinished") this.#slow.push(option);
      else this.outcome.tried++;
      if (kind === "refuted") await this.#means.memory.add([option]);
    }
  }

  async #judge(options: Option[], isSifted: boolean): Promise<Ruling> {
    const { judge } = this.#means;
    this.#judged.add(keyOf(options));
    judge.dropFlaky(this.outcome.flaky);
    this.#context.progress(`Running the tests with ${count(options.length, "edit")} at line ${options[0]?.line}`);
    const ruling = await judge.rule(applied(options), { isSifted, steadyRuns: this.#sieve?.steadyRuns ?? 0 });
    if (ruling.kind === "verified") this.outcome.patch = { options, ran: ruling.ran };
    if (ruling.kind === "flaky") this.outcome.isFlaky = true;
    return ruling;
  }
}

function keyOf(options: readonly Option[]): string {
  return options.map(({ id }) => id).join();
}
