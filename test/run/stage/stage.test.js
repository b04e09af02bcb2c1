import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withStages } from "../../../src/run/stage/index.ts";
import { makeContext } from "../../support/context.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { failuresOf, repositoryAt, runOn } from "../../support/stage.js";

const PACKAGE = { name: "shop", scripts: { test: "node --test" } };
const testOf = (body) => `const { test } = require("node:test");
const assert = require("node:assert");
const fs = require("node:fs");
${body}`;

function stampsOf(root) {
  return readdirSync(root, { recursive: true }).map((name) => `${name} ${statSync(join(root, name)).ctimeMs}`);
}

test("a commit runs its own workspace packages, built anew, and the user's tree stays as it was", async () => {
  const root = makeProject({
    name: "my shop",
    files: {
      ".gitignore": "node_modules\ndist\n.env\nrate.txt\n",
      ".gitattributes": "app/*.test.js export-ignore\n",
      "package.json": { workspaces: ["app", "lib"] },
      "testloop.config.json": { projects: { app: { setup: ["node", "setup.js"], env: { MODE: "test" } } } },
      "lib/package.json": { name: "lib", main: "dist/index.js", scripts: { build: "node build.js" } },
      "lib/build.js": 'require("fs").cpSync("src", "dist", { recursive: true });',
      "lib/src/index.js": "exports.price = 1;",
      "app/package.json": { ...PACKAGE, dependencies: { lib: "*" } },
      "app/setup.js": 'require("fs").appendFileSync("rate.txt", "x");',
      "app/price.test.js": testOf(`
test("price", () => assert.equal(require("lib").price, 1));
test("set up once", () => assert.equal(fs.readFileSync("rate.txt", "utf8") + process.env.MODE, "xtest"));
test("settings", () => assert.equal(fs.readFileSync("../.env", "utf8"), "DATA=" + __dirname));
test("history", () => assert.match(require("child_process").execSync("git describe --tags").toString(), /^v1/));
test("loopback", async () => {
  const server = require("http").createServer((_, response) => response.end("up"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  assert.equal(await (await fetch("http://127.0.0.1:" + server.address().port)).text(), "up");
  server.close();
});`),
    },
  });
  const { git, commit } = repositoryAt(root);
  const base = commit();
  git("tag", "v1");
  commit({ "lib/src/index.js": "exports.price = 2;", "app/new.test.js": "" });
  git("config", "core.splitIndex", "true");
  writeFiles(root, { "lib/dist/index.js": "exports.price = 3;", "app/rate.txt": "old", ".env": `DATA=${root}/app` });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(join(root, "lib"), join(root, "node_modules/lib"), "junction");
  const before = stampsOf(root);
  const app = join(root, "app");

  const copy = await withStages(app, makeContext(), async (stages) => {
    expect(failuresOf(await runOn(stages.at(base), app))).toBe("passed");
    expect(failuresOf(await runOn(stages.at(base), app))).toBe("passed");
    expect(await runOn(stages.at(base), app, { paths: [join(app, "new.test.js")] })).toMatchObject({
      tests: [],
      errors: [],
    });
    const here = await stages.here();
    const run = await runOn(here, app);
    expect(failuresOf(run)).toEqual(["price"]);
    expect(run.doubts).toEqual([]);
    expect(run.tests[0].problem).toMatchObject({ file: join(app, "price.test.js"), received: "2" });
    await here.write(join(root, "lib/src/index.js"), "exports.price = 1;");
    expect(failuresOf(await runOn(here, app, { paths: [], testNames: ["price"] }))).toBe("passed");
    return here.locate(root);
  });
  expect(stampsOf(root)).toEqual(before);
  expect(existsSync(copy)).toBe(false);
});

test("a failure at a commit is doubted where the run took something from the work tree", async () => {
  const lock = (version) => ({ packages: { "node_modules/pad": { version } } });
  const root = makeProject({
    files: {
      ".gitignore": "generated\nnotes.txt\n",
      "package.json": PACKAGE,
      "package-lock.json": lock("1.0.0"),
      "plain.test.js": testOf('test("plain", () => assert.fail());'),
      "made.test.js": testOf('test("made", () => assert.equal(require("./generated/rate"), 1));'),
    },
  });
  const { commit } = repositoryAt(root);
  const older = commit();
  const newer = commit({ "package-lock.json": lock("2.0.0") });
  commit({
    "package.json": { ...PACKAGE, version: "2.0.0" },
    "generated/rate.js": "module.exports = 2;",
    "notes.txt": "",
  });
  await withStages(root, makeContext(), async (stages) => {
    const doubts = async (at, name) => (await runOn(stages.at(at), root, { paths: [join(root, name)] })).doubts;
    expect(await doubts(older, "plain.test.js")).toContainEqual(
      expect.stringMatching(/dependencies differ .*package-lock/),
    );
    expect((await doubts(newer, "plain.test.js")).join()).not.toContain("dependencies differ");
    expect(await doubts(newer, "made.test.js")).toEqual([expect.stringContaining("the work tree's generated,")]);
  });
});

test("a set-up that fails, or an unknown commit, is an error, and a project's own command is confined", async () => {
  const outside = join(makeProject(), "mark");
  const settings = (setup) => ({ projects: { ".": { setup, command: ["node", "--test", "--test-reporter=tap"] } } });
  const root = makeProject({
    files: {
      "testloop.config.json": settings(["node", "-e", "console.log('no schema'); process.exit(3)"]),
      "package.json": PACKAGE,
      "mark.test.js": testOf(`test("mark", () => fs.writeFileSync(${JSON.stringify(outside)}, ""));`),
    },
  });
  const { commit } = repositoryAt(root);
  const base = commit();
  commit({ "testloop.config.json": settings(["npm", "ci"]) });
  await withStages(root, makeContext(), async (stages) => {
    expect(failuresOf(await runOn(stages.at(base), root))).toEqual([expect.stringMatching(/code 3.\nno schema/)]);
    expect(failuresOf(await runOn(stages.at("0".repeat(40)), root))).toEqual([expect.stringContaining("no revision")]);
    const run = await runOn(stages.here(), root);
    expect(failuresOf(run)).toEqual(stages.isolated ? ["mark"] : "passed");
    expect(run.doubts.join().includes("sandbox")).toBe(stages.isolated);
    expect(existsSync(outside)).toBe(stages.sharesServices);
  });
});

test("a commit has its own submodules, large files and links", async () => {
  const library = makeProject();
  const inner = repositoryAt(library);
  inner.commit({ "rate.txt": "old" });
  const id = createHash("sha256").update("large").digest("hex");
  const root = makeProject({
    files: {
      ".gitattributes": "*.bin filter=lfs\n",
      "model.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 5\n`,
      "own.txt": "old",
    },
  });
  const { git, commit } = repositoryAt(root);
  git("submodule", "--quiet", "add", library, "vendor/library");
  symlinkSync(join(root, "own.txt"), join(root, "link.txt"));
  const base = commit();
  writeFiles(root, { [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "large" });
  writeFiles(root, { "model.bin": "new", "own.txt": "new", "vendor/library/rate.txt": "new" });
  await withStages(root, makeContext(), async (stages) => {
    const texts = (stage) =>
      ["vendor/library/rate.txt", "model.bin", "link.txt"].map((name) =>
        readFileSync(stage.locate(join(root, name)), "utf8"),
      );
    expect(texts(await stages.at(base))).toEqual(["old", "large", "old"]);
    expect(texts(await stages.here())).toEqual(["new", "new", "new"]);
  });
});

test("a copy of the work tree is built only for tests that use the output, however they reach it", async () => {
  const root = makeProject({
    files: {
      ".gitignore": "out\n",
      "package.json": { main: "out/index.js", scripts: { ...PACKAGE.scripts, build: "node make.js" } },
      "make.js": 'require("fs").cpSync("src", "out", { recursive: true });',
      "src/index.js": 'module.exports = "new";',
      "cli.js": 'module.exports = require("./out");',
      "source.test.js": testOf('test("source", () => assert.equal(require("./src"), "new"));'),
      "cli.test.js": testOf('test("cli", () => assert.equal(require("./cli"), "new"));'),
    },
  });
  repositoryAt(root).commit();
  writeFiles(root, { "out/index.js": 'module.exports = "stale";' });
  const project = { root, workspaceRoot: root, language: "javascript", framework: "node-test" };
  await withStages(root, makeContext(), async (stages) => {
    const stage = await stages.here();
    const outputAfter = async (name) => {
      const run = await stage.run(project, { paths: [join(root, name)] }, makeContext());
      expect(run.counts).toMatchObject({ passed: 1, failed: 0 });
      return readFileSync(stage.locate(join(root, "out/index.js")), "utf8");
    };
    expect(await outputAfter("source.test.js")).toContain("stale");
    expect(await outputAfter("cli.test.js")).toContain("new");
  });
});

test("a member with no build script is built by the workspace's", async () => {
  const root = makeProject({
    files: {
      ".gitignore": "node_modules\ndist\n",
      "package.json": { workspaces: ["app", "lib"], scripts: { build: "node build.js" } },
      "build.js": 'require("fs").cpSync("lib/src", "lib/dist", { recursive: true });',
      "lib/package.json": { name: "lib", main: "dist/index.js" },
      "lib/src/index.js": "exports.price = 1;",
      "app/package.json": { ...PACKAGE, dependencies: { lib: "*" } },
      "app/price.test.js": testOf('test("price", () => assert.equal(require("lib").price, 1));'),
    },
  });
  const base = repositoryAt(root).commit();
  writeFiles(root, { "lib/dist/index.js": "exports.price = 2;" });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(join(root, "lib"), join(root, "node_modules/lib"), "junction");
  const run = await withStages(root, makeContext(), (stages) => runOn(stages.at(base), join(root, "app")));
  expect(failuresOf(run)).toBe("passed");
});

test("old output never stands in for a build that fails, and a changed template puts settings in doubt", async () => {
  const root = makeProject({
    files: {
      ".gitignore": "dist\n.env\n",
      ".env.example": "RATE=1",
      "package.json": { main: "dist/index.js", scripts: { ...PACKAGE.scripts, build: "node -e process.exitCode=2" } },
      "built.test.js": testOf('test("built", () => assert.ok(require("./dist")));'),
    },
  });
  const base = repositoryAt(root).commit();
  writeFiles(root, { ".env.example": "RATE=2", ".env": "RATE=2", "dist/index.js": "" });
  const run = await withStages(root, makeContext(), (stages) => runOn(stages.at(base), root));
  expect(failuresOf(run)).toEqual([expect.stringContaining("`npm run build` exited with code 2")]);
  expect(run.doubts).toEqual([expect.stringContaining("work tree's dist,"), expect.stringContaining(".env.example")]);
});

test("copying stops at the time limit", async () => {
  const root = makeProject({ files: { "package.json": PACKAGE, "a.test.js": "" } });
  repositoryAt(root).commit({ "inner/a.js": "" });
  const context = makeContext({ deadline: Date.now() });
  await withStages(join(root, "inner"), context, async (stages) => {
    const stage = await stages.here();
    expect(stage.locate(root)).toMatch(/tree.project$/);
    await expect(stage.made()).rejects.toThrow("ran out while the project was being copied");
  });
});
