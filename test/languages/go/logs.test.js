import { expect, test } from "vitest";
import { readFailure } from "../../../src/languages/go/failure.ts";
import { isTestOf } from "../../../src/languages/go/naming.ts";
import { expectNoDamageToPass, failuresIn, fixtureLog, readLog } from "../../support/logs.js";

const log = (name) => fixtureLog(`go/logs/${name}.txt`);
const events = (...list) => list.map(([Action, Test]) => JSON.stringify({ Action, Package: "p", Test })).join("\n");

test.each(["verbose", "events"])("the %s log counts leaves, and places each failure and error", async (name) => {
  const run = await readLog(log(name));
  expect(run.counts).toEqual({ passed: 5, failed: 2, skipped: 1, flaky: 0 });
  expect(failuresIn(run)).toMatchObject([
    {
      name: "TestTotal/two_items",
      suite: "example.com/shop/cart",
      problem: { line: 14, expected: "30", received: "25" },
    },
    { name: "TestNth/past_the_end", problem: { file: "/home/dev/shop/cart/cart.go", line: 44 } },
  ]);
  expect(run.errors.map(({ line }) => line ?? 0).sort()).toEqual([0, 6, 8, 9]);
});

test("the plain log names its failures", async () => {
  const run = await readLog(log("plain"));
  expect(failuresIn(run).map(({ problem }) => problem.line)).toEqual([14, 44]);
});

test("a time-out fails the test that was running, at the line where it waited", async () => {
  const [slow] = failuresIn(await readLog(log("timeout")));
  expect(slow).toMatchObject({
    name: "TestSlow",
    problem: { line: 28, message: expect.stringContaining("timed out") },
  });
});

test("a later run of a package retries its failures, and one run that repeats a test does not", async () => {
  const [failing, passing] = ["fail", "pass"].map((action) => [
    ["run", "TestA"],
    [action, "TestA"],
  ]);
  expect((await readLog(events(...failing, ["fail"], ...passing, ["pass"]))).counts).toMatchObject({
    failed: 0,
    flaky: 1,
  });
  expect((await readLog(events(...failing, ...passing, ["fail"]))).counts).toMatchObject({ failed: 1, passed: 1 });
  const crashed = [["run", "TestA"], ["fail"]];
  expect((await readLog(events(...crashed, ...passing, ["pass"]))).counts.failed).toBe(1);
});

test.each(["--- FAIL: TestB (0.", "FAIL\tshop/b", "# shop/b [shop/b.test]\n"])(
  "a log that ends in %j after a package that passed is cut short",
  async (rest) => {
    const run = await readLog(`=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop/a\t0.1s\n${rest}`);
    expect(run.errors).toMatchObject([{ message: expect.stringContaining("cut short") }]);
  },
);

test("a closing FAIL is never lost", async () => {
  expect((await readLog("ok  \tp\t0.1s\nFAIL\n")).errors).toHaveLength(1);
});

test.each([
  ["got 1, want 2", "2", "1"],
  ['Greet("a") = "x"; want "y"', '"y"', '"x"'],
  ["expected 2 but got 1", "2", "1"],
  ["\n\tError Trace:\t/p/a_test.go:7\n\tError:      \tNot equal: \n\t   \texpected: 2\n\t   \tactual  : 1", "2", "1"],
  ["mismatch (-want +got):\n  T{\n- \tN: 2,\n+ \tN: 1,\n  }", "N: 2", "N: 1"],
  ["mismatch (-got +want):\n- \t1,\n+ \t2,", "2", "1"],
  ["expected rate 0.25 to pass, got out of range", undefined, undefined],
  ["expected no error, got out of range", undefined, undefined],
  ["it broke", undefined, undefined],
])("reads the values in %j", (words, expected, received) => {
  const reading = readFailure(`a_test.go:7: ${words}`);
  expect([reading.frames[0].line, reading.expected, reading.received]).toEqual([7, expected, received]);
});

test("a test file tests the sources of its package", () => {
  expect(isTestOf("cart/total_test.go", "cart/cart.go")).toBe(true);
  expect(isTestOf("cart_test.go", "cart/cart.go")).toBe(true);
  expect(isTestOf("tax/cart_test.go", "cart/cart.go")).toBe(false);
});

test.each(["plain", "verbose", "events", "timeout"])("no damage makes a pass of the %s log", (name) =>
  expectNoDamageToPass(log(name)),
);

test.each(["verbose", "events"])("nor of a package's part of the %s log", (name) => {
  const lines = log(name).split("\n");
  const own =
    name === "events" ? lines.filter((line) => line.includes('"Package":"example.com/shop/cart"')) : undefined;
  const verbose = lines.slice(
    lines.indexOf("=== RUN   TestTotal"),
    lines.findIndex((line) => line.startsWith("FAIL\texample.com/shop/cart")) + 1,
  );
  return expectNoDamageToPass((own ?? verbose).join("\n"));
});
