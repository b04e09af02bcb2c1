import type { Command } from "../model/project.ts";
import type { Environment, Platform } from "./platform.ts";
import { isFile, placesOf } from "./programs.ts";

export interface Launch {
  program: string;
  cwd: string;
  /** It leads a process group. On Windows that would open a console instead. */
  detached: boolean;
}

/** How a command is started with the variables `env`. cross-spawn then quotes the arguments of a `.cmd` or `.bat`. */
export function launchOf(
  { program, cwd }: Command,
  env: Environment,
  platform: Platform = process.platform,
  exists: (path: string) => boolean = isFile,
): Launch {
  if (platform !== "win32") return { program, cwd, detached: true };
  return {
    // Windows looks in the working folder first, where a project's own git.js or go.bat would be taken for the tool.
    program: /[\\/]/.test(program) ? program : (placesOf(program, env, platform).find(exists) ?? program),
    // Editors pass `c:`. Node.js would load a module once under that spelling and again under `C:`.
    cwd: cwd.replace(/^[a-z]:/, (drive) => drive.toUpperCase()),
    detached: false,
  };
}
