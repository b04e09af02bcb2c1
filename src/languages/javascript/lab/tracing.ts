// Collects what the agent says of each test on the code as it is.
import type { TracedTest, Workshop } from "../../../model/repair.ts";
import { fullName, SUITE_SEPARATOR, type TestId, testIdOf } from "../../../model/run.ts";
import { type Watched, withoutSlow } from "../../../model/stopped.ts";
import { allowanceOf } from "./allowance.ts";
import { type Begun, type Entry, LINES_PER_FILE, placeOf, type Stop, type TestOrder, type Traced } from "./protocol.ts";
import type { Client } from "./session.ts";

const PATIENCE_MS = 1500;

export class Tracing implements Client {
  readonly #workshop: Workshop;
  readonly #files: string[] | undefined;
  readonly #traced = new Map<string, Traced>();
  #hits: number[] = [];

  /** `files` are the test files of the copy. */
  constructor(workshop: Workshop, files: string[] | undefined) {
    this.#workshop = workshop;
    this.#files = files;
  }

  /** The real runner may not have reported yet. */
  get job(): Client["job"] {
    const { failing, locate } = this.#workshop;
    const named = failing.map((test) => ({ file: test.testFile && locate(test.testFile), name: fullName(test) }));
    return { failing: named, tests: {} };
  }

  files(): string[] | undefined {
    const urgent = this.urgent();
    return this.#files?.toSorted((one, other) => Number(urgent.includes(other)) - Number(urgent.includes(one)));
  }

  urgent(): string[] {
    const { failing, locate } = this.#workshop;
    return [...new Set(failing.flatMap(({ testFile }) => (testFile ? locate(testFile) : [])))];
  }

  take(entry: Entry): void {
    if (entry.type === "begun") this.#hits = [];
    else if (entry.type === "hit") this.#hits.push(entry.hit);
    else if (entry.type === "traced") this.#traced.set(entry.key, entry);
  }

  patienceMs(): number {
    return PATIENCE_MS;
  }

  lost({ key, titles }: Begun, stop?: Stop): Entry {
    return { type: "traced", key, titles, passed: false, stop, hits: this.#hits, isSequel: false };
  }

  orders(): Record<string, TestOrder> {
    const all = [...this.#traced.values()];
    const heaviest = all.reduce((most, { effort }) => Math.max(most, effort?.fuel ?? 0), 0);
    return Object.fromEntries(
      all.map((test) => [test.key, { allowance: allowanceOf(test, heaviest), isSequel: test.isSequel }]),
    );
  }

  tests(isWhole: boolean): TracedTest[] {
    const watched = [...this.#traced.values()].flatMap(({ key, titles, passed, effort, stop, hits }): Watched | [] => {
      if (!titles) return [];
      const durationMs = effort ? effort.cpuMs + effort.waitMs + effort.idleMs : PATIENCE_MS;
      const reported = this.#reportedAs(key, titles, passed);
      const isCleared = this.#workshop.failing.length > 0 && !reported;
      const isEndless = !isCleared && (stop === "fuel" || stop === "memory");
      return {
        ...(reported ?? testIdOf(titles)),
        key,
        passed,
        isEndless,
        stopped: isEndless || !stop || stop === "idle" ? undefined : stop === "time" ? "slow" : "looping",
        isReported: reported !== undefined,
        durationMs,
        lines: this.#linesOf(hits),
      };
    });
    return withoutSlow(watched, { hasReport: this.#workshop.failing.length > 0, isWhole });
  }

  /** The runner names a failed subtest, where the lab runs the test that holds it. */
  #reportedAs(key: string, titles: string[], passed: boolean): TestId | undefined {
    const own = testIdOf(titles);
    const { file } = placeOf(key);
    const inFile = this.#workshop.failing.filter(
      ({ testFile }) => !testFile || this.#workshop.locate(testFile) === file,
    );
    const reported =
      inFile.find((test) => fullName(test) === fullName(own)) ??
      inFile.find((test) => !passed && fullName(test).startsWith(fullName(own) + SUITE_SEPARATOR));
    return reported && { suite: reported.suite, name: reported.name, project: reported.project };
  }

  #linesOf(hits: readonly number[]): Map<string, number[]> {
    const lines = new Map<string, number[]>();
    for (const hit of [...hits].sort((one, other) => one - other)) {
      const path = this.#workshop.patients[Math.floor(hit / LINES_PER_FILE)]?.path ?? "";
      if (!lines.has(path)) lines.set(path, []);
      lines.get(path)?.push(hit % LINES_PER_FILE);
    }
    return lines;
  }
}
