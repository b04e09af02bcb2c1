import { beforeEach, expect, test } from "vitest";
import { testPlacer } from "../../src/verdict/test-files.ts";
import { call, commit, git, recordRows, useDatabase } from "../history/support.js";
import { makeProject, writeFiles } from "../support/project.js";

beforeEach(() => useDatabase(undefined));

const FILES = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "src/rate.js": "export const rate = 2;\n",
  "src/price.js": 'export { rate } from "./rate.js";\n',
  "src/name.js": 'export const name = "a";\n',
  "test/price.test.js": 'import "node:test";\nimport "../src/price.js";\n',
  "test/name.test.js": 'import "node:test";\nimport "../src/name.js";\n',
};
const failure = (testName, filePath) => ({ testName, suiteName: "shop", errorMessage: "expected 1 to be 2", filePath });

/** A branch that changes src/rate.js, after runs in which two tests often needed a retry. */
async function branched(factsOf) {
  const root = makeProject({ files: FILES });
  commit(root);
  await recordRows(root, { prices: "PRPRPRPR", names: "PRPRPRPR" }, factsOf);
  git(root, "checkout", "--quiet", "-b", "feature");
  writeFiles(root, { "src/rate.js": "export const rate = 3;\n" });
  commit(root);
  return root;
}
const verdictOf = async (args) => (await call("generate_release_recommendation", args)).verdict;

test("git, imports and history fill in what the caller leaves out", async () => {
  const repo_path = await branched();
  const [reached, apart] = [failure("prices", "test/price.test.js"), failure("names", "test/name.test.js")];
  expect(await verdictOf({ repo_path, failures: [apart] })).toBe("GO");
  expect(await verdictOf({ repo_path, failures: [reached] })).toBe("INVESTIGATE");
  expect(await verdictOf({ repo_path, failures: [failure("names")] })).toBe("INVESTIGATE");
  expect(await verdictOf({ repo_path, failures: [apart], flakinessHistory: [] })).toBe("INVESTIGATE");
  expect(await verdictOf({ repo_path, failures: [apart], changedFiles: ["package.json"] })).toBe("INVESTIGATE");

  const args = { repo_path, failures: [reached, apart] };
  expect((await call("correlate_code_changes", args)).results).toMatchObject([
    { correlated: true, reason: "It depends on the changed src/rate.js through src/price.js." },
    { correlated: false },
  ]);
  expect((await call("cross_reference_flakiness", args)).results[1].label).toBe("KNOWN FLAKY");
  expect((await call("aggregate_suite_failures", { ...args, totalTests: 2 })).summary).toContain("Run: feature, ");
  await expect(call("cross_reference_flakiness", { failures: [] })).rejects.toThrow(/flakinessHistory is required/);
});

test("flakiness seen only on the branch excuses nothing", async () => {
  const repo_path = await branched(() => ({ branch: "feature" }));
  expect(await verdictOf({ repo_path, failures: [failure("names", "test/name.test.js")] })).toBe("INVESTIGATE");
});

test("where git cannot tell the change, nothing is excused", async () => {
  const repo_path = makeProject({ files: FILES });
  commit(repo_path);
  const failures = [{ ...failure("names", "test/name.test.js"), errorMessage: "connect ECONNREFUSED 127.0.0.1:1" }];
  expect(await verdictOf({ repo_path, failures })).toBe("INVESTIGATE");
  await expect(call("correlate_code_changes", { repo_path, failures })).rejects.toThrow(/change is not known/);
});

test("time patterns are looked for in the recorded failures", async () => {
  const repo_path = makeProject({ files: FILES });
  commit(repo_path);
  await recordRows(repo_path, { nightly: "PF".repeat(8) }, (at) => ({ at: Date.UTC(2026, 0, 1, 15 + 12 * at) }));
  expect((await call("detect_temporal_failure_patterns", { repo_path })).clusters).toMatchObject([
    { test_id: "shop::nightly", pattern_type: "hourly" },
  ]);
});

test.each([
  [{ files: ["/builds/app/web/cart.test.js"] }, ["web/cart.test.js"]],
  [{ files: ["cart_test.go"] }, ["a/cart/cart_test.go", "b/cart/cart_test.go"]],
  [{ suite: "example.com/shop/b/cart" }, ["b/cart/cart_test.go"]],
  [{ suite: "com.acme.CartTest$Empty" }, ["src/test/java/com/acme/CartTest.java"]],
  [{ suite: "tests.unit.test_cart.TestTotal" }, ["tests/unit/test_cart.py"]],
  [
    { suite: "tests.e2e.test_cart.Mixed", files: ["tests/unit/test_cart.py"] },
    ["tests/e2e/test_cart.py", "tests/unit/test_cart.py"],
  ],
  [{ suite: "example.com/shop/b/cart", files: ["b/cart/cart_test.go"] }, ["b/cart/cart_test.go"]],
  [{ suite: "lexer::tests", files: ["src/parser.rs"] }, ["src/lexer/mod.rs"]],
  [{ suite: "tests", files: ["src/parser.rs"] }, []],
  [{ suite: "cart", files: ["web/cart.js"] }, []],
])("%j is placed in %j", (named, expected) => {
  const files = `web/cart.test.js api/cart.test.js a/cart/cart_test.go b/cart/cart_test.go tests/unit/test_cart.py
    tests/e2e/test_cart.py src/test/java/com/acme/CartTest.java src/lexer/mod.rs src/parser.rs`.split(/\s+/);
  const place = testPlacer(files, (path) => !path.endsWith(".rs"));
  expect(place({ suite: "", files: [], ...named })).toEqual(expected);
});
