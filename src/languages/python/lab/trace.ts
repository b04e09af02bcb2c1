import { type Context, timeLeftMs, within } from "../../../model/context.ts";
import type { Workshop } from "../../../model/repair.ts";
import type { Attempt } from "../../../model/run.ts";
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
const LONGER_MS = 1000;
const AGAIN_MS = 5000;
const FIXTURE_MS = 5000;
const SLOWDOWN = 10;
const MAX_TRACED_MS = 3000;
const TIMED_OUT = /\bTimeout (?:\(|>)|\bMemoryError\b/;

/** Tests share a fork while it lasts. The project's runner works meanwhile, so what it found is read late. */
export async function traceTests(
  server: Server,
  tests: readonly Collected[],
  workshop: Pick<Workshop, "failing">,
  context: Context,
): Promise<Result[]> {
  const results = new Map<string, Result>();
  const trace = async (some: readonly Collected[], traces: number, tookMs = 0): Promise<number> => {
    const limited = some.map(({ key }) => ({ key, ...limitsFor(2 * traces, tookMs) }));
    const job: Job = { tests: limited, spare: some.length, until: untilOf(context), traces, fixtureMs: FIXTURE_MS };
    const answer = await server.ask(job, context);
    for (const result of answer.results) results.set(result.key, result);
    return Math.max(1, answer.results.length);
  };
  const fails = (test: Collected): boolean => failureOf(test, workshop.failing) !== undefined;
  const ordered = [...tests.filter(fails), ...tests.filter((test) => !fails(test))];
  for (let at = 0; at < ordered.length && timeLeftMs(context) > 0; ) at += await trace(ordered.slice(at), TRACED_MS);

  // What was cut short gets longer, until one test shows that the code does hang.
  let hasHung = false;
  const again = within(context, AGAIN_MS);
  for (const test of ordered) {
    if (hasHung || timeLeftMs(again) === 0) break;
    if (!isCutShort(results.get(test.key))) continue;
    const failure = failureOf(test, workshop.failing);
    if (workshop.failing.length > 0 && !failure) continue;
    const tookMs = failure?.durationMs ?? 0;
    hasHung = TIMED_OUT.test(failure?.problem?.message ?? "");
    if (!hasHung) await trace([test], Math.min(MAX_TRACED_MS, Math.max(LONGER_MS, SLOWDOWN * tookMs)), tookMs);
    hasHung ||= isCutShort(results.get(test.key));
  }
  // Where the runner has named what fails, any other test that was cut short here may only be slow.
  const isSlow = (test: Collected): boolean =>
    workshop.failing.length > 0 && isCutShort(results.get(test.key)) && !fails(test);
  return ordered.flatMap((test) => (isSlow(test) ? [] : (results.get(test.key) ?? [])));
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
