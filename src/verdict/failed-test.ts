import type { Attempt, TestId } from "../model/run.ts";
import { forwardSlashes } from "../model/text.ts";

/** A failure as triage sees it. */
export interface FailedTest extends TestId {
  message: string;
  /** The files known to take part: the test's own, and the one nearest the failure. */
  files: readonly string[];
  /** The runner reported an expected or a received value, whatever the message says. */
  compared?: boolean;
}

/** The folders above `root` are left out of its files, as they say nothing of a test's domain. */
export function failedTestOf({ project, suite, name, testFile, problem }: Attempt, root: string): FailedTest {
  const top = `${forwardSlashes(root)}/`;
  const files = [testFile, problem?.file].flatMap((file) => (file ? forwardSlashes(file) : []));
  return {
    project,
    suite,
    name,
    message: problem?.message ?? "",
    files: [...new Set(files.map((file) => (file.startsWith(top) ? file.slice(top.length) : file)))],
    compared: Boolean(problem?.expected || problem?.received),
  };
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
