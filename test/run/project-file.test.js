import { join } from "node:path";
import { expect, test } from "vitest";
import { runPath } from "../../src/run/run-path.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

const node = (code) => [process.execPath, "-e", code];
const run = (path, request) => runPath({ path, ...request }, makeContext());
const REPORT = '<testsuite name="kiln"><testcase name="fires"/></testsuite>';

test("a project gets its variables, set-up, exclusions and own command; unloaded sources count", async () => {
  const root = makeProject({
    files: {
      "testloop.config.json": {
        projects: {
          ".": { exclude: ["old"] },
          web: { env: { GLAZE: "ash" }, setup: node('fs.writeFileSync("ready", "")'), exclude: ["src/made.js"] },
          kiln: { command: node(`fs.writeFileSync("new.xml", '${REPORT}')`), reports: ["*.xml"] },
        },
      },
      "kiln/stale.xml": REPORT,
      "old/package.json": { scripts: { test: "node --test" } },
      "old/a.test.js": "throw 1;",
      "web/package.json": { scripts: { test: "node --test" } },
      "web/src/used.js": "exports.a = 1;",
      "web/src/unused.js": "exports.b = 1;",
      "web/src/made.js": "exports.c = 1;",
      "web/a.test.js": `require("./src/used.js"); require("./ready");
        require("node:test")("glaze", () => require("node:assert").equal(process.env.GLAZE, "ash"));`,
    },
  });
  expect(await run(root, { coverage: true })).toMatchObject({
    errors: [],
    counts: { passed: 2, failed: 0 },
    coveragePercent: 50,
  });
  expect((await run(join(root, "old"))).errors).toHaveLength(1);
});

test("a command that exits badly is no pass, whatever it prints", async () => {
  const command = node('console.log("1..1\\nok 1"); process.exitCode = 3');
  const root = makeProject({ files: { "testloop.config.json": { projects: { ".": { command } } } } });
  expect(await run(root)).toMatchObject({
    counts: { passed: 1 },
    errors: [{ message: expect.stringContaining("code 3") }],
  });
});

test("what a command writes to one stream does not tear a line of the other", async () => {
  const command = node(`process.stdout.write("TAP version 13\\n1..2\\nok 1 - fires\\nnot ");
    setTimeout(() => process.stderr.write("a warning\\nand the start of one"), 100);
    setTimeout(() => process.stdout.write("ok 2 - cools"), 200);`);
  const root = makeProject({ files: { "testloop.config.json": { projects: { ".": { command } } } } });
  const { counts, log } = await run(root);
  expect(counts).toMatchObject({ passed: 1, failed: 1 });
  expect(log.split("\n")).toEqual(expect.arrayContaining(["a warning", "not ok 2 - cools", "and the start of one"]));
});
