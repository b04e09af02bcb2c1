import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { UserError } from "../../src/model/errors.ts";
import { blameDisk } from "../../src/system/disk.ts";
import { runCli } from "../support/cli.js";
import { makeProject, writeFiles } from "../support/project.js";
import { program } from "../support/server.js";
import { testWith } from "../support/toolchain.js";

const OWN_MOUNTS = ["--map-root-user", "--mount"];
const test = testWith("unshare", [...OWN_MOUNTS, "true"]);
const FILES = {
  "package.json": { scripts: { test: "node --test" } },
  "src/a.js": "exports.twice = (n) => n * 2;",
  "test/a.test.js":
    'require("node:test")("twice", () => require("node:assert").equal(require("../src/a.js").twice(2), 4));',
  "r.xml": '<testsuite name="s"><testcase name="t"/></testsuite>',
};

/** Runs the command line after a shell script that mounts, which nothing else on the machine sees. */
function runAfter(script, args, root) {
  const temporary = join(root, "..", "tmp");
  mkdirSync(temporary, { recursive: true });
  const words = ["sh", "-ec", `${script}; cd "$PWD"; exec "$@"`, "sh", process.execPath, program("testloop"), ...args];
  const env = { ...process.env, PWD: root, TMPDIR: temporary };
  return spawnSync("unshare", [...OWN_MOUNTS, ...words], { cwd: root, env, encoding: "utf8", timeout: 110_000 });
}
const smallTemporary = (size) => `mount -t tmpfs -o size=${size} none "$TMPDIR"`;

test("a copy that does not fit is not used, and the error names the disk", () => {
  const root = makeProject({ files: { ...FILES, "data.txt": "x".repeat(1_000_000) } });
  for (const args of [
    ["fix", "--verify"],
    ["generate", "src/a.js"],
  ]) {
    const { status, stderr } = runAfter(smallTemporary("512k"), args, root);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/disk .*is full/)]);
  }
});

test("a folder of which nothing could be measured is not called covered", () => {
  const { stdout } = runAfter(smallTemporary("16k"), ["generate", "src", "--json"], makeProject({ files: FILES }));
  expect(JSON.parse(stdout)).toMatchObject({
    coverage: { after: { line_percent: 0 } },
    files: [{ error: expect.stringContaining("is full") }],
  });
});

test("a log that lost its end is no pass", () => {
  const script = `const tap = (word) => console.log("TAP version 13\\n" + word + " 1 a\\n1..1");
    tap("ok"); console.log("noise\\n".repeat(100000)); tap("not ok");`;
  const settings = { projects: { ".": { command: ["node", "all.js"] } } };
  const root = makeProject({ files: { "all.js": script, "testloop.config.json": settings } });
  const { status, stdout } = runAfter(smallTemporary("256k"), ["run"], root);
  expect([status, stdout]).toEqual([1, expect.stringContaining("the disk is full")]);
});

test("a read-only checkout is tested, and says why its history is not kept", () => {
  const root = makeProject({ files: FILES });
  const { status, stdout } = runAfter('mount --bind "$PWD" "$PWD"; mount -o remount,bind,ro "$PWD"', ["run"], root);
  expect([status, stdout]).toEqual([0, expect.stringContaining("read-only file system")]);
});

test("a write that does not fit leaves no draft and no folder", () => {
  const root = makeProject();
  const script = 'mount -t tmpfs -o size=4k none "$PWD"; cd "$PWD"; echo >fill; "$@" || ls -A; exit';
  const { stdout, stderr } = runAfter(script, ["init", "cursor"], root);
  expect([stdout, stderr]).toEqual(["fill\n", expect.stringContaining("no space left")]);
  expect(readdirSync(root)).toEqual([]);
});

test("the history's .gitignore, which a full disk left empty, is written again", () => {
  const root = makeProject({ files: FILES });
  writeFiles(root, { ".testloop/.gitignore": "" });
  expect(runCli(["record", "r.xml"], { cwd: root }).code).toBe(0);
  expect(readFileSync(join(root, ".testloop/.gitignore"), "utf8")).toBe("*\n");
});

test("a refused write is not called a fault of ours, and a fault stays one", async () => {
  const wrapped = new UserError("It does not build.\ncompile: write a.a: no space left on device\nThis is our fault.");
  expect(blameDisk(wrapped).message).toBe("The disk is full: write a.a: no space left on device. Free some space.");
  expect(await mkdir(join(makeProject(), "a", "b")).catch(blameDisk)).toBeInstanceOf(UserError);
  expect(blameDisk(new TypeError("ours"))).toBeInstanceOf(TypeError);
});
