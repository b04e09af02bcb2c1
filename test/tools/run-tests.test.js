import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { RUNNERS, runnerProject } from "../run/runner-projects.js";
import { runCli } from "../support/cli.js";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

const PASSING = 'it("passes", () => assert.strictEqual(sum(1, 1), 2));';
const FAILING = 'it("fails", () => assert.strictEqual(sum(1, 1), 3));';
const nodeTest = (body) => `const { it } = require("node:test"); const assert = require("node:assert");\n${body}`;

describe.each(Object.keys(RUNNERS))("%s", (framework) => {
  test("no tests, and a name that matches none, are errors", async () => {
    expect(await server.refusal("run_tests", { path: runnerProject(framework, {}) })).toMatch(/No test/);
    const path = runnerProject(framework, { "a.test.js": PASSING });
    expect(await server.refusal("run_tests", { path, test_names: ["pass"] })).toMatch(/is named "pass"/);
  });
});

test.each(["jest", "vitest", "mocha"])("%s: a .only is named, and a retry is flaky", async (framework) => {
  const retry = { jest: "jest.retryTimes(1);", vitest: "", mocha: "" }[framework];
  const body = `${retry} let tries = 0;\nit.only("settles", () => assert.ok(tries++ > 0));\n${FAILING}`;
  const script = { jest: "jest", vitest: "vitest --retry 1", mocha: "mocha --retries 1 --no-forbid-only" }[framework];
  const result = await server.call("run_tests", { path: runnerProject(framework, { "a.test.js": body }, { script }) });
  expect(result).toMatchObject({
    total: 2,
    passed: 1,
    flaky: 1,
    skipped: 1,
    notes: [expect.stringContaining(".only")],
  });
  expect(result.action).toContain("1 did not run");
});

test.each([
  ["jest", "jest -u", ""],
  ["vitest", "vitest -u", 'const { expect } = await import("vitest");'],
])("%s writes no snapshot", async (framework, script, header) => {
  const body = `${header} it("snaps", () => expect(1).toMatchSnapshot());`;
  const path = runnerProject(framework, { "a.test.js": body }, { script });
  expect(await server.call("run_tests", { path })).toMatchObject({ status: "fail", failed: 1 });
  expect(existsSync(join(path, "test/__snapshots__"))).toBe(false);
});

test("a source file runs its tests, and a failure comes with a suggestion", async () => {
  const root = runnerProject("node-test", { "a.test.js": FAILING }, { files: { "src/idle.js": "" } });
  const result = await server.call("run_tests", { path: join(root, "src/sum.js"), include_fix_suggestions: true });
  expect(result.failures).toMatchObject([{ test_name: "fails", line: 2, expected: "3", received: "2" }]);
  expect(result.fix_suggestions).toHaveLength(1);
  expect(await server.refusal("run_tests", { path: join(root, "src/idle.js") })).toContain("generate_tests");
});

test("follows the script's variables, build and coverage tool, and says what it left out", async () => {
  const scripts = {
    test: "npm run lint && npm run build && cross-env MODE='a b' c8 --100 mocha",
    lint: "exit 1",
    build: "node build.js",
  };
  const files = {
    "package.json": { name: "a", scripts },
    "build.js": 'require("node:fs").writeFileSync("built.json", "7");',
  };
  const body = 'it("sees", () => assert.deepEqual([process.env.MODE, require("../built.json")], ["a b", 7]));';
  const path = runnerProject("mocha", { "a.test.js": body }, { files, packages: ["c8"] });
  const result = await server.call("run_tests", { path, coverage: true });
  expect(result).toMatchObject({ status: "pass", passed: 1, notes: [expect.stringContaining("npm run lint")] });
  expect(result.coverage_percent).toBeLessThan(100);
  expect(existsSync(join(path, "coverage"))).toBe(false);
});

test("an exit code that no test explains fails the run", async () => {
  const path = runnerProject("mocha", { "a.test.js": `${PASSING}\nprocess.on("exit", () => process.reallyExit(3));` });
  const result = await server.call("run_tests", { path });
  expect(result).toMatchObject({ status: "fail", passed: 1, errors: [{ error: expect.stringContaining("code 3") }] });
});

test("TypeScript under tsx is placed and covered in its source", async () => {
  const path = makeProject({
    packages: ["tsx"],
    files: {
      "package.json": { name: "a", type: "module", scripts: { test: "node --import tsx --test 'test/**/*.ts'" } },
      "src/half.ts":
        'type N = number;\n\nexport function half(n: N): N {\n  if (n < 0) {\n    throw new Error("negative");\n  }\n  return n / 2;\n}\n',
      "test/half.test.ts":
        'import { it } from "node:test";\nimport { half } from "../src/half.ts";\nit("halves", () => void half(-1));',
    },
  });
  const result = await server.call("run_tests", { path, coverage: true });
  expect(result.failures).toMatchObject([{ file: join(path, "src/half.ts"), line: 5 }]);
  const { files } = await server.call("parse_coverage", { path: result.coverage_report });
  expect(files).toMatchObject([{ uncovered_lines: expect.arrayContaining([7]) }]);
  expect(files[0].uncovered_lines).not.toContain(5);
});

test("a workspace runs each member, and one that cannot run is an error", async () => {
  const member = (name) => ({
    [`libs/${name}/package.json`]: { name, scripts: { test: "node --test" } },
    [`libs/${name}/index.js`]: "exports.one = 1;\n",
    [`libs/${name}/a.test.js`]: nodeTest('it("is one", () => assert.equal(require("./index.js").one, 1));'),
  });
  const files = {
    "package.json": { workspaces: ["libs/*"], scripts: { test: "yarn workspaces run test" } },
    "yarn.lock": "",
    "libs/c/package.json": { name: "c", scripts: { test: "jest" } },
    ...member("a"),
    ...member("b"),
  };
  const result = await server.call("run_tests", { path: makeProject({ files }), coverage: true });
  expect(result).toMatchObject({ status: "fail", passed: 2, coverage_percent: 100 });
  expect(result.errors).toMatchObject([{ error: expect.stringContaining("yarn add -D jest") }]);
  expect(readFileSync(result.coverage_report, "utf8").match(/^SF:/gm)).toHaveLength(2);
});

test("another runner's project is refused, but for its node:test files", async () => {
  const files = {
    "package.json": { scripts: { test: "ava" } },
    "test/a.js": 'require("ava");',
    "test/b.js": nodeTest('it("runs", () => {});'),
  };
  const path = makeProject({ files });
  expect(await server.refusal("run_tests", { path })).toContain("use ava");
  expect(await server.call("run_tests", { path: join(path, "test/b.js") })).toMatchObject({ passed: 1 });
});

test("a noisy run gives a small answer and keeps the whole log", async () => {
  const body = `it("talks", () => { for (let i = 0; i < 20000; i++) console.log("line", i); });\n${FAILING}`;
  const result = await server.call("run_tests", { path: runnerProject("mocha", { "a.test.js": body }) });
  expect(JSON.stringify(result).length).toBeLessThan(4000);
  expect(result.raw_output).toContain("2 !== 3");
  expect(readFileSync(result.log_file, "utf8")).toContain("line 10000");
});

test("the command line exits with 1 for failures, and reads a piped log", () => {
  const ran = runCli(["run"], { cwd: runnerProject("node-test", { "a.test.js": FAILING }) });
  expect(ran).toMatchObject({ code: 1, stdout: expect.stringContaining("FAIL node-test: 0 passed, 1 failed") });
  expect(runCli(["results", "-"], { input: "1..1\nok 1\n" })).toMatchObject({ code: 0 });
  expect(runCli(["results", "-"], { input: "1..1\nok 1 # SKIP\n" })).toMatchObject({ code: 2 });
});
