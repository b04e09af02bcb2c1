import { expect, test } from "vitest";
import { suspectedBugsOf } from "../../src/generate/report.ts";

test("a problem that many functions share is told once, and crowds out no other", () => {
  const overflows = Array.from({ length: 11 }, (_, at) => `attempt to ${at % 2 ? "add" : "multiply"} with overflow`);
  const details = [...overflows, "attempt to divide by zero"];
  const subject = {
    api: { targets: details.map((_, at) => ({ role: "subject", params: [], startLine: at + 1 })), points: [] },
    nameOf: ({ target }) => `f${target}`,
  };
  const flawed = details.map((detail, target) => ({
    steps: [{ id: 0, op: { target, how: "call", path: [] }, args: [] }],
    flaw: { kind: "crash", detail },
    observation: {},
  }));
  expect(suspectedBugsOf(subject, { flawed }).map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/overflow; the like in 10 more places: f1 \(line 2\), .*f10 \(line 11\)$/),
    "raises attempt to divide by zero",
  ]);
});
