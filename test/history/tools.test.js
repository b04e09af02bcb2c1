import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { lastGreenCommit, pastOf, readHistory } from "../../src/history/index.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";
import { startServer } from "../support/server.js";
import { call, commit, git, junit, useDatabase, view } from "./support.js";

const { DatabaseSync } = createRequire(import.meta.url)("@photostructure/sqlite");
const read = (root, work) => readHistory(root, makeContext(), work);
const nodeProject = (body) => ({
  "package.json": { scripts: { test: "node --test" } },
  "test/a.test.js": `require("node:test")("a", () => { ${body} });`,
});

beforeEach(() => useDatabase(undefined));
afterEach(() => vi.unstubAllEnvs());

test("a test that run_tests recorded is found again in its runner's reports, and by its bare names", async () => {
  const source = `import { describe, expect, it } from "vitest";
    describe("cart", () => describe("add", () => it("sums", () => expect(process.env.LUCK).toBeUndefined())));`;
  const files = { "package.json": { type: "module", scripts: { test: "vitest run" } }, "test/cart.test.js": source };
  const root = makeProject({ files: { ...files, ".gitignore": "node_modules", "r.xml": "" }, packages: ["vitest"] });
  const head = commit(root);
  const server = await startServer();
  onTestFinished(() => server.close());
  expect((await server.call("run_tests", { path: root })).notes).toBeUndefined();
  expect(git(root, "status", "--porcelain")).toBe("");
  // The one file holds it all, as a CI cache may copy no other.
  expect(readdirSync(join(root, ".testloop")).filter((name) => name.startsWith("history"))).toEqual(["history.db"]);
  expect(await read(root, (history) => lastGreenCommit(history, "main"))).toBe(head);

  const flags = ["--reporter=junit", "--reporter=json", "--outputFile.junit=r.xml", "--outputFile.json=r.json"];
  const env = { ...process.env, LUCK: "bad" };
  spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...flags], { cwd: root, env });
  for (const report of ["r.xml", "r.json"]) {
    const answer = await server.call("record_results", {
      repo_path: root,
      reports: [report],
      commit: head.slice(0, 8),
    });
    expect(answer).toEqual({ recorded: 1, duplicates: 0 });
  }
  expect(
    (await server.call("query_test_history", { repo_path: join(root, "test"), view: "flaky" })).rows,
  ).toMatchObject([{ test_name: "sums", suite: "cart > add", file: "test/cart.test.js", runs: 3, failures: 2 }]);
  const names = [
    { suite: "cart > add", name: "sums" },
    { suite: "", name: "cart add sums" },
    { suite: "cart", name: "sums" },
  ];
  expect((await read(root, (history) => pastOf(history, names, {}))).map((past) => past?.runs)).toEqual([
    3,
    3,
    undefined,
  ]);
  expect(runCli(["history"], { cwd: root }).stdout).toMatch(/^test_name .*\nsums +cart > add .*\n\n1 flaky test/);
});

test("a test that fails while it is edited is not flaky, and a part of the tests makes no commit green", async () => {
  const root = makeProject({ files: nodeProject("") });
  commit(root);
  await call("run_tests", { path: join(root, "test/a.test.js") });
  expect(await read(root, (history) => lastGreenCommit(history, "main"))).toBeUndefined();
  for (const body of ["throw 1", "return"]) {
    writeFiles(root, nodeProject(body));
    await call("run_tests", { path: root });
  }
  const results = await view(root, "test", { test_name: "a" });
  expect(results.map(({ outcome, dirty }) => `${outcome} ${dirty}`)).toEqual([
    "passed true",
    "failed true",
    "passed false",
  ]);
  expect(await view(root, "flaky")).toEqual([]);
});

test("a history that cannot be written is reported, fails no run, and is left as it is", async () => {
  const root = makeProject({
    files: { ...nodeProject(""), ".testloop/history.db": "not a database, but someone's notes" },
  });
  const result = await call("run_tests", { path: join(root, "test/a.test.js") });
  expect(result).toMatchObject({ status: "pass", notes: [expect.stringMatching(/not recorded.*damaged/)] });
  expect(readFileSync(join(root, ".testloop/history.db"), "utf8")).toContain("someone's notes");

  const [linked, elsewhere] = [makeProject({ files: { "r.xml": junit({ a: "P" }) } }), makeProject()];
  symlinkSync(elsewhere, join(linked, ".testloop"), "junction");
  await expect(call("record_results", { repo_path: linked, reports: ["r.xml"] })).rejects.toThrow(/is a link/);
  expect(readdirSync(elsewhere)).toEqual([]);
});

test("wrong calls are refused, and neither they nor a query make a history", async () => {
  const root = makeProject({ files: { "r.xml": junit({ a: "P" }), "notes.txt": "hello" } });
  const record = (...reports) => call("record_results", { repo_path: root, reports });
  await expect(record("r.xml", "gone/*.xml")).rejects.toThrow(/No report matches gone/);
  await expect(record("notes.txt")).rejects.toThrow(/names no test/);
  await expect(view(root, "test")).rejects.toThrow(/Give test_name/);
  await expect(view(root, "trend", { since: "5" })).rejects.toThrow(/neither a date nor an age/);
  expect(await view(root, "flaky")).toEqual([]);
  expect(existsSync(join(root, ".testloop"))).toBe(false);
});

test("the flakiness server's file is imported once, with its retries joined and its projects apart", async () => {
  const root = makeProject({ files: { "e2e/pay.spec.ts": "" } });
  const source = new DatabaseSync(join(root, "flakiness.db"));
  source.exec(
    "create table test_runs (test_id, title, status, retry, timestamp, suite, file, browser, os, duration_ms, error)",
  );
  const add = source.prepare(
    "insert into test_runs values (?, ?, ?, ?, ?, 'pay', '/ci/shop/e2e/pay.spec.ts', 'chromium', 'linux', 40, null)",
  );
  let time = Date.UTC(2026, 0, 1);
  for (let run = 0; run < 6; run++) {
    add.run("a", "retries", run % 2 ? "failed" : "passed", 0, time++);
    if (run % 2) add.run("a", "retries", "flaky", 1, time++);
    add.run("b1", "differs by project", "passed", 0, time++);
    add.run("b2", "differs by project", "failed", 0, time++);
  }
  source.close();
  const imported = () => runCli(["import-history", "flakiness.db"], { cwd: root }).stdout;
  expect([imported(), imported()]).toEqual(["Recorded 18 results.\n", "Recorded 0 results; 18 already there.\n"]);
  expect(await view(root, "flaky")).toMatchObject([
    { test_name: "retries", file: "e2e/pay.spec.ts", runs: 6, evidence: ["passed on a retry (3)"] },
  ]);
  const [past] = await read(root, (history) => pastOf(history, [{ suite: "[chromium] pay", name: "retries" }], {}));
  expect(past.flakyProbability).toBeGreaterThan(0.5);
});
