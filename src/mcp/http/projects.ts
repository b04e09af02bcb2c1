import type { Plugins } from "../../model/context.ts";
import { type Language, languageOf } from "../../model/language.ts";
import type { Project } from "../../model/project.ts";
import { statOrNothing } from "../../system/files.ts";
import { isInRoots, real, requireInRoots } from "../../system/roots.ts";

/** The same plug-ins, whose languages refuse a project or workspace that reaches outside the roots. */
export function withinRoots(plugins: Plugins): Plugins {
  const languages = plugins.languages.map(
    (language): Language => ({
      ...language,
      async projects() {
        const projects = await language.projects();
        return {
          ...projects,
          find: async (path, runner) => inRoots(await projects.find(path, runner), path, language),
        };
      },
    }),
  );
  return { ...plugins, languages };
}

/** Taking the part inside for the whole project would run it with the wrong runner or settings, so it is refused. */
async function inRoots(found: Project[], path: string, language: Language): Promise<Project[]> {
  const kept: Project[] = [];
  for (const project of found) {
    const { root, workspaceRoot } = project;
    const top = (await isInRoots(workspaceRoot)) ? root : workspaceRoot;
    if (await isInRoots(top)) kept.push(project);
    else if (await holdsCode(path, language)) await requireInRoots(top, `${path} belongs to the project ${top}, which`);
  }
  return kept;
}

/** A stray manifest above a root is no reason to refuse a folder in another language. */
async function holdsCode(path: string, { extensions }: Language): Promise<boolean> {
  if (!(await isFolder(path))) return true;
  const { glob } = await import("tinyglobby");
  const patterns = extensions.map((extension) => `**/*${extension}`);
  return (await glob(patterns, { cwd: path, ignore: ["**/node_modules/**"], followSymbolicLinks: false })).length > 0;
}

/** What a run at these paths may build in or write to: the paths, and the workspaces that they belong to. */
export async function foldersUsedAt(paths: readonly string[], { languages }: Plugins): Promise<string[]> {
  const used = new Set(paths);
  for (const path of paths) {
    for (const language of (await isFolder(path)) ? languages : [languageOf(path, languages) ?? []].flat()) {
      // The tool meets the same fault, and reports it.
      const found = await (await language.projects()).find(path).catch(() => []);
      for (const { workspaceRoot } of found) used.add(workspaceRoot);
    }
  }
  return Promise.all([...used].map(real));
}

async function isFolder(path: string): Promise<boolean> {
  return (await statOrNothing(path))?.isDirectory() ?? false;
}
