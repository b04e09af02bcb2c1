import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";

const tools = useGenerator();
const SIGN = 'exports.sign = (n) => {\n  if (n < 0) {\n    return "minus";\n  }\n  return "plus";\n};\n';
/** The suite reaches sign.js and half.js only through api.js. */
const LIBRARY = {
  "src/sign.js": SIGN,
  "src/half.js": "exports.half = (n) => n / 2;\n",
  "src/api.js": 'module.exports = { ...require("./sign"), ...require("./half") };\n',
  "test/api.test.js": `const { sign, half } = require("../src/api");
it("works", () => require("assert").equal(sign(half(2)), "plus"));\n`,
};

test("a folder gets only what its whole suite lacks, past a broken file and two that want one test file", async () => {
  const root = makeProject({
    packages: ["mocha"],
    files: {
      ...LIBRARY,
      "package.json": { scripts: { test: "mocha" } },
      "src/a/util.js": "exports.double = (n) => n * 2;\n",
      "src/b/util.js": "exports.triple = (n) => n * 3;\n",
      "src/throws.js": 'exports.a = () => 1;\nthrow new Error("no database");\n',
      "src/dist/built.js": SIGN,
    },
  });
  const before = snapshot(root);
  const result = await tools.generate(root, "src", { time_limit_s: 200 });
  const files = Object.fromEntries(result.files.map((row) => [relative(join(root, "src"), row.file), row]));
  expect(Object.keys(files).sort()).toEqual([join("a", "util.js"), join("b", "util.js"), "sign.js", "throws.js"]);
  expect(files["throws.js"].error).toContain("no database");
  expect(result).toMatchObject({ status: "ok", left: [], context: { framework: "mocha" } });
  expect(result.coverage.after.line_percent).toBeGreaterThan(result.coverage.before.line_percent);

  const after = snapshot(root);
  expect(after).toMatchObject(before);
  const added = Object.keys(after).flatMap((path) => (path in before ? [] : after[path]));
  for (const text of ['"minus"', "double(", "triple("]) expect(added.join()).toContain(text);
  expect(added.join()).not.toContain('"plus"');
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: 1 + result.generated_cases });

  const again = runCli(["generate", "src"], { cwd: root });
  expect(again).toMatchObject({ code: 1, stdout: expect.stringMatching(/No test written\nCoverage of .*src: lines/) });
  expect(snapshot(root)).toEqual(after);
}, 240_000);

test("a runner with no coverage package is traced, and a short limit says what is left", async () => {
  const root = makeProject({
    packages: ["vitest"],
    files: {
      "package.json": { type: "module", scripts: { test: "vitest run" } },
      "src/sign.js": SIGN.replace("exports.sign", "export const sign"),
      "src/api.js": 'export * from "./sign.js";\n',
      "test/api.test.js": `import { expect, it } from "vitest";
import { sign } from "../src/api.js";
it("works", () => expect(sign(1)).toBe("plus"));\n`,
    },
  });
  const hurried = await tools.generate(root, "src", { time_limit_s: 0.01 });
  expect(hurried).toMatchObject({ status: "none", left: expect.arrayContaining([join(root, "src/sign.js")]) });
  expect(hurried.action).toContain("Time ran out");

  const result = await tools.generate(root, "src");
  expect(result.coverage).toMatchObject({ before: { branch_percent: 50 }, after: { branch_percent: 100 } });
  expect(result.text).not.toContain('"plus"');
  expect(await tools.refusal(root, "src", { test_file: join(root, "a.test.js") })).toContain("is a folder");
});
