import { type Context, timeLeftMs } from "../../model/context.ts";
import type { Command } from "../../model/project.ts";
import type { Helper, Workshop } from "../../model/repair.ts";
import { assetPath } from "../assets.ts";

export interface Job {
  command: Command;
  cpuMs: number;
  /** How long it may go on without using the CPU. */
  idleMs: number;
  keepsOutput?: boolean;
}

export interface Ending {
  code: number | null;
  /** It passed a limit of time or memory. */
  wasStopped: boolean;
  durationMs: number;
  output: string;
}

/** Runs jobs one at a time, since two runs of one test may want the same file or port. */
export class Driver {
  readonly #workshop: Workshop;
  #helper?: Helper;
  #answer?: (ending: Ending) => void;

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  /** Gives nothing once the deadline has passed. */
  async run(job: Job, context: Context): Promise<Ending | undefined> {
    context.signal.throwIfAborted();
    if (timeLeftMs(context) === 0) return undefined;
    this.#helper ??= this.#start(context);
    const helper = this.#helper;
    let timer: NodeJS.Timeout | undefined;
    const ending = await new Promise<Ending | undefined>((resolve) => {
      this.#answer = resolve;
      timer = setTimeout(() => resolve(undefined), Math.min(timeLeftMs(context), 2 ** 31 - 1));
      helper.send(JSON.stringify(job));
    });
    clearTimeout(timer);
    if (!ending) {
      this.#helper = undefined;
      helper.kill();
    }
    context.signal.throwIfAborted();
    return ending;
  }

  #start(context: Context): Helper {
    const args = [assetPath("system/lab/driver.cjs")];
    const command = { program: process.execPath, args, cwd: this.#workshop.project.root };
    const onLine = (line: string): void => {
      if (this.#helper === helper && line.startsWith('{"code"')) this.#answer?.(JSON.parse(line) as Ending);
    };
    // It serves later steps too, whose deadlines are their own.
    const helper: Helper = this.#workshop.start(command, onLine, { ...context, deadline: Number.POSITIVE_INFINITY });
    void helper.exited.then(() => {
      if (this.#helper !== helper) return;
      this.#helper = undefined;
      this.#answer?.({ code: null, wasStopped: true, durationMs: 0, output: "" });
    });
    return helper;
  }
}
