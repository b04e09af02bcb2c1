import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { expect } from "vitest";
import { ROOT } from "./project.js";
import { TOOLS } from "./toolchain.js";

/** Where `.ci/install/shipping.sh` puts its programs. */
export const SHIPPING_TOOLS = join(TOOLS, "shipping/bin");

/** The environment of a user's shell: without what `npm test` and the tester's own settings for testloop add. */
export function plainEnvironment() {
  const added = /^(npm_(package|lifecycle)_|npm_config_(local_prefix|loglevel)$|TESTLOOP_|NODE_PATH$)/;
  const kept = Object.entries(process.env).filter(([name]) => !added.test(name));
  return { ...Object.fromEntries(kept), npm_config_prefer_offline: "true", npm_config_audit: "false" };
}

export function attempt(program, args, cwd, env) {
  return spawn.sync(program, args, { cwd, env: { ...plainEnvironment(), ...env }, encoding: "utf8", timeout: 400_000 });
}

/** The output of a command that must succeed. */
export function run(program, args, cwd, env) {
  const { status, stdout, stderr, error } = attempt(program, args, cwd, env);
  expect(status, `${program} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** Copies what a clone would hold if the work in progress were committed, without the tests' own folder. */
export function copyCheckout(target, isWanted = () => true) {
  const files = run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!test"], ROOT).split(
    "\0",
  );
  for (const file of files) {
    if (file && isWanted(file) && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(target, file));
  }
}

export function commitAll(folder) {
  const settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  run("git", ["init", "--quiet"], folder);
  run("git", ["add", "--all"], folder);
  run("git", [...settings, "commit", "--quiet", "--no-verify", "--message", "Release"], folder);
}
