import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chanceOfGap } from "../../../src/investigate/verify/reruns.ts";
import { classify } from "../../../src/verdict/policy.ts";
import { randomFrom, shares, simulate, WRONG_SUM } from "./simulate.js";

const REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432";
const SEEDED = { seed: 10, numRuns: 200 };
const HARMLESS = ["flaky", "pre_existing", "infra"];

const rate = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
const behaviour = fc.oneof({ weight: 4, arbitrary: rate }, fc.constantFrom("absent", "skipped", "broken"));
const setting = fc.record({
  reached: fc.boolean(),
  knownFlaky: fc.boolean(),
  suite: fc.constantFrom("file", "project"),
  budget: fc.oneof(fc.constant(Infinity), fc.integer({ min: 0, max: 40 })),
});

/** What the policy makes of the failure, the proof included. */
function verdictOf(world, seed) {
  const { classification, signs, reruns } = simulate(world, randomFrom(seed));
  return { is: classification ?? classify(signs), reruns };
}

function neverHarmless(worlds) {
  const holds = (common, world, seed) => expect(HARMLESS).not.toContain(verdictOf({ ...common, ...world }, seed).is);
  fc.assert(
    fc.property(setting, worlds, fc.integer(), (...args) => void holds(...args)),
    SEEDED,
  );
}

describe("whatever the luck, the history and the time limit", () => {
  const time = fc.integer({ min: 1, max: 80 });

  test("the experiment ends, and says something", () => {
    const scopes = fc.record({ alone: behaviour, file: behaviour, project: behaviour });
    const ends = (common, here, base, hasBase, isError, seed) => {
      const world = { ...common, hasBase, isError, here: (scope) => here[scope], base: (scope) => base[scope] };
      const { evidence, runs } = simulate(world, randomFrom(seed));
      expect(runs).toBeLessThan(300);
      expect(evidence.length).toBeGreaterThan(0);
      expect(evidence.join()).not.toMatch(/undefined|NaN/);
    };
    fc.assert(fc.property(setting, scopes, scopes, fc.boolean(), fc.boolean(), fc.integer(), ends), SEEDED);
  });

  test("a test that always fails here is not excused by a base that passes, lacks it or does not build", () => {
    const base = fc.constantFrom(0, "absent", "skipped", "broken");
    neverHarmless(fc.record({ here: fc.constant(1), base, budget: time }));
  });

  test("a test that the change reaches, and that never failed before, is not excused", () => {
    const world = { reached: true, knownFlaky: false };
    neverHarmless(fc.tuple(behaviour, fc.constantFrom(0, "broken")).map(([here, base]) => ({ ...world, here, base })));
  });

  test("a failure with other values than at the base is not excused", () => {
    const says = (side) => (side === "here" ? WRONG_SUM : "AssertionError: expected 5 to be 4");
    neverHarmless(
      fc.record({ here: rate, base: rate }).map((rates) => ({ ...rates, says, reached: true, knownFlaky: false })),
    );
  });

  test("a test that fails only in its suite is not excused", () => {
    const inSuite = (scope) => (scope === "alone" ? 0 : 1);
    neverHarmless(fc.record({ here: fc.constant(inSuite), base: fc.constantFrom(0, inSuite), budget: time }));
  });

  test("an error outside tests is never excused", () => {
    const isOpen = (common, here, base, seed) => {
      const { classification } = simulate({ ...common, here, base, isError: true }, randomFrom(seed));
      expect([undefined, "regression"]).toContain(classification);
    };
    fc.assert(fc.property(setting, behaviour, behaviour, fc.integer(), isOpen), SEEDED);
  });
});

describe("how often chance misleads", () => {
  test.each([
    ["a flaky test that now always fails", { base: 0.5, here: 1 }, "regression", 0.98],
    ["a steady test that is now flaky", { base: 0, here: 0.4 }, "regression", 0.95],
    ["a true flake", { base: 0.3, here: 0.3 }, "flaky", 0.94],
    [
      "a suite in random order",
      { base: (s) => (s === "alone" ? 0 : 0.5), here: (s) => (s === "alone" ? 0 : 0.5) },
      "unknown",
      0.9,
    ],
  ])("%s", (_, world, classification, least) => {
    expect(shares(world, 200)[classification]).toBeGreaterThanOrEqual(least);
  });

  test("Fisher's test gives the textbook's figures", () => {
    expect(chanceOfGap({ runs: 3, failed: 3 }, { runs: 3, failed: 0 })).toBeCloseTo(1 / 20);
    expect(chanceOfGap({ runs: 4, failed: 3 }, { runs: 4, failed: 1 })).toBeCloseTo(17 / 70);
    expect(chanceOfGap({ runs: 9, failed: 0 }, { runs: 5, failed: 2 })).toBeCloseTo(1);
  });
});

describe("what is said", () => {
  const stamped = (value) => (_, random) => `AssertionError: expected ${value(_)} to be 4 for seed ${random()}`;

  test.each([
    ["a plain regression", { here: 1, base: 0 }, "regression", "failed 3 of 3 here, passed 3 of 3 at 4f2a9c1"],
    ["a refusal here alone", { here: 1, base: 0, says: () => REFUSED, reached: false }, "regression", "failed 3 of 3"],
    ["an old failure", { here: 1, base: 1 }, "pre_existing", "failed 3 of 3 here, failed 10 of 10 at 4f2a9c1"],
    ["one with a random part", { here: 1, base: 1, says: stamped(() => 3) }, "pre_existing", "the same way"],
    [
      "and another value",
      { here: 1, base: 1, says: stamped((side) => side.length + (side < "c")) },
      "unknown",
      "differently",
    ],
    ["an absent service", { here: 1, base: 1, says: () => REFUSED }, undefined, "proves nothing"],
    [
      "an absent service inside an assertion",
      {
        here: 1,
        base: 1,
        says: () => "db_test.go:9: want no error, got dial tcp 127.0.0.1:5432: connect: connection refused",
      },
      undefined,
      "a refused connection, which proves nothing",
    ],
    [
      "reruns that fail on something else",
      { here: 1, base: 1, reported: WRONG_SUM, says: () => "KeyError: 'DATABASE_URL'" },
      "unknown",
      "not the failure in the report",
    ],
    ["a new test", { here: 1, base: "absent" }, "regression", "4f2a9c1 runs no such test"],
    ["a test that was skipped", { here: 1, base: "skipped" }, "regression", "skipped at 4f2a9c1"],
    ["a base that does not build", { here: 1, base: "broken" }, undefined, "4f2a9c1 proves nothing"],
    ["a rerun without the test", { here: "absent", base: 0 }, undefined, "not checked"],
    ["too little time", { here: 1, base: 1, budget: 6 }, "unknown", "the time limit"],
    ["a failure that never comes again", { here: 0, base: 0 }, "unknown", "did not come again"],
    ["the same, out of reach", { here: 0, base: 0, reached: false }, "flaky", "does not reach it"],
    ["the same, known to flake", { here: 0, base: 0, knownFlaky: true }, "flaky", "its history"],
    [
      "a test that another file breaks",
      { here: (scope) => Number(scope === "project"), base: 0, reached: false, knownFlaky: true },
      "regression",
      "it depends on order",
    ],
    ["a build that breaks", { here: 1, base: 0, isError: true }, "regression", "the run breaks here"],
  ])("%s", (_, world, classification, words) => {
    const proof = simulate(world);
    expect(proof.classification).toBe(classification);
    expect(proof.evidence.join("\n")).toContain(words);
  });
});
