import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { insertedLines } from "../../src/generate/insertion.ts";
import { runCli } from "../support/cli.js";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject, writeFiles } from "../support/project.js";

const tools = useGenerator();
const SIGN = 'exports.sign = (n) => {\n  if (n < 0) return "minus";\n  return "plus";\n};\n';
const HALF = "exports.half = (n) => n / 2;\n";
const HANDWRITTEN = [
  "\ufeffconst assert = require('assert')",
  "const { it } = require('node:test')",
  "const { sign } = require('../sign')",
  "const describe = 'mine'",
  "",
  "it('is plus for one', () => assert.equal(sign(1), 'plus', describe))",
].join("\r\n");
const project = (files, name) =>
  makeProject({ name, files: { "package.json": { name: "p" }, "sign.js": SIGN, ...files } });

test("a second call adds nothing, and after new code only tests of that", async () => {
  const root = project({}, "我的 项目 $(x)");
  const first = await tools.generate(root, "sign.js");
  expect(Object.keys(snapshot(root))).toEqual(["package.json", "sign.js", join("test", "sign.test.js")]);
  const saved = snapshot(root);
  const second = await tools.generate(root, "sign.js");
  expect(second).toMatchObject({ status: "none", generated_cases: 0, coverage: { before: { line_percent: 100 } } });
  expect(reasonFor(second, "sign")).toBe("existing tests already cover it");
  expect(snapshot(root)).toEqual(saved);

  writeFiles(root, { "sign.js": SIGN + HALF });
  const third = await tools.generate(root, "sign.js");
  expect(insertedLines(first.text, third.text).join("\n")).toMatch(/describe\("half"/);
  expect(third.preview).not.toContain("sign(");
  expect((await tools.run(root)).passed).toBe(first.generated_cases + third.generated_cases);
});

test("a person's test file is left alone, and what it covers is not tested again", async () => {
  const root = project({ "test/sign.test.js": HANDWRITTEN });
  const result = await tools.generate(root, "sign.js");
  expect(result.test_file).toBe(join(root, "test/sign.generated.test.js"));
  expect(snapshot(root)[join("test", "sign.test.js")]).toBe(HANDWRITTEN);
  expect(result.coverage).toMatchObject({ before: { branch_percent: 50 }, after: { branch_percent: 100 } });
  expect(result.text).toContain('"minus"');
  expect(result.text).not.toContain('"plus"');
});

test("a task narrows the work, names the test, and only inserts into its file", async () => {
  const root = project({ "sign.js": SIGN + HALF, "test/sign.test.js": HANDWRITTEN });
  const coverage_task = {
    target: "sign",
    uncovered_lines: [2],
    test_file: join(root, "test/sign.test.js"),
    test_name: 'a `hostile\' "name" */ ${x}',
    assertion_focus: ["the word\nprocess.exit(1)"],
  };
  const result = await tools.generate(root, "sign.js", { coverage_task });
  expect(result).toMatchObject({ generated_cases: 1, test_file: coverage_task.test_file, coverage_task });
  expect(insertedLines(HANDWRITTEN, result.text)).toBeDefined();
  expect(result.text).not.toMatch(/half|[^\r]\n/);
  expect(await tools.run(root, { test_names: [coverage_task.test_name] })).toMatchObject({ status: "pass", passed: 1 });
  expect(await tools.refusal(root, "sign.js", { coverage_task: { target: "nope" } })).toMatch(
    /no function named nope.*sign, half/,
  );
});

test("a workspace member loads its sibling's code", async () => {
  const root = makeProject({
    files: {
      "package.json": { name: "top", workspaces: ["packages/*"] },
      "packages/base/package.json": { name: "@shop/base" },
      "packages/base/index.js": HALF,
      "packages/app/package.json": { name: "app", scripts: { test: "node --test" } },
      "packages/app/quarter.js": 'const { half } = require("@shop/base");\nmodule.exports = (n) => half(half(n));\n',
    },
  });
  mkdirSync(join(root, "node_modules/@shop"), { recursive: true });
  symlinkSync(join(root, "packages/base"), join(root, "node_modules/@shop/base"), "junction");
  const result = await tools.generate(root, "packages/app/quarter.js");
  expect(result.text).toMatch(/strictEqual\(quarter\(1\), 0\.25\)/);
});

test("tests that fail under the project's own set-up are not written", async () => {
  const root = makeProject({
    packages: ["jest"],
    files: {
      "package.json": { scripts: { test: "jest" }, jest: { setupFiles: ["./setup.js"] } },
      "setup.js": "Math.abs = () => 0.123;\n",
      "size.js": "exports.size = (n) => Math.abs(n);\n",
    },
  });
  const before = snapshot(root);
  const result = await tools.generate(root, "size.js");
  expect(result).toMatchObject({ status: "none", test_file: "" });
  expect(reasonFor(result, "size")).toContain("fails under jest");
  expect(snapshot(root)).toEqual(before);
});

test("each bad input gets its cause, nothing is written, and the server goes on", async () => {
  const root = project({
    "notes.rb": "def a; end\n",
    "broken.js": "exports.a = 1;\nfunction (( {\n",
    "throws.js": 'throw new Error("no database");\n',
    "loops.js": "exports.a = () => 1;\nwhile (true) {}\n",
    "needs.js": 'require("not-installed");\n',
    "test/old.test.js": "",
    "jest/package.json": { scripts: { test: "jest" } },
    "jest/a.js": HALF,
  });
  const before = snapshot(root);
  const causes = {
    "absent.js": /absent\.js does not exist/,
    test: /holds no source file/,
    "notes.rb": /cannot be generated for \.rb files.*Supported: \.js/,
    "broken.js": /broken\.js:2:\d+ has a syntax error/,
    "throws.js": /loading .*throws\.js fails with Error: no database/,
    "loops.js": /loading .*loops\.js (does|did) not finish/,
    "needs.js": /Could not resolve "not-installed".*Install/,
    "test/old.test.js": /is a test file/,
    "jest/a.js": /jest is not installed.*npm install -D jest/,
  };
  for (const [file, cause] of Object.entries(causes)) {
    const message = await tools.refusal(root, file);
    expect(message).toMatch(cause);
    expect(message).not.toContain("scratch");
  }
  expect(await tools.refusal(root, "sign.js", { time_limit_s: 0.01 })).toContain("time ran out");
  expect(await tools.refusal(root, "sign.js", { test_file: join(root, "sign.js") })).toContain("source file itself");
  expect(await tools.refusal(root, "sign.js", { test_file: join(root, "../out.test.js") })).toContain(
    "outside the project",
  );
  expect(snapshot(root)).toEqual(before);
  expect((await tools.generate(root, "sign.js")).status).toBe("ok");
});

test("an ES module is measured on a Node.js that has no getBuiltinModule", () => {
  const root = makeProject({
    files: {
      "package.json": { type: "module" },
      "old.cjs": "delete process.getBuiltinModule;",
      "sum.js": "export const sum = (a, b) => a + b;",
      "test/sum.test.js":
        'import test from "node:test";\nimport { sum } from "../sum.js";\ntest("sum", () => sum(1, 2));',
    },
  });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(root, "old.cjs"))}` };
  expect(runCli(["generate", "sum.js"], { cwd: root, env }).stdout).toContain("sum.js: lines 100%");
});

test("testloop-testgen writes to the output that it is given", () => {
  const root = project();
  const { code } = runCli(["-provider", "auto", "sign.js", "checks/mine.test.js"], {
    name: "testloop-testgen",
    cwd: root,
  });
  expect(code).toBe(0);
  expect(snapshot(root)[join("checks", "mine.test.js")]).toContain('require("../sign")');
});
