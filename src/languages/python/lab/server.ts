import { writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { type Context, timeLeftMs, unhurried } from "../../../model/context.ts";
import { UserError } from "../../../model/errors.ts";
import type { Helper, Workshop } from "../../../model/repair.ts";
import { assetPath } from "../../../system/assets.ts";

export interface Limits {
  cpuMs: number;
  wallMs: number;
}

/** Lines from `start` up to `end`, counted from 0, and their new text. */
export interface Change {
  patient: number;
  start: number;
  end: number;
  text: string;
  whole?: string;
}

export interface Entry {
  key: string;
  id?: number;
  change?: Change;
}

/** Tests for one fork, under the first one's change, until a crash, a limit, or the first failure beyond `spare`. */
export interface Job {
  tests: (Entry & Limits)[];
  /** The entries are one test under many changes instead. All of them run, in as few forks as is safe. */
  isSeries?: boolean;
  spare: number;
  until: number;
  /** The CPU time for setting up one fixture that tests share. */
  fixtureMs: number;
  /** The CPU milliseconds for which each test's lines are noted. */
  traces?: number;
  /** What a cold server collects. */
  files?: string[];
}

/** What the server should do once, since each fork would do it again. */
export interface Settling {
  modules: string[];
  /** The test whose shared fixtures took longest, where that was long. */
  costly?: Entry & Limits;
}

/** The change does not compile, or acts only if its module is imported anew. */
export type Excuse = "invalid" | "import";

export interface Result extends Limits {
  type: "test";
  key: string;
  id?: number | null;
  outcome: "passed" | "failed" | "skipped" | "overran" | "stalled" | Excuse;
  /** In a series, how the test failed, unless it left something behind. */
  sign?: string | null;
  /** By the number of the patient. */
  lines?: Record<string, number[]>;
  fixtureMs?: number;
  spawns?: boolean;
  /** It was stopped within one long call of a patient. */
  isLooping?: boolean;
  /** It ran out of memory. */
  isFull?: boolean;
  imports?: string[];
}

export interface Ending {
  type: "ready" | "done";
  tests?: [key: string, suite: string, name: string, file: string][];
  cpuMs?: number;
  loaded?: number[];
  /** Where the server now holds the session's fixtures, the lines that they ran, by the number of the patient. */
  prepared?: Record<string, number[]> | null;
}

/** It has no ending where the deadline came first. */
export interface Answer {
  results: Result[];
  ending?: Ending;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** The plug-in in `testloop_lab`, within a pytest that the project's own runner has planned. */
export class Server {
  private helper?: Helper;
  /** Answers come in the order of their requests, those that were given up included. */
  private readonly waiting: { results: Result[]; end(ending: Ending): void }[] = [];
  private death?: UserError;
  private onDeath?: (error: UserError) => void;

  async start(workshop: Workshop, isCold: boolean, context: Context): Promise<Answer> {
    const [command] = (await workshop.plan({ paths: workshop.testFiles }, context)).commands;
    if (!command) throw new UserError("pytest has no tests to run here.");
    const place = join(workshop.scratch, isCold ? "cold" : "warm");
    const patients = workshop.patients.map(({ path, text }) => ({
      path: workshop.locate(path),
      lines: text.split(/\r\n?|\n/).length,
    }));
    await writeFile(`${place}.json`, JSON.stringify({ patients, isCold }));
    const env = {
      ...command.env,
      PYTHONPATH: [command.env?.PYTHONPATH, assetPath("languages/python/lab")].filter(Boolean).join(delimiter),
      // The names of tests that take their parameters from a set must be the same for each server.
      PYTHONHASHSEED: /^\d+$/.exec(command.env?.PYTHONHASHSEED ?? process.env.PYTHONHASHSEED ?? "")?.[0] ?? "0",
      TESTLOOP_PYTEST: undefined,
      TESTLOOP_LAB: `${place}.json`,
    };
    const args = [...command.args, "-p", "testloop_lab", "--assert=plain", "--tb=line", `--basetemp=${place}`];
    this.helper = workshop.start({ ...command, args, env }, (line) => this.read(line), unhurried(context));
    void this.helper.exited.then((output) => {
      this.death = new UserError(`pytest ended while it tried changes: ${output.trim().slice(-600)}`);
      this.onDeath?.(this.death);
    });
    return this.answer(context);
  }

  async ask(request: Job | Settling, context: Context): Promise<Answer> {
    if (this.death) throw this.death;
    this.helper?.send(JSON.stringify(request));
    return this.answer(context);
  }

  private async answer(context: Context): Promise<Answer> {
    const results: Result[] = [];
    let timer: NodeJS.Timeout | undefined;
    const ending = await new Promise<Ending | undefined>((end, reject) => {
      this.waiting.push({ results, end });
      this.onDeath = reject;
      timer = setTimeout(() => end(undefined), Math.min(MAX_TIMER_MS, timeLeftMs(context)));
    }).finally(() => {
      clearTimeout(timer);
      context.signal.throwIfAborted();
    });
    return { results: [...results], ending };
  }

  private read(line: string): void {
    // The interpreter's own start-up files may print before the plug-in takes the stream.
    if (!line.startsWith('{"type": ')) return;
    const reply = JSON.parse(line) as Result | Ending;
    if (reply.type === "test") this.waiting[0]?.results.push(reply);
    else this.waiting.shift()?.end(reply);
  }
}
