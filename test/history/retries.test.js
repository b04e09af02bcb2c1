import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { readResults } from "../../src/read/results.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "../support/toolchain.js";
import { call, useDatabase, view } from "./support.js";

let server;
beforeAll(async () => {
  useDatabase(undefined);
  server = await startServer();
});
afterAll(() => server.close());
beforeEach(() => useDatabase(undefined));
afterEach(() => vi.unstubAllEnvs());

// In each project `wobbles` fails twice and passes, and `breaks` fails three times.
const WOBBLES = ["refused", "reset", "passed"];
const BREAKS = ["locked", "full", "gone"];
const wordOf = (outcome, said = "") => /refused|reset|locked|full|gone/.exec(said)?.[0] ?? outcome;

async function expectAttempts(root, isTimed) {
  expect(await server.call("run_tests", { path: root })).toMatchObject({ passed: 1, failed: 1 });
  const [[wobbles, ...others], [breaks]] = await Promise.all(
    ["wobbles", "breaks"].map((test_name) => view(root, "test", { test_name })),
  );
  expect([wobbles.outcome, breaks.outcome, others]).toEqual(["flaky", "failed", []]);
  const words = ({ attempts }) => attempts.map(({ outcome, error }) => wordOf(outcome, error));
  expect([words(wobbles), words(breaks)]).toEqual([WOBBLES, BREAKS]);
  expect(wobbles.attempts.every(({ duration_ms }) => duration_ms >= 0)).toBe(isTimed);
  const clusters = (await view(root, "errors")).map(({ signature, failures, flaky }) => [signature, failures, flaky]);
  expect(clusters).toEqual([
    [breaks.error, 1, 0],
    [wobbles.attempts[0].error, 0, 1],
    [wobbles.attempts[1].error, 0, 1],
  ]);
}

async function triesIn(input) {
  const { tests, counts } = await readResults(input, makeContext());
  const words = ({ tries = [] }) =>
    tries.map(({ outcome, problem }) => wordOf(outcome, problem?.message.match(/^.*(?:Error|Exception|\.go).*/m)?.[0]));
  const named = (word) => words(tests.find(({ name }) => name.toLowerCase().includes(word)));
  expect(counts).toMatchObject({ passed: 1, failed: 1, flaky: 1 });
  return [named("wobbles"), named("breaks")];
}

const script = (head, options = "") => `${head}
  const faults = { wobbles: ["refused", "reset"], breaks: ["locked", "full", "gone"] };
  for (const [name, left] of Object.entries(faults)) {
    it(name, ${options} () => { if (left.length > 0) throw new Error(left.shift()); });
  }`;
const project = (name, command, source) =>
  makeProject({
    files: { "package.json": { scripts: { test: command } }, "test/a.test.js": source },
    packages: [name],
  });

test("Jest's retries reach the history, and its log and JSON give those that it was asked to keep", async () => {
  const root = project("jest", "jest", script("jest.retryTimes(2, { logErrorsBeforeRetry: !!process.env.KEEP });"));
  await expectAttempts(root, true);
  expect(runCli(["history", "test", "wobbles"], { cwd: root }).stdout).toMatch(/^attempt 2 .*failed .*reset/m);
  const args = ["node_modules/jest/bin/jest.js", "--json", "--verbose=false"];
  const env = { ...process.env, KEEP: "1" };
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" });
  expect(await triesIn({ text: stdout })).toEqual([WOBBLES, BREAKS]);
  const { tests } = await readResults({ text: stderr }, makeContext());
  const said = tests.map(({ tries }) => tries.map(({ outcome, problem }) => wordOf(outcome, problem?.message)));
  expect(said).toEqual([BREAKS, WOBBLES]);
});

test("Mocha's retries reach the history", () =>
  expectAttempts(project("mocha", "mocha --retries 2", script("")), true));

test("Vitest's retries reach the history", () =>
  expectAttempts(project("vitest", "vitest run", script('import { it } from "vitest";', "{ retry: 2 },")), false));

testWith(PYTHON)("pytest's reruns reach the history, and count once in its log and its JUnit report", async () => {
  const source = `LEFT = {"wobbles": ["refused", "reset"], "breaks": ["locked", "full", "gone"]}
def attempt(name):
    if LEFT[name]:
        raise OSError(LEFT[name].pop(0))
def test_wobbles(): attempt("wobbles")
def test_breaks(): attempt("breaks")
`;
  const files = { "pytest.ini": "[pytest]\naddopts = --reruns 2\n", "test_a.py": source };
  const root = makeProject({ files });
  symlinkSync(PYTHON_ENVIRONMENT, join(root, ".venv"), "junction");
  await expectAttempts(root, true);
  const args = ["-m", "pytest", "-v", "--rerun-show-tracebacks", "--junitxml=r.xml"];
  const { stdout } = spawnSync(PYTHON, args, { cwd: root, encoding: "utf8" });
  expect(await triesIn({ text: stdout })).toEqual([WOBBLES, BREAKS]);
  expect(await triesIn({ path: join(root, "r.xml") })).toEqual([
    ["failed", "failed", "passed"],
    ["failed", "failed", "gone"],
  ]);
});

const thrown = (word) => `java.io.IOException: ${word}\n\tat shop.CartTest.check(CartTest.java:9)`;
const rerun = (tag) => (word) =>
  `<${tag} message="${word}" type="java.io.IOException"><stackTrace>${thrown(word)}\n</stackTrace><system-out>noise</system-out></${tag}>`;
const maven = (name) => (word) =>
  `[ERROR] shop.CartTest.${name} -- Time elapsed: 0.012 s <<< ERROR!\n${thrown(word)}\n\n`;
const gradle = (name) => (word) =>
  word === "passed" ? `CartTest > ${name}() PASSED\n\n` : `CartTest > ${name}() FAILED\n    ${thrown(word)}\n\n`;
const ctrf = (word) => (word === "passed" ? { status: word } : { status: "failed", message: `Error: ${word}` });
const go = (name, word) =>
  word === "passed"
    ? `=== RUN   ${name}\n--- PASS: ${name} (0.01s)\n`
    : `=== RUN   ${name}\n    a_test.go:9: ${word}\n--- FAIL: ${name} (0.01s)\n`;
const SUREFIRE = `<testsuite name="shop.CartTest" tests="2">
  <testcase name="wobbles" classname="shop.CartTest">${["refused", "reset"].map(rerun("flakyError")).join("")}</testcase>
  <testcase name="breaks" classname="shop.CartTest"><error message="locked">${thrown("locked")}</error>
    ${["full", "gone"].map(rerun("rerunError")).join("")}</testcase></testsuite>`;

test.each(
  Object.entries({
    "Surefire's XML": SUREFIRE,
    "Maven's log": `[INFO]  T E S T S\n[INFO] Running shop.CartTest
${["refused", "reset"].map(maven("wobbles")).join("")}${BREAKS.map(maven("breaks")).join("")}[INFO] Results:
[WARNING] Flakes: \n[WARNING] shop.CartTest.wobbles
[ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0, Flakes: 1\n[INFO] BUILD FAILURE\n`,
    "Gradle's log": `> Task :test\n${WOBBLES.map(gradle("wobbles")).join("")}${BREAKS.map(gradle("breaks")).join("")}6 tests completed, 5 failed\nBUILD FAILED in 2s\n`,
    "Go's reruns": WOBBLES.map(
      (word, at) => `${go("TestWobbles", word)}${go("TestBreaks", BREAKS[at])}FAIL\nFAIL\texample.com/shop\t0.02s\n`,
    ).join(""),
    CTRF: JSON.stringify({
      reportFormat: "CTRF",
      results: {
        tests: [
          { name: "wobbles", ...ctrf("passed"), retries: 2, flaky: true, retryAttempts: WOBBLES.map(ctrf) },
          { name: "breaks", ...ctrf("gone"), retries: 2, retryAttempts: ["locked", "full"].map(ctrf) },
        ],
      },
    }),
  }),
)("each try is read from %s", async (_, text) => {
  expect(await triesIn({ text })).toEqual([WOBBLES, BREAKS]);
});

test("an error has one signature, whether its test then passed or not", async () => {
  const root = makeProject({ files: { "r.xml": SUREFIRE.replaceAll("refused", "locked") } });
  expect(await call("record_results", { repo_path: root, reports: ["r.xml"] })).toMatchObject({ recorded: 2 });
  expect(await view(root, "errors")).toMatchObject([
    { failures: 1, flaky: 1, tests: 2 },
    { failures: 0, flaky: 1 },
  ]);
});
