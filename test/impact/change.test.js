import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { findChange } from "../../src/impact/index.ts";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";
import { commit, git, makeRepository } from "./support.js";

const changeOf = (root, options = {}) => findChange(root, options, makeContext());

test("a branch's change is its commits and uncommitted work, without what main gained since", async () => {
  const root = makeRepository({ "a.js": "1", "b.js": "2", "c.js": "3", "d.js": "4", ".gitignore": "*.log" });
  const fork = git(root, "rev-parse", "HEAD");
  commit(root, { "later.js": "" });
  git(root, "checkout", "-qb", "topic", fork);
  git(root, "mv", "a.js", "moved é.js");
  const head = commit(root);
  rmSync(join(root, "b.js"));
  writeFiles(root, { "c.js": "edited", "new.js": "", "run.log": "", ".testloop/history.db": "", "junit.xml": "" });
  const expected = {
    head,
    branch: "topic",
    isDirty: true,
    files: ["a.js", "b.js", "c.js", "moved é.js", "new.js"],
    deleted: ["a.js", "b.js"],
  };
  const leaveOut = (path) => path === "junit.xml";
  expect(await changeOf(root, { leaveOut })).toMatchObject({ ...expected, base: { commit: fork, how: "merge-base" } });
  expect(await changeOf(root, { leaveOut, base: "main" })).toMatchObject({ ...expected, base: { commit: fork } });
});

test("a commit is never compared with itself", async () => {
  const root = makeRepository({ "a.js": "1" });
  const first = git(root, "rev-parse", "HEAD");
  const second = commit(root, { "b.js": "" });
  const head = commit(root, { "c.js": "" });
  writeFiles(root, { "report.xml": "" });
  git(root, "tag", "v2.0.0");
  git(root, "tag", "v2.0.0-rc.1", second);
  for (const options of [{}, { base: "HEAD" }, { lastGreen: async () => head }]) {
    const change = await changeOf(root, options);
    expect([change.base, change.unknown]).toEqual([undefined, expect.stringContaining("`base`")]);
  }
  const lastGreen = async () => second;
  expect((await changeOf(root, { lastGreen })).base).toMatchObject({ commit: second, how: "last-green" });
  git(root, "tag", "-am", "First", "v1.0.0", first);
  expect(await changeOf(root, { lastGreen })).toMatchObject({
    base: { commit: first, how: "release-tag" },
    files: ["b.js", "c.js", "report.xml"],
  });
  writeFiles(root, { "a.js": "edited" });
  expect((await changeOf(root)).base).toMatchObject({ commit: head, how: "uncommitted" });
});

test("a shallow clone and a missing base get the command that mends them", async () => {
  const origin = makeRepository({ "a.js": "1" });
  git(origin, "checkout", "-qb", "topic");
  commit(origin, { "a.js": "2" });
  git(origin, "checkout", "-q", "main");
  const root = makeProject();
  git(root, "clone", "-q", "--depth=1", "--branch=topic", pathToFileURL(origin).href, ".");
  const { unknown } = await changeOf(root);
  await expect(changeOf(root, { base: "main" })).rejects.toThrow("git fetch --unshallow");
  await expect(changeOf(root, { base: "--output=x" })).rejects.toThrow("is not a git revision");
  const mends = [...unknown.matchAll(/`git (fetch [^`]+)`/g)];
  expect(mends).toHaveLength(2);
  for (const [, words] of mends) git(root, ...words.split(" "));
  expect((await changeOf(root)).files).toEqual(["a.js"]);
});

test("outside git the change is not known", async () => {
  const root = makeProject({ files: { "a.js": "" } });
  expect((await changeOf(root)).unknown).toContain("git tracks nothing");
  await expect(changeOf(root, { base: "main" })).rejects.toThrow("git tracks nothing");
});
