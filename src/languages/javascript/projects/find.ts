import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, statOrNothing } from "../../../system/files.ts";
import { EXTENSIONS, isTestFile } from "../naming.ts";
import {
  declaredFrameworks,
  guessFramework,
  importedFramework,
  otherRunner,
  runsItsMembers,
  SAMPLE,
  unknownCommand,
} from "./detect.ts";
import { foldersUp, memberGlobs, readManifest, workspaceRootOf } from "./manifest.ts";
import { NOT_SOURCE, NOT_TESTS, pathIn, scriptFiles, testFiles } from "./test-files.ts";

export async function find(path: string, framework?: string): Promise<Project[]> {
  const isFolder = (await statOrNothing(path))?.isDirectory();
  return isFolder ? projectsOfFolder(path, framework) : projectOfFile(path, framework);
}

async function projectOfFile(file: string, framework?: string): Promise<Project[]> {
  if (!EXTENSIONS.some((extension) => file.toLowerCase().endsWith(extension))) return [];
  const root = (await owningPackage(dirname(file))) ?? looseRoot(dirname(file));
  const imported = isTestFile(pathIn(root, file)) ? await importedFramework(file) : undefined;
  return (await projectsAt(root, framework ?? imported)).slice(0, 1);
}

async function projectsOfFolder(folder: string, framework?: string): Promise<Project[]> {
  const owner = await owningPackage(folder);
  const nested = await nestedPackages(folder, owner);
  if (nested.length === 0) {
    if (owner) return projectsAt(owner, framework ?? (await endToEndIn(folder, owner)));
    return (await scriptFiles(folder)).length > 0 ? projectsAt(looseRoot(folder), framework) : [];
  }
  const ownerRuns = owner !== undefined && (await declaredFrameworks(owner)).length > 0;
  if (ownerRuns && (await runsItsMembers(owner))) return projectsAt(owner, framework);
  const tests = await testFiles(owner ?? folder, folder);
  const roots: string[] = [];
  for (const root of nested) {
    if ((await standsAlone(root, ownerRuns)) || (!ownerRuns && tests.some((test) => isInside(test, root))))
      roots.push(root);
  }
  const unclaimed = tests.some((test) => !roots.some((root) => isInside(test, root)));
  if (unclaimed || (owner && roots.length === 0)) roots.unshift(owner ?? folder);
  const found = (await Promise.all(roots.map(membersAt))).flat();
  if (framework === "playwright")
    return (await playwrightRoots(folder)).map((root) => ({
      root,
      workspaceRoot: owner ?? root,
      language: "javascript",
      framework,
    }));
  const units = found.filter((project) => project.framework !== "playwright");
  return framework ? found.filter((project) => project.framework === framework) : units.length > 0 ? units : found;
}

/** A member that we cannot run is a project all the same, so that the run says so. */
async function standsAlone(root: string, ownerRuns: boolean): Promise<boolean> {
  if ((await isBroken(root)) || (await declaredFrameworks(root)).length > 0) return true;
  if (!(await unknownCommand(root))) return false;
  return !ownerRuns || (await otherRunner(root)) !== undefined;
}

/** The plan for a package whose manifest is broken gives the reason, and its neighbours still run. */
async function membersAt(root: string): Promise<Project[]> {
  return projectsAt(root, (await isBroken(root)) ? "node-test" : undefined);
}

function isBroken(root: string): Promise<boolean> {
  return readManifest(root).then(
    () => false,
    () => true,
  );
}

async function playwrightRoots(folder: string): Promise<string[]> {
  const ignore = [...NOT_SOURCE, NOT_TESTS];
  const found = await glob("**/playwright.config.*", { cwd: folder, ignore, followSymbolicLinks: false });
  return [...new Set(found.sort().map((path) => dirname(join(folder, path))))];
}

/** To name a folder of nothing but Playwright's tests is to ask for them. */
async function endToEndIn(folder: string, owner: string): Promise<string | undefined> {
  if (folder === owner) return undefined;
  const imported = new Set(await Promise.all((await testFiles(owner, folder)).slice(0, SAMPLE).map(importedFramework)));
  return imported.size === 1 && imported.has("playwright") ? "playwright" : undefined;
}

/** A workspace's members in `folder`. Outside a workspace, all packages there, unless their owner has its own runner. */
async function nestedPackages(folder: string, owner: string | undefined): Promise<string[]> {
  const isWorkspace = owner !== undefined && (await memberGlobs(owner)).length > 0;
  if (owner && !isWorkspace && (await declaredFrameworks(owner)).length > 0) return [];
  const ignore = [...NOT_SOURCE, NOT_TESTS];
  const manifests = await glob("**/{package,project}.json", { cwd: folder, ignore, followSymbolicLinks: false });
  const roots: string[] = [];
  for (const root of new Set(manifests.sort().map((path) => dirname(join(folder, path))))) {
    const belongs = !isWorkspace || (await workspaceRootOf(root)) === owner;
    if (root !== owner && belongs && ((await isBroken(root)) || (await isPackage(root)))) roots.push(root);
  }
  return roots;
}

/** A package.json that only sets the module type marks no package. Nx's project.json beside a runner's settings does. */
async function isPackage(folder: string): Promise<boolean> {
  if (Object.keys((await readManifest(folder)) ?? {}).some((key) => key !== "type")) return true;
  return (await exists(join(folder, "project.json"))) && (await declaredFrameworks(folder)).length > 0;
}

/** The nearest package, or the top of its workspace where only that has a runner. */
async function owningPackage(folder: string): Promise<string | undefined> {
  let marked: string | undefined;
  for (const above of await foldersUp(folder)) {
    if (await isPackage(above)) {
      const top = await workspaceRootOf(above);
      if (top === above || (await declaredFrameworks(above)).length > 0) return above;
      return (await declaredFrameworks(top)).length > 0 ? top : above;
    }
    if (await readManifest(above)) marked ??= above;
  }
  return marked;
}

/** With no package.json, `src` and `test` still belong together. */
function looseRoot(folder: string): string {
  return /[\\/](?:src|lib|tests?|__tests__)$/.test(folder) ? dirname(folder) : folder;
}

async function projectsAt(root: string, asked?: string): Promise<Project[]> {
  const workspaceRoot = await workspaceRootOf(root);
  const frameworks = asked ? [asked] : await declaredFrameworks(root);
  if (frameworks.length === 0) frameworks.push(await guessFramework(root, workspaceRoot));
  return frameworks.map((framework) => ({ root, workspaceRoot, language: "javascript", framework }));
}
