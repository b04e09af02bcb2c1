import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";

const tools = useGenerator();
const validate = (root, file, coverage_task, args = {}) =>
  tools.server.call("validate_coverage_task", {
    file_path: join(root, file),
    coverage_task,
    time_limit_s: 100,
    full: true,
    ...args,
  });

const FEE = `exports.fee = (amount, zone, rate = 2) => {
  if (amount < 0) {
    throw new RangeError("negative");
  }
  let fee = amount * rate;
  if (amount > 0 && zone !== "home") {
    fee += 7;
  }
  return zone === "moon"
    ? "unserved"
    : fee;
};
`;
const HEAD = 'const { fee } = require("./fee");\r\n';
const OLD = `\ufeff${HEAD}test("charges", () => expect(fee(5, "abroad", 2)).toBe(17));\r\n`;
const feeProject = () =>
  makeProject({
    packages: ["jest"],
    files: { "package.json": { scripts: { test: "jest" } }, "fee.js": FEE, "fee.test.js": OLD },
  });

async function tasksOf(root) {
  const { coverage_report: path } = await tools.run(root, { coverage: true });
  return (await tools.server.call("parse_coverage", { path, full: true })).test_tasks;
}

test("each of parse_coverage's tasks closes its own gap alone, as the runner's next report confirms", async () => {
  const root = feeProject();
  const tasks = await tasksOf(root);
  const about = (text) => tasks.find((task) => task.missing_branches[0].includes(text));

  const implicitElse = await validate(root, "fee.js", { ...about("never false"), test_file: "fee.test.js" });
  expect(implicitElse).toMatchObject({
    status: "passed",
    action: "ready",
    coverage_task: { id: about("never false").id },
    metadata: { test_file: join(root, "fee.test.js"), coverage_hit_lines: [6] },
    run_result: { status: "pass", passed: 1 + implicitElse.generated.generated_cases },
  });
  expect(implicitElse.generated.preview).not.toContain("negative");
  const ternary = await validate(root, "fee.js", { ...about("moon"), target: "" });
  expect(ternary).toMatchObject({ status: "passed", generated: { preview: expect.stringContaining("unserved") } });
  expect(await validate(root, "fee.js", about("default value"))).toMatchObject({ status: "passed" });
  const open = (await tasksOf(root)).flatMap((task) => task.missing_branches).join();
  expect(open).toContain("amount < 0");
  expect(open).not.toMatch(/moon|home|default value/);

  expect(await validate(root, "fee.js", about("moon"))).toMatchObject({
    status: "passed",
    generated: { generated_cases: 0 },
    run_result: { status: "pass" },
  });
});

test("the caller's test is written only past the gate, and is told what it misses", async () => {
  const root = makeProject({
    files: {
      "package.json": { name: "p" },
      "fee.js": FEE,
      "test/fee.test.js": `\ufeffconst assert = require("assert");\r\nconst { test } = require("node:test");\r\nconst { fee } = require("../fee");\r\ntest("charges", () => assert.equal(fee(5, "abroad"), 17));\r\n`,
    },
  });
  const task = { target: "fee", uncovered_lines: [3], test_file: "test/fee.test.js" };
  const offer = (test_source) => validate(root, "fee.js", task, { test_source });
  const before = snapshot(root);
  const old = before[join("test", "fee.test.js")];

  const failing = await offer('test("charges", () => assert.equal(fee(-1), 0));\n');
  expect(failing).toMatchObject({ status: "failed", action: "repair_generated_test", run_result: { failed: 1 } });
  expect(JSON.stringify(failing)).not.toContain("scratch");
  expect((await offer('test("calls", () => { try { fee(-1); } catch {} });\n')).reason).toContain("does nothing");
  const silencing = `${old.replace('test("charges"', '/*\ntest("charges"')}*/\ntest("x", () => assert.throws(() => fee(-1)));\n`;
  expect((await offer(silencing)).reason).toContain('the existing test "charges" did not run');
  expect(snapshot(root)).toEqual(before);

  expect(await offer('test("is free", () => assert.equal(fee(0), 0));\n')).toMatchObject({
    status: "failed",
    action: "needs_better_input",
    metadata: { coverage_target_hit: false, coverage_missed_lines: [3] },
  });
  const good = `const { fee } = require('../fee')\n\ntest("refuses", () => assert.throws(() => fee(-1), RangeError));\n`;
  const { code, stdout } = runCli(
    ["validate", "fee.js", "--coverage-task", JSON.stringify(task), "--test-source", "-", "--json"],
    { cwd: root, input: good },
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    status: "passed",
    generated: { provider: "caller", generated_cases: 1 },
    metadata: {
      gained_lines: [3],
      surviving_mutants: [{ line: 3, changed_to: 'throw new RangeError("Xnegative");' }],
    },
    run_result: { passed: 3 },
  });
  const text = readFileSync(join(root, task.test_file), "utf8");
  expect(text.startsWith(old)).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
});

test("a default export is aimed at, a gap that needs a stub is named, and a stale task is refused", async () => {
  const root = makeProject({
    files: {
      "package.json": { name: "p", type: "module" },
      "clamp.js": `import { rmSync } from "node:fs";
export default function (n) {
  return n > 9 ? 9 : n;
}
export function clear(name) {
  rmSync("./" + name + ".made-up");
  return name;
}
`,
    },
  });
  const result = await validate(root, "clamp.js", { target: "default" });
  expect(result).toMatchObject({ status: "passed", metadata: { coverage_hit_lines: [3] } });
  const blocked = await validate(root, "clamp.js", { target: "clear", line_range: "5-8" });
  expect(blocked).toMatchObject({ status: "failed", action: "manual_review_environment" });
  expect(blocked.run_result).toBeUndefined();
  const refusal = (coverage_task) =>
    tools.server.refusal("validate_coverage_task", { file_path: join(root, "clamp.js"), coverage_task });
  expect(await refusal({ target: "clear", uncovered_lines: [3] })).toContain("may have changed since the report");
  expect(await refusal({ file: join(root, "package.json") })).toContain("The task is for");
});
