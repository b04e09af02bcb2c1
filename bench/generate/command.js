import { spawnSync } from "node:child_process";

const LIMIT_MS = 600_000;

export function run(program, args, cwd, { env = {}, limitMs = LIMIT_MS } = {}) {
  return spawnSync(program, args, {
    cwd,
    env: { ...process.env, NO_COLOR: "1", ...env },
    encoding: "utf8",
    timeout: limitMs,
    killSignal: "SIGKILL",
    maxBuffer: 256 * 1024 * 1024,
  });
}

/** The output of a command that must succeed. */
export function outputOf(program, args, cwd, options) {
  const { status, stdout, stderr, error } = run(program, args, cwd, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? (stderr || stdout)}`);
  return stdout.trim();
}
