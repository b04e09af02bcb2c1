// Runners that stay, with their test files loaded, for the next trials of the same batch.
import type { Helper } from "../../../model/repair.ts";

export interface Runner {
  helper: Helper;
  jobFile: string;
  /** The test files that it has loaded. */
  files: readonly string[];
}

const MOST_RESIDENTS = 4;
const MOST_ALONE = 2;

export class Residents {
  readonly #idle = new Set<Runner>();
  readonly #alone: readonly string[];
  readonly #together: readonly string[] | undefined;

  /** The `failing` tests' files are needed for each trial. `together` are all files, where one process loads them all. */
  constructor(failing: readonly string[], together?: readonly string[]) {
    this.#alone = failing.slice(0, MOST_ALONE);
    this.#together = together;
  }

  /** One that has loaded some of these files. It is the caller's until it is kept again. */
  take(files: readonly string[]): Runner | undefined {
    const runner = [...this.#idle].find((one) => files.some((file) => one.files.includes(file)));
    if (runner) this.#idle.delete(runner);
    return runner;
  }

  keep(runner: Runner): void {
    this.#idle.add(runner);
  }

  /** What a new runner is to load so that it can stay, if one should. */
  filesFor(left: readonly string[]): readonly string[] | undefined {
    if (this.#together) return this.#together;
    const needed = left.find((file) => this.#alone.includes(file));
    if (needed) return [needed];
    return left.length === 1 && this.#idle.size < MOST_RESIDENTS ? left : undefined;
  }

  async dismiss(): Promise<void> {
    const helpers = [...this.#idle].map(({ helper }) => helper);
    this.#idle.clear();
    for (const helper of helpers) helper.kill();
    await Promise.all(helpers.map(({ exited }) => exited));
  }
}
