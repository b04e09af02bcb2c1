import { access, constants, open } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { statOrNothing } from "../../system/files.ts";
import { placesOf } from "../../system/programs.ts";
import type { Machine } from "./client.ts";

type Place = Pick<Machine, "platform" | "cwd" | "env">;

const FIRST_LINE_BYTES = 256;

/** Why the system could not start a program. Nothing is started: a project's files may name anything. */
export async function whyNotRunnable(command: string, place: Place): Promise<string | undefined> {
  const isPath = /[\\/]/.test(command);
  let reason = isPath ? `${command} does not exist.` : `${command} is not on the PATH.`;
  for (const path of candidates(command, isPath, place)) {
    const facts = await statOrNothing(path);
    if (!facts) continue;
    if (!facts.isFile()) reason = isPath ? `${command} is not a file.` : reason;
    else if (place.platform === "win32") return undefined;
    else if (await mayExecute(path)) return missingInterpreter(path, place);
    else reason = `${path} is not executable.`;
  }
  return reason;
}

function candidates(command: string, isPath: boolean, { platform, cwd, env }: Place): string[] {
  if (!isPath) return placesOf(command, env, platform).map((place) => resolve(cwd, place));
  const path = resolve(cwd, command);
  return platform === "win32" ? placesOf(basename(path), { PATHEXT: env.PATHEXT }, platform, [dirname(path)]) : [path];
}

function mayExecute(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    () => true,
    () => false,
  );
}

async function missingInterpreter(script: string, place: Place): Promise<string | undefined> {
  const file = await open(script).catch(() => undefined);
  if (!file) return undefined;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(FIRST_LINE_BYTES)).finally(() => file.close());
  const line = /^#!(.*)/.exec(buffer.toString("utf8", 0, bytesRead))?.[1] ?? "";
  const [first = "", ...rest] = line.trim().split(/\s+/);
  const interpreter = basename(first) === "env" ? rest.find((word) => !/^-|=/.test(word)) : first;
  if (!interpreter) return undefined;
  const found = await Promise.all(candidates(interpreter, interpreter.includes("/"), place).map(mayExecute));
  return found.includes(true) ? undefined : `${script} needs ${interpreter}, which was not found.`;
}
