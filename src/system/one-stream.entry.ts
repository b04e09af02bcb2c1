// `PROGRAM ARGS 2>&1` for Windows, where cmd.exe would read the arguments again and cap their length.
import { spawnSync } from "node:child_process";

const [program = "", ...args] = process.argv.slice(2);
const { status, error } = spawnSync(program, args, { stdio: [0, 1, 1], windowsHide: true });
if (error) process.stdout.write(`${error.message}\n`);
process.exitCode = status ?? 1;
