import { expect, test } from "vitest";
import { withoutSlow } from "../../src/model/stopped.ts";

const traced = (name, more) => ({
  suite: "",
  name,
  key: name,
  passed: false,
  durationMs: 1,
  lines: new Map(),
  ...more,
});
const slow = (name) => traced(name, { stopped: "slow" });
const kept = (tests) => withoutSlow(tests, { hasReport: false, isWhole: false }).map(({ name }) => name);

test("a cut trace takes slow tests for failing ones only where several are, and nothing else fails", () => {
  const fine = traced("fine", { passed: true });
  expect(kept([fine, slow("a")])).toEqual(["fine"]);
  expect(kept([fine, slow("a"), slow("b"), slow("c")])).toEqual(["fine", "a", "b", "c"]);
  expect(kept([traced("broken"), slow("a"), slow("b"), slow("c")])).toEqual(["broken"]);
});
