// One suite for both databases.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, test as anyTest, beforeAll, beforeEach, describe, expect, vi } from "vitest";
import { lastGreenCommit, pastOf, readHistory, recentSuites, writeHistory } from "../../src/history/index.ts";
import { pruneRuns } from "../../src/history/prune.ts";
import { MIGRATIONS, migrate } from "../../src/history/schema.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";
import { PASSWORD, postgresProgram, startPostgres } from "../support/postgres.js";
import { makeProject, writeFiles } from "../support/project.js";
import { program } from "../support/server.js";
import { testWith } from "../support/toolchain.js";
import { attempt, call, commit, git, junit, record, recordRows, useDatabase, view } from "./support.js";

const testWithPostgres = testWith(postgresProgram("initdb"));
const DAY = 86_400_000;
const read = (root, work) => readHistory(root, makeContext(), work);
const write = (root, work) => writeHistory(root, makeContext(), work);
const rowsOf = (root, sql) => read(root, ({ database, repository }) => database.query(sql, repository));
const manyTests = (prefix, length) => Object.fromEntries(Array.from({ length }, (_, at) => [`${prefix}${at}`, "P"]));

let postgres;
beforeAll(async () => {
  if (testWithPostgres === anyTest) postgres = await startPostgres(["fsync=off"]);
});
afterAll(() => postgres?.stop());
afterEach(() => vi.unstubAllEnvs());

describe.each([
  ["SQLite", anyTest, () => undefined],
  ["PostgreSQL", testWithPostgres, () => postgres?.url()],
])("%s", (_, test, url) => {
  beforeEach(() => useDatabase(url()));

  // First, so that the writers also race to make the tables.
  test("eight processes that write at once lose nothing, and their shards merge", async () => {
    const shards = [...Array(8).keys()];
    const files = Object.fromEntries(shards.map((at) => [`${at}.xml`, junit(manyTests(`t${at}-`, 300))]));
    const root = makeProject({ files });
    const writers = shards.map((at) =>
      spawn(process.execPath, [program("testloop"), "record", `${at}.xml`, "--run-id", "7"], { cwd: root }),
    );
    expect(await Promise.all(writers.map(async (one) => (await once(one, "exit"))[0]))).toEqual(shards.map(() => 0));
    expect(await rowsOf(root, "select passed, passed_tests from testloop_runs where repository = ?")).toEqual([
      { passed: 2400, passed_tests: "1-2400" },
    ]);
    const again = await call("record_results", { repo_path: root, reports: ["*.xml"], run_id: "7" });
    expect(again).toMatchObject({ recorded: 0, duplicates: 2400 });
    expect(await view(root, "environments")).toMatchObject([{ results: 2400 }]);
  });

  test("a writer that is killed in mid-write leaves whole runs only, and no lock", async () => {
    const root = makeProject();
    await recordRows(root, { a: "P" });
    const writer = spawn(process.execPath, ["--import", "tsx", "test/history/stalled-writer.js", root]);
    await once(writer.stdout, "data");
    writer.kill("SIGKILL");
    await once(writer, "exit");
    expect(await view(root, "trend")).toMatchObject([{ runs: 1, passed: 1 }]);
    await recordRows(root, { a: "F" });
    expect(await view(root, "trend")).toMatchObject([{ runs: 2, passed: 1, failed: 1 }]);
    expect(await view(root, "environments")).toMatchObject([{ results: 2 }]);
    expect(await rowsOf(root, "select name from testloop_tests where repository = ?")).toEqual([{ name: "a" }]);
  });

  test("the views tell flaky from broken, and say where each began", async () => {
    const root = makeProject();
    const start = Date.UTC(2026, 0, 1);
    const rows = { steady: "PPPPPPPP", flips: "PPPFPPFP", retried: "PPPPPPPR", mended: "PPFFPPPP", broken: "PPPPFFFF" };
    await recordRows(root, rows, (at) => ({ commit: `c${at >> 1}`, at: start + (at >> 2) * DAY }));
    const flaky = await view(root, "flaky");
    expect(flaky).toMatchObject([
      { test_name: "flips", suite: "shop", runs: 8, failures: 2, evidence: ["passed and failed on the same code (2)"] },
      { test_name: "retried", failures: 0, flaky_probability: 0.4 },
    ]);
    expect(flaky[0].flaky_probability).toBeGreaterThan(0.5);
    expect(await view(root, "origin")).toMatchObject([
      { test_name: "broken", state: "failing", commit: "c2", last_passed_commit: "c1" },
      { test_name: "retried", state: "flaky", commit: "c3" },
      { test_name: "flips", state: "flaky", commit: "c1", last_passed_commit: "c0" },
      { test_name: "mended", state: "fixed", commit: "c1", fixed_commit: "c2" },
    ]);
    expect(await view(root, "test", { test_name: "shop > flips", limit: 2 })).toMatchObject([
      { outcome: "passed", commit: "c3", branch: "main", dirty: false, duration_ms: 10 },
      { outcome: "failed", error: "Error: timed out after <duration>" },
    ]);
    expect(await view(root, "errors")).toMatchObject([{ failures: 8, tests: 3, first_seen: "2026-01-01T00:00:00Z" }]);
    expect(await view(root, "trend")).toMatchObject([
      { date: "2026-01-02", runs: 4, passed: 15, failed: 5, flaky: 1, failure_rate: 0.25, duration_ms: 50 },
      { date: "2026-01-01", failed: 3 },
    ]);
    expect(await view(root, "trend", { test_name: "BROK", since: "2026-01-02" })).toMatchObject([{ failed: 4 }]);
    expect(await view(root, "test", { test_name: "%" })).toEqual([]);
  });

  test("browsers, systems and namesakes in other files are never one test flipping", async () => {
    const root = makeProject();
    await write(root, async (history) => {
      for (const [environment, letter] of [..."PFPFPF"].map((one) => [one === "P" ? "linux" : "win32", one])) {
        const browsers = [attempt("b", "P", { project: "chromium" }), attempt("b", "F", { project: "firefox" })];
        const twins = [attempt("twin", "P"), attempt("twin", "F")];
        await record(history, [attempt("a", letter), ...browsers, ...twins], { commit: "c", environment });
        await record(history, [attempt("same", letter, { testFile: `${letter}.test.js` })], {
          commit: "c",
          environment: "linux",
        });
      }
    });
    expect(await view(root, "flaky")).toEqual([]);
    expect(await view(root, "environments", { test_name: "a" })).toMatchObject([
      { environment: "win32", results: 3, failure_rate: 1 },
      { environment: "linux", failures: 0 },
    ]);
    expect((await view(root, "environments"))[0]).toMatchObject({ project: "firefox", failure_rate: 1 });
  });

  test("a slowing test comes before a slow one, and one spike is no slowing", async () => {
    const root = makeProject();
    await write(root, async (history) => {
      for (let at = 0; at < 10; at++) {
        const times = { slow: 900, slowing: at < 5 ? 100 : 300, spike: at === 9 ? 5000 : 20 };
        await record(
          history,
          Object.entries(times).map(([name, durationMs]) => attempt(name, "P", { durationMs })),
        );
      }
    });
    expect(await view(root, "slow")).toMatchObject([
      { test_name: "slowing", slowing: true, duration_ms: 300, earlier_ms: 100 },
      { test_name: "slow", slowing: false },
      { test_name: "spike", slowing: false, duration_ms: 20 },
    ]);
  });

  test("a verdict hears nothing from the change that it judges", async () => {
    const root = makeProject();
    await recordRows(root, { old: "PFPFPP", own: "PPPPPP" }, (at) => ({ commit: `m${at >> 2}`, runId: `r${at}` }));
    await recordRows(root, { old: "PPPPP", own: "PFPFP" }, () => ({ commit: "f", branch: "feature" }));
    const names = ["old", "own", "unknown"].map((name) => ({ suite: "shop", name }));
    const [old, own, unknown] = await read(root, (history) =>
      pastOf(history, names, { branch: "feature", runId: "r5" }),
    );
    expect(old).toMatchObject({ name: "old", runs: 5, failures: 2, failedAt: { length: 2 }, recent: { length: 10 } });
    expect(old.flakyProbability).toBeGreaterThan(0.5);
    expect(own).toMatchObject({ flakyProbability: 0, failures: 0 });
    expect(unknown).toBeUndefined();
    const chanceOfOwn = async (judged) =>
      (await read(root, (history) => pastOf(history, names, judged)))[1].flakyProbability;
    expect(await chanceOfOwn({ branch: "other" })).toBeGreaterThan(0.5);
    expect(await chanceOfOwn({ branch: "renamed", commits: ["f"] })).toBe(0);
    await recordRows(root, { own: "PFP" }, () => ({ commit: "m1", dirty: true, fingerprint: "edit" }));
    expect(await chanceOfOwn({ branch: "feature" })).toBeGreaterThan(0.1);
    expect(await chanceOfOwn({ branch: "feature", editedCommit: "m1" })).toBe(0);
  });

  test("only whole, clean runs give the last green commit and the suites to expect", async () => {
    const root = makeProject();
    await write(root, async (history) => {
      const both = (letter) => [attempt("a", letter), attempt("b", "P", { suite: "cart" })];
      await record(history, both("P"), { commit: "green" });
      await record(history, both("F"), { commit: "red" });
      await record(history, both("P"), { commit: "red" });
      await record(history, both("P"), { commit: "edited", dirty: true });
      await record(history, [attempt("a", "P")], { commit: "part", partial: true });
      await record(history, [attempt("a", "P")], { commit: "other", branch: "feature" });
      expect(await lastGreenCommit(history, "main")).toBe("green");
      expect(await lastGreenCommit(history, "main", ["green"])).toBeUndefined();
      expect((await recentSuites(history, { branch: "main" })).map(({ suite }) => suite).sort()).toEqual([
        "cart",
        "shop",
      ]);
      const absentFrom = [{ suite: "test/shop.test.js", name: "shop > a" }];
      expect(await recentSuites(history, { branch: "main", absentFrom })).toMatchObject([{ suite: "cart", tests: 1 }]);
    });
  });

  test("any name is stored as text", async () => {
    const root = makeProject();
    const names = ["'); drop table testloop_runs; -- in ?", 'a\0b {"x",\\}', "half \ud83d", "NULL", "😀".repeat(5000)];
    await recordRows(root, Object.fromEntries(names.map((name) => [name, "PFP"])), () => ({ commit: "c" }));
    expect(await view(root, "flaky")).toHaveLength(names.length);
    for (const test_name of names) expect(await view(root, "test", { test_name })).toHaveLength(3);
  });

  test("pruning deletes old runs with their tests, and leaves other repositories alone", async () => {
    const [root, other] = [makeProject(), makeProject()];
    for (const folder of [root, other]) await recordRows(folder, { gone: "PF" }, (at) => ({ at: at + 1 }));
    await recordRows(root, { kept: "PF" });
    expect(await write(root, (history) => pruneRuns(history, 100, 3))).toBe(1);
    expect(runCli(["prune-history", "--before", "30d"], { cwd: root }).stdout).toBe("Deleted 1 run.\n");
    expect(await rowsOf(root, "select name from testloop_tests where repository = ?")).toEqual([{ name: "kept" }]);
    expect(await view(root, "errors")).toMatchObject([{ failures: 1 }]);
    expect(await view(other, "test", { test_name: "gone" })).toHaveLength(2);
  });

  test("read-only history answers, and takes nothing", async () => {
    const root = makeProject({ files: { "r.xml": junit({ a: "F" }) } });
    await recordRows(root, { a: "P" });
    vi.stubEnv("TESTLOOP_HISTORY", "read-only");
    const answer = await call("record_results", { repo_path: root, reports: ["r.xml"] });
    expect(answer).toMatchObject({ recorded: 0, notes: [expect.stringContaining("read-only")] });
    expect(await view(root, "test", { test_name: "a" })).toMatchObject([{ outcome: "passed" }]);
  });

  test("a database of version 1 is read as it is, and migrated by the first write", async () => {
    const root = makeProject();
    await recordRows(root, { a: "RF" });
    // Undoing the later migrations leaves what the first release wrote.
    await write(root, async ({ database }) => {
      await database.query("alter table testloop_failures drop column tries");
      await database.query("delete from testloop_schema where version > 1");
    });
    const results = () => view(root, "test", { test_name: "a" });
    const old = [{ outcome: "failed", error: expect.stringContaining("timed out") }, { outcome: "flaky" }];
    vi.stubEnv("TESTLOOP_HISTORY", "read-only");
    expect(await results()).toMatchObject(old);
    expect(await view(root, "errors")).toMatchObject([{ failures: 1, flaky: 0 }]);
    expect(await read(root, ({ version }) => version)).toBe(1);

    vi.stubEnv("TESTLOOP_HISTORY", "on");
    const tries = ["F", "F", "P"].map((letter) => attempt("a", letter));
    await write(root, (history) => record(history, [attempt("a", "R", { tries })], { commit: "c2" }));
    const failed = { outcome: "failed", duration_ms: 10, error: old[0].error };
    expect(await results()).toMatchObject([{ attempts: [failed, failed, { outcome: "passed" }] }, ...old]);
    expect(await view(root, "errors")).toMatchObject([{ failures: 1, flaky: 1, tests: 1 }]);
    expect(await view(root, "trend")).toMatchObject([{ runs: 3, passed: 2, flaky: 2, failed: 1 }]);
  });

  // Last, as it leaves the schema newer.
  test("a migration is all or nothing, and a database from a newer release is refused untouched", async () => {
    const root = makeProject();
    await recordRows(root, { a: "P" });
    await write(root, async ({ database }) => {
      const next = "alter table testloop_runs add column cost bigint";
      await expect(migrate(database, [...MIGRATIONS, () => [next, "nonsense"]])).rejects.toThrow(/syntax/);
      await migrate(database, [...MIGRATIONS, () => [next]]);
    });
    const bytes = () => (url() ? undefined : readFileSync(join(root, ".testloop/history.db"), "latin1"));
    const before = bytes();
    await expect(recordRows(root, { a: "F" })).rejects.toThrow(/newer testloop.*Upgrade/);
    await expect(view(root, "flaky")).rejects.toThrow(/newer testloop/);
    expect(bytes() === before).toBe(true);
  });
});

testWithPostgres("clones share a history, and no answer or child process gets the password", async () => {
  useDatabase(postgres.url(PASSWORD, "template1"));
  const leak =
    'require("node:test")("env", () => { throw new Error(JSON.stringify(process.env.TESTLOOP_DATABASE_URL ?? process.execArgv)); });';
  const files = { "package.json": { scripts: { test: "node --test" } }, "test/a.test.js": leak };
  const [root, clone] = [makeProject({ files }), makeProject()];
  for (const [folder, remote] of [
    [root, "https://bot:token@example.com/Shop/web.git"],
    [clone, "git@example.com:shop/web"],
  ]) {
    commit(folder);
    git(folder, "remote", "add", "origin", remote);
  }
  const answers = [await call("run_tests", { path: root })];
  expect(await view(clone, "test", { test_name: "env" })).toMatchObject([{ outcome: "failed" }]);
  expect(await rowsOf(root, "select name from testloop_repositories where id = ?")).toEqual([
    { name: "example.com/shop/web" },
  ]);

  writeFiles(root, { "test/a.test.js": 'require("node:test")("fine", () => {});' });
  useDatabase(postgres.url("wrong-s3cret"));
  answers.push(await call("run_tests", { path: root }));
  expect(answers[1]).toMatchObject({ status: "pass", notes: [expect.stringMatching(/not recorded.*authentication/)] });
  useDatabase(postgres.url().replace("%2F", "/"));
  answers.push(await view(root, "flaky").catch(({ message }) => message));
  expect(answers[2]).toMatch(/percent-encode/);
  expect(JSON.stringify(answers)).not.toContain("s3cret");
});
