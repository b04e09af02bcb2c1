import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Attempt } from "../model/run.ts";
import { forwardSlashes } from "../model/text.ts";
import { exists } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";

/** Turns the traces that a report names into paths on this machine. One that is not found stays as it was written. */
export async function placeTraces(tests: readonly Attempt[], report: string, isArchive: boolean): Promise<void> {
  for (const test of tests) {
    if (!test.traces) continue;
    test.traces = await Promise.all(
      test.traces.map(forwardSlashes).map(async (trace, at) => {
        if (isArchive && !isAbsolute(trace)) return join(report, trace);
        return (await find(trace, dirname(report))) ?? test.traces?.[at] ?? trace;
      }),
    );
  }
}

/** A report that was downloaded from CI names paths of that machine, and has its traces beside it. */
async function find(trace: string, folder: string): Promise<string | undefined> {
  const tails = [3, 2].map((length) => trace.split("/").slice(-length).join("/"));
  const moved = [folder, dirname(folder)].flatMap((base) => tails.map((tail) => join(base, tail)));
  for (const path of [resolve(folder, trace), ...moved]) {
    if ((await isInRoots(path)) && (await exists(path))) return path;
  }
  return undefined;
}
