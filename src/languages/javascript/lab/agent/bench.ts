// Runs any test of one file, any number of times, each time from the state that its runner would give it.
import type { Effort } from "../protocol.ts";
import { guard, now, type Outcome } from "./guard.ts";
import { Memory } from "./memory.ts";
import { runtime } from "./runtime.ts";

/** A suite that has hooks for all its tests. They run as steps of the guard. */
export interface Group {
  enter(): Promise<void>;
  leave(): Promise<void>;
}

export interface Case {
  titles: string[];
  /** Outermost first. */
  groups: Group[];
  /** Runs the test and its own hooks, as steps of the guard. */
  run(): Promise<"skipped" | undefined>;
}

/** A test file as its runner has loaded it. */
export interface Loaded {
  file: string;
  cases: Case[];
  /** The global object of its tests. */
  global: typeof globalThis;
  /** Notes how mocks and timers are set, and returns a function that sets them so again and forgets their calls. */
  saveMocks?(): () => void;
}

export interface Result extends Outcome {
  isSkipped: boolean;
}

interface Open {
  group: Group;
  hits: number[];
  sites: Set<number>;
  /** The state after its hooks, where they are too slow to run for each test. */
  restore?: () => void;
}

const SLOW_HOOKS_MS = 15;
/** Hooks that were slow only the first time, as the code was cold, get a second chance. */
const TRIES_TO_BE_QUICK = 2;
const HOOK_ALLOWANCE: Effort = { fuel: 1e9, cpuMs: 10_000, waitMs: 10_000, idleMs: 2000 };

export class Bench {
  readonly #loaded: Loaded;
  readonly #open: Open[] = [];
  readonly #slowEntries = new Map<Group, number>();
  readonly #restoreStart: (isLast?: boolean) => void;
  readonly #timers = new Set<unknown>();
  readonly #unwatchTimers: () => void;
  readonly #clearTimer: (timer: never) => void;
  /** The index of the test that would follow in an unbroken run from the file's start. */
  #next: number | undefined;
  /** No test has run since the state was put back. */
  #isFresh = false;

  constructor(loaded: Loaded) {
    this.#loaded = loaded;
    this.#clearTimer = loaded.global.clearTimeout;
    this.#unwatchTimers = watchTimers(loaded.global, this.#timers);
    this.#restoreStart = this.#save();
  }

  /** Switches to a candidate, or with 0 to the code as it is. */
  async select(candidate: number, site: number): Promise<void> {
    const isAffected = ({ sites }: Open): boolean => sites.has(site) || sites.has(runtime.site);
    await this.#leaveFrom(this.#open.findIndex(isAffected));
    Object.assign(runtime, { on: candidate, site });
    this.#next = undefined;
  }

  async runAlone(index: number, allowance: Effort): Promise<Result> {
    await this.#reset(index);
    return this.#run(index, allowance);
  }

  /** Runs a test after all that come before it. */
  async runInTurn(index: number, allowanceOf: (index: number) => Effort): Promise<Result> {
    let at = this.#next ?? Number.POSITIVE_INFINITY;
    if (at > index) {
      await this.#leaveFrom(0);
      await this.#reset(0);
      at = 0;
    }
    for (; at < index; at++) await this.#run(at, allowanceOf(at));
    const result = await this.#run(index, allowanceOf(index));
    this.#next = index + 1;
    return result;
  }

  async close(): Promise<void> {
    await this.#leaveFrom(0);
    await this.select(0, -1);
    this.#restoreStart(true);
    this.#unwatchTimers();
  }

  #save(): (isLast?: boolean) => void {
    const { global, saveMocks } = this.#loaded;
    const memory = new Memory(runtime.keepers, [global.console, global.Math, global.Date, global.process.env]);
    const restoreMocks = saveMocks?.();
    return (isLast) => {
      restoreMocks?.();
      memory.restore(isLast);
    };
  }

  async #reset(index: number): Promise<void> {
    const { groups } = this.#loaded.cases[index] as Case;
    const foreign = this.#open.findIndex(({ group }, at) => group !== groups[at]);
    await this.#leaveFrom(foreign);
    await this.#leaveFrom(this.#open.findLastIndex(({ restore }) => restore) + 1);
    (this.#open.at(-1)?.restore ?? this.#restoreStart)();
    this.#next = undefined;
    this.#isFresh = true;
  }

  async #run(index: number, allowance: Effort): Promise<Result> {
    const test = this.#loaded.cases[index] as Case;
    await this.#leaveFrom(this.#open.findIndex(({ group }, at) => group !== test.groups[at]));
    runtime.hits = new Set(this.#open.flatMap(({ hits }) => hits));
    runtime.isReached = this.#open.some(({ sites }) => sites.has(runtime.site));
    let isSkipped = false;
    const outcome = await guard.measure(allowance, async () => {
      if (this.#isFresh) await this.#renew();
      for (const group of test.groups.slice(this.#open.length)) if (!guard.hasFailed) await this.#enter(group);
      this.#isFresh = false;
      this.#timers.clear();
      if (!guard.hasFailed) isSkipped = (await test.run()) === "skipped";
    });
    // A test that fails does not get to stop its timers.
    if (outcome.failure !== undefined) for (const timer of this.#timers) this.#clearTimer(timer as never);
    return { ...outcome, isSkipped };
  }

  async #renew(): Promise<void> {
    if (runtime.renewals.length === 0) return;
    await guard.step(() => {
      for (const renew of runtime.renewals) renew();
    });
  }

  async #enter(group: Group): Promise<void> {
    const sites = new Set<number>();
    const start = now();
    runtime.passedSites = sites;
    await group.enter();
    runtime.passedSites = undefined;
    const slowEntries = now() - start > SLOW_HOOKS_MS ? (this.#slowEntries.get(group) ?? 0) + 1 : 0;
    this.#slowEntries.set(group, slowEntries);
    const lasts = this.#isFresh && !guard.hasFailed && slowEntries >= TRIES_TO_BE_QUICK && !sites.has(runtime.site);
    this.#open.push({ group, sites, hits: [...runtime.hits], restore: lasts ? this.#save() : undefined });
  }

  /** Leaves the open groups from that depth on. -1 leaves none. */
  async #leaveFrom(depth: number): Promise<void> {
    if (depth < 0) return;
    for (const { group } of this.#open.splice(depth).reverse()) await guard.measure(HOOK_ALLOWANCE, group.leave);
  }
}

/** Adds the timers that tests set to `timers`, until the function that it returns is called. */
function watchTimers(global: typeof globalThis, timers: Set<unknown>): () => void {
  const real = { setTimeout: global.setTimeout, setInterval: global.setInterval };
  for (const [name, set] of Object.entries(real)) {
    const apply = (target: typeof set, self: unknown, args: unknown[]): unknown => {
      const timer: unknown = Reflect.apply(target, self, args);
      timers.add(timer);
      return timer;
    };
    if (set) Reflect.set(global, name, new Proxy(set, { apply }));
  }
  return () => Object.assign(global, real);
}
