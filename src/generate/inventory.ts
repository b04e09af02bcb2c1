import { realpath } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { glob } from "tinyglobby";
import { type Context, within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { forwardSlashes } from "../model/text.ts";
import { captureCommand } from "../system/process.ts";

/** What is built, installed, or there to serve tests and tools. */
const NOT_SOURCE = [
  "**/{dist,build,coverage,vendor,target,venv,site-packages,testdata,fixtures,__fixtures__,__mocks__}/**",
  "**/*.{min,config,d}.*",
];
const GIT_LIMIT_MS = 10_000;

export interface Found {
  source: string;
  language: Language;
  project: Project;
}

/** The source files under a folder that tests can be generated for, each with its project. */
export async function sourcesIn(folder: string, context: Context, framework?: string): Promise<Found[]> {
  const cwd = await realpath(folder);
  const able = context.plugins.languages.filter(
    ({ generator, frameworks }) => generator && (!framework || frameworks.includes(framework)),
  );
  const paths = await glob(
    able.flatMap(({ extensions }) => extensions.map((extension) => `**/*${extension}`)),
    { cwd, ignore: [...NOT_SOURCE, "**/node_modules/**"], followSymbolicLinks: false },
  );
  const kept = await keptByGit(cwd, context);
  const projects = new Map<string, Project | undefined>();
  const found: Found[] = [];
  for (const path of paths.filter((one) => kept.size === 0 || kept.has(one)).sort()) {
    context.signal.throwIfAborted();
    const source = join(cwd, path);
    const language = languageOf(source, able);
    if (!language) continue;
    const key = `${language.id} ${dirname(source)}`;
    if (!projects.has(key)) projects.set(key, await projectOf(source, language, framework));
    const project = projects.get(key);
    if (!project) continue;
    const inProject = forwardSlashes(relative(project.root, source));
    if (!language.isTestFile(inProject) && !(await language.generator?.())?.passedOver?.test(inProject))
      found.push({ source, language, project });
  }
  return found;
}

async function projectOf(source: string, language: Language, framework?: string): Promise<Project | undefined> {
  try {
    return (await (await language.projects()).find(source, framework))[0];
  } catch (error) {
    // The file's own turn reports this, and the other projects go on.
    if (!(error instanceof UserError)) throw error;
    return { root: dirname(source), workspaceRoot: dirname(source), language: language.id, framework: "" };
  }
}

/** The files that git does not ignore. Empty outside a repository. */
async function keptByGit(cwd: string, context: Context): Promise<Set<string>> {
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { code, stdout } = await captureCommand({ program: "git", args, cwd }, within(context, GIT_LIMIT_MS));
  return new Set(code === 0 ? stdout.split("\0").filter(Boolean) : []);
}
