import type { Readable, Writable } from "node:stream";
import { codeOf, messageOf, UserError } from "../model/errors.ts";
import { clip } from "../model/text.ts";
import { COLOUR, type Paint, PLAIN } from "../render/paint.ts";
import { oneLine } from "../render/printable.ts";

type Screen = Writable & { isTTY?: boolean; columns?: number };

/** The part of `process` that a command uses. */
export interface Terminal {
  stdin: Readable & { isTTY?: boolean };
  stdout: Screen;
  stderr: Screen;
  env: Readonly<Record<string, string | undefined>>;
  cwd(): string;
}

const CLEAR_LINE = "\r\x1b[2K";

export function paintFor({ stdout, env }: Terminal): Paint {
  return stdout.isTTY && !env.NO_COLOR && env.TERM !== "dumb" ? COLOUR : PLAIN;
}

/** One line on standard error that each message replaces. Silent anywhere but on a terminal. */
export function progressLine({ stderr, env }: Terminal): { say(message: string): void; clear(): void } {
  let shown = false;
  return {
    say(message) {
      if (!stderr.isTTY || env.TERM === "dumb") return;
      shown = true;
      stderr.write(CLEAR_LINE + clip(oneLine(message), (stderr.columns || 80) - 1));
    },
    clear() {
      if (shown) stderr.write(CLEAR_LINE);
      shown = false;
    },
  };
}

/** Settles once the system has all of `text`, so that exiting loses none. A reader that left early is no error. */
export function write(stream: Writable, text: string): Promise<void> {
  // The callback gets the error too; with no listener it would also end the process.
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  return new Promise((resolve, reject) => {
    stream.write(text, (error) => {
      if (!error || codeOf(error) === "EPIPE") resolve();
      else reject(new UserError(`The output cannot be written: ${messageOf(error)}.`));
    });
  });
}
