import type { Format } from "./format.ts";
import { LineSplitter } from "./lines.ts";
import type { RunEvent } from "./run.ts";

/** What our own reporters write: one event a line. A line that a kill cut off has no end, and is dropped. */
export const EVENT_LINES: Format<RunEvent> = {
  id: "events",
  sniff: () => false,
  async open(emit) {
    const lines = new LineSplitter();
    return {
      write(chunk) {
        for (const line of lines.split(chunk)) emit(parse(line));
      },
      end() {},
    };
  },
};

function parse(line: string): RunEvent {
  try {
    return JSON.parse(line);
  } catch {
    return { type: "error", problem: { message: "A part of the runner's report could not be read." } };
  }
}
