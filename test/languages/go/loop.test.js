import { execSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { makeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const test = testWith("go", ["version"]);
const shop = () => makeProject({ from: "test/fixtures/go/shop", name: "my shop" });
let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

test("a module's failures, build errors and causes are all reported", async () => {
  const root = shop();
  const run = await server.call("run_tests", { path: root, include_fix_suggestions: true, full: true });
  expect(run).toMatchObject({ status: "fail", framework: "go-test", passed: 5, failed: 2, skipped: 1 });
  expect(run.failures[0]).toMatchObject({ file: join(root, "cart/cart_test.go"), line: 14, expected: "30" });
  expect(run.errors).toHaveLength(4);
  expect(run.raw_output).not.toContain('"Action"');
  const causes = run.fix_suggestions.map(({ category, line }) => `${category} ${line}`);
  expect(causes).toEqual(expect.arrayContaining(["undefined_name 8", "type_mismatch 9", "index_out_of_range 44"]));
});

test("each crash is put on the user's line", async () => {
  const path = join(shop(), "crash");
  const crash = (name) => server.call("run_tests", { path, test_names: [name], include_fix_suggestions: true });
  expect((await crash("TestGreeting")).fix_suggestions).toMatchObject([{ category: "null_access", line: 26 }]);
  expect((await crash("TestNobody")).fix_suggestions).toMatchObject([{ category: "division_by_zero", line: 48 }]);
  expect((await crash("TestExit")).failures).toMatchObject([{ test_name: "TestExit" }]);
});

test("a file or a name selects its tests, and a name that nothing has is no pass", async () => {
  const path = join(shop(), "cart");
  expect(await server.call("run_tests", { path: join(path, "share_test.go") })).toMatchObject({
    status: "pass",
    total: 2,
  });
  const named = await server.call("run_tests", { path, test_names: ["TestTotal/two items", "TestShare/odd"] });
  expect(named).toMatchObject({ passed: 1, failed: 1, total: 2 });
  for (const name of ["TestTot", "TestTotal/none"]) {
    expect(await server.refusal("run_tests", { path, test_names: [name] })).toContain(name);
  }
});

test("a workspace runs its members and the module that it leaves out, and its pages' scripts are no project", async () => {
  const module = (name) => ({
    [`${name}/go.mod`]: `module example.com/${name}\n\ngo 1.21\n`,
    [`${name}/a_test.go`]: 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n',
  });
  const files = { "go.work": "go 1.21\n\nuse (\n\t./a // first\n)\n", ...module("a"), ...module("a/tools") };
  const run = await server.call("run_tests", { path: makeProject({ files: { ...files, "static/page.js": "" } }) });
  expect(run).toMatchObject({ status: "pass", passed: 2 });
  expect(run.notes ?? []).toEqual([]);
});

test("gaps name their function, condition and inputs, and their command runs", async () => {
  const root = shop();
  const run = await server.call("run_tests", { path: join(root, "cart"), coverage: true });
  expect(run.coverage_percent).toBe(64.3);
  const { test_tasks: tasks } = await server.call("parse_coverage", { path: run.coverage_report, full: true });
  const at = (range) => tasks.find(({ line_range }) => line_range === range);
  expect(at("25-27")).toMatchObject({
    target: "Cart.Greeting",
    kind: "method",
    test_file: join(root, "cart/cart_test.go"),
  });
  expect(at("31-31")).toMatchObject({ gap_type: "error_path", suggested_inputs: ["quantity = -1"] });
  expect(at("34-34").suggested_inputs).toEqual(["quantity = 10", 'code = "VIP"']);
  expect(at("37-39").missing_branches).toEqual(['`code` was never `"SPRING"` or `"FALL"`']);
  expect(execSync(`${tasks[0].command} || true`, { encoding: "utf8" })).toContain("Total() = 25, want 30");
});
