// The projects in which each suspect is looked for.

import { join } from "node:path";
import { projectOf } from "../../impact/index.ts";
import type { Context } from "../../model/context.ts";
import { nothingIfRefused } from "../../model/errors.ts";
import { languageOf } from "../../model/language.ts";
import type { Project } from "../../model/project.ts";
import { locateConfigured } from "../../run/locate.ts";
import { isInside } from "../../system/files.ts";
import type { Suspect, Trial } from "./trial.ts";

/** A project, and what of it runs as "the suite". That never shrinks, so that all rounds can be compared. */
export interface Home {
  project: Project;
  /** What runs the whole of it, where the project file has a command for that. */
  commanded?: Project;
  /** The absolute paths of its test files that hold suspects. */
  files: Set<string>;
  /** Those are all of its test files. */
  isWhole: boolean;
}

/** For each suspect, its possible homes. Without a file to go by, that is every project of the folder. */
export async function homesOf(trial: Trial, context: Context): Promise<Home[][]> {
  const homes = new Map<string, Home>();
  const byFile = new Map<string, Project | undefined>();
  const everyProject = await projectsIn(trial.folder, context);
  const commandFor = ({ root }: Project): Project | undefined =>
    everyProject.find((one) => !one.language && isInside(root, one.root));
  const homeOf = (project: Project, { evidence }: Suspect): Home => {
    // A file that does not load may stop a whole run, so errors run apart from tests.
    const key = `${project.framework} ${project.root} ${evidence.gap}`;
    const home = homes.get(key) ?? { project, commanded: commandFor(project), files: new Set(), isWhole: false };
    homes.set(key, home);
    return home;
  };
  const found: Home[][] = [];
  for (const suspect of trial.suspects) {
    const own = new Set<Home>();
    for (const path of suspect.testFiles.map((file) => join(trial.folder, file))) {
      if (!byFile.has(path)) byFile.set(path, await projectOf(path, context));
      const project = byFile.get(path);
      const home = project && homeOf(project, suspect);
      home?.files.add(path);
      if (home) own.add(home);
    }
    found.push(own.size > 0 ? [...own] : everyProject.map((project) => homeOf(project, suspect)));
  }
  for (const home of homes.values()) home.isWhole = !home.commanded && holdsAll(home, trial, context);
  return found;
}

function holdsAll({ project, files }: Home, { folder, testFiles }: Trial, { plugins }: Context): boolean {
  const isOwn = (path: string): boolean =>
    isInside(path, project.root) && languageOf(path, plugins.languages)?.id === project.language;
  return testFiles.map((file) => join(folder, file)).every((path) => files.has(path) || !isOwn(path));
}

async function projectsIn(path: string, context: Context): Promise<Project[]> {
  const targets = (await locateConfigured({ path }, context).catch(nothingIfRefused)) ?? [];
  return targets.filter(({ refusal }) => !refusal).map(({ project }) => project);
}
