import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { readSetup } from "../../../src/languages/javascript/generator/services/setup.ts";
import { projects } from "../../../src/languages/javascript/projects/index.ts";
import { runners } from "../../../src/languages/javascript/runners/index.ts";
import { runCli } from "../../support/cli.js";
import { makeProject } from "../../support/project.js";

const scripted = (test, scripts) => ({ "package.json": { name: "a", scripts: { test, ...scripts } } });

async function found(files, path = "") {
  const root = makeProject({ files });
  return (await projects.find(join(root, path))).map((one) => `${relative(root, one.root)}:${one.framework}`);
}

test.each([
  [scripted("npm run lint && cross-env A=1 jest --ci"), [":jest"]],
  [scripted("run-s test:*", { "test:a": "c8 mocha", "test:b": "vitest" }), [":mocha", ":vitest"]],
  [scripted("react-scripts test"), [":jest"]],
  [{ "package.json": { name: "a" }, "vitest.config.ts": "" }, [":vitest"]],
  [{ "package.json": { devDependencies: { mocha: "1" } } }, [":mocha"]],
  [{ "package.json": { devDependencies: { jest: "1" } }, "a.test.js": 'import "node:test";' }, [":node-test"]],
  [{ "sum.js": "" }, [":node-test"]],
  [{ "main.go": "" }, []],
  [
    { "web/package.json": { scripts: { test: "vitest" } }, "api/package.json": { jest: {} } },
    ["api:jest", "web:vitest"],
  ],
  [{ ...scripted("jest"), "examples/a/package.json": { scripts: { test: "mocha" } } }, [":jest"]],
])("finds the projects of %j", async (files, expected) => {
  expect(await found(files)).toEqual(expected);
});

test("a workspace's member has its own runner, or else the top's", async () => {
  const files = {
    ...scripted("vitest"),
    "pnpm-workspace.yaml": "packages:\n  - 'libs/*' # all\n  - '!libs/old'\n",
    "libs/a/package.json": { name: "a", scripts: { test: "mocha" } },
    "libs/b/package.json": { name: "b" },
    "libs/b/b.test.js": "",
    "libs/old/package.json": { name: "old", scripts: { test: "jest" } },
  };
  expect(await found(files)).toEqual([":vitest", "libs/a:mocha"]);
  expect(await found(files, "libs/b/b.test.js")).toEqual([":vitest"]);
});

test.each([
  [scripted("jest"), "src/a/sum.ts", "src/a/sum.test.ts"],
  [{ ...scripted("jest"), "src/__tests__/x.spec.js": "" }, "src/a/sum.js", "src/a/__tests__/sum.spec.js"],
  [{ ...scripted("vitest"), "tests/x.test.ts": "" }, "src/a/sum.ts", "tests/a/sum.test.ts"],
  [scripted("mocha"), "lib/a/sum.cjs", "test/sum.test.cjs"],
  [scripted("mocha 'test/**/*-test.js'"), "src/a/sum.js", "test/a/sum-test.js"],
  [{ ...scripted("mocha"), ".mocharc.yml": "spec: spec/*.spec.js" }, "src/a/sum.js", "spec/sum.spec.js"],
  [{ ...scripted("mocha"), "test/sum.js": 'require("../src/sum")' }, "src/sum.js", "test/sum.js"],
  [{ ...scripted("mocha"), "test/sum.test.js": 'require("../a/sum")' }, "b/sum.js", "test/b-sum.test.js"],
  [{ ...scripted("tap"), "test/sum.js": 'require("tap")' }, "sum.js", "test/node-sum.test.js"],
  [{ ...scripted("vitest"), "src/test-sum.ts": "export const a = 1" }, "src/sum.ts", "src/sum.test.ts"],
  [{ ...scripted("jest"), "test/setup.js": "" }, "src/sum.js", "src/sum.test.js"],
  [{ ...scripted("mocha test/*.spec.js"), "test/setup.js": "" }, "src/sum.js", "test/sum.spec.js"],
  [{}, "sum.mjs", "test/sum.test.mjs"],
])("in %j the test of %s is %s", async (files, source, expected) => {
  const root = makeProject({ files: { ...files, [source]: "" } });
  const [project] = await projects.find(join(root, source));
  expect(await projects.testFileFor(project, join(root, source))).toBe(join(root, expected));
});

test.each([
  ["NODE_OPTIONS=--a jest --watch src", "env NODE_OPTIONS=--a npx jest --runTestsByPath test/a.js"],
  ["vitest watch --coverage -c unit.ts", "npx vitest run test/a.js -c unit.ts"],
  ["nyc mocha -r ts-node/register -R dot 'test/**/*.ts'", "npx mocha test/a.js -r ts-node/register"],
  ["node --import tsx --test test/*.ts 2>&1 | cat", "node --import tsx --test test/a.js"],
])("the command line for %s", async (script, expected) => {
  const root = makeProject({ files: { ...scripted(script), "test/a.js": "" } });
  const [project] = await projects.find(root);
  const runner = runners.find(({ framework }) => framework === project.framework);
  expect((await runner.commandLine(project, { paths: [join(root, "test/a.js")] })).join(" ")).toBe(expected);
});

const BUILT = { name: "@shop/core", main: "./dist/index.js" };
test.each([
  ["a member's build", "", {}, true],
  ["a member's build, from the top", "..", {}, true],
  ["a package's own build", "../core", { "core/a.test.js": 'require("./dist")' }, true],
  ["a package's sources", "../core", { "core/a.test.js": 'require("./src")' }, false],
  ["a build that is newer", "", { "core/dist/more.js": "" }, false],
  ["an alias", "", { "app/jest.config.json": { moduleNameMapper: { "^@shop/(.*)": "../$1/src" } } }, false],
  ["an export of sources", "", { "core/package.json": { ...BUILT, exports: { source: "./src/index.ts" } } }, false],
])("a run is told of old output: %s", async (_, path, files, isStale) => {
  const top = makeProject({
    files: {
      "package.json": { workspaces: ["app", "core"], scripts: { build: "tsc -b" } },
      "app/package.json": { name: "app", dependencies: { "@shop/core": "*" } },
      "core/package.json": BUILT,
      "core/src/index.ts": "",
      "core/dist/index.js": "",
      ...files,
    },
  });
  utimesSync(join(top, "core/dist/index.js"), 1, 1);
  mkdirSync(join(top, "node_modules/@shop"), { recursive: true });
  symlinkSync(join(top, "core"), join(top, "node_modules/@shop/core"), "junction");
  const note = `${join(top, "core/dist")} is older than ${join(top, "core/src/index.ts")}, so tests that load it ran old code. Run \`npm run build\` in ${top} first.`;
  const project = { root: join(top, "app", path), workspaceRoot: top };
  expect(await projects.staleBuild(project)).toBe(isStale ? note : undefined);
});

test("tests that pass on an old build give no GO", () => {
  const root = makeProject({
    files: {
      "package.json": { ...BUILT, scripts: { build: "tsc", test: "node --test" } },
      "src/index.ts": "",
      "dist/index.js": "",
      "a.test.js": 'require("node:test")("loads", () => require("./dist"));',
    },
  });
  utimesSync(join(root, "dist/index.js"), 1, 1);
  const { stdout } = runCli(["triage"], { cwd: root });
  expect(stdout).toContain("Release Recommendation: INVESTIGATE");
  expect(stdout).toContain("is older than");
});

test("variables are read from .env files as dotenv spells them", async () => {
  const text = "VITE_A=a b # why\r\n# VITE_B=no\nexport VITE_C=\"c\\n#d\"\nVITE_E='e\nf'\nVITE_G=\nHIDDEN=1\n";
  const root = makeProject({ files: { ".env": text } });
  const { env } = await readSetup({ root, workspaceRoot: root, framework: "vitest" });
  expect(env).toEqual({ VITE_A: "a b", VITE_C: "c\n#d", VITE_E: "e\nf", VITE_G: "" });
});
