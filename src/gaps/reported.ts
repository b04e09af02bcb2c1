import { dirname, isAbsolute } from "node:path";
import type { Context } from "../model/context.ts";
import { type FileCoverage, ROOT_SUFFIX } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { ancestors, readTextOrNothing } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";
import { locate, segmentsOf } from "./sources.ts";

type Finder = (named: string) => Promise<string | undefined>;

/** Finds the files that a report names: as written, else as their language reads the name, else by their ending. */
export async function sourceFinder(
  files: readonly FileCoverage[],
  report: string | undefined,
  context: Context,
): Promise<Finder> {
  const root = report && (await readTextOrNothing(report + ROOT_SUFFIX));
  const homes = root && isAbsolute(root) ? [root] : report ? [dirname(report)] : [];
  const bases = [...new Set([...homes.flatMap(ancestors), context.cwd])];
  const spare = sharedFolders(files);
  const inProjects = [...new Set([...homes, context.cwd])].map((folder) => projectFinder(folder, context));
  return async (named) => {
    // The report's own project comes before the folders above it, where a neighbour may bear its module's name.
    let path = await locate(named, homes, 0);
    if (homes.length > 0) path ??= await inProjects[0]?.(named);
    path ??= await locate(named, bases, 0);
    for (const find of inProjects) path ??= await find(named);
    return path ?? locate(named, bases, spare);
  };
}

/** Asks each project in or above a folder. The folder is searched once for each language, and only when needed. */
export function projectFinder(folder: string, context: Context): Finder {
  const found = new Map<Language, Project[]>();
  return async (named) => {
    const language = languageOf(named, context.plugins.languages);
    const projects = await language?.projects();
    if (!language || !projects?.sourceOf) return undefined;
    if (!found.has(language)) found.set(language, await projects.find(folder).catch(noneIfUnusable));
    for (const project of found.get(language) ?? []) {
      const path = await projects.sourceOf(project, named);
      if (path && (await isInRoots(path))) return path;
    }
    return undefined;
  };
}

function noneIfUnusable(error: unknown): Project[] {
  if (error instanceof UserError) return [];
  throw error;
}

/** How many leading folders all paths share. Only those can belong to the other machine and not to the project. */
function sharedFolders(files: readonly FileCoverage[]): number {
  let shared: string[] | undefined;
  for (const { path } of files) {
    const folders = segmentsOf(path).slice(0, -1);
    const differs = shared?.findIndex((folder, index) => folder !== folders[index]) ?? -1;
    shared = differs < 0 ? (shared ?? folders) : folders.slice(0, differs);
  }
  return shared?.length ?? 0;
}
