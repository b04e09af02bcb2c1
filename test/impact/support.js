import { execFileSync } from "node:child_process";
import { affectedTests } from "../../src/impact/index.ts";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";

const SETTINGS = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false", "tag.gpgsign=false"];

export function git(cwd, ...args) {
  const words = [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
  return execFileSync("git", words, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

export function commit(root, files = {}) {
  writeFiles(root, files);
  git(root, "add", "-A");
  git(root, "commit", "-qm", "A change");
  return git(root, "rev-parse", "HEAD");
}

export function makeRepository(files) {
  const root = makeProject({ files });
  git(root, "init", "-qb", "main");
  commit(root);
  return root;
}

export const ask = (folder, question = {}) => affectedTests({ folder, ...question }, makeContext());

export const filesOf = ({ tests }) => tests.map(({ file }) => file).sort();

/** A test file that begins with some code. */
export const testOf = (code) => `${code}\ntest("works", () => {});\n`;
