import { expect, test } from "vitest";
import { hasFailed, ranNothing } from "../../../src/model/run.ts";
import { readLog } from "../../support/logs.js";

const MODULE = `[INFO]  T E S T S
[INFO] Running shop.CartTest
[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s - in shop.CartTest
[INFO] Results:
[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0
`;

test("Maven's modules are summed, and a log that ends between two is cut short", async () => {
  const start = "[INFO] Scanning for projects...\n";
  const whole = await readLog(`${start}${MODULE}${MODULE}[INFO] BUILD SUCCESS\n`);
  expect(whole).toMatchObject({ counts: { passed: 4, failed: 0 }, errors: [] });
  expect(hasFailed(await readLog(start + MODULE))).toBe(true);
  const broken = await readLog(
    `${start}${MODULE}[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal a:b:1:check on project shop: 3 violations -> [Help 1]\n`,
  );
  expect(broken.errors).toMatchObject([{ message: expect.stringMatching(/3 violations$/) }]);
});

test("a test that passed on Surefire's rerun is flaky and no failure", async () => {
  const run = await readLog(`[INFO]  T E S T S
[INFO] Running shop.CartTest
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! - in shop.CartTest
[ERROR] adds(shop.CartTest)  Time elapsed: 0.01 s  <<< FAILURE!
java.lang.AssertionError
\tat shop.CartTest.adds(CartTest.java:9)

[INFO] Results:
[WARNING] Flakes:
[WARNING] shop.CartTest.adds(shop.CartTest)
[ERROR]   Run 1: CartTest.adds:9
[INFO]   Run 2: PASS
[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1
[INFO] BUILD SUCCESS
`);
  expect(run).toMatchObject({ counts: { passed: 1, failed: 0, flaky: 1 }, errors: [] });
});

test("the end of Maven's log alone names the failures", async () => {
  const run = await readLog(`[INFO] Results:
[ERROR] Failures:
[ERROR]   CartTest.adds:14->Checks.same:48 expected: <3> but was: <2>
[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1
`);
  expect(run.counts).toMatchObject({ passed: 3, failed: 1, skipped: 1 });
  expect(run.tests).toMatchObject([
    { suite: "CartTest", name: "adds", problem: { file: "Checks.java", line: 48, expected: "3", received: "2" } },
  ]);
});

test.each([
  ["", false],
  [" UP-TO-DATE", true],
  [" FROM-CACHE", true],
  [" NO-SOURCE", true],
])("Gradle's test task in the state '%s' ran nothing: %s", async (state, nothing) => {
  const run = await readLog(`> Task :compileTestJava\n> Task :test${state}\n\nBUILD SUCCESSFUL in 1s\n`);
  expect([ranNothing(run), hasFailed(run)]).toEqual([nothing, false]);
});

test.each([
  ["/my shop/Cart.java", "> Task :core:processResources"],
  ["/my shop/Cart.java", "> Task :core:processResources NO-SOURCE"],
  ["C:\\shop\\Cart.java", "> Task :processResources UP-TO-DATE"],
])("an error in %s is one error, though Gradle's other stream cuts in with '%s'", async (file, task) => {
  const [first, quoted] = [`${file}:11: error: cannot find symbol`, "    return amount / peolpe;\n       ^"];
  const details = "  symbol:   variable peolpe\n  location: class Cart";
  const between = "\n> Task :a:jar\n> Task :b:jar\n> Task :c:jar\n\n> Task :core:compileJava FAILED";
  const run = await readLog(`> Task :compileJava
${task}${first}\n${quoted}\n${between}\n${details}

FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':core:compileJava'.
> Compilation failed; see the compiler output below.
  ${first}\n${quoted}\n${details}

BUILD FAILED in 2s
`);
  expect(run.errors).toMatchObject([{ line: 11, message: `${first}\n${details}` }]);
});
