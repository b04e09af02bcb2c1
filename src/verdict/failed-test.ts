import type { TestId } from "../model/run.ts";

/** A failure as triage sees it. */
export interface FailedTest extends TestId {
  message: string;
  /** The files known to take part: the test's own, and the one nearest the failure. */
  files: readonly string[];
  /** The runner reported an expected or a received value, whatever the message says. */
  compared?: boolean;
}

/** A value for each test, namesakes in two suites apart. A map for each suite is quicker than one of joined names. */
export class ByTest<T> {
  readonly #suites = new Map<string, Map<string, T>>();

  get(test: TestId): T | undefined {
    return this.#suites.get(suiteOf(test))?.get(test.name);
  }

  set(test: TestId, value: T): void {
    const suite = suiteOf(test);
    this.#suites.set(suite, (this.#suites.get(suite) ?? new Map<string, T>()).set(test.name, value));
  }
}

function suiteOf({ project, suite }: TestId): string {
  return project ? `${project}\0${suite}` : suite;
}
