import { execSync } from "node:child_process";
import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { PAGE_START } from "../../src/model/own-page.ts";
import { runCli } from "../support/cli.js";
import { makeProject, writeFiles } from "../support/project.js";
import { startServer } from "../support/server.js";
import { ask, filesOf, git, makeRepository, testOf } from "./support.js";

const SHOP = {
  "package.json": { name: "shop" },
  "README.md": "",
  "src/money.ts": "export type Cents = number;\nexport const round = (n: number) => n;",
  "src/cart.ts": 'import { round } from "./money";\nimport "./loop";',
  "src/loop.ts": 'import "./cart";',
  "src/report.ts": 'import type { Cents } from "./money";',
  "src/orphan.ts": "",
  "test/cart.test.ts": testOf('import "../src/cart";\nimport "./fixtures/order.json";'),
  "test/report.test.ts": testOf('import "../src/report";'),
  "test/other.test.ts": testOf(""),
  "test/fixtures/order.json": "{}",
};

test("gives chains, marks links through types, and names what no test reaches", async () => {
  const root = makeProject({ files: SHOP });
  const changedFiles = ["README.md", "./src/orphan.ts", join(root, "src/money.ts")];
  expect(await ask(root, { changedFiles })).toMatchObject({
    runAll: false,
    untested: ["src/orphan.ts", "README.md"],
    tests: [
      { chain: ["test/cart.test.ts", "src/cart.ts", "src/money.ts"], typesOnly: undefined },
      { chain: ["test/report.test.ts", "src/report.ts", "src/money.ts"], typesOnly: true },
    ],
  });
  expect(await ask(root, { changedFiles: [] })).toMatchObject({ runAll: false, tests: [] });
});

test("the settings of an editor or an agent, such as `testloop init` writes, select no test", async () => {
  const root = makeRepository(SHOP);
  writeFiles(root, { ".mcp.json": "{}", ".vscode/mcp.json": "{}", "web/.cursor/mcp.json": "{}" });
  writeFiles(root, { "src/orphan.ts": "export {};" });
  expect(await ask(root)).toMatchObject({ runAll: false, tests: [], changed: { length: 4 } });
});

test("what the graph cannot place selects everything, and says why", async () => {
  const root = makeProject({ files: { ...SHOP, "yarn.lock": "", "src/mail.md": "", "schema.sql": "" } });
  for (const [file, why] of Object.entries({
    "yarn.lock": "decides what is installed",
    "package.json": "is a package's manifest",
    "test/fixtures/order.json": "is a fixture",
    "schema.sql": "has no place",
    "src/mail.md": "has no place",
    "src/mispelt.ts": "does not exist",
    "../elsewhere.ts": "is outside",
  })) {
    const { runAll, reason, tests } = await ask(root, { changedFiles: [file] });
    expect([runAll, tests.length, reason]).toEqual([true, 3, expect.stringContaining(`${file} ${why}`)]);
  }
  expect(await ask(root)).toMatchObject({ runAll: true, reason: expect.stringContaining("not known") });
});

test("a browser test and one that starts a process are affected by any change to the application", async () => {
  const root = makeProject({
    files: {
      ...SHOP,
      "e2e/package.json": { name: "e2e" },
      "e2e/base.ts": 'export * from "@playwright/test";',
      "e2e/home.spec.ts": testOf('import { test } from "./base";'),
      "test/cli.test.ts": testOf('import "node:child_process";'),
    },
  });
  expect(filesOf(await ask(root, { changedFiles: ["src/orphan.ts"] }))).toEqual([
    "e2e/home.spec.ts",
    "test/cli.test.ts",
  ]);
  expect(filesOf(await ask(root, { changedFiles: ["test/other.test.ts", "README.md"] }))).toEqual([
    "test/other.test.ts",
  ]);
});

test("from git: an edit of types alone is marked, and a moved file's importers are found", async () => {
  const root = makeRepository(SHOP);
  const marks = async () => Object.fromEntries((await ask(root)).tests.map(({ file, typesOnly }) => [file, typesOnly]));
  writeFiles(root, { "src/money.ts": SHOP["src/money.ts"].replaceAll("number", "bigint") });
  expect(await marks()).toEqual({ "test/cart.test.ts": true, "test/report.test.ts": true });
  writeFiles(root, { "src/money.ts": SHOP["src/money.ts"].replace("=> n", "=> -n") });
  expect(await marks()).toEqual({ "test/cart.test.ts": undefined, "test/report.test.ts": true });
  git(root, "checkout", ".");
  git(root, "mv", "src/cart.ts", "src/basket.ts");
  rmSync(join(root, "test/other.test.ts"));
  expect(await ask(root)).toMatchObject({
    runAll: false,
    tests: [{ chain: ["test/cart.test.ts", "src/cart.ts"] }],
    untested: ["src/basket.ts"],
  });
});

test("a folder's tests are affected by a change to its neighbour", async () => {
  const root = makeRepository({
    "lib/package.json": { name: "lib" },
    "lib/index.js": "",
    "lib/lib.test.js": testOf('require(".");'),
    "app/package.json": { name: "app" },
    "app/app.test.js": testOf('require("lib");'),
    "app/own.test.js": testOf(""),
  });
  writeFiles(root, { "lib/index.js": "edited" });
  expect((await ask(join(root, "app"))).tests).toMatchObject([{ chain: ["app.test.js", "../lib/index.js"] }]);
});

test("the cache notices an edit that keeps a file's size and time of writing", async () => {
  const root = makeProject({ files: { "a.js": "", "b.js": "", "x.test.js": testOf('import "./a.js";') } });
  const age = () => utimesSync(join(root, "x.test.js"), 1000, 1000);
  age();
  await sleep(60);
  expect(filesOf(await ask(root, { changedFiles: ["b.js"] }))).toEqual([]);
  writeFiles(root, { "x.test.js": testOf('import "./b.js";') });
  age();
  expect(filesOf(await ask(root, { changedFiles: ["b.js"] }))).toEqual(["x.test.js"]);
});

test("the commands and run_tests run just the affected tests, and an empty selection is no pass", async () => {
  const check = (name) =>
    `require("node:test")("${name}", () => require("node:assert").ok(require("../src/${name}")));`;
  const root = makeRepository({
    "package.json": { name: "shop", scripts: { test: "node --test" } },
    "src/good.js": "module.exports = 1;",
    "src/bad.js": "module.exports = 0;",
    "test/it's good.test.js": check("good"),
    "test/bad.test.js": check("bad"),
  });
  const server = await startServer({ cwd: root });
  onTestFinished(() => server.close());
  const changedOnly = { path: ".", changed_only: true };
  expect(await server.call("run_tests", changedOnly)).toMatchObject({ status: "fail", total: 2 });

  writeFiles(root, { "src/new.js": "" });
  const empty = runCli(["run", "--changed"], { cwd: root });
  expect([empty.code, empty.stderr]).toEqual([2, expect.stringContaining("No test reaches src/new.js. Nothing ran")]);

  writeFiles(root, { "src/good.js": "module.exports = 2;" });
  const run = await server.call("run_tests", changedOnly);
  expect(run).toMatchObject({ status: "pass", total: 1, action: expect.stringContaining("The tests that ran") });
  expect(run.notes[0]).toContain("1 of 2 test files");
  const answer = await server.call("get_affected_tests", { repo_path: "." });
  expect(answer).toMatchObject({ run_all: false, untested_files: ["src/new.js"] });
  if (process.platform !== "win32") expect(execSync(answer.commands.join(" && ")).toString()).toMatch(/pass 1\b/);
  expect(await server.refusal("run_tests", { path: ".", base: "main" })).toContain("changed_only");
});

test("the reports that a run left are no change, unless a test may read them", async () => {
  const root = makeRepository(SHOP);
  const junit = '<testsuite><testcase name="adds"/></testsuite>';
  writeFiles(root, {
    "src/cart.ts": "export {};",
    "junit.xml": junit,
    "out/long.xml": `<testsuite>${'<testcase name="adds"/>'.repeat(10_000)}</testsuite>`,
    "run.log": "TAP version 13\nok 1 - adds\n1..1\n",
    ".coverage": "",
    "verdict.html": `${PAGE_START}<p>Go`,
    "coverage/lcov.info": "SF:src/cart.ts\nDA:1,1\nend_of_record\n",
    "coverage/lcov-report/sorter.js": "",
  });
  expect(await ask(root)).toMatchObject({ runAll: false, changed: ["src/cart.ts"] });
  writeFiles(root, { "test/fixtures/junit.xml": junit, "rates.xml": "<rates/>" });
  expect((await ask(root)).changed).toEqual(["rates.xml", "src/cart.ts", "test/fixtures/junit.xml"]);
});
