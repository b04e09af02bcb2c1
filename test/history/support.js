import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { recordRun, writeHistory } from "../../src/history/index.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { invoke } from "../../src/tools/invoke.ts";
import { signatureOf } from "../../src/verdict/signature.ts";
import { makeContext } from "../support/context.js";

export const git = (cwd, ...args) =>
  execFileSync(
    "git",
    ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args],
    {
      cwd,
      encoding: "utf8",
    },
  ).trim();

/** Commits everything, in a repository that it makes if need be, and gives the commit. */
export function commit(root) {
  if (!existsSync(join(root, ".git"))) git(root, "init", "--quiet", "--initial-branch=main");
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--no-verify", "--allow-empty", "--message=Change");
  return git(root, "rev-parse", "HEAD");
}

/** Keeps the tester's own settings, and those of the CI that runs these tests, away from them. */
export function useDatabase(url) {
  for (const name of Object.keys(process.env)) {
    if (/^(?:TESTLOOP_(?:HISTORY|HISTORY_NAME)$|GITHUB_|CI_)/.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv("TESTLOOP_DATABASE_URL", url);
}

export async function call(name, args) {
  const tool = TOOLS.find((one) => one.name === name);
  return (await invoke(tool, args, makeContext())).result;
}

export const view = async (root, name, more) =>
  (await call("query_test_history", { repo_path: root, view: name, full: true, ...more })).rows;

const LETTERS = {
  P: { outcome: "passed" },
  R: { outcome: "passed", retried: true },
  S: { outcome: "skipped" },
  F: { outcome: "failed", problem: { message: "Error: timed out after 5003ms" } },
};

export const attempt = (name, letter, more) => ({ suite: "shop", name, durationMs: 10, ...LETTERS[letter], ...more });

export const record = (history, tests, facts, judges) =>
  recordRun(
    history,
    [{ tests, errors: [] }],
    { dirty: false, branch: "main", ...facts },
    { sign: signatureOf, ...judges },
  );

/** Records a run for each column of letters: Passed, Retried, Skipped, Failed. Each has its own commit by default. */
export function recordRows(root, rows, factsOf = () => ({})) {
  return writeHistory(root, makeContext(), async (history) => {
    for (let at = 0; at < Object.values(rows)[0].length; at++) {
      const tests = Object.entries(rows).map(([name, letters]) => attempt(name, letters[at]));
      await record(history, tests, { commit: `c${at}`, ...factsOf(at) });
    }
  });
}

export function junit(cases, suite = "shop") {
  const body = Object.entries(cases).map(
    ([name, letter]) =>
      `<testcase classname="${suite}" name="${name}" time="0.01">${letter === "F" ? '<failure message="boom"/>' : ""}</testcase>`,
  );
  return `<testsuite name="${suite}">${body.join("\n")}</testsuite>`;
}
