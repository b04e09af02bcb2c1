import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { hasFailed, ranNothing } from "../../src/model/run.ts";
import { readResults } from "../../src/read/results.ts";
import { makeContext } from "./context.js";
import { ROOT } from "./project.js";

export const fixtureLog = (path) => readFileSync(join(ROOT, "test/fixtures", path), "utf8");
export const readLog = (text) => readResults({ text }, makeContext());
export const failuresIn = (run) => run.tests.filter(({ outcome }) => outcome === "failed");

/** A log whose first run fails must not read as a pass, wherever it is cut and whatever is written into it. */
export async function expectNoDamageToPass(log) {
  const place = fc.nat(log.length);
  const damaged = fc.oneof(
    place.map((at) => log.slice(0, at)),
    fc.tuple(place, fc.nat(60), fc.string()).map(([at, lost, text]) => log.slice(0, at) + text + log.slice(at + lost)),
    fc.nat(log.split("\n").length).map((line) => log.split("\n").toSpliced(line, 1).join("\n")),
  );
  const holds = fc.asyncProperty(damaged, async (text) => {
    const run = text.trim() === "" ? undefined : await readLog(text);
    expect(!run || hasFailed(run) || ranNothing(run)).toBe(true);
  });
  await fc.assert(holds, { seed: 3, numRuns: 300 });
}

/** The same, and cut after every line in turn, so that no fake summary is missed by chance. */
export async function expectNoFalsePass(log) {
  for (const { index } of log.matchAll(/\n/g)) {
    const run = await readLog(log.slice(0, index + 1));
    expect(hasFailed(run) || ranNothing(run), log.slice(0, index).slice(-300)).toBe(true);
  }
  await expectNoDamageToPass(log);
}
