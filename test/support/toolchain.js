import { homedir } from "node:os";
import { join } from "node:path";
import spawn from "cross-spawn";
import { test } from "vitest";

/** Where `.ci/install` puts what the tests need. */
export const TOOLS = process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache/testloop-tools");
export const PYTHON_ENVIRONMENT = join(TOOLS, "python");
export const PYTHON = join(PYTHON_ENVIRONMENT, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");

/**
 * `test`, for tests that need a program of this machine: `testWith("go", ["version"])("builds", () => {})`.
 * Without the program they are skipped, and say why. `.ci/run` makes any skip fail the run.
 */
export function testWith(program, args = ["--version"]) {
  if (spawn.sync(program, args, { stdio: "ignore", timeout: 60_000 }).status === 0) return test;
  process.stderr.write(`Skipping the tests that need ${program}: it is not installed.\n`);
  return test.skip;
}
