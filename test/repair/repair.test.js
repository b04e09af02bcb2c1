import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { allowEdits } from "../support/consent.js";
import { makeProject, writeFiles } from "../support/project.js";
import { startServer } from "../support/server.js";
import { repositoryAt } from "../support/stage.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

const CART = `const LIMIT = 100;
export function shipping(total) {
  if (total >= LIMIT) return 0;
  return 7;
}
export function greeting(name) {
  return "Hello " + name;
}
export function lower(a, b) {
  return a < b ? a : b;
}
`;
const suite = (body) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { greeting, lower, shipping } from "../src/cart.js";
${body}`;
const TESTS = suite(`test("is free at the limit", () => assert.equal(shipping(100), 0));
test("is free above it", () => assert.equal(shipping(101), 0));
test("costs below it", () => assert.equal(shipping(99), 7));
test("greets", () => assert.equal(greeting("Al"), "Hello Al"));
test("takes the lower", () => assert.deepEqual([lower(1, 2), lower(4, 3)], [1, 3]));
`);
const bareProject = (cart, tests = TESTS) =>
  makeProject({
    files: {
      "package.json": { type: "module", scripts: { test: "node --test" } },
      "src/cart.js": cart,
      "test/cart.test.js": tests,
    },
  });
const project = (cart, tests) => allowEdits(bareProject(cart, tests));
const cartOf = (root) => readFileSync(join(root, "src/cart.js"), "utf8");
const verify = async (args) =>
  (await server.call("fix_suggestions", { verify: true, time_limit_s: 100, ...args })).suggestions;
const TWO_FAULTS = CART.replace(">=", ">").replace("a < b", "a > b");

test("mends the named failure alone, says what else fails, and leaves the tree as it was", async () => {
  const root = project(TWO_FAULTS);
  const before = readdirSync(root);
  const [first] = await verify({ failures: [{ test_name: "takes the lower", error: "failed" }], source_code: root });
  expect(first).toMatchObject({
    verified: true,
    file: join(root, "src/cart.js"),
    line: 10,
    tests: ["takes the lower"],
  });
  expect(first.patch).toContain("\n-  return a > b ? a : b;\n+  return a < b ? a : b;\n");
  expect(first.evidence.join(" ")).toContain("4 passed; 1 other test failed with and without the patch");
  expect(first.suspects[0]).toMatchObject({
    line: 10,
    reason: expect.stringContaining("1 of 1 failing test and 0 of 3"),
  });
  expect(cartOf(root)).toBe(TWO_FAULTS);
  expect(readdirSync(root)).toEqual(before);
});

test("--apply writes one patch for two faults", () => {
  const root = project(TWO_FAULTS);
  const { code, stdout } = runCli(["fix", "--apply", "--time-limit-s", "100"], { cwd: root });
  expect(stdout).toContain("5 passed, none failed");
  expect([code, cartOf(root)]).toEqual([0, CART]);
});

test("--apply writes once the patch that two packages both need", () => {
  const files = {
    "package.json": { private: true, workspaces: ["*"] },
    "lib/package.json": { name: "lib", type: "module" },
    "lib/add.js": "export const add = (a, b) => a - b;\n",
  };
  for (const name of ["one", "two"]) {
    files[`${name}/package.json`] = { name, type: "module", scripts: { test: "node --test" } };
    files[`${name}/add.test.js`] = `import assert from "node:assert/strict";
import { test } from "node:test";
import { add } from "../lib/add.js";
test("${name} adds", () => assert.equal(add(2, 3), 5));`;
  }
  const root = allowEdits(makeProject({ files }));
  const { code, stdout } = runCli(["fix", "--apply", "--time-limit-s", "100"], { cwd: root });
  expect([code, stdout.match(/Applied\./g)?.length]).toEqual([0, 2]);
  expect(readFileSync(join(root, "lib/add.js"), "utf8")).toContain("a + b");
});

test("says why the runner refused a likelier edit", () => {
  const pinned = `import { readFileSync } from "node:fs";
test("pinned", () => assert.doesNotMatch(readFileSync("src/cart.js", "utf8"), /if \\(total >= LIMIT\\) return/));`;
  const root = allowEdits(bareProject(CART.replace("total >= LIMIT", "total > LIMIT"), TESTS + pinned));
  const { stdout } = runCli(["fix", "--verify"], { cwd: root });
  expect(stdout).toMatch(/A likelier edit .*pinned no longer passes.*cart.js:3: Change `>` to `>=`/);
});

test("a name that is declared and not exported is to be exported", () => {
  const root = bareProject(CART.replace("export function lower", "function lower"));
  const { stdout } = runCli(["fix", "-"], { cwd: root, input: runCli(["run", "--json"], { cwd: root }).stdout });
  expect(stdout).toContain(`\`lower\` is declared at ${join(root, "src/cart.js")}:9: export it.`);
});

test("takes back a hunk, but does not apply that where the change looks meant", () => {
  const root = project(CART);
  repositoryAt(root).commit();
  const changed = CART.replace("Hello", "Welcome");
  writeFiles(root, { "src/cart.js": changed });
  const { code, stdout } = runCli(["fix", "--apply", "--json", "--time-limit-s", "100"], { cwd: root });
  const [first] = JSON.parse(stdout).suggestions;
  expect(first).toMatchObject({
    verified: true,
    confidence: 0.6,
    patch: expect.stringContaining('+  return "Hello " + name;'),
  });
  expect(first.evidence[0]).toMatch(/^The expectation looks out of date/);
  expect([code, cartOf(root)]).toEqual([1, changed]);
});

test("run_tests gives the suspects where no edit can satisfy the tests, and never edits a test", async () => {
  const root = project(CART, `${TESTS}test("greets in French", () => assert.equal(greeting("Al"), "Bonjour Al"));`);
  const { fix_suggestions } = await server.call("run_tests", {
    path: root,
    include_fix_suggestions: true,
    verify: true,
  });
  expect(fix_suggestions).toMatchObject([{ verified: false, suspects: [{ line: 7 }] }]);
  expect(fix_suggestions[0].patch).toBeUndefined();
  expect(fix_suggestions[0].evidence[0]).toMatch(/^None of \d+ small edits? made the tests pass/);
});

test("a helper of the tests is not edited, and a failure that was not pursued is not dropped", async () => {
  const root = project(
    CART,
    suite(`import { FEE } from "../src/test-utils.js";
test("costs", () => assert.equal(lower(7, 9), FEE));
test("is free", () => assert.equal(shipping(100), 0));`),
  );
  writeFiles(root, { "src/test-utils.js": "export const FEE = 8;\n" });
  const failures = ["costs", "is free"].map((test_name) => ({ test_name, error: "failed" }));
  const [first, second] = await verify({ failures, source_code: root });
  expect(JSON.stringify(first)).not.toContain("test-utils");
  expect(second).toMatchObject({ tests: ["is free"], verified: false });
});

test("a flaky failure gets no patch", async () => {
  const once = `import { existsSync, writeFileSync } from "node:fs";
test("fails the first time", () => {
  const isWarm = existsSync("warm");
  writeFileSync("warm", "");
  assert.equal(shipping(isWarm ? 100 : 99), 0);
});`;
  const [flaky] = await verify({ source_code: project(CART, suite(once)) });
  expect(flaky).toMatchObject({ verified: false, suggested_fix: expect.stringContaining("It is flaky") });
  const [gone] = await verify({ failures: [{ test_name: "greets", error: "failed" }], source_code: project(CART) });
  expect(gone).toMatchObject({ verified: false, evidence: [expect.stringContaining("did not fail when run again")] });
});

test("with no sandbox, the fault is located, and edits run only with consent", () => {
  const root = bareProject(CART.replace("a < b", "a > b"));
  // With no PATH, none of the system's sandboxing programs is found.
  const fix = () =>
    JSON.parse(runCli(["fix", "--verify", "--json"], { cwd: root, env: { PATH: "" } }).stdout).suggestions[0];
  const { verified, suspects, evidence } = fix();
  expect([verified, suspects[0].line]).toEqual([false, 10]);
  expect(evidence.join(" ")).toContain("No edit was tried");
  writeFiles(root, { "testloop.config.json": { allow_side_effects: true } });
  expect(fix().verified).toBe(true);
});

test("names what is missing", async () => {
  const failures = [{ test_name: "a", file: "/nowhere/cart.js", line: 3, error: "failed" }];
  expect(await server.refusal("fix_suggestions", { failures, verify: true })).toContain(
    "/nowhere/cart.js does not exist",
  );
  expect(await server.refusal("fix_suggestions", {})).toContain("failures is required");
});
