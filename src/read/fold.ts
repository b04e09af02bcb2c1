import type { Attempt, Counts, Problem, Run, RunEvent, Shard, Try } from "../model/run.ts";
import { detached, textOrNothing } from "../model/text.ts";
import { type Placing, placeProblem } from "./problem.ts";

const COUNTED = ["passed", "failed", "skipped", "flaky"] as const;
const MOST_TESTS = 2 ** 32;

/** One runner's run, from its start to its end. */
interface Part {
  framework: string;
  named: Counts;
  totals: Partial<Counts>;
  ended: boolean;
}

export interface Folding extends Placing {
  /** For a caller that needs no more of the other tests than their counts. `tests` may then lack them. */
  failuresOnly?: boolean;
}

export function noCounts(): Counts {
  return { passed: 0, failed: 0, skipped: 0, flaky: 0 };
}

export function tally(counts: Counts, attempt: Attempt, step = 1): void {
  counts[attempt.outcome] += step;
  if (attempt.retried && attempt.outcome === "passed") counts.flaky += step;
}

/** Folds the events of one report, or of one runner's share of a log, into a `Run`. */
export class Fold {
  private readonly placing: Placing;
  private readonly failuresOnly: boolean;
  private readonly parts: Part[] = [];
  private readonly tests: Attempt[] = [];
  private readonly keyed = new Map<string, { at: number; part: Part }>();
  private readonly errors: Problem[] = [];
  private readonly notes = new Set<string>();
  private readonly going = new Set<string>();
  private readonly shards: Shard[] = [];
  private coveragePercent?: number;
  private hasUncounted = false;

  constructor({ failuresOnly = false, ...placing }: Folding) {
    this.failuresOnly = failuresOnly;
    this.placing = placing;
  }

  readonly emit = (event: RunEvent): void => {
    if (event.type === "attempt") this.record(event.attempt, event.key);
    else if (event.type === "start") this.begin(event.framework);
    else if (event.type === "error") this.errors.push(placeProblem(event.problem, this.placing));
    else if (event.type === "totals") this.total(event.counts);
    else if (event.type === "enter") this.going.add(event.what);
    else if (event.type === "leave") this.going.delete(event.what);
    else if (event.type === "uncounted") this.hasUncounted = true;
    else if (event.type === "coverage") this.coveragePercent = event.percent;
    else if (event.type === "note") this.notes.add(event.note);
    else if (event.type === "shard") this.shards.push(event.shard);
    else if (event.type === "end")
      Object.assign(this.part, { ended: true, framework: event.framework ?? this.part.framework });
  };

  get counts(): Counts {
    const counts = noCounts();
    for (const { named, totals } of this.parts) {
      for (const name of COUNTED) counts[name] += Math.max(named[name], totals[name] ?? 0);
    }
    return counts;
  }

  /** Whether a run began and every run that began has ended. */
  get isComplete(): boolean {
    return this.parts.length > 0 && this.parts.every((part) => part.ended);
  }

  get isEmpty(): boolean {
    return this.parts.length === 0;
  }

  /** The tests and files that began and did not end, innermost first. */
  get unfinished(): string[] {
    return [...this.going].reverse();
  }

  /** The run so far. A caller that knows why it was cut short passes `explained` and adds that error itself. */
  finish(explained = false): Run {
    const cut = this.parts.filter((part) => !part.ended && !explained);
    const cutErrors = cut.map(({ framework }) => ({
      message: `The ${framework || "test"} run was cut short: the text ends before its summary, so results may be missing.`,
    }));
    return {
      framework: joinFrameworks(this.parts),
      counts: this.counts,
      tests: this.tests,
      errors: [...this.errors, ...cutErrors],
      hasUncounted: this.hasUncounted,
      shards: this.shards.length > 0 ? this.shards : undefined,
      notes: [...this.notes],
      coveragePercent: this.coveragePercent,
    };
  }

  private get part(): Part {
    return this.parts.at(-1) ?? this.begin("");
  }

  private begin(framework: string): Part {
    const part = { framework, named: noCounts(), totals: {}, ended: false };
    this.parts.push(part);
    return part;
  }

  private total(counts: Partial<Counts>): void {
    const isSound = Object.values(counts).every((count = 0) => Number.isInteger(count) && count <= MOST_TESTS);
    if (isSound) Object.assign(this.part.totals, counts);
    else this.errors.push({ message: "The summary is damaged: it holds a count that no run can have." });
  }

  private record(given: Attempt, key: string | undefined): void {
    mend(given);
    const problem = given.outcome === "failed" ? { message: "", ...given.problem } : undefined;
    const attempt = problem
      ? { ...given, problem: placeProblem({ ...problem, file: problem.file ?? given.testFile }, this.placing) }
      : given;
    const earlier = key === undefined ? undefined : this.keyed.get(key);
    const at = earlier?.at ?? this.tests.length;
    const replaced = earlier && this.tests[at];
    if (earlier && replaced) tally(earlier.part.named, replaced, -1);
    if (key !== undefined) this.keyed.set(key, { at, part: this.part });
    tally(this.part.named, attempt);
    // An attempt with a key is kept, since a later one may take it back out of the counts.
    if (this.failuresOnly && !problem && key === undefined) return;
    attempt.name = detached(attempt.name);
    if (attempt.tries) attempt.tries = this.failuresOnly ? undefined : attempt.tries.map(this.placeTry);
    this.tests[at] = attempt;
  }

  /** A try's message is read as a failure's is, so that one error has one signature. */
  private readonly placeTry = (one: Try): Try =>
    one.problem ? { ...one, problem: placeProblem(one.problem, this.placing) } : one;
}

/** A JSON report can hold any value in any place. */
function mend(attempt: Attempt): void {
  if (typeof attempt.name !== "string") attempt.name = JSON.stringify(attempt.name ?? null);
  if (typeof attempt.suite !== "string") attempt.suite = "";
  if (attempt.project !== undefined) attempt.project = textOrNothing(attempt.project);
  if (attempt.testFile !== undefined) attempt.testFile = textOrNothing(attempt.testFile);
  if (attempt.durationMs !== undefined && !Number.isFinite(attempt.durationMs)) attempt.durationMs = undefined;
}

function joinFrameworks(runs: readonly { framework: string }[]): string {
  return [...new Set(runs.flatMap(({ framework }) => framework.split(", ")))].filter(Boolean).join(", ");
}

/** Several runs as one. Percentages of different code cannot be added, so one is kept only where it stands alone. */
export function sumRuns(runs: readonly Run[]): Run {
  const counts = noCounts();
  for (const run of runs) for (const name of COUNTED) counts[name] += run.counts[name];
  const shards = runs.flatMap((run) => run.shards ?? []);
  const percents = runs.flatMap((run) => run.coveragePercent ?? []);
  return {
    framework: joinFrameworks(runs),
    counts,
    tests: runs.length === 1 && runs[0] ? runs[0].tests : runs.flatMap((run) => run.tests),
    errors: runs.flatMap((run) => run.errors),
    hasUncounted: runs.some((run) => run.hasUncounted),
    shards: shards.length > 0 ? shards : undefined,
    notes: [...new Set(runs.flatMap((run) => run.notes))],
    coveragePercent: percents.length === 1 ? percents[0] : undefined,
  };
}
