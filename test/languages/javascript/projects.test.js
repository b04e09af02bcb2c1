import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { projects } from "../../../src/languages/javascript/projects/index.ts";
import { runners } from "../../../src/languages/javascript/runners/index.ts";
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
