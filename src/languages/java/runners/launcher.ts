import { delimiter, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Command } from "../../../model/project.ts";
import { exists, foldersUp, statOrNothing } from "../../../system/files.ts";
import { pathIn, type Tool } from "../projects/builds.ts";

const IS_WINDOWS = process.platform === "win32";
const EXECUTABLE = 0o111;
const TOOLS = {
  maven: {
    title: "Maven",
    program: "mvn",
    script: IS_WINDOWS ? "mvnw.cmd" : "mvnw",
    needs: ".mvn/wrapper/maven-wrapper.properties",
  },
  gradle: {
    title: "Gradle",
    program: "gradle",
    script: IS_WINDOWS ? "gradlew.bat" : "gradlew",
    needs: "gradle/wrapper/gradle-wrapper.jar",
  },
};

/** The words that start a build tool in `root`: its wrapper where the project has a whole one, else the installed one. */
export async function launcherOf(tool: Tool, root: string): Promise<string[]> {
  const { program, script, needs } = TOOLS[tool];
  for (const folder of await foldersUp(root)) {
    const facts = await statOrNothing(join(folder, script));
    if (!facts || !(await exists(join(folder, needs)))) continue;
    if (IS_WINDOWS) return [join(folder, script)];
    // An archive or a checkout on Windows loses the right to execute.
    return [...(facts.mode & EXECUTABLE ? [] : ["sh"]), `./${pathIn(root, join(folder, script))}`];
  }
  return [program];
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
