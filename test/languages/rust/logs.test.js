import { expect, test } from "vitest";
import { isTestOf } from "../../../src/languages/rust/naming.ts";
import { expectNoDamageToPass, failuresIn, fixtureLog, readLog } from "../../support/logs.js";

const log = (name) => fixtureLog(`rust/logs/${name}.txt`);
const places = (run) =>
  failuresIn(run)
    .map(({ problem }) => `${problem.file}:${problem.line}`)
    .sort();

test("a workspace's binaries add up, and a summary that a test prints is not one of them", async () => {
  const run = await readLog(log("workspace"));
  expect(run).toMatchObject({ framework: "cargo-test", counts: { passed: 4, failed: 6, skipped: 1 }, errors: [] });
  expect(places(run)).toEqual([
    ...[14, 18, 22, 33].map((line) => `cart/src/lib.rs:${line}`),
    "cart/src/price.rs:3",
    "tax/src/lib.rs:1",
  ]);
});

test("with --nocapture each panic goes to its test", async () => {
  const run = await readLog(log("uncaptured"));
  expect(run.errors).toEqual([]);
  expect(places(run)).toEqual([14, 18, 22].map((line) => `cart/src/lib.rs:${line}`));
});

test("an old cargo's last word is no error, and its doc-test is placed at the example", async () => {
  const summary = (word, failed) => `test result: ${word}. 0 passed; ${failed} failed; 0 ignored; 0 measured`;
  const run = await readLog(`   Doc-tests post\nrunning 1 test\ntest src/lib.rs - fee (line 30) ... FAILED\n
failures:\n\n---- src/lib.rs - fee (line 30) stdout ----
thread 'main' panicked at 'assertion failed: \`(left == right)\`\n  left: \`99\`,\n right: \`23\`', src/lib.rs:5:1\n
failures:\n    src/lib.rs - fee (line 30)\n\n${summary("FAILED", 1)}\n
   Doc-tests tax\nrunning 0 tests\n\n${summary("ok", 0)}\n\nerror: test failed, to rerun pass '-p post --doc'\n`);
  expect(run.errors).toEqual([]);
  expect(failuresIn(run)).toMatchObject([{ problem: { line: 30, expected: "23", received: "99" } }]);
});

test("a test that exits with 0 is not covered up by the next binary's results", async () => {
  const running = (name) =>
    `     Running tests/${name}.rs (target/debug/deps/${name}-0123456789abcdef)\n\nrunning 1 test`;
  const run = await readLog(`${running("first")}\ntest quits ... ${running("second")}\ntest adds ... ok\n
test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n`);
  expect(failuresIn(run)).toMatchObject([{ suite: "first", name: "quits" }]);
  expect(run.counts).toMatchObject({ passed: 1, failed: 1 });
});

test("the quiet log has totals and failures", async () => {
  const run = await readLog(`running 3 tests\n.F.\nfailures:\n\n---- a::b stdout ----
thread 'a::b' panicked at 'assertion failed: \`(left == right)\`
  left: \`1\`,
 right: \`2\`', src/a.rs:4:9\n\nfailures:\n    a::b\n
test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out`);
  expect(run.counts).toMatchObject({ passed: 2, failed: 1 });
  expect(failuresIn(run)).toMatchObject([{ name: "b", problem: { line: 4, expected: "2", received: "1" } }]);
});

test("tests go by the name of their module", () => {
  expect(isTestOf("cart/tests/price.rs", "cart/src/price.rs")).toBe(true);
  expect(isTestOf("src/price/tests.rs", "src/price/mod.rs")).toBe(true);
  expect(isTestOf("tax/tests/price.rs", "cart/src/price.rs")).toBe(false);
});

test.each(["workspace", "uncaptured"])("no damage makes a pass of the %s log", (name) =>
  expectNoDamageToPass(log(name)),
);

test("a log that ends within the line that names the next binary is cut short", async () => {
  const first = "running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n\n";
  expect((await readLog(first)).errors).toEqual([]);
  expect((await readLog(`${first}     Running tests/api.rs (target/de`)).errors).toHaveLength(1);
});
