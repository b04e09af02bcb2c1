import timers from "node:timers";
import timerPromises from "node:timers/promises";
import { obstruct, state } from "./state.ts";

/** The longest that a written test may really wait. */
const PATIENCE_MS = 100;

const { setImmediate: immediately, setTimeout: later } = timers;
const tick = (): Promise<void> => new Promise((resolve) => immediately(resolve));

interface Timer {
  due: number;
  every?: number;
  fire(): void;
}

const pending = new Set<Timer>();
let elapsed = 0;

/** Timers run on a clock of ours, so that waiting costs the search nothing and none outlives its case. */
export function virtualiseTimers(): void {
  const schedule =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => void, delay = 0, ...args: unknown[]): object => {
      const wait = Math.max(1, Number(delay) || 0);
      const timer = { due: elapsed + wait, every: repeats ? wait : undefined, fire: () => callback(...args) };
      const handle = Object.assign(timer, { ref: () => handle, unref: () => handle, refresh: (): object => handle });
      pending.add(handle);
      return handle;
    };
  const cancel = (timer: Timer): void => void pending.delete(timer);
  const virtual = {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    clearTimeout: cancel,
    clearInterval: cancel,
  };
  Object.assign(globalThis, virtual);
  Object.assign(timers, virtual);
  Object.assign(timerPromises, {
    setTimeout: (delay: number, value: unknown) => new Promise((resolve) => virtual.setTimeout(resolve, delay, value)),
  });
}

export function resetTimers(): void {
  pending.clear();
  elapsed = 0;
}

/** Lets work that a case started, and did not wait for, show itself. */
export async function drain(): Promise<void> {
  await tick();
  if (pending.size > 0) obstruct("waits", "leaves a timer running");
}

/** Awaits a promise, firing timers as needed. It gives up, with undefined, on one that takes too long. */
export async function settle(
  promise: PromiseLike<unknown>,
  limitMs = PATIENCE_MS,
): Promise<PromiseSettledResult<unknown> | undefined> {
  let outcome: PromiseSettledResult<unknown> | undefined;
  void Promise.allSettled([promise]).then(([settled]) => {
    outcome = settled;
  });
  for (let idle = 0; idle < limitMs + 5; ) {
    await (idle < 5 ? tick() : new Promise((resolve) => later(resolve, 1)));
    if (outcome) return outcome;
    // An error that nothing handles has ended the work, so no answer will come.
    if (idle >= 5 && state.obstacle?.kind === "crash") return undefined;
    const [next] = [...pending].sort((a, b) => a.due - b.due);
    if (!next) {
      idle++;
      continue;
    }
    if (next.due > limitMs) {
      obstruct("waits", `waits for a timer of more than ${limitMs} ms`);
      return undefined;
    }
    elapsed = next.due;
    if (next.every) next.due += next.every;
    else pending.delete(next);
    next.fire();
  }
  obstruct("waits", "returns a promise that does not settle", true);
  return undefined;
}
