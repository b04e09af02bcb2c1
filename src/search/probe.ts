import {
  type Observation,
  PROBE_LOADING,
  PROBE_MARK,
  PROBE_WORLD_VARIABLE,
  type ProbeGreeting,
  type ProbeRequest,
} from "../model/case.ts";
import { type Context, timeLeftMs } from "../model/context.ts";
import type { Command } from "../model/project.ts";
import { clip } from "../model/text.ts";
import { type Child, startCommand } from "../system/process.ts";

/** Fuel ends ordinary loops at once. These limits are for what fuel cannot see, such as a runaway regex. */
const LOAD_LIMIT_MS = 10_000;
const CASE_LIMIT_MS = 1500;
/** Both limits are this much longer where a framework has to load and to run each case. */
const COSTLY_LEEWAY = 6;
const COSTLY_BATCH = 2;
/** A batch may run this far over its time, since a probe that is cut off must start and warm up again. */
const GRACE_MS = 400;
const MAX_LINE = 4 * 1024 * 1024;

/** Time zones on both sides of the date line, and locales that spell numbers and letters in other ways. */
const WORLDS = [
  { TZ: "UTC", LC_ALL: "en_US.UTF-8" },
  { TZ: "Pacific/Kiritimati", LC_ALL: "de_DE.UTF-8" },
  { TZ: "America/St_Johns", LC_ALL: "tr_TR.UTF-8" },
] as const;
export type World = 0 | 1 | 2;

type Silence = { silence: "timeout" | "exit" };

/** A long-lived process that executes cases. One that hangs or dies is blamed on its case, and replaced. */
export class Probe {
  readonly #command: Command;
  readonly #context: Context;
  readonly #leeway: number;
  #child: Child | undefined;
  #lines: string[] = [];
  #noise = "";
  #stalled: ProbeRequest | undefined;
  #hasHung = false;
  #wake: () => void = () => {};
  #warming: Promise<unknown> = Promise.resolve();

  constructor(command: Command, context: Context, world: World = 0, isCostly = false) {
    this.#leeway = isCostly ? COSTLY_LEEWAY : 1;
    const own = Object.entries(command.env ?? {}).map(([name, value]) => [
      name,
      value === `$${PROBE_WORLD_VARIABLE}` ? String(world) : value,
    ]);
    this.#command = {
      ...command,
      env: { ...Object.fromEntries(own), ...WORLDS[world], [PROBE_WORLD_VARIABLE]: String(world) },
    };
    this.#context = context;
  }

  /** Starts it in the background, so that it is ready when it is needed. */
  warm(): void {
    this.#warming = this.start().then(
      (greeting) => ("failed" in greeting ? this.#end() : undefined),
      () => {},
    );
  }

  async start(): Promise<ProbeGreeting> {
    await this.#end();
    this.#lines = [];
    this.#noise = "";
    let partial = "";
    const child = startCommand(this.#command, this.#context, (text, stream) => {
      if (stream === "stderr") {
        this.#noise = (this.#noise + text).slice(-4000);
        return;
      }
      const lines = (partial + text).split("\n");
      partial = (lines.pop() ?? "").slice(-MAX_LINE);
      for (const line of lines) {
        const mark = line.indexOf(PROBE_MARK);
        if (mark >= 0) this.#lines.push(line.slice(mark + PROBE_MARK.length));
      }
      this.#wake();
    });
    this.#child = child;
    void child.exited.then(({ startError }) => {
      this.#noise += startError ?? "";
      if (this.#child === child) this.#child = undefined;
      this.#wake();
    });
    const limit = Math.min(LOAD_LIMIT_MS * this.#leeway, timeLeftMs(this.#context));
    const greeting = await this.#next<ProbeGreeting>(limit);
    if (!("silence" in greeting)) return greeting;
    await this.#end();
    return greeting.silence === "timeout" || timeLeftMs(this.#context) === 0
      ? { failed: { kind: "hang", detail: `did not finish within ${Math.ceil(limit / 1000)} s` } }
      : { failed: { kind: "crash", detail: this.#lastWords() } };
  }

  /** An observation for each request, in order. The list stops short when `until` passes or the probe will not start. */
  async run(requests: readonly ProbeRequest[], until = this.#context.deadline): Promise<Observation[]> {
    await this.#warming;
    const seen: Observation[] = [];
    while (seen.length < requests.length && Date.now() < until) {
      if (!this.#child && "failed" in (await this.start())) break;
      // A costly probe gets a few at a time, so that it need not be cut off and load again when time is up.
      const end = this.#leeway > 1 ? Math.min(requests.length, seen.length + COSTLY_BATCH) : requests.length;
      this.#child?.stdin.write(`${JSON.stringify(requests.slice(seen.length, end))}\n`);
      while (seen.length < end) {
        const answer = await this.#next<Observation>(CASE_LIMIT_MS * this.#leeway);
        const silent = "silence" in answer;
        if (!silent) seen.push(answer);
        else if (timeLeftMs(this.#context) > 0 && this.#isToBlame(requests[seen.length], answer))
          seen.push(this.#blame(answer));
        if (silent || (this.#leeway === 1 && seen.length < end && Date.now() >= until + GRACE_MS)) {
          await this.#end();
          break;
        }
      }
    }
    return seen;
  }

  async stop(): Promise<void> {
    await this.#end();
    await this.#warming;
    await this.#end();
  }

  async #end(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    child?.kill();
    await child?.exited;
  }

  async #next<T>(limitMs: number): Promise<T | Silence> {
    let expired = false;
    while (this.#lines.length === 0 && this.#child && !expired) {
      await new Promise<void>((resolve) => {
        // If this process was the one that stalled, the answer is waiting in the pipe: look once more.
        const timer = setTimeout(() => setImmediate(expire), limitMs);
        const expire = (): void => {
          expired = true;
          resolve();
        };
        this.#wake = () => {
          if (this.#lines.length === 0 && this.#child) return;
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.#context.signal.throwIfAborted();
    const line = this.#lines.shift();
    if (line === PROBE_LOADING) return this.#next(Math.min(LOAD_LIMIT_MS, timeLeftMs(this.#context)));
    return line === undefined ? { silence: this.#child ? "timeout" : "exit" } : (JSON.parse(line) as T);
  }

  /** A busy machine can stall any case. So until one has run out of time twice, each that does is run again. */
  #isToBlame(request: ProbeRequest | undefined, { silence }: Silence): boolean {
    if (silence === "exit" || request?.mutant !== undefined) return true;
    this.#hasHung ||= this.#stalled === request;
    this.#stalled = request;
    return this.#hasHung;
  }

  #blame({ silence }: Silence): Observation {
    const detail =
      silence === "timeout"
        ? `does not return within ${(CASE_LIMIT_MS * this.#leeway) / 1000} s`
        : `ends the process: ${this.#lastWords()}`;
    return { hits: [], steps: [], facts: [], hints: [], obstacle: { kind: "hang", detail, slow: true } };
  }

  #lastWords(): string {
    const lines = this.#noise.split("\n").filter((line) => line.trim() !== "");
    return clip(
      lines.find((line) => /error|fatal|panic|failed/i.test(line)) ?? lines.at(-1) ?? "it left no message",
      300,
    );
  }
}
