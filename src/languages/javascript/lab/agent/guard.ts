// Runs tests and hooks so that none can loop, wait or exit its way out of the batch.
import { performance } from "node:perf_hooks";
import * as timers from "node:timers";
import type { Effort, Stop } from "../protocol.ts";
import { log } from "./job.ts";
import { runtime } from "./runtime.ts";

// Fake timers replace all of these.
const { setImmediate, setInterval, clearInterval } = timers;
export const now = performance.now.bind(performance);
const { cpuUsage, memoryUsage } = process;

/** Waits are counted in ticks, which a busy machine stretches along with the work. */
const TICK_MS = 5;
const MEASURE_EVERY_MS = 10;
const ALIVE_EVERY_MS = 500;
const MAX_GROWTH = 600 * 2 ** 20;
/** Open channels, which end no wait by themselves. */
const PASSIVE = /^(?:Pipe|TTY|TCP(?:Server|Socket)?)Wrap$|^MessagePort$/;
const CRASHES = ["uncaughtException", "unhandledRejection"];

export interface Outcome {
  /** What went wrong first. */
  failure?: string;
  /** Absent where it was stopped. */
  effort?: Effort;
  stop?: Stop;
}

export type Body = (...args: never[]) => unknown;

function cpuMs(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

function describe(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? message : typeof error;
}

class Guard {
  #allowance: Effort = { fuel: 0, cpuMs: 0, waitMs: 0, idleMs: 0 };
  #failure: { error: unknown } | undefined;
  #stoppedFor: Stop | undefined;
  #start = { turns: 0, cpuMs: 0 };
  #step = { ...this.#start, spent: undefined as Stop | undefined };
  #waited = { waitMs: 0, idleMs: 0 };
  #last = { measured: 0, alive: 0, cpuMs: 0 };
  #maxMemory = 0;
  #abandon: (() => void) | undefined;

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  /** Takes over the process's last resorts, until the function that it returns is called. */
  watch(exiting: { exit: unknown }): () => void {
    const events: NodeJS.EventEmitter = process;
    const listeners = CRASHES.map((event) => events.listeners(event));
    for (const event of CRASHES) events.removeAllListeners(event).on(event, (error) => this.interrupt(error));
    const { exit } = exiting;
    exiting.exit = () => {
      const error = new Error("process.exit was called.");
      this.interrupt(error);
      throw error;
    };
    const ticker = setInterval(() => this.#tick(), TICK_MS);
    this.#maxMemory = memoryUsage.rss() + MAX_GROWTH;
    runtime.check = () => this.#check();
    return () => {
      clearInterval(ticker);
      exiting.exit = exit;
      for (const [at, event] of CRASHES.entries()) {
        events.removeAllListeners(event);
        for (const listener of listeners[at] ?? []) events.on(event, listener as () => void);
      }
    };
  }

  /** Measures one test with its hooks. Each of its steps gets the whole allowance, so that it can clean up. */
  async measure(allowance: Effort, work: () => Promise<void>): Promise<Outcome> {
    // A runaway that was stopped for its time may have left as much garbage as one that was stopped for memory.
    if (this.#stoppedFor) this.#maxMemory = Math.max(this.#maxMemory, memoryUsage.rss() + MAX_GROWTH / 2);
    this.#allowance = allowance;
    this.#failure = undefined;
    this.#stoppedFor = undefined;
    this.#waited = { waitMs: 0, idleMs: 0 };
    this.#start = { turns: runtime.turns, cpuMs: cpuMs() };
    await work();
    // Rejections that nobody handles come to light here, and not in the next test.
    await new Promise((resolve) => setImmediate(resolve));
    runtime.checkAt = Number.POSITIVE_INFINITY;
    const effort = { fuel: runtime.turns - this.#start.turns, cpuMs: cpuMs() - this.#start.cpuMs, ...this.#waited };
    return { failure: this.#described(), effort: this.#stoppedFor ? undefined : effort, stop: this.#stoppedFor };
  }

  #described(): string | undefined {
    return this.#failure && describe(this.#failure.error);
  }

  /** Gives what the work gives. Where that fails or is given up, the test has failed, and nothing is thrown. */
  step(work: () => unknown): Promise<unknown> {
    this.#step = { turns: runtime.turns, cpuMs: this.#stoppedFor ? cpuMs() : this.#start.cpuMs, spent: undefined };
    runtime.checkAt = runtime.turns + 1;
    return new Promise((resolve) => {
      const abandon = (): void => settle(undefined);
      const settle = (value: unknown): void => {
        if (this.#abandon === abandon) this.#abandon = undefined;
        resolve(value);
      };
      this.#abandon = abandon;
      (async () => work())().then(settle, (error) => this.#abandon === abandon && this.interrupt(error));
    });
  }

  /** A step for a function that takes a `done` callback after `args`, if it has a parameter for one. */
  call(body: Body, self: unknown, args: unknown[] = []): Promise<unknown> {
    if (body.length <= args.length) return this.step(() => Reflect.apply(body, self, args));
    return this.step(
      () =>
        new Promise((resolve, reject) => {
          const done = (error?: unknown): void => (error ? reject(error) : resolve(undefined));
          Promise.resolve(Reflect.apply(body, self, [...args, done])).catch(reject);
        }),
    );
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
  }

  interrupt(error: unknown): void {
    this.fail(error);
    this.#abandon?.();
  }

  #stop(reason: Stop): Error {
    const error = new Error("The test was stopped as a runaway.");
    this.#stoppedFor ??= reason;
    this.interrupt(error);
    return error;
  }

  /** Goes on throwing for the rest of the step, since the code may catch it. */
  #check(): void {
    const step = this.#step;
    step.spent ??= runtime.turns - step.turns > this.#allowance.fuel ? "fuel" : this.#limitPassed();
    if (step.spent) throw this.#stop(step.spent);
  }

  #limitPassed(): Stop | undefined {
    const time = now();
    if (time - this.#last.measured < MEASURE_EVERY_MS) return undefined;
    this.#last.measured = time;
    if (time - this.#last.alive > ALIVE_EVERY_MS) {
      this.#last.alive = time;
      log({ type: "alive" });
    }
    if (cpuMs() - this.#step.cpuMs > this.#allowance.cpuMs) return "time";
    if (memoryUsage.rss() <= this.#maxMemory) return undefined;
    // The garbage of a runaway stays for a while, and must not fail the next test.
    this.#maxMemory += MAX_GROWTH / 2;
    return "memory";
  }

  #tick(): void {
    if (!this.#abandon) return;
    const used = cpuMs();
    // Work on other threads, such as hashing, is no listed resource.
    const isWorking = used - this.#last.cpuMs > TICK_MS / 3;
    this.#last.cpuMs = used;
    const active = process.getActiveResourcesInfo().filter((kind) => !PASSIVE.test(kind));
    const kind = isWorking || active.length > 1 ? "waitMs" : "idleMs";
    this.#waited[kind] += TICK_MS;
    const overdue = kind === "idleMs" ? "idle" : "time";
    const reason = this.#waited[kind] > this.#allowance[kind] ? overdue : this.#limitPassed();
    if (!reason) return;
    this.#waited[kind] = 0;
    this.#stop(reason);
  }
}

export const guard = new Guard();
