// Which of the failing and passing tests ran each line.
import { addTo } from "../../model/lists.ts";
import type { TracedTest } from "../../model/repair.ts";

export class Spectrum {
  readonly failing: readonly TracedTest[];
  readonly passing: readonly TracedTest[];
  readonly #byLine = new Map<string, Map<number, TracedTest[]>>();

  constructor(failing: readonly TracedTest[], passing: readonly TracedTest[]) {
    this.failing = failing;
    this.passing = passing;
    for (const test of [...failing, ...passing].toSorted((a, b) => a.durationMs - b.durationMs)) {
      for (const [path, lines] of test.lines) {
        const inFile = this.#byLine.get(path) ?? new Map<number, TracedTest[]>();
        this.#byLine.set(path, inFile);
        for (const line of new Set(lines)) addTo(inFile, line, test);
      }
    }
  }

  /** The tests that ran a line, the quickest first. */
  at(path: string, line: number): { failing: TracedTest[]; passing: TracedTest[] } {
    const tests = this.#byLine.get(path)?.get(line) ?? [];
    return { failing: tests.filter(({ passed }) => !passed), passing: tests.filter(({ passed }) => passed) };
  }

  /** The tests that a change of a line can reach. What runs as a file loads, or never ran, can reach any. */
  reachedFrom(path: string, line: number): { failing: readonly TracedTest[]; passing: readonly TracedTest[] } {
    const own = this.at(path, line);
    if (own.failing.length > 0) return own;
    return { failing: this.failing, passing: this.passing.filter(({ lines }) => lines.has(path)) };
  }

  /** The lines of a file that a failing test ran. */
  suspectLines(path: string): number[] {
    const lines = [...(this.#byLine.get(path) ?? [])];
    return lines.filter(([, tests]) => tests.some(({ passed }) => !passed)).map(([line]) => line);
  }

  /** 1 for a line that every failing test runs and no passing one, and 0 for one that no failing test runs. */
  ochiai(path: string, line: number): number {
    const { failing, passing } = this.at(path, line);
    return failing.length && failing.length / Math.sqrt(this.failing.length * (failing.length + passing.length));
  }
}
