import { realpath } from "node:fs/promises";
import { dirname, extname, join, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { NoTestsError, UserError } from "../model/errors.ts";
import { isFixture } from "../model/fixtures.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { count, forwardSlashes } from "../model/text.ts";
import { isInside, statNamed } from "../system/files.ts";
import { requireInRoots } from "../system/roots.ts";
import { loadSettings, type ProjectSettings } from "../system/settings.ts";
import { exclusionOf } from "./configured.ts";

/** A project, and the files or folders in it to run. No paths means all of it. */
export interface Target {
  project: Project;
  paths: string[];
  /** Set where the project file's own command runs it. */
  own?: ProjectSettings;
  /** Why one language's projects in a folder could not be told. The other languages' still run. */
  refusal?: UserError;
}

export interface Survey {
  targets: Target[];
  /** The projects below a folder of fixtures. Each is taken for some test's input, and runs only when it is named. */
  samples: Project[];
}

interface Wish {
  path: string;
  framework?: string;
  testNames?: readonly string[];
}

export async function locateConfigured(wish: Wish, context: Context): Promise<Target[]> {
  return (await survey(wish, context)).targets;
}

/** `locate`, with the commands and exclusions of the project file. A command runs whole projects alone. */
export async function survey({ path, framework, testNames }: Wish, context: Context): Promise<Survey> {
  if (!(await statNamed(path)).isDirectory()) return locate(path, framework, context);
  const { projects } = await loadSettings(path);
  const commands = framework || testNames ? [] : projects.filter((own) => own.command && isInside(own.root, path));
  for (const { root } of commands) await requireInRoots(root);
  const commanded = commands.map(
    (own): Target => ({
      project: { root: own.root, workspaceRoot: own.root, language: "", framework: "command" },
      paths: [],
      own,
    }),
  );
  const found = await locate(path, framework, context).catch((error: unknown) => {
    if (commanded.length > 0 && error instanceof NoTestsError) return { targets: [], samples: [] };
    throw error;
  });
  const isExcluded = await exclusionOf(projects);
  const isWanted = ({ root }: Project): boolean => isExcluded(path) || !isExcluded(root);
  const isFree = (project: Project): boolean => !commands.some(({ root }) => isInside(project.root, root));
  const detected = found.targets.filter(({ project }) => isFree(project));
  return {
    targets: [...commanded, ...detected].filter(({ project }) => isWanted(project)),
    samples: found.samples.filter(isFree).filter(isWanted),
  };
}

/** Says what a run of `folder` leaves out, since a real project in such a place would be missing from a pass. */
export function samplesNotes(folder: string, samples: readonly Project[]): string[] {
  const [first, ...rest] = new Set(samples.map(({ root }) => forwardSlashes(relative(folder, root))));
  if (first === undefined) return [];
  const more = rest.length > 0 ? ` and ${count(rest.length, "more project")}` : "";
  return [`Taken for test input and not run: ${first}${more}. Name such a project to run it.`];
}

/** What running an absolute file or folder means. A source file stands for its tests. */
async function locate(path: string, framework: string | undefined, context: Context): Promise<Survey> {
  const languages = context.plugins.languages.filter(({ frameworks }) => !framework || frameworks.includes(framework));
  const known = `testloop runs ${context.plugins.languages.flatMap(({ frameworks }) => frameworks).join(", ")}.`;
  if ((await statNamed(path)).isDirectory()) {
    const found = (await Promise.all(languages.map((language) => targetsIn(path, language, framework)))).flat();
    const isSample = ({ root }: Project): boolean => isFixture(forwardSlashes(relative(path, dirname(root))));
    const samples = found.map(({ project }) => project).filter(isSample);
    const targets = found.filter(({ project }) => !isSample(project));
    if (targets.length > 0) return { targets: await withoutBare(targets, languages), samples };
    const wayOut = samplesNotes(path, samples)[0] ?? known;
    throw new NoTestsError(`No ${framework ?? "test"} project was found in ${path}.`, wayOut);
  }
  const projects = await languageOf(path, languages)?.projects();
  const [project] = (await projects?.find(path, framework)) ?? [];
  if (!projects || !project) {
    const kind = extname(path) ? `${extname(path)} files` : "such a file";
    throw new UserError(
      `${framework ?? "testloop"} has no tests to run for ${kind}.`,
      `Name a test or a folder; ${known}`,
    );
  }
  const paths = await projects.testsOf(project, path);
  if (paths.length > 0) return { targets: [{ project, paths }], samples: [] };
  throw new NoTestsError(
    `${path} holds no tests, and no test file is named after it or imports it.`,
    "Run its project's folder, or write some with generate_tests.",
  );
}

async function withoutBare(found: Target[], languages: readonly Language[]): Promise<Target[]> {
  if (found.length === 1) return found;
  const kept: Target[] = [];
  for (const target of found) {
    const projects = await languages.find(({ id }) => id === target.project.language)?.projects();
    if (target.refusal || !(await projects?.isBare?.(target.project))) kept.push(target);
  }
  return kept.length > 0 ? kept : found;
}

/** Runners report real paths, so a workspace behind a link, as all under /tmp are on macOS, goes by its real one. */
export async function atRealPlace(target: Target): Promise<Target> {
  const { project, paths } = target;
  const top = project.workspaceRoot;
  const real = await realpath(top).catch(() => top);
  if (real === top) return target;
  const moved = (path: string): string => (isInside(path, top) ? join(real, relative(top, path)) : path);
  return {
    ...target,
    project: { ...project, root: moved(project.root), workspaceRoot: real },
    paths: paths.map(moved),
  };
}

async function targetsIn(folder: string, language: Language, framework: string | undefined): Promise<Target[]> {
  try {
    const found = await (await language.projects()).find(folder, framework);
    return found.map((project) => ({ project, paths: isInside(project.root, folder) ? [] : [folder] }));
  } catch (refusal) {
    if (!(refusal instanceof UserError)) throw refusal;
    const project = { root: folder, workspaceRoot: folder, language: language.id, framework: language.id };
    return [{ project, paths: [], refusal }];
  }
}
