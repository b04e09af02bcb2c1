import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

const NULL_NAME = "TypeError: Cannot read properties of null (reading 'name')";
const shop = () => join(makeProject({ from: "test/fixtures/faults" }), "src", "shop.js");
const explain = async (failure, more) =>
  (await server.call("fix_suggestions", { failures: [failure], ...more })).suggestions[0];

test("takes failures as JSON text, and its text twin is the bare list", async () => {
  const file = shop();
  const failures = JSON.stringify([
    { test_name: "greets", file, line: 16, error: NULL_NAME, expected: "", received: "" },
  ]);
  const answer = await server.raw("fix_suggestions", { failures, source_code: file });
  expect(JSON.parse(answer.content[0].text)).toEqual(answer.structuredContent.suggestions);
  expect(answer.structuredContent.suggestions).toMatchObject([
    { file, line: 16, category: "null_access", verified: false, confidence: 0.9, tests: ["greets"] },
  ]);
});

test.each(["/ci/build/src/shop.js", "D:\\a\\shop\\src\\shop.js", "src/shop.js"])(
  "finds %s by source_code",
  async (file) => {
    const source_code = shop();
    expect(await explain({ file, line: 16, error: NULL_NAME }, { source_code })).toMatchObject({
      file: source_code,
      line: 16,
    });
  },
);

test("with no stack, searches source_code and is less sure", async () => {
  const found = await explain({ error: "ReferenceError: quantitiy is not defined" }, { source_code: shop() });
  expect(found).toMatchObject({ line: 40, confidence: 0.7, suggested_fix: expect.stringContaining("`quantity`") });
});

test("follows a default import of TypeScript, and an alias by source_code", async () => {
  const root = makeProject({
    files: {
      "src/half.ts":
        "export default (n: number): number =>\n  n * 2;\nexport function id(n: number) {\n  return -n;\n}",
      "half.test.ts":
        'import half from "./src/half.js";\nimport { id } from "@/half";\nexpect(half(8)).toBe(4);\nexpect(id(1)).toBe(1);',
    },
  });
  const [file, source_code] = [join(root, "half.test.ts"), join(root, "src", "half.ts")];
  const error = "AssertionError: values differ";
  const half = await explain({ file, line: 3, error, expected: 4, received: 16 });
  expect(half).toMatchObject({
    file: source_code,
    line: 2,
    suggested_fix: expect.stringContaining("`/` in place of `*`"),
  });
  expect(await explain({ file, line: 4, error, expected: 1, received: -1 }, { source_code })).toMatchObject({
    line: 4,
    file: source_code,
  });
});

test("follows an index to the function of that name, and is not sure of a constant that may not have run", async () => {
  const root = makeProject({
    files: {
      "index.js": 'const Box = require("./box");\nconst size = require("./size");\nmodule.exports = { Box, size };',
      "box.js": "module.exports = class Box {\n  size() {\n    return 1;\n  }\n};",
      "size.js": "module.exports = (box) => {\n  if (isFlat(box)) return 1;\n  return measure(box);\n};",
      "a.test.js": 'const lib = require(".");\nassert.equal(lib.size({}), 2);',
    },
  });
  const found = await explain({
    file: join(root, "a.test.js"),
    line: 2,
    error: "AssertionError",
    expected: 2,
    received: 1,
  });
  expect(found).toMatchObject({
    file: join(root, "size.js"),
    confidence: 0.5,
    issue: expect.stringContaining("line 3"),
  });
});

test("a lookup by a text key is no index out of range", async () => {
  const file = join(makeProject({ files: { "a.js": "function f(users, id) {\n  return users[id].name;\n}" } }), "a.js");
  const error = "TypeError: Cannot read properties of undefined (reading 'name')";
  expect(await explain({ file, line: 2, error })).toMatchObject({
    category: "null_access",
    issue: expect.stringContaining("`users[id]` is undefined"),
  });
});

test("names the broken line of a file that does not parse", async () => {
  const file = join(makeProject({ files: { "a.js": "const a = 1;\nconst b = (a + ;\n" } }), "a.js");
  expect(await explain({ file, error: "SyntaxError: Unexpected token ';'" })).toMatchObject({
    category: "syntax_error",
    line: 2,
  });
});

test.each([
  ["AssertionError: expected 'x is not defined' to be 'ok'", "expectation_mismatch"],
  ["SyntaxError: Unexpected token 'a', \"a\" is not valid JSON", "thrown_error"],
  ["\x1b[31mReferenceError\x1b[39m: total is not defined", "undefined_name"],
  ["Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'left-pad' imported from /x/a.js", "missing_module"],
  ["it broke", "unknown"],
  ["", "unknown"],
])("with no source, %j is a guess at %s", async (error, category) => {
  const found = await explain({ error });
  expect(found).toMatchObject({ category, file: "", line: 0 });
  expect(found.confidence).toBeLessThanOrEqual(0.3);
});

test("a cut answer says so in both twins", async () => {
  const failures = Array.from({ length: 300 }, (_, index) => ({ error: `Error: fault ${index}` }));
  const { content, structuredContent } = await server.raw("fix_suggestions", { failures });
  expect(JSON.parse(content[0].text).at(-1).omitted).toEqual(structuredContent.omitted);
  expect(structuredContent.suggestions.length + structuredContent.omitted.suggestions).toBe(300);
});

test.each([
  [{ failures: "FAIL a.test.js" }, /not JSON.*parse_results/s],
  [{ failures: '[{"line": 1}]' }, /failures\.0\.error/],
  [{ failures: [], source_code: "/no/such/file.js" }, /does not exist/],
])("refuses %j", async (args, message) => {
  expect(await server.refusal("fix_suggestions", args)).toMatch(message);
});

test("the command reads a whole run, its errors included", () => {
  const run = { failures: [], errors: [{ file: shop(), line: 16, error: NULL_NAME }] };
  const { code, stdout } = runCli(["fix", "-"], { input: JSON.stringify(run) });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/shop\.js:16 {2}null access[\s\S]*Fix: Handle `user`/)]);
});

test.each([
  ["by its module's path", "assert_eq!(shop::cart::tax(), 1);", 2],
  ["on a struct literal", "let cart = Cart { size: 2 }; assert_eq!(cart.total(), 1);", 6],
])("follows a call %s", async (_, body, line) => {
  const root = makeProject({
    files: {
      "Cargo.toml": '[package]\nname = "shop"\n',
      "src/cart.rs":
        "pub fn tax() -> u32 {\n    2\n}\nimpl Cart {\n    pub fn total(&self) -> u32 {\n        self.size\n    }\n}\n",
      "tests/sums.rs": `use shop::cart::Cart;\n#[test]\nfn sums() { ${body} }\n`,
    },
  });
  const error = "assertion `left == right` failed\n  left: 2\n right: 1";
  const failure = { test_name: "sums", file: join(root, "tests/sums.rs"), line: 3, error };
  expect(await explain(failure)).toMatchObject({ file: join(root, "src/cart.rs"), line });
});
