import { UserError } from "./errors.ts";
import { JsonSieve } from "./json-sieve.ts";
import type { Emit } from "./run.ts";

/** Turns one JSON report into events. It may throw on a value of the wrong shape: the report is then damaged. */
export interface JsonReading<Item, Rest> {
  item(list: string, item: Item): void;
  /** Emits the run's `end`. */
  end(rest: Rest): void;
}

/** A JSON report of test results, streamed. One that is cut short or damaged keeps what was read, and has an error. */
export class JsonReport<Item, Rest> {
  isOver = false;
  private readonly sieve: JsonSieve;
  private readonly reading: JsonReading<Item, Rest>;
  private readonly emit: Emit;

  constructor(lists: readonly string[], reading: JsonReading<Item, Rest>, emit: Emit) {
    this.sieve = new JsonSieve(lists, (list, item) => reading.item(list, item as Item));
    this.reading = reading;
    this.emit = emit;
  }

  /** Gives what follows the report's end. */
  write(text: string): string {
    if (this.isOver) return "";
    try {
      const after = this.sieve.write(text);
      if (this.sieve.rest === undefined) return "";
      this.reading.end(this.sieve.rest as Rest);
      this.isOver = true;
      return after;
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.end();
      return "";
    }
  }

  end(): void {
    if (this.isOver) return;
    this.isOver = true;
    const message = "The JSON report is cut short or damaged, so results may be missing.";
    this.emit({ type: "error", problem: { message } });
    this.emit({ type: "end" });
  }
}

/** A message and its stack as one text. Most stacks begin with the message. */
export function withStack(message: string | null | undefined, stack: string | null | undefined): string {
  return stack?.includes(message ?? "") ? stack : [message, stack].filter(Boolean).join("\n");
}
