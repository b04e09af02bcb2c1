import { dirname, join, relative } from "node:path";
import { glob } from "tinyglobby";
import { forwardSlashes } from "../../../model/text.ts";
import { exists, readTextOrNothing } from "../../../system/files.ts";
import { isNamedAsTest } from "../naming.ts";

/** Each marks the top of a project. */
export const MANIFESTS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "pytest.ini",
  "pytest.toml",
  "tox.ini",
  "Pipfile",
  "manage.py",
];
const PYTEST_FILES = [
  "pytest.toml",
  ".pytest.toml",
  "pytest.ini",
  ".pytest.ini",
  "pyproject.toml",
  "tox.ini",
  "setup.cfg",
];
const NOT_SOURCE = [
  "**/{node_modules,site-packages,__pycache__,venv,build,dist,target,vendor,third_party}/**",
  "**/{fixture,fixtures,testdata}/**",
];

export function pathIn(root: string, path: string): string {
  return forwardSlashes(relative(root, path));
}

/** The files under a folder that match a pattern, outside environments, builds and samples. */
export async function filesUnder(folder: string, pattern: string): Promise<string[]> {
  const found = await glob(pattern, { cwd: folder, ignore: NOT_SOURCE, followSymbolicLinks: false });
  return found.sort().map((path) => join(folder, path));
}

export async function testFiles(folder: string): Promise<string[]> {
  return (await filesUnder(folder, "**/*test*.py")).filter(isNamedAsTest);
}

/** The text of pytest's section in the project's settings, without comments. Empty where there is none. */
export async function pytestSettings(root: string): Promise<string> {
  for (const name of PYTEST_FILES) {
    const sections = ((await readTextOrNothing(join(root, name))) ?? "").split(/^(?=\[[a-z])/m);
    const own = sections.find((section) => /^\[(?:tool[.:])?pytest\b/.test(section));
    if (own) return own.replace(/^[ \t]*[#;].*/gm, "");
  }
  return "";
}

/** The folder on the import path that holds a file: the one above its outermost package. */
export async function importRootOf(file: string): Promise<string> {
  let folder = dirname(file);
  while (dirname(folder) !== folder && (await exists(join(folder, "__init__.py")))) folder = dirname(folder);
  return folder;
}

/** The folder `src`, where the project keeps its packages there and `src` is not itself one. */
export async function sourceFolderOf(root: string): Promise<string | undefined> {
  const folder = join(root, "src");
  if (await exists(join(folder, "__init__.py"))) return undefined;
  return (await filesUnder(folder, "{*,*/*,*/*/*}.py")).length > 0 ? folder : undefined;
}
