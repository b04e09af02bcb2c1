// Packages whose users load a build of their sources, and whether that build is up to date.
import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../model/project.ts";
import { escapeRegex } from "../../../model/text.ts";
import { isInside, readTextOrNothing, statOrNothing } from "../../../system/files.ts";
import { BUILD_SCRIPTS, isTestFile, OUTPUT_FOLDER } from "../naming.ts";
import { type Manifest, memberGlobs, packageManager, readManifest } from "./manifest.ts";
import { buildsBefore, siblingsUsed } from "./task-runner.ts";
import { importsOf, pathIn, scriptFiles, testFiles } from "./test-files.ts";

const MAY_MAP_NAMES = /^(?:(?:jest|vitest|vite)\.(?:config|workspace)\.|tsconfig.*\.json$)/;
/** A checkout writes committed output and its sources at nearly the same time, in any order. */
const CHECKOUT_MS = 2000;

interface BuildScript {
  cwd: string;
  script: string;
}

/** The script that builds a package: its own, else that of `top`, which then builds all members. */
export async function buildScriptOf(folder: string, top: string): Promise<BuildScript | undefined> {
  for (const cwd of [folder, top]) {
    const scripts = (await readManifest(cwd))?.scripts;
    const script = BUILD_SCRIPTS.find((name) => scripts?.[name]);
    if (script) return { cwd, script };
  }
  return undefined;
}

/** The paths that a manifest offers, under every condition. */
export function entriesOf({ main, bin, exports }: Manifest): string[] {
  const pathsIn = (value: unknown): string[] =>
    typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(pathsIn);
  return pathsIn([main, bin, exports]).map((path) => path.replace(/^\.\//, ""));
}

/** Nothing builds before the tests, so they may pass on code that has since been changed. */
export async function staleBuild(project: Project): Promise<string | undefined> {
  const { root, workspaceRoot } = project;
  if ((await buildsBefore(project)).length > 0) return undefined;
  for (const folder of await packagesUsed(project)) {
    const manifest = (await readManifest(folder)) ?? {};
    const output = outputOf(folder, manifest);
    const build = output && (await buildScriptOf(folder, workspaceRoot));
    const source = build && (await changedSince(output, folder));
    if (!source) continue;
    const isLoaded = folder === root ? await testsImport(root, output, manifest) : !(await isMapped(project, manifest));
    if (!isLoaded) continue;
    const command = `${(await packageManager(project)).name} run ${build.script}`;
    return `${output} is older than ${source}, so tests that load it ran old code. Run \`${command}\` in ${build.cwd} first.`;
  }
  return undefined;
}

/** The project, and the members that it uses. At the top of a workspace, also those that any member uses. */
async function packagesUsed(project: Project): Promise<Set<string>> {
  const manifests = (await memberGlobs(project.root)).map((folder) => `${folder}/package.json`);
  const found = await glob(manifests, { cwd: project.root, ignore: ["**/node_modules/**"], absolute: true });
  const users = [project.root, ...found.sort().map((path) => dirname(resolve(path)))];
  const used = await Promise.all(users.map((root) => siblingsUsed({ ...project, root }).catch(() => [])));
  return new Set([project.root, ...used.flat()]);
}

/** Absent where the package also offers its sources, which the runner may be set to take. */
function outputOf(folder: string, manifest: Manifest): string | undefined {
  const entries = entriesOf(manifest);
  const name = entries.map((path) => OUTPUT_FOLDER.exec(path)?.[0]).find(Boolean);
  return name && !entries.some((path) => path.startsWith("src/")) ? resolve(folder, name) : undefined;
}

/** The source that was changed last, where that was after all that the build wrote. */
async function changedSince(output: string, folder: string): Promise<string | undefined> {
  if (!(await statOrNothing(output))) return undefined;
  const sources = (await scriptFiles(join(folder, "src"))).filter((path) => !isTestFile(pathIn(folder, path)));
  // An incremental build of sources that were only touched writes nothing but its record.
  const written = await glob([`${pathIn(folder, output)}/**`, "*.tsbuildinfo"], { cwd: folder, absolute: true });
  const [source, built] = await Promise.all([newest(sources), newest(written)]);
  return source && built && source.time > built.time + CHECKOUT_MS ? source.path : undefined;
}

async function newest(paths: readonly string[]): Promise<{ path: string; time: number } | undefined> {
  const timed = await Promise.all(
    paths.map(async (path) => ({ path, time: (await statOrNothing(path))?.mtimeMs ?? 0 })),
  );
  return timed.sort((one, other) => other.time - one.time)[0];
}

async function testsImport(root: string, output: string, { name }: Manifest): Promise<boolean> {
  for (const test of await testFiles(root)) {
    for (const specifier of await importsOf(test)) {
      const path = specifier.startsWith(".") && resolve(dirname(test), specifier);
      if (path ? path === root || isInside(path, output) : `${specifier}/`.startsWith(`${name}/`)) return true;
    }
  }
  return false;
}

/** Settings that name a package, or a pattern for its scope, as a rule lead to its sources. */
async function isMapped({ root, workspaceRoot }: Project, { name = "" }: Manifest): Promise<boolean> {
  const named = new RegExp(`["'\`^](?:${escapeRegex(name)}["'\`$/]|${escapeRegex(name.replace(/\/.*/, "/"))}[*($])`);
  for (const folder of new Set([root, workspaceRoot])) {
    const names = (await readdir(folder)).filter((entry) => MAY_MAP_NAMES.test(entry));
    const texts = await Promise.all(names.map((entry) => readTextOrNothing(join(folder, entry))));
    if ([...texts, JSON.stringify((await readManifest(folder))?.jest)].some((text = "") => named.test(text)))
      return true;
  }
  return false;
}
