import { type Context, timeLeftMs, within } from "../../../model/context.ts";
import type { TracedTest, Workshop } from "../../../model/repair.ts";
import type { Attempt } from "../../../model/run.ts";
import { sharesLines, type Watched, withoutSlow } from "../../../model/stopped.ts";
import { limitsFor } from "./allowance.ts";
import type { Job, Result, Server } from "./server.ts";

export interface Collected {
  key: string;
  suite: string;
  name: string;
  file: string;
}

/** The CPU time for which a test is traced at first. It may then run as long again, without tracing. */
const TRACED_MS = 300;
/** Once a few tests have had to be stopped, the others get less, so that the trace comes to its end. */
const FEW_SLOW = 2;
const HURRIED_MS = 120;
const LONGER_MS = 1000;
/** For one that has nothing to do with the tests that fail, and so is likelier to be slow than endless. */
const APART_MS = 2000;
const AGAIN_MS = 5000;
/** A shared fixture, such as a database's migrations, may take this long, or this share of the trace's time. */
const FIXTURE = { leastMs: 5000, mostMs: 300_000, share: 0.5 };
const SLOWDOWN = 10;
const MAX_TRACED_MS = 3000;
const TIMED_OUT = /\bTimeout (?:\(|>)|\bMemoryError\b/;

type Setting = Pick<Workshop, "failing" | "patients">;

/** Tests share a fork while it lasts. The project's runner works meanwhile, so what it found is read late. */
export async function traceTests(
  server: Server,
  tests: readonly Collected[],
  workshop: Setting,
  context: Context,
): Promise<{ results: Result[]; tests: TracedTest[] }> {
  const tracing = new Tracing(server, tests, workshop);
  const isWhole = await tracing.traceAll(context);
  await tracing.retraceStopped(context);
  const known = { hasReport: workshop.failing.length > 0, isWhole };
  return { results: [...tracing.results.values()], tests: withoutSlow(tracing.watched(), known) };
}

class Tracing {
  readonly results = new Map<string, Result>();
  private readonly endless = new Set<string>();
  private readonly server: Server;
  private readonly tests: readonly Collected[];
  private readonly workshop: Setting;

  constructor(server: Server, tests: readonly Collected[], workshop: Setting) {
    this.server = server;
    this.tests = tests;
    this.workshop = workshop;
  }

  /** Says whether each test had its turn. */
  async traceAll(context: Context): Promise<boolean> {
    let left = this.tests;
    while (left.length > 0 && timeLeftMs(context) > 0) {
      const fails = new Set(left.filter((test) => failureOf(test, this.workshop.failing)));
      left = [...fails, ...left.filter((test) => !fails.has(test))];
      const stopped = [...this.results.values()].filter(isCutShort).length;
      left = left.slice(await this.trace(left, stopped < FEW_SLOW ? TRACED_MS : HURRIED_MS, 0, context));
    }
    return left.length === 0;
  }

  /** What was cut short, and may be at fault, gets longer, until one test shows that the code does hang. */
  async retraceStopped(context: Context): Promise<void> {
    const again = within(context, AGAIN_MS);
    const watched = this.watched();
    const failed = watched.filter(({ passed, stopped }) => !passed && !stopped);
    const looping = watched.filter(({ stopped }) => stopped === "looping");
    const apart = looping.filter((test) => failed.length > 0 && !failed.some((other) => sharesLines(test, other)));
    const slow = watched.filter(({ stopped }) => stopped === "slow" && failed.length === 0);
    const suspects = [...looping.filter((test) => !apart.includes(test)), ...apart, ...slow];
    const chosen = this.workshop.failing.length > 0 ? watched.filter((one) => one.stopped && one.isReported) : suspects;
    for (const { key } of chosen) {
      const test = this.tests.find((one) => one.key === key) as Collected;
      const failure = failureOf(test, this.workshop.failing);
      if (timeLeftMs(again) === 0 || TIMED_OUT.test(failure?.problem?.message ?? "")) return;
      const [before, tookMs] = [this.results.get(key), failure?.durationMs ?? 0];
      const leastMs = !failure && apart.some((one) => one.key === key) ? APART_MS : LONGER_MS;
      await this.trace([test], Math.min(MAX_TRACED_MS, Math.max(leastMs, SLOWDOWN * tookMs)), tookMs, context);
      const result = this.results.get(key);
      if (result === before || !(result?.isLooping || result?.isFull)) continue;
      this.endless.add(key);
      return;
    }
  }

  watched(): Watched[] {
    const { patients, failing } = this.workshop;
    return this.tests.flatMap((test): Watched | [] => {
      const result = this.results.get(test.key);
      if (!result || result.outcome === "skipped") return [];
      const { key, outcome, wallMs, lines = {}, isFull, isLooping } = result;
      const failure = failureOf(test, failing);
      const isEndless = isFull || (this.endless.has(key) && (failing.length === 0 || failure !== undefined));
      const { suite, name } = failure ?? test;
      return {
        key,
        suite,
        name,
        passed: outcome === "passed",
        isEndless,
        stopped: isEndless || !isCutShort(result) ? undefined : isLooping ? "looping" : "slow",
        isReported: failure !== undefined,
        durationMs: wallMs,
        lines: new Map(patients.flatMap(({ path }, at) => (lines[at] ? [[path, lines[at]] as const] : []))),
      };
    });
  }

  /** Gives how many of the tests are done with. */
  private async trace(some: readonly Collected[], traces: number, tookMs: number, context: Context): Promise<number> {
    const limited = some.map(({ key }) => ({ key, ...limitsFor(2 * traces, tookMs) }));
    const fixtureMs = Math.max(FIXTURE.leastMs, Math.min(FIXTURE.mostMs, FIXTURE.share * timeLeftMs(context)));
    const job: Job = { tests: limited, spare: some.length, until: untilOf(context), traces, fixtureMs };
    const { results, ending } = await this.server.ask(job, context);
    for (const result of results) this.results.set(result.key, result);
    return Math.max(ending ? 1 : 0, results.length);
  }
}

export function isCutShort(result: Result | undefined): boolean {
  return result?.outcome === "overran" || result?.outcome === "stalled";
}

/** JSON has no infinity. */
export function untilOf({ deadline }: Context): number {
  return Math.min(deadline, Number.MAX_SAFE_INTEGER);
}

/** A subtest cannot run alone, so its failure is its test's. */
export function failureOf(test: Collected, failing: readonly Attempt[]): Attempt | undefined {
  const alike = failing.filter(({ suite }) => suite === test.suite);
  return alike.find(({ name }) => name === test.name) ?? alike.find(({ name }) => name.startsWith(`${test.name} `));
}
