import fc from "fast-check";
import { expect, test } from "vitest";
import { breachOf } from "../../src/repair/breach.ts";

const runOf = (outcomes, errors = []) => {
  const tests = outcomes.flatMap((outcome, at) =>
    outcome === "absent"
      ? []
      : {
          suite: "s",
          name: `t${"ghijklm"[at]}`,
          outcome: outcome === "retried" ? "passed" : outcome,
          retried: outcome === "retried",
        },
  );
  const amount = (outcome) => tests.filter((one) => one.outcome === outcome).length;
  const counts = { passed: amount("passed"), failed: amount("failed"), skipped: amount("skipped"), flaky: 0 };
  return { framework: "x", tests, counts, errors: errors.map((message) => ({ message })), notes: [] };
};
const goalOf = (tests, errors = [], unseen = []) => ({ tests, errors, unseen });

test("a patch stands exactly when each meant test passes outright, and no other test is worse off", () => {
  const row = fc.tuple(
    fc.constantFrom("passed", "meant", "failed", "skipped"),
    fc.oneof(
      { weight: 4, arbitrary: fc.constant("passed") },
      fc.constantFrom("failed", "skipped", "absent", "retried"),
    ),
  );
  const seen = new Set();
  fc.assert(
    fc.property(fc.array(row, { maxLength: 5 }), (others) => {
      const rows = [["meant", "passed"], ...others];
      const before = runOf(rows.map(([was]) => (was === "meant" ? "failed" : was)));
      const goal = goalOf(before.tests.filter((_, at) => rows[at][0] === "meant"));
      const isSound = rows.every(([was, is]) =>
        was === "skipped" ? is !== "failed" : was === "failed" || is === "passed",
      );
      seen.add(isSound);
      expect(breachOf(runOf(rows.map(([, is]) => is)), before, goal, "/p") === undefined).toBe(isSound);
    }),
    { seed: 11, numRuns: 500 },
  );
  expect(seen.size).toBe(2);
});

test("an error counts against a patch unless it was there before, and was not meant", () => {
  const before = runOf(["failed"], ["other suite is broken"]);
  const after = (...errors) => runOf(["passed"], errors);
  expect(breachOf(after("other suite is broken"), before, goalOf(before.tests), "/p")).toBeUndefined();
  expect(breachOf(after("other suite is broken"), before, goalOf(before.tests, before.errors), "/p")).toBeDefined();
  expect(breachOf(after("it crashed"), before, goalOf(before.tests), "/p").why).toBe("it crashed");
});

test("after a build error or a hang, nothing may fail, and something must pass", () => {
  const broken = runOf([], ["does not compile"]);
  const goal = goalOf([], broken.errors);
  expect(breachOf(runOf(["passed"]), broken, goal, "/p")).toBeUndefined();
  expect(breachOf(runOf(["passed", "failed"]), broken, goal, "/p")).toBeDefined();
  expect(breachOf(runOf([]), broken, goal, "/p").why).toBe("no test passed");
  const hung = goalOf([], [], [{ suite: "s", name: "th" }]);
  expect(breachOf(runOf(["passed", "skipped"]), undefined, hung, "/p").why).toBe("s > th does not pass");
  for (const outcome of ["absent", "retried"])
    expect(breachOf(runOf(["passed", outcome]), undefined, hung, "/p")).toBeDefined();
  expect(breachOf(runOf(["passed", "passed"]), undefined, hung, "/p")).toBeUndefined();
  const kept = [{ suite: "s", name: "tg" }];
  expect(breachOf(runOf(["absent", "passed"]), undefined, { ...hung, kept }, "/p").why).toBe("s > tg does not pass");
});

test("rows whose names vary between runs must do as well together", () => {
  const rows = (names, outcomes) => {
    const run = runOf(outcomes);
    return { ...run, tests: run.tests.map((one, at) => ({ ...one, name: `parses[${names[at]}]` })) };
  };
  const before = rows(["x-row0", "y-row1"], ["failed", "passed"]);
  const breach = (outcomes) => breachOf(rows(["y-row0", "x-row1"], outcomes), before, goalOf([before.tests[0]]), "/p");
  expect(breach(["passed", "passed"])).toBeUndefined();
  for (const other of ["failed", "skipped", "absent"]) expect(breach(["passed", other])).toBeDefined();
});
