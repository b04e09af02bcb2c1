import { UserError } from "../model/errors.ts";
import type { TestId } from "../model/run.ts";
import { clip, count } from "../model/text.ts";
import { ByTest } from "../verdict/failed-test.ts";
import { type PatternType, timePatternsOf } from "../verdict/time-patterns.ts";
import { type Moment, readTimestamp } from "../verdict/timestamp.ts";

interface PastFailure {
  testName: string;
  suiteName: string;
  timestamp: string;
}

interface PastOfTest {
  id: string;
  moments: Moment[];
}

interface Cluster {
  test_id: string;
  pattern_type: PatternType;
  when: string;
  cluster_times: string[];
  confidence_score: number;
}

interface TemporalResult {
  temporal_pattern_detected: boolean;
  summary: string;
  clusters: Cluster[];
  unreadable_timestamps?: string[];
}

const WAY_OUT = "Write times as ISO 8601, such as 2025-03-09T07:30:00Z.";

/** Looks for patterns in each test's failures, and spells them as the contract does, strongest first. */
export function temporalResult(failures: readonly PastFailure[]): TemporalResult {
  const { tests, unreadable } = byTest(failures);
  const named = unreadable.slice(0, 3).map((text) => JSON.stringify(clip(text, 60)));
  const problem = `${count(unreadable.length, "timestamp")} could not be read: ${named.join(", ")}${unreadable.length > 3 ? "…" : "."}`;
  if (tests.length === 0 && unreadable.length > 0) throw new UserError(problem, WAY_OUT);
  const patterned = tests
    .map(({ id, moments }) => timePatternsOf(moments).map((pattern) => ({ id, ...pattern })))
    .filter((patterns) => patterns.length > 0);
  const clusters = patterned
    .flat()
    .sort((a, b) => a.chance - b.chance || (a.id < b.id ? -1 : 1))
    .map(({ id, type, when, times, chance }) => ({
      test_id: id,
      pattern_type: type,
      when,
      cluster_times: times.map((time) => new Date(time).toISOString()),
      confidence_score: Math.min(0.999, Math.floor((1 - chance) * 1000) / 1000),
    }));
  const summary = summaryOf(patterned.length, tests.length);
  return {
    temporal_pattern_detected: clusters.length > 0,
    summary: unreadable.length > 0 ? `${summary} ${problem} ${WAY_OUT}` : summary,
    clusters,
    unreadable_timestamps: unreadable.length > 0 ? unreadable : undefined,
  };
}

function byTest(failures: readonly PastFailure[]): { tests: PastOfTest[]; unreadable: string[] } {
  const tests: PastOfTest[] = [];
  const known = new ByTest<PastOfTest>();
  const unreadable = new Set<string>();
  const add = (test: TestId): PastOfTest => {
    const past = { id: `${test.suite}::${test.name}`, moments: [] };
    known.set(test, past);
    tests.push(past);
    return past;
  };
  for (const { suiteName, testName, timestamp } of failures) {
    const moment = readTimestamp(timestamp);
    const test = { suite: suiteName, name: testName };
    if (moment) (known.get(test) ?? add(test)).moments.push(moment);
    else unreadable.add(timestamp);
  }
  return { tests, unreadable: [...unreadable] };
}

function summaryOf(patterned: number, tests: number): string {
  if (patterned === 0) return `No pattern beyond chance in the failures of ${count(tests, "test")}.`;
  const byChance = tests >= 50 ? " Up to 2% of tests show one by chance." : "";
  return (
    `Failures follow the clock or calendar in ${patterned} of ${count(tests, "test")}.${byChance} ` +
    "Unless those are the only times that they run, look for a scheduled job or for code that reads the date."
  );
}
