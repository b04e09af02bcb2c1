import { execSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { makeProject, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const TOOLS = join(process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache/testloop-tools"), "rust-coverage/bin");
const test = testWith("cargo");
const shop = () => makeProject({ from: "test/fixtures/rust/shop", name: "my shop" });
let server;
beforeAll(async () => {
  server = await startServer({ env: { RUST_BACKTRACE: "0" } });
});
afterAll(() => server.close());

test("a workspace, a member's file and a name each run their own tests", async () => {
  const root = shop();
  const run = await server.call("run_tests", { path: root, include_fix_suggestions: true, full: true });
  expect(run).toMatchObject({ framework: "cargo-test", passed: 4, failed: 6, skipped: 1, errors: [] });
  const causes = run.fix_suggestions.map(({ category, line }) => `${category} ${line}`);
  expect(causes).toEqual(expect.arrayContaining(["index_out_of_range 14", "division_by_zero 18", "null_access 22"]));

  const own = await server.call("run_tests", { path: join(root, "cart/src/price.rs") });
  expect(own).toMatchObject({ passed: 2, failures: [{ file: join(root, "cart/src/price.rs"), line: 3 }] });
  const path = join(root, "cart/src/lib.rs");
  const named = await server.call("run_tests", { path, test_names: ["tests > plain", "adds_two"] });
  expect(named).toMatchObject({ total: 2, failures: [{ file: path, line: 33, expected: "30", received: "25" }] });
  expect(await server.refusal("run_tests", { path, test_names: ["plai"] })).toContain("plai");
});

test("compile errors have their places, and an abort fails its test", async () => {
  const lib =
    "#[allow(unconditional_recursion)]\npub fn deep(n: u64) -> u64 { deep(n) + 1 }\n#[test]\nfn sinks() { deep(1); }\n";
  const files = { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": lib };
  const path = makeProject({ files });
  const aborted = await server.call("run_tests", { path });
  expect(aborted.failures).toMatchObject([{ test_name: "sinks", error: expect.stringContaining("overflowed") }]);

  appendFileSync(join(path, "src/lib.rs"), 'pub fn a() -> u64 { depe(1) }\npub fn b() -> u64 { "1" }\n');
  const broken = await server.call("run_tests", { path, include_fix_suggestions: true });
  expect(broken.errors.map(({ line }) => line).sort()).toEqual([5, 6]);
  expect(broken.fix_suggestions.map(({ category }) => category).sort()).toEqual(["type_mismatch", "undefined_name"]);
});

testWith(join(TOOLS, "llvm-cov")).each([
  ["cargo-llvm-cov", { PATH: process.env.PATH + delimiter + TOOLS }],
  ["rustc alone", { LLVM_COV: join(TOOLS, "llvm-cov"), LLVM_PROFDATA: join(TOOLS, "llvm-profdata") }],
])("coverage by %s gives gaps outside the tests, and leaves no profile behind", async (_, env) => {
  const root = shop();
  writeFiles(root, { ".cargo/config.toml": "[target.'cfg(unix)']\nrustflags = [\"-Cdebuginfo=0\"]\n" });
  const measuring = await startServer({ env });
  onTestFinished(() => measuring.close());
  const run = await measuring.call("run_tests", { path: join(root, "cart"), coverage: true });
  const { test_tasks: tasks } = await measuring.call("parse_coverage", { path: run.coverage_report, full: true });
  expect(readFileSync(run.coverage_report, "utf8")).not.toMatch(/^SF:.*\/cart\/tests\//m);
  const at = (range) => tasks.find(({ file, line_range }) => file.endsWith("price.rs") && line_range === range);
  expect(at("8-8")).toMatchObject({ target: "discount", gap_type: "error_path", suggested_inputs: ["quantity = -1"] });
  expect(at("23-23").suggested_inputs).toEqual(["price = None"]);
  expect(tasks.map(({ target }) => target)).toContain("double");
  expect(tasks.map(({ target }) => target)).not.toContain("Cart.total");
  expect(tasks.map(({ target }) => target)).not.toContain("voucher");
  expect(existsSync(at("8-8").test_file)).toBe(true);
  expect(execSync(at("8-8").command, { encoding: "utf8", stdio: "pipe" })).toContain("2 passed");
  expect(readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".profraw"))).toEqual([]);
});
