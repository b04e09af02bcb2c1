// What history, the clock and a browser's trace say of one failure.
import type { Past } from "../history/index.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { Attempt } from "../model/run.ts";
import { count } from "../model/text.ts";
import type { TestHistory } from "../verdict/flakiness.ts";
import { KNOWN_FROM } from "../verdict/flakiness.ts";
import { type TimePattern, timePatternsOf } from "../verdict/time-patterns.ts";

const MOST_TRACES = 20;

/** A test's past as the policy counts it. `at` is when it failed this time. */
export function recordOf(past: Past | undefined, at: number): { history?: TestHistory; signs: string[] } {
  if (!past?.runs) return { signs: [] };
  const odds = Math.round(past.flakyProbability * 100);
  const signs = odds > 0 ? [`by ${count(past.runs, "run")} outside this change it is ${odds}% likely to be flaky`] : [];
  const pattern = patternAt(past, at);
  if (!pattern) return { history: past, signs };
  return {
    history: { ...past, flakyProbability: Math.max(past.flakyProbability, KNOWN_FROM) },
    signs: [`it failed ${pattern.when} ${pattern.times.length} times before, as it did now`, ...signs],
  };
}

/** A test that only ever runs at night fails at night, so a pattern must also leave most of its passes out. */
function patternAt({ failedAt, recent }: Past, at: number): TimePattern | undefined {
  const passes = recent.filter(({ outcome }) => outcome === "passed");
  return timePatternsOf(failedAt.map((time) => ({ time, dayOnly: false }))).find(
    ({ fits }) => fits(at) && passes.filter((pass) => fits(pass.at)).length * 2 < passes.length,
  );
}

/** The likeliest cause by each failure's trace, for the first few that name one. */
export async function traceSigns(
  tests: readonly Attempt[],
  { signal, progress }: Context,
): Promise<Map<Attempt, string[]>> {
  const signs = new Map<Attempt, string[]>();
  for (const test of tests) {
    const [path] = test.traces ?? [];
    if (!path) continue;
    signs.set(test, [`its trace is ${path}`]);
    if (signs.size > MOST_TRACES) continue;
    progress(`Reading ${path}`);
    const { likeliestCause } = await import("../traces/cause.ts");
    try {
      const cause = await likeliestCause(path, signal);
      if (cause) signs.get(test)?.unshift(`by its trace: ${cause.replace(/\.$/, "")}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      signs.set(test, [`its trace was not read: ${error.message.replace(/\.$/, "")}`]);
    }
  }
  return signs;
}
