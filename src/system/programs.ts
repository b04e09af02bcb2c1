import { statSync } from "node:fs";
import { type Environment, type Platform, pathsOf, variableOf } from "./platform.ts";

/** PATHEXT also lists `.js` and others that only open in some application. */
const STARTABLE = /\.(?:com|exe|bat|cmd)$/i;
const USUAL_PATHEXT = ".COM;.EXE;.BAT;.CMD";

/** The path of a program on the PATH, or in one of `more` folders. Nothing is started. */
export async function findProgram(name: string, more: readonly string[] = []): Promise<string | undefined> {
  return placesOf(name, process.env, process.platform, more).find(isFile);
}

/** The files that a bare name may stand for, in the order in which the system tries them. */
export function placesOf(name: string, env: Environment, platform: Platform, more: readonly string[] = []): string[] {
  const { delimiter, join } = pathsOf(platform);
  const listed = (variableOf(env, "PATH", platform) ?? "").split(delimiter);
  const folders = platform === "win32" ? listed.map((folder) => folder.replaceAll('"', "")) : listed;
  const files = platform === "win32" ? withEndings(name, variableOf(env, "PATHEXT", platform)) : [name];
  return [...folders, ...more].filter(Boolean).flatMap((folder) => files.map((file) => join(folder, file)));
}

function withEndings(name: string, pathExt: string | undefined): string[] {
  if (STARTABLE.test(name)) return [name];
  const endings = (pathExt || USUAL_PATHEXT).split(";").filter((ending) => STARTABLE.test(ending));
  return endings.map((ending) => name + ending.toLowerCase());
}

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
