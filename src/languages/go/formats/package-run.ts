import { keep } from "../../../model/kept-lines.ts";
import type { Attempt } from "../../../model/run.ts";

export interface Test {
  /** The whole path: `TestTotal/two_items`. */
  name: string;
  outcome?: Attempt["outcome"];
  durationMs?: number;
  output: string[];
  children: Test[];
}

const CRASH = /^(?:panic: |fatal error: |runtime: goroutine stack exceeds|SIG[A-Z]+: )/;

/** What one run of one package's test binary has shown so far. */
export class PackageRun {
  readonly tests: Test[] = [];
  /** What it printed outside any test. */
  readonly output: string[] = [];
  /** The panic that ended it, with its stack. */
  crash?: string[];
  private readonly latest = new Map<string, Test>();
  private readonly open = new Set<Test>();

  get isBusy(): boolean {
    return this.open.size > 0;
  }

  isRunning(name: string): boolean {
    return this.open.has(this.latest.get(name) as Test);
  }

  begin(name: string): Test {
    const test: Test = { name, output: [], children: [] };
    this.parentOf(name)?.children.push(test);
    this.latest.set(name, test);
    this.tests.push(test);
    // A benchmark that passes never says so.
    if (!name.startsWith("Benchmark")) this.open.add(test);
    this.survived();
    return test;
  }

  finish(name: string, outcome: Attempt["outcome"], seconds: number | undefined): void {
    const known = this.latest.get(name);
    const test = known && !known.outcome ? known : this.begin(name);
    this.open.delete(test);
    test.outcome = outcome;
    test.durationMs = seconds === undefined ? undefined : Math.round(seconds * 1000);
    if (outcome !== "failed") test.output = [];
  }

  print(name: string | undefined, line: string): void {
    if (CRASH.test(line)) this.crash ??= [];
    const test = this.latest.get(name ?? "");
    if (this.crash) keep(this.crash, line);
    else if (!test?.outcome || test.outcome === "failed") keep(test?.output ?? this.output, line);
  }

  /** The binary went on, so what looked like its panic was only printed. */
  survived(): void {
    for (const line of this.crash ?? []) keep(this.tests.findLast(isFailed)?.output ?? this.output, line);
    this.crash = undefined;
  }

  /** A subtest's own name may hold slashes. */
  private parentOf(name: string): Test | undefined {
    for (let end = name.lastIndexOf("/"); end > 0; end = name.lastIndexOf("/", end - 1)) {
      const test = this.latest.get(name.slice(0, end));
      if (test && (!test.outcome || !name.slice(end + 1).includes("/") || test.outcome === "failed")) return test;
    }
    return undefined;
  }
}

export function isFailed({ outcome }: Test): boolean {
  return outcome === "failed";
}
