import { spawnSync } from "node:child_process";

const LIMIT_MS = 600_000;

export function run(program, args, cwd) {
  return spawnSync(program, args, { cwd, encoding: "utf8", timeout: LIMIT_MS, maxBuffer: 256 * 1024 * 1024 });
}

/** The output of a command that must succeed. */
export function outputOf(program, args, cwd) {
  const { status, stdout, stderr, error } = run(program, args, cwd);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? stderr}`);
  return stdout.trim();
}
