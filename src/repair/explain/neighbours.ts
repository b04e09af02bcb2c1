// The project's other files, where a missing name may be found.
import { dirname, join, parse, relative } from "node:path";
import { glob } from "tinyglobby";
import type { SourceFile } from "../../gaps/sources.ts";
import { forwardSlashes } from "../../model/text.ts";
import { readTextOrNothing } from "../../system/files.ts";
import { isInRoots } from "../../system/roots.ts";

export interface Neighbours {
  /** The source files in a file's language and project, without tests, the nearest first. */
  projectFiles(file: SourceFile): Promise<string[]>;
  /** Those that hold a word, or bear it as their name. */
  filesNaming(word: string, file: SourceFile): Promise<SourceFile[]>;
  /** Those in its folder. */
  filesBeside(file: SourceFile): Promise<SourceFile[]>;
}

const MAX_SEARCHED = 3000;
const MAX_PARSED = 40;
const NOT_OURS = ["**/{node_modules,vendor,target,build,dist,coverage,venv,site-packages,testdata}/**"];

export function neighbours(open: (path: string) => Promise<SourceFile | undefined>): Neighbours {
  const lists = new Map<string, Promise<string[]>>();
  const texts = new Map<string, Promise<string | undefined>>();
  const projectFiles = (file: SourceFile): Promise<string[]> => kept(lists, file.path, () => filesAround(file));
  const opened = async (paths: readonly string[]): Promise<SourceFile[]> =>
    (await Promise.all(paths.slice(0, MAX_PARSED).map(open))).flatMap((file) => file ?? []);
  return {
    projectFiles,
    async filesNaming(word, file) {
      const [named, mentions]: [string[], string[]] = [[], []];
      for (const path of await projectFiles(file)) {
        if (parse(path).name === word || dirname(path).endsWith(word)) named.push(path);
        else if ((await kept(texts, path, () => readTextOrNothing(path)))?.includes(word)) mentions.push(path);
      }
      return opened([...named, ...mentions]);
    },
    filesBeside: async (file) =>
      opened((await projectFiles(file)).filter((path) => dirname(path) === dirname(file.path))),
  };
}

function kept<T>(known: Map<string, T>, key: string, compute: () => T): T {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as T;
}

async function filesAround({ path, language }: SourceFile): Promise<string[]> {
  const [project] = await (await language.projects()).find(path).catch(() => []);
  const root = project?.root ?? dirname(path);
  if (!(await isInRoots(root))) return [];
  const patterns = language.extensions.map((extension) => `${project ? "**/" : ""}*${extension}`);
  const found = await glob(patterns, { cwd: root, ignore: NOT_OURS, followSymbolicLinks: false });
  return found
    .filter((name) => !language.isTestFile(name))
    .map((name) => join(root, name))
    .filter((other) => other !== path)
    .map((other) => ({ other, steps: forwardSlashes(relative(dirname(path), other)).split("/").length }))
    .sort((a, b) => a.steps - b.steps || a.other.localeCompare(b.other))
    .slice(0, MAX_SEARCHED)
    .map(({ other }) => other);
}
