import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { gapsInNames } from "../../src/verdict/shards.ts";
import { call, commit, git, recordRows, useDatabase } from "../history/support.js";
import { runCli } from "../support/cli.js";
import { makeProject, writeFiles } from "../support/project.js";

beforeEach(() => useDatabase(undefined));

const testOf = (name, more = "") =>
  `import { test } from "node:test";\nimport { ${name} } from "../src/${name}.js";\n` +
  `test${more}("${name}", () => { if (${name} !== 1) throw new Error("not 1"); });\n`;
const FILES = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "src/rate.js": "export const rate = 1;\n",
  "src/name.js": "export const name = 1;\n",
  "test/rate.test.js": testOf("rate"),
  "test/name.test.js": testOf("name"),
};
const BODIES = {
  passed: "",
  skipped: "<skipped/>",
  failed: '<failure message="not 1"/>',
  refused: '<failure message="connect ECONNREFUSED 127.0.0.1:5432"/>',
};
const report = (name, outcome, title = name) =>
  `<testsuite><testcase classname="shop" name="${title}" file="test/${name}.test.js">${BODIES[outcome]}</testcase></testsuite>`;

/** A branch with one commit of `changed`, and its run's reports. */
async function branch(changed, outcomes, { base = {}, before } = {}) {
  const root = makeProject({ files: { ...FILES, ...base } });
  commit(root);
  await before?.(root);
  git(root, "checkout", "--quiet", "-b", "feature");
  writeFiles(root, changed);
  commit(root);
  for (const [name, outcome] of Object.entries(outcomes))
    writeFiles(root, { [`out/${name}.xml`]: report(name, outcome) });
  return root;
}
const RATE = { "src/rate.js": "export const rate = 2;\n" };
const triage = (repo_path, more) => call("triage_run", { repo_path, reports: ["out/*.xml"], ...more });
const recordGreen = async (root) => {
  writeFiles(root, { ".git/green/a.xml": report("rate", "passed"), ".git/green/b.xml": report("name", "passed") });
  await call("record_results", { repo_path: root, reports: [".git/green/a.xml", ".git/green/b.xml"] });
};

test("with no reports the tests are run, and a failure that the change reaches is a regression", async () => {
  const root = await branch(RATE, {});
  const { code, stdout } = runCli(["triage", "--json"], { cwd: root });
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "CONDITIONAL_GO",
    base: git(root, "rev-parse", "main"),
    failures: [{ test_name: "rate", file: "test/rate.test.js", line: 3, classification: "regression" }],
  });
  expect(code).toBe(1);
  expect(git(root, "status", "--porcelain")).toBe("");
});

test("history excuses a flaky test that the change does not reach, and takes the run once", async () => {
  const before = (root) => recordRows(root, { name: "PRPRPRPR", rate: "PPPPPPPP" });
  const root = await branch(RATE, { rate: "passed", name: "failed" }, { before });
  for (const _ of [1, 2]) {
    expect(await triage(root)).toMatchObject({ verdict: "GO", failures: [{ classification: "flaky" }] });
  }
  expect((await call("query_test_history", { repo_path: root, view: "flaky" })).rows).toMatchObject([{ runs: 9 }]);
});

test("a failure at the hour when its test always fails counts as flaky, unless it runs only then", async () => {
  const verdictAfter = async (hours) => {
    const at = (run) => Date.now() - (16 - run) * 86_400_000 + (run % 2) * hours * 3_600_000;
    const before = (root) =>
      recordRows(root, { name: "FP".repeat(8) }, (run) => ({ at: at(run), branch: `b${run}`, partial: true }));
    return (await triage(await branch(RATE, { rate: "passed", name: "failed" }, { before }))).verdict;
  };
  expect([await verdictAfter(8), await verdictAfter(0)]).toEqual(["GO", "INVESTIGATE"]);
});

test.each([
  ["fewer reports than expected", RATE, { rate: "passed" }, {}, { expected_reports: 2 }, /2 reports should be/],
  ["a named report that is absent", RATE, { rate: "passed" }, {}, { reports: ["out/*", "b.xml"] }, /matches b.xml/],
  ["an empty report", { ...RATE, "out/cut.xml": "" }, { rate: "passed" }, {}, {}, /cut.xml holds no test run/],
  ["a suite that vanished", RATE, { rate: "passed" }, { before: recordGreen }, {}, /lacks.*name.test.js/],
  [
    "an outage of the whole project",
    { "README.md": "a" },
    { rate: "refused", name: "refused" },
    {},
    {},
    /no test passed/,
  ],
  [
    "a skip that history shows",
    RATE,
    { rate: "skipped", name: "passed" },
    { before: recordGreen },
    {},
    /skipped: shop > rate/,
  ],
  [
    "a skip that the diff shows",
    { "test/rate.test.js": testOf("rate", ".skip") },
    { rate: "skipped", name: "passed" },
    {},
    {},
    /skipped/,
  ],
])("%s holds the release", async (_, changed, outcomes, options, more, why) => {
  const { verdict, failures } = await triage(await branch(changed, outcomes, options), more);
  expect(verdict).toBe("INVESTIGATE");
  expect(failures[0].evidence[0]).toMatch(why);
});

test("a suite that the change removed, and a test that was skipped before, hold nothing", async () => {
  const root = await branch(RATE, { rate: "passed" }, { before: recordGreen });
  git(root, "rm", "--quiet", "test/name.test.js");
  expect((await triage(root)).verdict).toBe("GO");
  expect((await triage(await branch(RATE, { rate: "skipped", name: "passed" }))).verdict).toBe("GO");
});

test.each([
  ["name", "GO"],
  ["rate", "INVESTIGATE"],
  ["unheard of", "INVESTIGATE"],
])("an outage in a test known only by the title %s earns %s", async (title, verdict) => {
  const root = await branch(RATE, { other: "passed" });
  writeFiles(root, { "out/bare.xml": report("bare", "refused", title).replace(/ file="[^"]*"/, "") });
  expect((await triage(root)).verdict).toBe(verdict);
});

test("a folder among the reports is refused as one", async () => {
  const root = await branch(RATE, { rate: "passed" });
  await expect(triage(root, { reports: ["out"] })).rejects.toMatchObject({
    message: expect.stringContaining("is a folder"),
  });
});

test("a green run names the changed sources that no test reaches", async () => {
  const root = await branch({ "src/fee.js": "export const fee = 1;", "README.md": "a" }, { rate: "passed" });
  expect(await triage(root)).toMatchObject({
    verdict: "GO",
    notes: expect.arrayContaining(["No test reaches src/fee.js."]),
  });
});

test("a file that node --test could not load is an error, and no test", async () => {
  const root = await branch({ "src/rate.js": "export {" }, {});
  const { stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=junit"], { cwd: root, encoding: "utf8" });
  writeFiles(root, { "out/all.xml": stdout });
  expect(await triage(root)).toMatchObject({ verdict: "INVESTIGATE", failures: [{ test_name: "(outside any test)" }] });
});

test("a change cannot loosen its own policy", async () => {
  const base = { "testloop.config.json": { critical_domains: ["rate"] } };
  const changed = { ...RATE, "testloop.config.json": { infra_patterns: ["not 1"] } };
  const result = await triage(await branch(changed, { rate: "failed", name: "passed" }, { base }));
  expect(result).toMatchObject({ verdict: "NO_GO", report: expect.stringContaining("the base's policy was used") });
});

test.each(["DROP TABLE orders;", "FROBNICATE orders;"])("the migration %s makes a GO conditional", async (sql) => {
  const root = await branch({ "db/migration/V2__next.sql": sql }, { rate: "passed", name: "passed" });
  expect(await triage(root)).toMatchObject({ verdict: "CONDITIONAL_GO", action: expect.stringContaining("migration") });
});

test("under GitHub Actions a hostile name stays in its annotation, and --fail-on moves the line", async () => {
  const root = await branch(RATE, { name: "passed" });
  writeFiles(root, { "out/rate.xml": report("rate", "failed", "a,b::c&#10;::error::x 100%") });
  const summary = join(root, ".git/summary.md");
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: root };
  const { code, stdout, stderr } = runCli(["triage", "out/*.xml", "--json", "--fail-on", "critical"], {
    cwd: root,
    env,
  });
  expect([code, JSON.parse(stdout).verdict]).toEqual([0, "CONDITIONAL_GO"]);
  expect(stderr).toMatch(
    /^::error file=test\/rate.test.js,title=regression%3A shop > a%2Cb%3A%3Ac[^:,\n]+100%25::[^\n]+\n$/,
  );
  expect(readFileSync(summary, "utf8")).toMatch(/^## Release Recommendation: CONDITIONAL_GO/);
});

test("a gap in numbered shards is seen, and versions are not taken for shards", () => {
  const forms = ["junit-#.xml", "shard#/TEST-Suite#Test.xml", "results-#/report-#.zip", "py-3.11/part_#.json"];
  const cases = [fc.constantFrom(...forms), fc.integer({ min: 3, max: 40 }), fc.nat()];
  const holds = (form, total, pick) => {
    const all = Array.from({ length: total }, (_, at) => form.replaceAll("#", at + 1));
    const lost = pick % (total - 1);
    expect(gapsInNames(all)).toEqual([]);
    expect(gapsInNames(all.toSpliced(lost, 1))).toMatchObject([{ missing: [lost + 1] }]);
  };
  fc.assert(fc.property(...cases, holds), { seed: 1 });
  expect(gapsInNames(["node-18.xml", "node-22.xml", "py-3.9.xml", "py-3.12.xml"])).toEqual([]);
  expect(gapsInNames(["junit-1-of-2.xml"])).toMatchObject([{ missing: [2] }]);
});
