import { expect, test } from "vitest";
import { planTests } from "../../src/generate/naming.ts";
import { select } from "../../src/search/select.ts";

const int = (number) => ({ t: "int", v: String(number) });
const target = (name, ...params) => ({
  name,
  role: "subject",
  params: params.map((param) => ({ name: param.replace("?", ""), optional: param.endsWith("?") })),
});
const api = {
  targets: [target("Stack", "limit"), target("push", "item", "times?"), target("size")],
  points: [
    { target: 1, line: 1, when: "item < 0" },
    { target: 1, line: 2, when: "slot is 0" },
    { target: 1, line: 3, when: "#free is empty" },
    { target: 2, line: 4 },
  ],
};
const subject = { api, spell: (value) => value.v, nameOf: (op) => api.targets[op.target].name };

/** A stack, calls on it as [target, ...arguments], and a last call that returns `result`. */
function trial(calls, result, points = []) {
  const made = { id: 0, op: { target: 0, how: "new", path: ["Stack"] }, args: [int(9)] };
  const steps = calls.map(([index, ...args], at) => ({
    id: at + 1,
    on: 0,
    op: { target: index, how: "call", path: [api.targets[index].name] },
    args: args.map(int),
  }));
  const facts = [{ step: calls.length, about: "result", path: [], value: int(result) }];
  const observation = { steps: [{ id: 0, type: "Stack" }], facts };
  return {
    steps: [made, ...steps],
    facts,
    observation,
    points: new Set(points),
    mutants: new Map(),
    cost: calls.length,
  };
}

const titles = (chosen, existing = "") =>
  planTests(chosen, subject, existing).map(({ group, name }) => `${group} ${name}`);
const choices = (...trials) => trials.map((one) => ({ trial: one, points: [...one.points], mutants: [] }));

test("a condition names a test only where a caller would know its words", () => {
  const chosen = choices(
    trial([[1, 1]], 1),
    trial([[1, -1]], 0, [0]),
    trial([[1, 2, 3]], 3, [1]),
    trial(
      [
        [1, 5],
        [1, 5],
        [1, 7],
      ],
      3,
      [2],
    ),
  );
  expect(titles(chosen)).toEqual([
    "push returns 1 for 1",
    "push returns 0 when item < 0",
    "push returns 3 for 2 with times 3",
    "push returns 3 for 7 after push(5) twice",
  ]);
});

test("a case chosen for a set-up call is filed under that call", () => {
  const candidates = [trial([[2]], 0, [3]), trial([[1, -1], [2]], 0, [0, 3])];
  const chosen = select(api, candidates, { points: new Set([0, 3]), mutants: new Set(), targets: new Set([2]) });
  expect(titles(chosen)).toEqual(["push makes size() give 0 for -1", "size returns 0 on a new Stack"]);
});

test("a name that the file already has gives way to a fuller one", () => {
  expect(titles(choices(trial([[1, 1]], 1)), 'it("returns 1 for 1")')).toEqual(["push returns 1 for 1 given limit 9"]);
});
