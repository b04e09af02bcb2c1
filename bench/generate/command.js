import { spawnSync } from "node:child_process";

const LIMIT_MS = 600_000;

/** A command with a limit of its own is expected to hang at times, so the workers that it started end with it. */
export function run(program, args, cwd, { env = {}, limitMs } = {}) {
  const ownsGroup = limitMs !== undefined && process.platform !== "win32";
  const result = spawnSync(program, args, {
    cwd,
    env: { ...process.env, NO_COLOR: "1", ...env },
    encoding: "utf8",
    timeout: limitMs ?? LIMIT_MS,
    killSignal: "SIGKILL",
    detached: ownsGroup,
    maxBuffer: 256 * 1024 * 1024,
  });
  if (ownsGroup && result.pid > 0 && result.status === null) endGroup(result.pid);
  return result;
}

function endGroup(pid) {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** The output of a command that must succeed. */
export function outputOf(program, args, cwd, options) {
  const { status, stdout, stderr, error } = run(program, args, cwd, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${error?.message ?? stderr + stdout}`);
  return stdout.trim();
}
