import type { Context } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import { isInside } from "../../system/roots.ts";

export interface QueueLimits {
  atOnce: number;
  waiting: number;
  waitMs: number;
}

interface Turn {
  folders: readonly string[];
  start(): void;
  refuse(reason: unknown): void;
}

/** First come, first served, but a call that waits for its project does not hold up those of other projects. */
export class Queue {
  readonly #running = new Set<Turn>();
  readonly #waiting = new Set<Turn>();
  readonly #noun: string;
  readonly #limits: QueueLimits;
  #closed: UserError | undefined;

  /** `noun` names the calls in a refusal. */
  constructor(noun: string, limits: QueueLimits) {
    this.#noun = noun;
    this.#limits = limits;
  }

  /** Waits for a place and for sole use of `folders`. Returns the function that gives both back. */
  async enter(folders: readonly string[], caller: Pick<Context, "signal" | "progress">): Promise<() => void> {
    const { signal } = caller;
    signal.throwIfAborted();
    if (this.#closed) throw this.#closed;
    const turn: Turn = { folders, start: () => {}, refuse: () => {} };
    const started = new Promise<void>((start, refuse) => Object.assign(turn, { start, refuse }));
    const leave = (): void => {
      this.#running.delete(turn);
      this.#waiting.delete(turn);
      this.#advance();
    };
    this.#waiting.add(turn);
    this.#advance();
    if (this.#running.has(turn)) return leave;

    const { atOnce, waiting, waitMs } = this.#limits;
    const refuse = (cause: string): void =>
      turn.refuse(new UserError(`The server is busy: ${cause}.`, "Nothing was started; call again later."));
    if (this.#waiting.size > waiting) refuse(`${waiting} ${this.#noun} are waiting, which is its limit`);
    else caller.progress(`Waiting for a turn: ${atOnce} ${this.#noun} go at once, and one in each project`);
    const timer = setTimeout(() => refuse(`this call got no turn in ${waitMs / 1000} seconds`), waitMs);
    const cancel = (): void => turn.refuse(signal.reason);
    signal.addEventListener("abort", cancel);
    try {
      await started;
      return leave;
    } catch (error) {
      leave();
      throw error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Refuses the calls that wait, and all later ones. */
  close(reason: UserError): void {
    this.#closed = reason;
    for (const turn of this.#waiting) turn.refuse(reason);
    this.#waiting.clear();
  }

  #advance(): void {
    const ahead = [...this.#running];
    for (const turn of this.#waiting) {
      if (this.#running.size >= this.#limits.atOnce) return;
      if (!ahead.some((other) => overlap(turn, other))) {
        this.#waiting.delete(turn);
        this.#running.add(turn);
        turn.start();
      }
      ahead.push(turn);
    }
  }
}

function overlap(one: Turn, other: Turn): boolean {
  return one.folders.some((a) => other.folders.some((b) => isInside(a, b) || isInside(b, a)));
}
