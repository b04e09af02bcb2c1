import { expect, test } from "vitest";
import { TOOLS } from "../../src/tools/index.ts";
import { invoke } from "../../src/tools/invoke.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";

const call = async (name, args) =>
  (
    await invoke(
      TOOLS.find((tool) => tool.name === name),
      args,
      makeContext(),
    )
  ).result;
const groupsOf = async (messages) => {
  const failures = messages.map((errorMessage, at) => ({ testName: `t${at}`, suiteName: "S", errorMessage }));
  return (await call("aggregate_suite_failures", { failures, totalTests: 9 })).groups;
};
/** Two messages from one, in which `«a¦b»` stands for what differs. */
const both = (text) => ["$1", "$2"].map((side) => text.replace(/«(.*?)¦(.*?)»/g, side));

test.each([
  'a_test.go:«4¦5»: Get "http://127.0.0.1:«39959¦39571»/x": dial tcp «127.0.0.1:39959¦[::1]:80»: connect: connection refused',
  "a_test.go:6: open /tmp/«TestTmpA1924996740¦TestTmpB2973396589»/001/a: no such file or directory",
  "--- FAIL: «TestA (0.00s)¦TestB (1.20s)»\npanic: boom\n\ngoroutine «13¦7» [running]:\na.«TestA¦TestB»(0xfccb7a12d88)",
  "thread '«a¦b»' («18734¦18735») panicked at r.rs:«1¦2»:9:\ncalled `Result::unwrap()` on an `Err` value: Closed\nstack backtrace:\n 4: r::«a¦b»",
  "test_p.py:«4¦9»: in «test_a¦test_b»\nE   ValueError: bad <test_p.Cart object at «0x7fb9114aca50¦0x7fb9114acb10»>",
  "subprocess.TimeoutExpired: Command '['sleep', '1']' timed out after «0.009975183000278776¦0.01» seconds",
  "java.lang.IllegalStateException: bad java.lang.Object@«1b6d3586¦4554617c»\n\tat J.«a(J.java:1)¦b(J.java:2)»",
  "java.nio.file.NoSuchFileException: C:\\Users\\ci\\AppData\\Local\\Temp\\junit«12¦34»\\x",
  "Error: connect ECONNREFUSED «::1:6379¦10.0.0.2:80»",
  "Error: «order 12¦order 977» failed at «2025-03-04 10:15:02¦2025-03-05 11:00:09» (req_«8fK2x9QzL1mN¦Zp41Xc7Vb2Qa»)",
  "locator.click: Timeout «5000¦30000»ms exceeded.\nCall log:\n  - waiting for locator('#save')\n    «9¦57» × retrying",
])("one cause: %j", async (text) => {
  expect(await groupsOf(both(text))).toMatchObject([{ count: 2 }]);
});

test.each([
  "expect(received).toBe(expected)\n\nExpected: 30\nReceived: «25¦26»",
  "Request failed with status code «404¦500»",
  "AssertionError: assert {'id': «1¦2»} == {'id': 3}",
  "assertion `left == right` failed\n  left: «0x1F¦0x2F»\n right: 3",
  "expected: <«2025-01-01¦2025-01-02»> but was: <null>",
  "getaddrinfo ENOTFOUND «db¦mail».internal",
  "TypeError: «Int32Array¦Int16Array» is not iterable",
  "thread 'c' panicked at src/«a¦b».rs:4:41:\ncalled `Option::unwrap()` on a `None` value",
  "java.lang.NullPointerException\n\tat java.base/java.util.Objects.requireNonNull(Objects.java:2)\n\tat a.«B.c(B¦D.e(D».java:1)",
  "locator.click: Timeout 5000ms exceeded.\nCall log:\n  - waiting for locator('#«save¦menu»')",
  `${"long ".repeat(99)}«a¦b»${" long".repeat(99)}`,
])("two causes: %j", async (text) => {
  expect(new Set((await groupsOf(both(text))).map(({ signature }) => signature)).size).toBe(2);
});

test("a run's result can be piped to each command", () => {
  const failure = { test_name: "adds", suite: "Cart", error: "expected 1", file: "test/cart.test.js" };
  const input = JSON.stringify({ total: 4, passed: 3, failures: [failure] });
  const said = (...args) => runCli(args, { input }).stdout;
  expect(said("group", "-")).toMatch(/^1 of 4 tests failed \(25%\).*\[ASSERTION\] 1x expected 1\n {2}Cart > adds/s);
  expect(said("correlate", "-", "--changed-files", "src/cart.js")).toContain("[CORRELATED] Cart > adds");
  expect(said("flakiness", "-", "--flakiness-history", "[]")).toContain("[NO HISTORY] Cart > adds");
});

test("a timestamp that cannot be read is named", async () => {
  const at = (...times) => ({ failures: times.map((timestamp) => ({ testName: "a", suiteName: "S", timestamp })) });
  const nights = [1, 3, 4, 6, 9].map((day) => `2025-04-0${day}T03:1${day}:00Z`);
  expect(await call("detect_temporal_failure_patterns", at(...nights, "yesterday"))).toMatchObject({
    clusters: [{ test_id: "S::a", pattern_type: "hourly", when: "between 03:00 and 04:00 UTC" }],
    summary: expect.stringContaining('"yesterday"'),
    unreadable_timestamps: ["yesterday"],
  });
  await expect(call("detect_temporal_failure_patterns", at("soon"))).rejects.toThrow('"soon"');
});
