import { join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Command } from "../../../model/project.ts";
import { exists, foldersUp, readTextOrNothing, statOrNothing } from "../../../system/files.ts";
import type { Platform } from "../../../system/platform.ts";
import { findProgram } from "../../../system/programs.ts";
import { pathIn, type Tool, wrapperOf } from "../projects/builds.ts";

const EXECUTABLE = 0o111;
/** Runs the script that is given next. It stays `$0`, by which a wrapper finds its own files. */
const WITHOUT_RETURNS = String.raw`eval "$(tr -d "\r" < "$0")"`;
const TOOLS = {
  maven: { title: "Maven", program: "mvn" },
  gradle: { title: "Gradle", program: "gradle" },
};

/** The words that start a build tool in `root`: its wrapper where the project has a whole one, else the installed one. */
export async function launcherOf(tool: Tool, root: string, platform: Platform = process.platform): Promise<string[]> {
  const { script, needs } = wrapperOf(tool, platform);
  for (const folder of await foldersUp(root)) {
    const facts = await statOrNothing(join(folder, script));
    if (!facts || !(await exists(join(folder, needs)))) continue;
    if (platform === "win32") return [join(folder, script)];
    return [...(await shellFor(join(folder, script), facts.mode)), `./${pathIn(root, join(folder, script))}`];
  }
  return [TOOLS[tool].program];
}

/** A checkout on Windows or an archive may lose the right to execute, or gain line endings that no shell reads. */
async function shellFor(script: string, mode: number): Promise<string[]> {
  const text = (await readTextOrNothing(script)) ?? "";
  const shell = /^#!.*\bbash\b/.test(text) ? "bash" : "sh";
  if (text.includes("\r\n")) return [shell, "-c", WITHOUT_RETURNS];
  return mode & EXECUTABLE ? [] : [shell];
}

/** A maker of the tool's commands. Throws where the tool is missing. */
export async function commandsOf(tool: Tool, root: string): Promise<(args: readonly string[]) => Command> {
  const [program = "", ...start] = await launcherOf(tool, root);
  const { title, program: installed } = TOOLS[tool];
  if (program === installed && !(await findProgram(program))) {
    throw new UserError(
      `${title} is not installed, and ${root} has no working ${wrapperOf(tool).script}.`,
      `Install ${title}, or add its wrapper to the project.`,
    );
  }
  return (args) => ({ program, args: [...start, ...args], cwd: root });
}
