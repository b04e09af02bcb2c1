import { delimiter, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Command } from "../../../model/project.ts";
import { exists, foldersUp, readTextOrNothing, statOrNothing } from "../../../system/files.ts";
import { pathIn, type Tool, WRAPPERS } from "../projects/builds.ts";

const IS_WINDOWS = process.platform === "win32";
const EXECUTABLE = 0o111;
/** Runs the script that is given next. It stays `$0`, by which a wrapper finds its own files. */
const WITHOUT_RETURNS = String.raw`eval "$(tr -d "\r" < "$0")"`;
const TOOLS = {
  maven: { title: "Maven", program: "mvn", ...WRAPPERS.maven },
  gradle: { title: "Gradle", program: "gradle", ...WRAPPERS.gradle },
};

/** The words that start a build tool in `root`: its wrapper where the project has a whole one, else the installed one. */
export async function launcherOf(tool: Tool, root: string): Promise<string[]> {
  const { program, script, needs } = TOOLS[tool];
  for (const folder of await foldersUp(root)) {
    const facts = await statOrNothing(join(folder, script));
    if (!facts || !(await exists(join(folder, needs)))) continue;
    if (IS_WINDOWS) return [join(folder, script)];
    return [...(await shellFor(join(folder, script), facts.mode)), `./${pathIn(root, join(folder, script))}`];
  }
  return [program];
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
  const { title, script, program: installed } = TOOLS[tool];
  if (program === installed && !(await isOnPath(program))) {
    throw new UserError(
      `${title} is not installed, and ${root} has no working ${script}.`,
      `Install ${title}, or add its wrapper to the project.`,
    );
  }
  return (args) => ({ program, args: [...start, ...args], cwd: root });
}

async function isOnPath(program: string): Promise<boolean> {
  const names = IS_WINDOWS ? [".cmd", ".bat", ".exe"].map((ending) => program + ending) : [program];
  const places = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return (await Promise.all(places.map(exists))).includes(true);
}
