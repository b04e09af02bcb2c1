import type { Format, LineReader } from "./format.ts";
import { LineSplitter } from "./lines.ts";

/** For output that is known to be one runner's from start to end: a single reader gets all of it. */
export function everyLine<T>(id: string, open: (emit: (item: T) => void) => LineReader): Format<T> {
  return {
    id,
    sniff: () => false,
    async open(emit) {
      const reader = open(emit);
      const lines = new LineSplitter();
      return {
        write(chunk) {
          for (const line of lines.split(chunk)) reader.line(line.trimEnd());
        },
        end() {
          if (lines.rest) reader.line(lines.rest.trimEnd());
          reader.end();
        },
      };
    },
  };
}
