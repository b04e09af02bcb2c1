import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const LIMIT_MS = 900_000;

// A benchmark that is stopped leaves no command running.
const stopping = new AbortController();
process.on("exit", () => stopping.abort());
process.on("SIGTERM", () => process.exit(143));

/** Runs a command without blocking the other worker. `log` has both streams, as a CI job's log does. */
export function run([program, ...args], cwd, env = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, NO_COLOR: "1", ...env },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: LIMIT_MS,
      signal: stopping.signal,
    });
    let [stdout, log] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => {
      stdout += text;
      log += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      log += text;
    });
    child.on("error", reject).on("close", (status) => resolve({ status, stdout, log }));
  });
}

/** The output of a command that must succeed. */
export async function must(command, cwd, env) {
  const { status, stdout, log } = await run(command, cwd, env);
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${log}`);
  return stdout.trim();
}

const GIT_SETTINGS = [
  "user.name=bench",
  "user.email=bench@example.invalid",
  "commit.gpgSign=false",
  "tag.gpgSign=false",
];

export const git = (cwd, ...args) => must(["git", ...GIT_SETTINGS.flatMap((one) => ["-c", one]), ...args], cwd);

export async function commit(cwd, message) {
  await git(cwd, "add", "--all");
  await git(cwd, "commit", "--quiet", "--no-verify", "--message", message);
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** An edit that misses would leave a scenario with another truth than the one written down, so it must hit once. */
export function replaceIn(path, from, to) {
  const parts = readFileSync(path, "utf8").split(from);
  if (parts.length !== 2) throw new Error(`${path} has "${from}" ${parts.length - 1} times.`);
  writeFileSync(path, parts.join(to));
}
