import { type Attempt, afterTries, type Emit, type Try } from "../../model/run.ts";

/**
 * pytest writes each try that pytest-rerunfailures repeats as a bare case, which reads as a pass. Only the suite's
 * header, which counts tests, tells them from a test that was collected twice.
 */
export class PytestReruns {
  private readonly declared: number;
  private readonly emit: Emit;
  private cases = 0;
  private namesakes: Attempt[] = [];
  private readonly repeated: Attempt[][] = [];

  constructor(declared: number, emit: Emit) {
    this.declared = declared;
    this.emit = emit;
  }

  take(attempt: Attempt): void {
    const last = this.namesakes.at(-1);
    if (last?.outcome !== "passed" || last.name !== attempt.name || last.suite !== attempt.suite) this.settle();
    this.namesakes.push(attempt);
    this.cases++;
  }

  flush(): void {
    this.settle();
    for (const cases of this.repeated) {
      for (const attempt of this.cases > this.declared ? [merged(cases)] : cases)
        this.emit({ type: "attempt", attempt });
    }
  }

  private settle(): void {
    const [attempt, another] = this.namesakes;
    if (another) this.repeated.push(this.namesakes);
    else if (attempt) this.emit({ type: "attempt", attempt });
    this.namesakes = [];
  }
}

function merged(cases: readonly Attempt[]): Attempt {
  const earlier = cases.slice(0, -1).map(({ durationMs }): Try => ({ outcome: "failed", durationMs }));
  return { ...afterTries(earlier, cases.at(-1) as Attempt), retried: true };
}
