import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { java } from "../../../src/languages/java/index.ts";
import { expectNoFalsePass, readLog } from "../../support/logs.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const CART = "core/src/main/java/com/example/shop/Cart.java";
const LONG = 400_000;

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

function shop(program, files) {
  const root = makeProject({ from: "test/fixtures/java/shop", name: "my shop", files });
  if (program === "gradle") for (const module of ["", "core", "app"]) rmSync(join(root, module, "pom.xml"));
  return root;
}

describe.each(["mvn", "gradle"])("%s", (program) => {
  testWith(program)(
    "runs every module with coverage, then named tests, then a broken build",
    { timeout: LONG },
    async () => {
      const root = shop(program);
      const run = await server.call("run_tests", {
        path: root,
        coverage: true,
        include_fix_suggestions: true,
        full: true,
      });
      expect(run).toMatchObject({ framework: "junit", passed: 3, failed: 7, skipped: 1 });
      expect(run.errors).toMatchObject([{ error: expect.stringContaining("the till is locked"), line: 7 }]);
      expect(run.failures.find(({ test_name }) => test_name === "labels")).toMatchObject({
        file: join(root, "app/src/test/java/com/example/shop/ShippingTest.java"),
        line: 13,
        expected: "packet",
        received: "parcel",
      });
      const explained = run.fix_suggestions.filter(({ file }) => file === join(root, CART));
      expect(Object.fromEntries(explained.map(({ line, category }) => [line, category]))).toEqual({
        7: "expectation_mismatch",
        11: "division_by_zero",
        15: "index_out_of_range",
        19: "null_access",
        23: "type_mismatch",
        28: "thrown_error",
      });

      const log = readFileSync(run.log_file, "utf8");
      const read = await readLog(log);
      expect(read.counts).toEqual({ passed: 3, failed: 7, skipped: 1, flaky: 0 });
      expect(read.errors).toMatchObject([{ file: expect.stringMatching(/TillTest\.java$/), line: 7 }]);
      await expectNoFalsePass(log.replace(/^\s+at (?:org|java)\b.*\n/gm, ""));

      const { test_tasks: tasks } = await server.call("parse_coverage", { path: run.coverage_report, full: true });
      const gaps = tasks.filter(({ target }) => target === "Shipping.cost");
      expect(gaps.map(({ suggested_inputs }) => suggested_inputs.join("; ")).sort()).toEqual([
        "weight = -1",
        'weight = 31; country = "fr"',
      ]);
      expect(gaps[0].test_file).toBe(join(root, "app/src/test/java/com/example/shop/ShippingTest.java"));
      const typed = spawnSync("sh", ["-c", gaps[0].command + (program === "gradle" ? " --no-daemon" : "")], {
        encoding: "utf8",
      });
      expect((await readLog(typed.stdout + typed.stderr)).counts).toMatchObject({ passed: 1, failed: 1 });

      // The first run's reports are still in the build folders.
      const test_names = ["ShippingTest#light", "keeps the build's own settings", "adds"];
      expect(await server.call("run_tests", { path: root, test_names })).toMatchObject({
        passed: 3,
        failed: 1,
        errors: [],
      });
      expect(await server.refusal("run_tests", { path: root, test_names: ["absent"] })).toMatch(/is named "absent"/);

      writeFiles(root, {
        [CART]: readFileSync(join(root, CART), "utf8").replace("amount / people", "amount / peolpe"),
      });
      const broken = await server.call("run_tests", { path: root, include_fix_suggestions: true });
      expect(broken).toMatchObject({ status: "fail", total: 0, errors: [{ file: join(root, CART), line: 11 }] });
      expect(broken.fix_suggestions).toMatchObject([
        { category: "undefined_name", suggested_fix: expect.stringContaining("people") },
      ]);
    },
  );
});

describe.each([
  ["mvn", "forked VM terminated"],
  ["gradle", "QuitTest ended its JVM"],
])("%s", (program, said) => {
  testWith(program)(
    "a forked JVM that exits with 0 is an error, though the build goes on",
    { timeout: LONG },
    async () => {
      const root = shop(program, {
        "app/src/test/java/com/example/shop/QuitTest.java":
          "package com.example.shop; public class QuitTest { @org.junit.Test public void quits() { System.exit(0); } }",
      });
      const run = await server.call("run_tests", { path: root, test_names: ["currency", "quits"] });
      expect(run).toMatchObject({ status: "fail", passed: 1 });
      expect(run.errors.map(({ error }) => error).join()).toContain(said);
    },
  );
});

test("a bare frame leads to the real file", async () => {
  const root = shop("mvn");
  const error =
    "java.lang.ArithmeticException: / by zero\n\tat org.other.Lib.run(Lib.java:1)\n\tat com.example.shop.Cart.share(Cart.java:11)\n\tat com.example.shop.CartTest.shares(CartTest.java:18)";
  const { suggestions } = await server.call("fix_suggestions", { failures: [{ error }], source_code: root });
  expect(suggestions).toMatchObject([
    { file: join(root, CART), line: 11, issue: expect.stringContaining("which is 0") },
  ]);
});

test("a helper that is named like a test gets no tests, and a typed command suits several modules", async () => {
  const root = shop("gradle", {
    "app/src/testFixtures/java/com/example/shop/BoxTest.java": "package com.example.shop; class BoxTest {}",
    "app/src/test/java/com/example/shop/TestBox.java": "package com.example.shop; class TestBox extends Box {}",
  });
  const project = { root, workspaceRoot: root, language: "java", framework: "junit" };
  const inApp = (set, name) => join(root, `app/src/${set}/java/com/example/shop/${name}.java`);
  expect(await (await java.projects()).testFileFor(project, inApp("main", "Box"))).toBe(inApp("test", "BoxTest"));
  const paths = [inApp("test", "ShippingTest"), join(root, "core/src/test/java/com/example/shop/CartTest.java")];
  const [runner] = await java.runners();
  expect(await runner.commandLine(project, { paths })).toEqual(["gradle", "test"]);
  expect((await runner.commandLine(project, { paths: [paths[0]] })).join(" ")).toMatch(/^gradle -p app test --tests /);
});

test.each([
  ["a/src/test/java/shop/CartTest.java", "a/src/main/java/shop/Cart.java", true],
  ["src/test/java/shop/CartIT.java", "src/main/java/shop/Cart.java", true],
  ["src/test/java/blog/CartTest.java", "src/main/java/shop/Cart.java", false],
  ["src/main/java/shop/CartTest.java", "src/main/java/shop/Cart.java", false],
])("%s is the test of %s: %s", (file, source, expected) => {
  expect(java.isTestOf(file, source)).toBe(expected);
});
