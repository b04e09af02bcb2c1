import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { makeProject, ROOT, writeFiles } from "../support/project.js";
import { attempt, commitAll, run } from "../support/shipping.js";
import { testWith } from "../support/toolchain.js";

const test = testWith("sh", ["-c", 'command -v curl && [ "$OS" != Windows_NT ]']);
const LATEST = "releases/latest/download";

/** A package that builds in no time, and gives `origin` for its version. package.test.js installs the real one. */
const standIn = (origin) => ({
  "package.json": {
    name: "testloop",
    version: "1.2.3",
    bin: "built.js",
    scripts: { prepare: "cp source.js built.js" },
  },
  "source.js": `#!/usr/bin/env node\nconsole.log("${origin}");\n`,
});

function makeRepository() {
  const root = makeProject({ files: standIn("tagged source"), name: "repository" });
  commitAll(root);
  run("git", ["-c", "tag.gpgsign=false", "tag", "v1.2.3"], root);
  writeFiles(root, standIn("newest source"));
  commitAll(root);
  return root;
}

function addRelease(repository, folder, origin) {
  const source = makeProject({ files: standIn(origin) });
  run("npm", ["pack"], source);
  const tarball = readFileSync(join(source, "testloop-1.2.3.tgz"));
  const sum = `${createHash("sha256").update(tarball).digest("hex")}  testloop.tgz\n`;
  writeFiles(join(repository, folder), { "testloop.tgz": tarball, "testloop.tgz.sha256": sum });
}

/** Runs the script. `version` is what the installed program then prints, if there is one. */
function install(repository, env) {
  const prefix = join(makeProject(), "my tools");
  const TMPDIR = makeProject();
  const { status, stderr } = attempt("sh", [join(ROOT, "packaging/install.sh")], TMPDIR, {
    TESTLOOP_REPOSITORY: repository && pathToFileURL(repository).href,
    TESTLOOP_PREFIX: prefix,
    TMPDIR,
    NODE_DISABLE_COMPILE_CACHE: "1",
    ...env,
  });
  expect(readdirSync(TMPDIR)).toEqual([]);
  const version = existsSync(prefix) ? run(join(prefix, "bin/testloop"), [], prefix).trim() : undefined;
  return { status, stderr, version };
}

const refusal = (words) => ({ status: 1, version: undefined, stderr: expect.stringContaining(words) });

test("installs the latest release, or the one that is asked for", () => {
  const repository = makeRepository();
  addRelease(repository, LATEST, "latest release");
  addRelease(repository, "releases/download/v1.2.3", "older release");
  expect(install(repository)).toEqual({
    status: 0,
    version: "latest release",
    stderr: expect.stringContaining("my tools/bin to your PATH"),
  });
  expect(install(repository, { TESTLOOP_VERSION: "1.2.3" })).toMatchObject({ status: 0, version: "older release" });
});

test("a wrong, empty or missing sum installs nothing, not even from source", () => {
  const repository = makeRepository();
  addRelease(repository, LATEST, "latest release");
  for (const sum of [`${"0".repeat(64)}  testloop.tgz\n`, ""]) {
    writeFiles(join(repository, LATEST), { "testloop.tgz.sha256": sum });
    expect(install(repository)).toEqual(refusal("The SHA-256 of testloop.tgz is"));
  }
  rmSync(join(repository, LATEST, "testloop.tgz.sha256"));
  expect(install(repository)).toEqual(refusal("has no testloop.tgz.sha256"));
});

test("without a release it builds from source, at the version that is asked for", () => {
  const repository = makeRepository();
  expect(install(repository, { npm_config_ignore_scripts: "true" })).toEqual({
    status: 0,
    version: "newest source",
    stderr: expect.stringContaining("Building from source"),
  });
  expect(install(repository, { TESTLOOP_VERSION: "v1.2.3" })).toMatchObject({ status: 0, version: "tagged source" });
  expect(install(repository, { TESTLOOP_VERSION: "9.9.9" })).toEqual(refusal("Could not clone"));
});

test("says what it lacks", () => {
  expect(install("")).toEqual(refusal("Set TESTLOOP_REPOSITORY"));
  const PATH = makeProject();
  const { stderr } = attempt("/bin/sh", [join(ROOT, "packaging/install.sh")], PATH, {
    PATH,
    TESTLOOP_REPOSITORY: PATH,
  });
  expect(stderr).toContain("node is not on the PATH");
});
