// Gets one job done, over as many starts of the runner as its crashes take.
import { appendFile, type FileHandle, mkdtemp, open, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, timeLeftMs, unhurried } from "../../../model/context.ts";
import type { Workshop } from "../../../model/repair.ts";
import type { Launcher } from "./launch.ts";
import {
  type Begun,
  type Entry,
  JOB_VARIABLE,
  type Job,
  nextJobFile,
  parseEntries,
  placeOf,
  type Stop,
} from "./protocol.ts";
import type { Residents, Runner } from "./residents.ts";

const POLL_MS = 15;
/** The agent speaks twice a second, unless it is stuck where no fuel burns, as in a regex. */
const SILENCE_MS = 2500;
/** With less than this share of the time left, a new start is worth it for the failing tests' sake. */
const HURRY = 0.6;
const OUT_OF_MEMORY = /out of memory/i;

type Ending = "done" | "over" | "stuck" | "overtaken";

export interface Client {
  readonly job: Omit<Job, "log" | "files">;
  /** The test files with work left, in order. Undefined stands for the whole project. */
  files(): string[] | undefined;
  /** The files that should go first, as far as they are known by now. */
  urgent?(): string[];
  take(entry: Entry): void;
  /** How long a test may rightly keep its process busy. */
  patienceMs(begun: Begun): number;
  /** What to note for a test that took its process with it. */
  lost(begun: Begun, stop?: Stop): Entry;
}

export class Session {
  readonly #workshop: Workshop;
  readonly #launcher: Launcher;
  readonly #client: Client;
  readonly #context: Context;
  readonly #served = new Set<string>();
  readonly #residents: Residents | undefined;
  readonly #hurryAtMs: number;
  #urgent: string[] = [];
  #starts = 0;
  /** When a resident was given a job that it has not answered yet. */
  #calledAt: number | undefined;
  #log = "";
  #offset = 0;
  #begun: Begun | undefined;
  #heardAt = 0;
  /** The end of the runner's last error output. */
  said = "";

  constructor(workshop: Workshop, launcher: Launcher, client: Client, context: Context, residents?: Residents) {
    this.#workshop = workshop;
    this.#launcher = launcher;
    this.#client = client;
    this.#context = context;
    this.#residents = residents;
    this.#hurryAtMs = timeLeftMs(context) * HURRY;
  }

  async run(): Promise<void> {
    const folder = await mkdtemp(join(this.#workshop.scratch, "job-"));
    this.#log = join(folder, "log.jsonl");
    const reader = await open(this.#log, "a+");
    try {
      while (timeLeftMs(this.#context) > 0 && (await this.#start(folder, reader)));
    } finally {
      await reader.close();
    }
  }

  #filesLeft(): string[] | undefined {
    return this.#client.files()?.filter((file) => !this.#served.has(file));
  }

  /** Whether another start may get further. */
  async #start(folder: string, reader: FileHandle): Promise<boolean> {
    const left = this.#filesLeft();
    if (left?.length === 0) return false;
    const resident = this.#residents?.take(left ?? []);
    if (resident) return this.#resume(resident, reader);
    const staying = this.#residents?.filesFor(left ?? []);
    const files = staying ?? (this.#launcher.isPerFile ? left?.slice(0, 1) : left) ?? [];
    const jobFile = join(folder, `job-${this.#starts++}.json`);
    await writeFile(jobFile, this.#jobFor(files, staying !== undefined));
    const servedBefore = this.#served.size;
    for (const command of await this.#launcher.commands(files, this.#context)) {
      const env = { ...command.env, [JOB_VARIABLE]: jobFile };
      const helper = this.#workshop.start({ ...command, env }, () => {}, unhurried(this.#context));
      const ending = await this.#watch({ helper, jobFile, files }, staying !== undefined, reader);
      if (ending === "overtaken" || (await this.#noteLoss(ending, reader))) return true;
    }
    // What a start that came to its end did not serve does not load.
    for (const file of files) this.#served.add(file);
    return left !== undefined && this.#served.size > servedBefore;
  }

  /** What it leaves undone goes to a new runner. */
  async #resume(runner: Runner, reader: FileHandle): Promise<true> {
    await writeFile(runner.jobFile, this.#jobFor(runner.files, true));
    await rename(runner.jobFile, nextJobFile(runner.jobFile));
    this.#calledAt = Date.now();
    await this.#noteLoss(await this.#watch(runner, true, reader), reader);
    this.#calledAt = undefined;
    return true;
  }

  #jobFor(files: readonly string[], stays: boolean): string {
    this.#urgent = this.#client.urgent?.() ?? [];
    const order = this.#filesLeft()?.filter((file) => files.includes(file)) ?? this.#urgent;
    return JSON.stringify({ ...this.#client.job, log: this.#log, files: order, stays } satisfies Job);
  }

  async #noteLoss(ending: Ending, reader: FileHandle): Promise<boolean> {
    if (!this.#begun || timeLeftMs(this.#context) === 0) return false;
    const stop = ending === "stuck" ? "time" : OUT_OF_MEMORY.test(this.said) ? "memory" : undefined;
    await appendFile(this.#log, `\n${JSON.stringify(this.#client.lost(this.#begun, stop))}\n`);
    await this.#read(reader);
    return true;
  }

  async #watch(runner: Runner, stays: boolean, reader: FileHandle): Promise<Ending> {
    const { helper, files } = runner;
    const exit = helper.exited.then((): Ending => "over");
    let ending: Ending | undefined;
    try {
      while (!ending) {
        ending = await Promise.race([exit, sleep(POLL_MS, undefined)]);
        await this.#read(reader);
        this.#context.signal.throwIfAborted();
        ending ??= this.#endingFor(files);
      }
    } finally {
      if (stays && ending === "done") this.#residents?.keep(runner);
      else {
        helper.kill();
        this.said = await helper.exited;
      }
    }
    await this.#read(reader);
    if (ending === "overtaken") this.#begun = undefined;
    return ending;
  }

  #endingFor(files: readonly string[]): Ending | undefined {
    if (files.length > 0 && !this.#filesLeft()?.some((file) => files.includes(file))) return "done";
    if (timeLeftMs(this.#context) === 0) return "over";
    if (this.#calledAt !== undefined && Date.now() - this.#calledAt > SILENCE_MS) return "over";
    if (this.#begun && Date.now() - this.#heardAt > SILENCE_MS + this.#client.patienceMs(this.#begun)) return "stuck";
    return this.#isOvertaken() ? "overtaken" : undefined;
  }

  /** Files have become urgent since the start, and the time may be up before their turn. */
  #isOvertaken(): boolean {
    if (timeLeftMs(this.#context) > this.#hurryAtMs || this.#urgent.length > 0 || !this.#begun) return false;
    const waiting = this.#client.urgent?.().filter((file) => !this.#served.has(file)) ?? [];
    return waiting.length > 0 && !waiting.includes(placeOf(this.#begun.key).file);
  }

  async #read(reader: FileHandle): Promise<void> {
    const buffer = Buffer.alloc((await reader.stat()).size - this.#offset);
    await reader.read(buffer, 0, buffer.length, this.#offset);
    const whole = buffer.lastIndexOf("\n") + 1;
    this.#offset += whole;
    for (const entry of parseEntries(buffer.toString("utf8", 0, whole))) {
      this.#heardAt = Date.now();
      this.#calledAt = undefined;
      if (entry.type === "begun") this.#begun = entry;
      else if (entry.type === "tried" || entry.type === "traced") this.#begun = undefined;
      else if (entry.type === "served") this.#served.add(entry.file);
      this.#client.take(entry);
    }
  }
}
