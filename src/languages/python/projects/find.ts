import { basename, dirname, join } from "node:path";
import type { Project } from "../../../model/project.ts";
import {
  ancestors,
  exists,
  foldersUp,
  isInside,
  readSetupOrNothing,
  readTextOrNothing,
  statOrNothing,
} from "../../../system/files.ts";
import { TEST_FOLDER } from "../naming.ts";
import { filesUnder, importRootOf, MANIFESTS, pathIn, pytestSettings, testFiles } from "./files.ts";

/** A manifest under one of these is a sample of the project above it. */
const SAMPLES = /(?:^|\/)(?:tests?|testing|examples?|samples?|docs?|templates?)\//;

export async function find(path: string): Promise<Project[]> {
  if ((await statOrNothing(path))?.isDirectory()) return Promise.all((await rootsOfFolder(path)).map(projectAt));
  return path.endsWith(".py") ? [await projectAt(await rootOf(path))] : [];
}

export async function isBare({ root }: Project): Promise<boolean> {
  return !(await pytestSettings(root)) && (await testFiles(root)).length === 0;
}

/** The top of the project that a file belongs to. */
export async function rootOf(file: string): Promise<string> {
  return (await markedRoot(dirname(file))) ?? looseRoot(await importRootOf(file));
}

async function rootsOfFolder(folder: string): Promise<string[]> {
  const owner = await markedRoot(folder);
  const settings = owner ? await pytestSettings(owner) : "";
  // The project says itself where its tests are and what they are called.
  if (
    owner &&
    (owner === folder ? /^\s*(?:testpaths|python_files)\b|--doctest/m : /^\s*python_files\b/m).test(settings)
  ) {
    return [owner];
  }
  const tests = await testFiles(folder);
  if (tests.length === 0)
    return owner === folder && (await filesUnder(folder, "{*,*/*,src/*/*}.py")).length > 0 ? [owner] : [];
  const manifests = settings ? [] : await filesUnder(folder, `*/**/{${MANIFESTS.join(",")}}`);
  const nested = [...new Set(manifests.filter((file) => !owner || !SAMPLES.test(pathIn(folder, file))).map(dirname))];
  const roots = nested.filter((root) => tests.some((test) => isInside(test, root)));
  const unclaimed = tests.filter((test) => !roots.some((root) => isInside(test, root)));
  if (owner) return unclaimed.length > 0 ? [owner, ...roots] : roots;
  // With no manifest, a script that only happens to be called test.py makes no project.
  for (const test of unclaimed) {
    if (await declaresTests(test)) return [looseRoot(await importRootOf(join(folder, "any.py"))), ...roots];
  }
  return roots;
}

export async function declaresTests(file: string): Promise<boolean> {
  const text = (await readTextOrNothing(file)) ?? "";
  // A route's handler may have a name such as `test_token`.
  if (/^@\w+\.(?:get|post|put|patch|delete|route)\(\s*["']/m.test(text) && !/pytest|unittest|test_?client/i.test(text))
    return false;
  return /^[ \t]*(?:(?:async )?def test|class Test|class \w+\([\w.]*TestCase)/m.test(text);
}

/** The nearest folder with a manifest, else the nearest with a list of requirements. */
async function markedRoot(start: string): Promise<string | undefined> {
  const folders = await foldersUp(start);
  for (const names of [MANIFESTS, ["requirements.txt", ".venv"]]) {
    for (const folder of folders) {
      // A package may have a module called setup.py, and a folder of tests its own requirements.
      const isInner =
        names === MANIFESTS ? await exists(join(folder, "__init__.py")) : TEST_FOLDER.test(basename(folder));
      const marks = isInner ? names.filter((name) => names === MANIFESTS && !name.endsWith(".py")) : names;
      if ((await Promise.all(marks.map((name) => exists(join(folder, name))))).includes(true)) return folder;
    }
  }
  return undefined;
}

/** With no manifest, `src` and `tests` still belong together. */
function looseRoot(folder: string): string {
  const inner = ancestors(folder)
    .slice(0, 2)
    .find((one) => TEST_FOLDER.test(basename(one)) || (one === folder && basename(one) === "src"));
  return inner ? dirname(inner) : folder;
}

async function projectAt(root: string): Promise<Project> {
  let workspaceRoot = root;
  for (const folder of (await foldersUp(root)).slice(1)) {
    const manifest = await readSetupOrNothing(join(folder, "pyproject.toml"));
    if (manifest?.includes("[tool.uv.workspace]")) workspaceRoot = folder;
  }
  return { root, workspaceRoot, language: "python", framework: "pytest" };
}
