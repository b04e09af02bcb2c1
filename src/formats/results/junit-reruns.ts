import { type Attempt, afterTries, type Emit, type Try } from "../../model/run.ts";
import { detached } from "../../model/text.ts";

/** A rerun is looked for among the latest tests: at least this many, and at most twice as many. */
const RECENT = 20_000;

/**
 * pytest writes each try that pytest-rerunfailures repeats as a bare case, which reads as a pass. Only the suite's
 * header, which counts tests, tells them from a test that was collected twice. Under pytest-xdist, other workers'
 * cases stand between the tries.
 */
export class PytestReruns {
  private readonly declared: number;
  private readonly emit: Emit;
  private cases = 0;
  /** The cases of each test, in the order of their first. */
  private readonly held: Attempt[][] = [];
  /** Those whose last case is bare, so that a rerun may follow. */
  private readonly open = new Map<string, Attempt[]>();
  private readonly repeated: Attempt[][] = [];

  constructor(declared: number, emit: Emit) {
    this.declared = declared;
    this.emit = emit;
  }

  take(attempt: Attempt): void {
    attempt.name = detached(attempt.name);
    const key = keyOf(attempt);
    const namesakes = this.open.get(key) ?? [];
    if (namesakes.push(attempt) === 1) this.held.push(namesakes);
    if (attempt.outcome === "passed") this.open.set(key, namesakes);
    else this.open.delete(key);
    this.cases++;
    if (this.held.length >= 2 * RECENT) this.settle(RECENT);
  }

  flush(): void {
    this.settle(this.held.length);
    for (const cases of this.repeated) {
      for (const attempt of this.cases > this.declared ? [merged(cases)] : cases)
        this.emit({ type: "attempt", attempt });
    }
  }

  private settle(oldest: number): void {
    for (const namesakes of this.held.splice(0, oldest)) {
      const attempt = namesakes[0] as Attempt;
      const key = keyOf(attempt);
      if (this.open.get(key) === namesakes) this.open.delete(key);
      if (namesakes.length > 1) this.repeated.push(namesakes);
      else this.emit({ type: "attempt", attempt });
    }
  }
}

function keyOf({ suite, name }: Attempt): string {
  return `${suite}\n${name}`;
}

function merged(cases: readonly Attempt[]): Attempt {
  const earlier = cases.slice(0, -1).map(({ durationMs }): Try => ({ outcome: "failed", durationMs }));
  return { ...afterTries(earlier, cases.at(-1) as Attempt), retried: true };
}
