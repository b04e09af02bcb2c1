import { spawnSync } from "node:child_process";
import { program } from "./server.js";

/** Runs one of the built programs to its end. */
export function runCli(args, { name = "testloop", cwd, input = "", env } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [program(name), ...args], {
    cwd,
    input,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 256 * 1024 * 1024,
    timeout: 110_000,
  });
  return { code: status, stdout, stderr };
}
