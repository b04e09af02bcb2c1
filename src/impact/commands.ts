import { join, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { nothingIfRefused } from "../model/errors.ts";
import { languageOf } from "../model/language.ts";
import { addTo } from "../model/lists.ts";
import type { Project } from "../model/project.ts";
import { count, forwardSlashes, shellLine } from "../model/text.ts";
import { isInside } from "../system/files.ts";
import { loadSettings } from "../system/settings.ts";
import type { Affected } from "./affected.ts";

/** Windows takes no longer line, and an answer that cut one short would run fewer tests without a word. */
const MAX_COMMAND_CHARACTERS = 8000;

/** Test files that one runner runs together. */
export interface Batch {
  /** Absent for tests that belong to no project that can be told. */
  project?: Project;
  /** Absolute. */
  paths: string[];
}

export async function batchesOf(folder: string, { tests }: Affected, context: Context): Promise<Batch[]> {
  const byKey = new Map<string, string[]>();
  const byProject = new Map<string, Batch>();
  for (const { file, runnerKey } of tests) addTo(byKey, runnerKey, join(folder, file));
  for (const paths of byKey.values()) {
    const project = await projectOf(paths[0] ?? folder, context);
    const identity = `${project?.framework} ${project?.root}`;
    byProject.set(identity, { project, paths: [...(byProject.get(identity)?.paths ?? []), ...paths] });
  }
  return [...byProject.values()];
}

/** The project of a test file, where that can be told. */
export async function projectOf(path: string, { plugins }: Context): Promise<Project | undefined> {
  const projects = await languageOf(path, plugins.languages)?.projects();
  return (await projects?.find(path).catch(nothingIfRefused))?.[0];
}

export interface Commands {
  /** Shell lines that run the selection from anywhere. */
  commands: string[];
  /** Sentences on where they run more or less than that. */
  caveats: string[];
}

export async function commandsFor(folder: string, affected: Affected, context: Context): Promise<Commands> {
  const { projects: settings } = await loadSettings(folder);
  const commands = new Set<string>();
  const caveats = new Set<string>();
  const add = (root: string, words: readonly string[]): void => {
    const env = Object.entries(settings.find((own) => own.root === root)?.env ?? {}).map((pair) => pair.join("="));
    commands.add(`${shellLine(["cd", root])} && ${shellLine([...(env.length > 0 ? ["env", ...env] : []), ...words])}`);
  };
  const commanded = settings.filter(({ command, root }) => command && isInside(root, folder));
  for (const { root, command = [] } of affected.runAll ? commanded : []) add(root, command);
  let room = MAX_COMMAND_CHARACTERS;
  for (const { project, paths } of await batchesOf(folder, affected, context)) {
    const own = project && commanded.find(({ root }) => isInside(project.root, root));
    const whole = project && isInside(project.root, folder) ? [] : [folder];
    let words = own?.command ?? (project && (await wordsFor(project, affected.runAll ? whole : paths, context)));
    if (project && words && !own && !affected.runAll && shellLine(words).length > room) {
      words = await wordsFor(project, whole, context);
      caveats.add("Where the files are too many to name, a command runs their whole project.");
    }
    room -= shellLine(words ?? []).length;
    if (project && words) add(own?.root ?? project.root, words);
    else caveats.add(`No command runs ${someOf(folder, paths)}: the runner is not known.`);
  }
  return { commands: [...commands], caveats: [...caveats] };
}

/** "test/a.test.js and 2 more test files", for absolute paths. */
export function someOf(folder: string, [first = "", ...rest]: readonly string[]): string {
  return (
    forwardSlashes(relative(folder, first)) + (rest.length > 0 ? ` and ${count(rest.length, "more test file")}` : "")
  );
}

async function wordsFor(project: Project, paths: string[], { plugins }: Context): Promise<string[] | undefined> {
  const runners = await plugins.languages.find(({ id }) => id === project.language)?.runners();
  const runner = runners?.find(({ framework }) => framework === project.framework);
  return runner?.commandLine(project, { paths }).catch(nothingIfRefused);
}
