import type { LogFormat } from "../../../model/format.ts";
import type { RunEvent } from "../../../model/run.ts";

const TOTAL = /^(?:All files +\||Statements +:) +(\d+(?:\.\d+)?)(?: \||%)/;
const THRESHOLD = /^(?:ERROR: Coverage for \w+ \(|Jest: (?:"|Coverage for ).{0,300}threshold)/;

/** What a line of Istanbul's text reports says: the share of statements that ran, or that it was too small. */
export function coverageEvent(line: string): RunEvent | undefined {
  const total = TOTAL.exec(line)?.[1];
  if (total !== undefined) return { type: "coverage", percent: Number(total) };
  return THRESHOLD.test(line) ? { type: "error", problem: { message: line } } : undefined;
}

/** Vitest, c8 and nyc print these after the run's summary. */
export const coverageTable: LogFormat<RunEvent> = {
  id: "istanbul-text",
  cues: [TOTAL, THRESHOLD],
  recognise: (line) => (coverageEvent(line) ? "sure" : undefined),
  open: (emit) => ({
    line(text) {
      const event = coverageEvent(text);
      if (event) emit(event);
      return event !== undefined;
    },
    end() {},
  }),
};
