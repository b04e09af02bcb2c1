// Gets one job done, over as many starts of the runner as its crashes take.
import { appendFile, type FileHandle, mkdtemp, open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import type { Command } from "../../../model/project.ts";
import type { Workshop } from "../../../model/repair.ts";
import type { Launcher } from "./launch.ts";
import { type Begun, type Entry, JOB_VARIABLE, type Job, parseEntries } from "./protocol.ts";

const POLL_MS = 25;
/** The agent speaks twice a second, unless it is stuck where no fuel burns, as in a regex. */
const SILENCE_MS = 2500;

export interface Client {
  readonly job: Omit<Job, "log" | "files">;
  /** The test files with work left, in order. Undefined stands for the whole project. */
  files(): string[] | undefined;
  take(entry: Entry): void;
  /** How long a test may rightly keep its process busy. */
  patienceMs(begun: Begun): number;
  /** What to note for a test that took its process with it. */
  lost(begun: Begun): Entry;
}

export class Session {
  readonly #workshop: Workshop;
  readonly #launcher: Launcher;
  readonly #client: Client;
  readonly #context: Context;
  readonly #served = new Set<string>();
  #log = "";
  #offset = 0;
  #begun: Begun | undefined;
  #heardAt = 0;
  /** The end of the runner's last error output. */
  said = "";

  constructor(workshop: Workshop, launcher: Launcher, client: Client, context: Context) {
    this.#workshop = workshop;
    this.#launcher = launcher;
    this.#client = client;
    this.#context = context;
  }

  async run(): Promise<void> {
    const folder = await mkdtemp(join(this.#workshop.scratch, "job-"));
    this.#log = join(folder, "log.jsonl");
    const reader = await open(this.#log, "a+");
    try {
      while (timeLeftMs(this.#context) > 0 && (await this.#start(join(folder, "job.json"), reader)));
    } finally {
      await reader.close();
    }
  }

  #filesLeft(): string[] | undefined {
    return this.#client.files()?.filter((file) => !this.#served.has(file));
  }

  /** Whether another start may get further. */
  async #start(jobFile: string, reader: FileHandle): Promise<boolean> {
    const left = this.#filesLeft();
    if (left?.length === 0) return false;
    const files = (this.#launcher.isPerFile ? left?.slice(0, 1) : left) ?? [];
    await writeFile(jobFile, JSON.stringify({ ...this.#client.job, log: this.#log, files } satisfies Job));
    const servedBefore = this.#served.size;
    for (const command of await this.#launcher.commands(files, this.#context)) {
      await this.#watch({ ...command, env: { ...command.env, [JOB_VARIABLE]: jobFile } }, files, reader);
      if (!this.#begun || timeLeftMs(this.#context) === 0) continue;
      await appendFile(this.#log, `\n${JSON.stringify(this.#client.lost(this.#begun))}\n`);
      await this.#read(reader);
      return true;
    }
    // What a start that came to its end did not serve does not load.
    for (const file of files) this.#served.add(file);
    return left !== undefined && this.#served.size > servedBefore;
  }

  async #watch(command: Command, files: readonly string[], reader: FileHandle): Promise<void> {
    const helper = this.#workshop.start(command, () => {}, this.#context);
    const exit = helper.exited.then(() => true);
    try {
      while (!(await Promise.race([exit, sleep(POLL_MS, false)]))) {
        await this.#read(reader);
        this.#context.signal.throwIfAborted();
        const isDone = files.length > 0 && !this.#filesLeft()?.some((file) => files.includes(file));
        if (isDone || this.#isStuck() || timeLeftMs(this.#context) === 0) break;
      }
    } finally {
      helper.kill();
      this.said = await helper.exited;
    }
    this.#context.signal.throwIfAborted();
    await this.#read(reader);
  }

  #isStuck(): boolean {
    return this.#begun !== undefined && Date.now() - this.#heardAt > SILENCE_MS + this.#client.patienceMs(this.#begun);
  }

  async #read(reader: FileHandle): Promise<void> {
    const buffer = Buffer.alloc((await reader.stat()).size - this.#offset);
    await reader.read(buffer, 0, buffer.length, this.#offset);
    const whole = buffer.lastIndexOf("\n") + 1;
    this.#offset += whole;
    for (const entry of parseEntries(buffer.toString("utf8", 0, whole))) {
      this.#heardAt = Date.now();
      if (entry.type === "begun") this.#begun = entry;
      else if (entry.type === "tried" || entry.type === "traced") this.#begun = undefined;
      else if (entry.type === "served") this.#served.add(entry.file);
      this.#client.take(entry);
    }
  }
}
