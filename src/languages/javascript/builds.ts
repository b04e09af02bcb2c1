// Whether a package of a copy has to be built before tests can run.
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Project } from "../../model/project.ts";
import type { Build, Site } from "../../model/staging.ts";
import { exists, isInside, readTextOrNothing } from "../../system/files.ts";
import { isRelative } from "./links/resolver.ts";
import { DECLARATIONS, MODULE } from "./links/roles.ts";
import { scanModule } from "./links/scan.ts";
import { isTestFile } from "./naming.ts";
import { buildScriptOf, entriesOf } from "./projects/built.ts";
import { type Manifest, readManifest } from "./projects/manifest.ts";
import { bareStep } from "./projects/script.ts";
import { commandOf } from "./runners/runner.ts";

const TEST_FOLDER = /(?:^|[\\/])(?:tests?|specs?|__tests__)[\\/]/;
const NOT_FOUND =
  /cannot find (?:module|package)|MODULE_NOT_FOUND|ENOENT|(?:failed to|could not) (?:resolve|load|locate)/i;

/**
 * A package's build script, where the copy lacks its entry points, or an ignored folder that its tests name.
 * In a copy of the work tree, entry points that the tests of the project do not import can wait.
 */
export async function buildOf(folder: string, { root, workspaceRoot }: Project, site: Site): Promise<Build[]> {
  const manifest = await readManifest(folder);
  const found = await buildScriptOf(folder, workspaceRoot);
  if (!manifest || !found) return [];
  const build = commandOf(bareStep(found.cwd, "npm"), ["npm", "run", found.script]);
  const isOwn = found.cwd === folder;
  if (isOwn && (await testsNameOutput(folder, site))) return [build];
  // Only output in the user's tree shows that the workspace's script builds this member.
  const isMade = (path: string): boolean => isOwn || site.withheld.some((one) => isInside(path, site.locate(one)));
  const missing = (await missingEntries(folder, manifest)).filter(isMade);
  if (missing.length === 0) return [];
  if (site.commit) return [build];
  const code = missing.filter((path) => !DECLARATIONS.test(path));
  const isNeeded = code.length > 0 && (folder !== root || (await testsImport(folder, manifest, code, site)));
  return [isNeeded ? build : { ...build, onlyAfter: NOT_FOUND }];
}

async function missingEntries(folder: string, manifest: Manifest): Promise<string[]> {
  const missing: string[] = [];
  for (const entry of entriesOf(manifest)) {
    const path = join(folder, entry.includes("*") ? dirname(`${entry.split("*")[0]}x`) : entry);
    if (!(await exists(path)) && !(await exists(`${path}.js`))) missing.push(path);
  }
  return missing;
}

/** Whether a test or its helper imports the package by its name, its folder or one of these entry points. */
async function testsImport(folder: string, { name }: Manifest, entries: string[], site: Site): Promise<boolean> {
  const stem = (path: string): string => path.replace(/(?:[\\/]index)?(?:\.[cm]?js)?$/, "");
  const stems = entries.map(stem);
  for (const file of site.files.map(site.locate)) {
    if (!isInside(file, folder) || !MODULE.test(file)) continue;
    if (!isTestFile(file) && !TEST_FOLDER.test(relative(folder, file))) continue;
    for (const specifier of scanModule(file, (await readTextOrNothing(file)) ?? "").imports ?? []) {
      const path = isRelative(specifier) && resolve(dirname(file), specifier);
      if (path ? path === folder || stems.includes(stem(path)) : `${specifier}/`.startsWith(`${name}/`)) return true;
    }
  }
  return false;
}

async function testsNameOutput(folder: string, site: Site): Promise<boolean> {
  const names: string[] = [];
  const usual = ["dist", "build"].map((name) => join(folder, name));
  for (const path of [...usual, ...site.withheld.map(site.locate)]) {
    if (isInside(path, folder) && !(await exists(path))) names.push(basename(path));
  }
  for (const file of site.files.filter(isTestFile).map(site.locate)) {
    const text = isInside(file, folder) ? ((await readTextOrNothing(file)) ?? "") : "";
    if (
      names.some((name) =>
        [`/${name}/`, `/${name}"`, `/${name}'`, `"${name}/`, `'${name}/`].some((cue) => text.includes(cue)),
      )
    )
      return true;
  }
  return false;
}
