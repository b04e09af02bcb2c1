import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { projects } from "../../src/languages/javascript/projects/index.ts";
import { runProject } from "../../src/run/execute.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { RUNNERS, runnerProject } from "./runner-projects.js";

async function run(root, { paths = [], testNames, options = {}, context } = {}) {
  const [project] = await projects.find(root);
  const selection = { paths: paths.map((path) => join(root, path)), testNames };
  return runProject(project, selection, { reportDir: makeProject(), ...options }, makeContext(context));
}

const MIXED = `describe("sum", () => {
  it("adds", () => assert.strictEqual(sum(1, 2), 3));
  it("adds wrongly", () => assert.strictEqual(sum(1, 2), 4));
  it.skip("is skipped", () => {});
});`;
const PASSING = 'it("passes", () => assert.strictEqual(sum(1, 1), 2));';
/** A script's own choice by name, which the caller's names replace. */
const OWN_FILTERS = {
  jest: "-t wrongly",
  vitest: "-t wrongly",
  mocha: "--grep slow --invert",
  "node-test": "--test-name-pattern=wrongly",
};
const listing = (root) => readdirSync(root, { recursive: false }).concat(readdirSync(join(root, "test")));

describe.each(Object.keys(RUNNERS))("%s", (framework) => {
  test("names every test, places a failure and measures coverage outside the project", async () => {
    const root = runnerProject(framework, { "sum.test.js": MIXED }, { name: "a (b) 项目" });
    const before = listing(root);
    const result = await run(root, { options: { coverage: true } });
    const testFile = join(root, "test/sum.test.js");
    expect(result).toMatchObject({ framework, errors: [], counts: { passed: 1, failed: 1, skipped: 1, flaky: 0 } });
    expect(result.tests).toMatchObject([
      { suite: "sum", name: "adds", outcome: "passed", testFile },
      { name: "adds wrongly", problem: { file: testFile, line: 4, expected: "4", received: "3" } },
      { name: "is skipped", outcome: "skipped" },
    ]);
    const coverage = JSON.parse(readFileSync(result.coverageReports[0], "utf8"));
    expect(Object.keys(coverage)).toEqual([join(root, "src/sum.js")]);
    expect(Object.values(Object.values(coverage)[0].s)).toContain(0);
    expect(readFileSync(result.logFile, "utf8")).toContain("adds wrongly");
    expect(listing(root)).toEqual(before);
  });

  test("runs exactly the selected file and names", async () => {
    const files = { ".mocharc.json": { spec: "test/*.js" } };
    const script = `${RUNNERS[framework].script} ${OWN_FILTERS[framework]}`;
    const root = runnerProject(framework, { "a.test.js": MIXED, "data.test.js": MIXED }, { files, script });
    const result = await run(root, { paths: ["test/a.test.js"], testNames: ["sum > adds"] });
    expect(result.errors).toEqual([]);
    expect(result.tests).toMatchObject([{ name: "adds", testFile: join(root, "test/a.test.js") }]);
  });

  test("does not take process.exit(0) for a pass", async () => {
    const root = runnerProject(framework, { "a.test.js": `${PASSING}\nit("leaves", () => process.exit(0));` });
    const result = await run(root);
    expect(result.errors.length + result.counts.failed).toBeGreaterThan(0);
  });

  test("reports a file that cannot load as an error", async () => {
    const root = runnerProject(framework, { "a.test.js": `throw new Error("broken at load");\n${PASSING}` });
    const result = await run(root);
    expect(result.counts.failed).toBe(0);
    expect(result.errors).toMatchObject([
      { message: expect.stringContaining("broken at load"), file: join(root, "test/a.test.js"), line: 2 },
    ]);
  });

  test("ends a hung run at the deadline with the tests seen so far", async () => {
    const hang = `it("waits", () => new Promise((done) => setTimeout(done, 300)));
it("hangs", () => new Promise(() => setInterval(() => {}, 50)));`;
    const script = { jest: "jest --testTimeout 99000", vitest: "vitest --testTimeout 99000", mocha: "mocha -t 0" };
    const root = runnerProject(framework, { "a.test.js": `${PASSING}\n${hang}` }, { script: script[framework] });
    const result = await run(root, { context: { deadline: Date.now() + 8000 } });
    expect(result).toMatchObject({
      timedOut: true,
      errors: [{ message: expect.stringMatching(/time limit.*running/) }],
    });
    expect(result.counts.passed).toBeGreaterThan(0);
  });
});
