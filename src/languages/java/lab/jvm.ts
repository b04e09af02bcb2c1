import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Context, timeLeftMs } from "../../../model/context.ts";
import type { Command } from "../../../model/project.ts";
import type { Helper, Workshop } from "../../../model/repair.ts";

export type Fields = readonly (string | number)[];

const MARK = "@testloop\t";
const TIMER_SLACK_MS = 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A JVM that speaks the lines of Wire.java, one request at a time. It starts when it is needed, also after a crash. */
export class Jvm {
  /** The end of its error output when it last ended. */
  lastWords = "";
  readonly #workshop: Workshop;
  readonly #command: Command;
  readonly #greeting?: Fields;
  #helper?: Helper;
  #listener: (fields: string[] | undefined) => void = () => {};
  #queue: Promise<unknown> = Promise.resolve();

  constructor(workshop: Workshop, command: Command, greeting?: Fields) {
    // A class path may be longer than a command line.
    const file = join(workshop.scratch, `java-${randomUUID()}`);
    writeFileSync(file, command.args.map((arg) => `"${arg.replace(/[\\"]/g, "\\$&")}"`).join("\n"));
    this.#workshop = workshop;
    this.#command = { ...command, args: [`@${file}`] };
    this.#greeting = greeting;
  }

  /** Gives the replies so far, and whether they are all: the JVM may end, or be ended at the deadline. */
  ask(request: Fields, context: Context): Promise<{ replies: string[][]; isWhole: boolean }> {
    const answer = this.#queue.then(async () => {
      const replies: string[][] = [];
      const isReady = timeLeftMs(context) > 0 && (this.#helper !== undefined || (await this.#start(context)));
      const isWhole = isReady && (await this.#exchange(request, replies, context));
      context.signal.throwIfAborted();
      return { replies, isWhole };
    });
    this.#queue = answer.catch(() => {});
    return answer;
  }

  async #start(context: Context): Promise<boolean> {
    const onLine = (line: string): void => {
      if (line.startsWith(MARK)) this.#listener(line.slice(MARK.length).split("\t").map(decoded));
    };
    // It serves later requests too, which have deadlines of their own.
    const helper = this.#workshop.start(this.#command, onLine, { ...context, deadline: Infinity });
    this.#helper = helper;
    helper.exited.then((said) => {
      [this.#helper, this.lastWords] = [undefined, said];
      this.#listener(undefined);
    });
    return !this.#greeting || this.#exchange(this.#greeting, [], context);
  }

  #exchange(request: Fields, replies: string[][], context: Context): Promise<boolean> {
    return new Promise((resolve) => {
      let isLate = false;
      const late = (): void => {
        isLate = true;
        this.#helper?.kill();
      };
      // A timer may be early, and callers tell the deadline from a crash by the clock.
      const timer = setTimeout(late, Math.min(LONGEST_TIMER_MS, timeLeftMs(context) + TIMER_SLACK_MS));
      this.#listener = (fields) => {
        if (fields && fields[0] !== "done") replies.push(fields);
        else if (!fields || !isLate) {
          clearTimeout(timer);
          resolve(fields !== undefined);
        }
      };
      if (this.#helper) this.#helper.send(request.map(encoded).join("\t"));
      else this.#listener(undefined);
    });
  }
}

function encoded(field: string | number): string {
  return String(field).replace(/[%\t\n\r]/g, encodeURIComponent);
}

function decoded(field: string): string {
  return field.replace(/%(?:25|09|0A|0D)/g, decodeURIComponent);
}
