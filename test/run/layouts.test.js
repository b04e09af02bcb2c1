import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { junit } from "../../src/languages/java/runners/junit.ts";
import { buildsBefore } from "../../src/languages/javascript/projects/task-runner.ts";
import { runners } from "../../src/languages/javascript/runners/index.ts";
import { runPath } from "../../src/run/run-path.ts";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "../support/toolchain.js";

const run = (path, request) => runPath({ path, ...request }, makeContext());
const hasPython = testWith(PYTHON) === test;

(hasPython ? testWith("go", ["version"]) : test.skip)(
  "projects of several languages all run, and none that cannot be run hides",
  async () => {
    const root = makeProject({
      files: {
        "api/go.mod": "module example.com/api\n",
        "api/one.go": "package api\n\nfunc One() int {\n\treturn 1\n}\n",
        "api/one_test.go": 'package api\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { One() }\n',
        "ml/pyproject.toml": "",
        "ml/src/one.py": "ONE = 1\n",
        "ml/tests/test_one.py": "from one import ONE\n\ndef test_one():\n    assert ONE == 1\n",
        "web/package.json": { scripts: { test: "node --test" } },
        "web/src/one.js": "exports.one = 1;",
        "web/one.test.js": 'require("node:test")("one", () => require("./src/one.js"));',
        "web/test/fixtures/go/go.mod": "module sample\n",
        "web/test/fixtures/go/a_test.go": "package sample\n\nnot Go\n",
        "styles/package.json": { scripts: { test: "stylelint ." } },
      },
    });
    symlinkSync(PYTHON_ENVIRONMENT, join(root, "ml/.venv"));
    const whole = await run(root, { coverage: true });
    expect(whole).toMatchObject({ counts: { passed: 3, failed: 0 }, errors: [], coveragePercent: 100 });
    expect(whole.notes).toEqual([expect.stringContaining("not run: web/test/fixtures/go.")]);
    await expect(run(join(root, "web/test"), { framework: "go-test" })).rejects.toThrow("not run: fixtures/go.");
    expect(
      readFileSync(whole.coverageReport, "utf8")
        .match(/(?<=^SF:).*/gm)
        .sort(),
    ).toEqual(["api/one.go", "ml/src/one.py", "web/src/one.js"].map((path) => join(root, path)));

    rmSync(join(root, "ml"), { recursive: true });
    writeFiles(root, {
      "api/go.mod": "modul\n",
      "cut/package.json": "{",
      "karma/package.json": { scripts: { test: "karma start" } },
      "shell/package.json": { scripts: { test: "./check.sh" } },
      "shell/index.js": "",
    });
    const broken = await run(root);
    expect(broken.counts.passed).toBe(1);
    expect(broken.errors.map(({ message }) => message)).toEqual(
      ["cut", "karma", "shell", "api"].map((name) => expect.stringContaining(join(root, name))),
    );

    writeFiles(root, { "package.json": "{", "api/go.mod": "module example.com/api\n" });
    expect(await run(root)).toMatchObject({
      counts: { passed: 1 },
      errors: [{ message: expect.stringContaining("not valid JSON") }],
    });
  },
);

test("an Nx project needs no package.json, and a note counts the sources that Jest leaves out", async () => {
  const root = makeProject({
    packages: ["jest"],
    files: {
      "package.json": { scripts: { test: "nx run-many -t test" } },
      "libs/cart/project.json": { name: "cart" },
      "libs/cart/jest.config.js": "module.exports = { globals: { SIZE: 2 } };",
      "libs/cart/src/used.js": "exports.size = 2;",
      "libs/cart/src/unused.js": "exports.size = 3;",
      "libs/cart/src/used.test.js": 'test("size", () => expect(require("./used.js").size).toBe(SIZE));',
    },
  });
  expect(await run(root, { coverage: true })).toMatchObject({
    counts: { passed: 1, failed: 0 },
    notes: [expect.stringMatching(/leaves out 1 source file .*unused\.js.*collectCoverageFrom/)],
  });
});

const after = (...dependsOn) => ({ test: { options: {}, dependsOn } });
const turbo = (name) => `run build --filter=${name}`;
const nx = (names) => `run-many --targets=build --projects=${names}`;

test.each([
  [{ "turbo.json": { tasks: after("^build", "lint") } }, [turbo("core")]],
  [{ "turbo.jsonc": '{ // shared\n"pipeline": { "app#test": { "dependsOn": ["ui#build"] } } }' }, [turbo("ui")]],
  [{ "turbo.json": {}, "packages/app/turbo.json": { tasks: after("^build") } }, [turbo("core")]],
  [{ "turbo.json": { tasks: after("^build") }, "packages/app/turbo.json": { tasks: after() } }, []],
  [
    {
      "turbo.json": { tasks: after("^build") },
      "packages/app/turbo.json": { tasks: after("$TURBO_EXTENDS$", "ui#build") },
    },
    [turbo("core"), turbo("ui")],
  ],
  [{ "nx.json": { targetDefaults: after("^build") }, "packages/core/project.json": { name: "heart" } }, [nx("heart")]],
  [
    {
      "nx.json": {},
      "packages/app/project.json": {
        implicitDependencies: ["schema"],
        targets: after({ target: "build", dependencies: true }, "build", "ui:build"),
      },
    },
    [nx("core,schema"), nx("app"), nx("ui")],
  ],
  [
    {
      "nx.json": { targetDefaults: { "@nx/jest:jest": { dependsOn: [{ target: "build", projects: ["ui"] }] } } },
      "packages/app/project.json": { targets: { test: { executor: "@nx/jest:jest" } } },
    },
    [nx("ui")],
  ],
])("a member's tests wait for the builds that %j asks for", async (settings, builds) => {
  const root = makeProject({
    files: {
      "package.json": { workspaces: ["packages/*"] },
      "node_modules/turbo/package.json": { scripts: { build: "tsc" }, name: "turbo" },
      "node_modules/nx/package.json": {},
      "packages/core/package.json": { name: "core", scripts: { build: "tsc" } },
      "packages/app/package.json": { name: "app", dependencies: { core: "*", turbo: "*" } },
      ...settings,
    },
  });
  symlinkSync(join(root, "packages/core"), join(root, "node_modules/core"), "junction");
  const steps = await buildsBefore({ root: join(root, "packages/app"), workspaceRoot: root });
  expect(steps.map(({ args }) => args.map(({ text }) => text).join(" "))).toEqual(builds);
});

test.each([
  ["mvnw", ".mvn/wrapper/maven-wrapper.properties", "\r\n"],
  ["gradlew", "gradle/wrapper/gradle-wrapper.jar", "\n"],
])("of two builds the one with a whole %s runs, as Windows left it", async (wrapper, needed, ending) => {
  const script = ["#!/usr/bin/env bash", 'words=("$0" "$@")', 'echo "$words $1"', ""].join(ending);
  const root = makeProject({
    files: { "pom.xml": "", "build.gradle": "", mvnw: script, gradlew: script, [needed]: "" },
  });
  const [program, ...args] = await junit.commandLine({ root, workspaceRoot: root }, { paths: [] });
  expect(spawnSync(program, args, { cwd: root, encoding: "utf8" }).stdout).toBe(`./${wrapper} test\n`);
});

const surefire = (version) => `<artifactId>maven-surefire-plugin</artifactId><version>${version}</version>`;

test.each([
  ["", "shop.CartTest#adds+adds[*]+drops+drops[*]"],
  [surefire("2.12.4"), "shop.CartTest#adds+adds[*]+drops+drops[*]"],
  [surefire("2.22.2"), "*#adds+adds[*],*#drops+drops[*]"],
])("a Surefire that may be old is given whole class names, once each: %j", async (pom, filter) => {
  const root = makeProject({
    files: {
      "pom.xml": `<project>${pom}</project>`,
      "src/test/java/shop/CartTest.java": "package shop; class CartTest { void adds() {} void drops() {} }",
      "src/test/java/shop/TaxTest.java": "package shop; class TaxTest { void rounds() {} }",
    },
  });
  const words = await junit.commandLine({ root, workspaceRoot: root }, { paths: [], testNames: ["adds", "drops"] });
  expect(words).toContain(`-Dtest=${filter}`);
});

test.each([
  ["vitest", "vitest", "1.0.4", "2.0.0", "--no-cache"],
  ["playwright", "@playwright/test", "1.49.1", "1.50.0", "--update-snapshots=none"],
])("%s gets no flag that its version refuses", async (framework, name, old, recent, flag) => {
  const argsUnder = async (version) => {
    const root = makeProject({ files: { "package.json": {}, [`node_modules/${name}/package.json`]: { version } } });
    const runner = runners.find((one) => one.framework === framework);
    return (await runner.plan({ root, workspaceRoot: root }, { paths: [] }, { reportDir: root })).commands[0].args;
  };
  expect(await argsUnder(old)).not.toContain(flag);
  expect(await argsUnder(recent)).toContain(flag);
});
