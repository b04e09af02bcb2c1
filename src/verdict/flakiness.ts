import type { TestId } from "../model/run.ts";
import { ByTest } from "./failed-test.ts";

export type FlakinessLabel = "KNOWN FLAKY" | "MILDLY FLAKY" | "LIKELY STABLE" | "ALWAYS FAILING" | "NO HISTORY";

/** What earlier runs show of one test. */
export interface TestHistory extends TestId {
  flakyProbability: number;
  failures: number;
  runs: number;
}

export const KNOWN_FROM = 0.5;
const MILD_ABOVE = 0.1;

export function flakinessOf(history: TestHistory | undefined): FlakinessLabel {
  if (!history || history.runs === 0) return "NO HISTORY";
  if (history.runs > 1 && !hasPassed(history)) return "ALWAYS FAILING";
  if (history.flakyProbability >= KNOWN_FROM) return "KNOWN FLAKY";
  return history.flakyProbability > MILD_ABOVE ? "MILDLY FLAKY" : "LIKELY STABLE";
}

export function hasPassed(history: TestHistory): boolean {
  return history.failures < history.runs;
}

/** Finds a test's history. Of several entries for one test, the one that excuses it least counts, in any order. */
export function indexHistory(entries: readonly TestHistory[]): (test: TestId) => TestHistory | undefined {
  const byTest = new ByTest<TestHistory>();
  for (const entry of entries.filter(({ runs }) => runs > 0)) {
    const other = byTest.get(entry);
    if (!other || leastExcusingFirst(entry, other) < 0) byTest.set(entry, entry);
  }
  return (test) => byTest.get(test);
}

function leastExcusingFirst(a: TestHistory, b: TestHistory): number {
  return (
    Number(hasPassed(a)) - Number(hasPassed(b)) ||
    a.flakyProbability - b.flakyProbability ||
    b.runs - a.runs ||
    a.failures - b.failures
  );
}
