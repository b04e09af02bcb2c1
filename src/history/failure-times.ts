import type { TestId } from "../model/run.ts";
import type { History } from "./open.ts";
import { testsWithIds } from "./tests.ts";
import { latestRuns, Timelines } from "./timeline.ts";

/** When each test failed on committed code, in the latest runs, in `Date.now()` milliseconds. */
export async function failureTimes(history: History): Promise<(TestId & { times: number[] })[]> {
  const runs = (await latestRuns(history)).filter(({ dirty }) => !dirty);
  const timelines = await Timelines.of(history, runs);
  return [...timelines.of(await testsWithIds(history, timelines.troubled))].map(([{ project, suite, name }, seen]) => ({
    project: project || undefined,
    suite,
    name,
    times: seen.filter(({ outcome }) => outcome !== "passed").map(({ run }) => run.at),
  }));
}
