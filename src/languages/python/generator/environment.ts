import { symlink } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host, Needs, Stage } from "../../../model/generator.ts";
import type { Command, Project } from "../../../model/project.ts";
import { assetPath } from "../../../system/assets.ts";
import { exists, isInside, readTextOrNothing } from "../../../system/files.ts";
import { importRootOf, pytestSettings, sourceFolderOf, testFiles } from "../projects/files.ts";
import { interpreterOf } from "../projects/interpreter.ts";

/** Where a source file stands in Python's eyes. */
export interface Home {
  program: string;
  /** The folder that must be on `sys.path`. */
  importRoot: string;
  module: string;
  /** The interpreter finds the package by itself. */
  isInstalled: boolean;
  userBase: string;
}

const homes = new WeakMap<Project, Map<string, Promise<Home>>>();

export function homeOf(project: Project, source: string, host: Host): Promise<Home> {
  const known = homes.get(project) ?? new Map<string, Promise<Home>>();
  homes.set(project, known.set(source, known.get(source) ?? findHome(project, source, host)));
  return known.get(source) as Promise<Home>;
}

async function findHome(project: Project, source: string, host: Host): Promise<Home> {
  // Folders with no `__init__.py` are packages too, under the project's root or its `src`.
  const bases = [await sourceFolderOf(project.root), project.root];
  const top = await importRootOf(source);
  const partsUnder = (base: string): string[] =>
    relative(base, source)
      .replace(/(?:[\\/]__init__)?\.py$/, "")
      .split(sep);
  const isImportable = (base: string | undefined): boolean =>
    base !== undefined && isInside(top, base) && partsUnder(base).every(isName);
  const importRoot = (top === dirname(source) && bases.find(isImportable)) || top;
  const parts = partsUnder(importRoot);
  if (!parts.every(isName))
    throw new UserError(
      `${source} cannot be imported, since ${basename(source)} or its package has no Python name.`,
      "Rename it.",
    );
  const { program } = await interpreterOf(project);
  const args = ["-B", assetPath("languages/python/generator/locate.py"), parts[0] ?? ""];
  const { stdout } = await host.capture({ program, args, cwd: project.root });
  const facts = JSON.parse(stdout.trim().split("\n").at(-1) || "{}");
  return {
    program,
    importRoot,
    module: parts.join("."),
    isInstalled: facts.isInstalled === true,
    userBase: facts.userBase ?? "",
  };
}

function isName(text: string): boolean {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(text);
}

export async function needs(project: Project, source: string, host: Host): Promise<Needs> {
  const { importRoot, isInstalled, userBase } = await homeOf(project, source, host);
  // An installed package, editable or not, would be loaded from outside the copy.
  const path: Needs["env"] = isInstalled ? { PYTHONPATH: host.locate(importRoot) } : {};
  return { env: { ...path, PYTHONUSERBASE: userBase, PYTHONDONTWRITEBYTECODE: "1" }, caches: [] };
}

/** An environment that is found from the project's own place, as Poetry's is, must be found from the copy too. */
export async function linkEnvironment(
  { program }: Pick<Home, "program">,
  project: Project,
  stage: Host,
): Promise<void> {
  const prefix = dirname(dirname(program));
  const link = stage.locate(join(project.root, ".venv"));
  if ((await exists(join(prefix, "pyvenv.cfg"))) && !(await exists(link))) await symlink(prefix, link, "junction");
}

/** Whether a plain `pytest` would find the module with no help from the test file. */
export async function isOnPath(home: Home, project: Project, testFile: string): Promise<boolean> {
  if (home.isInstalled || (await importRootOf(testFile)) === home.importRoot) return true;
  if ((await exists(join(home.importRoot, "conftest.py"))) || /pythonpath/i.test(await pytestSettings(project.root)))
    return true;
  const importing = new RegExp(`^(?:from|import) ${home.module.split(".")[0]}\\b`, "m");
  const texts = await Promise.all([testFile, ...(await testFiles(project.root)).slice(0, 20)].map(readTextOrNothing));
  return texts.some((text = "", index) => importing.test(text) && (index === 0 || !text.includes("sys.path")));
}

/** Ruff or Black, where the project has set one up. If it is not installed the command fails, which changes nothing. */
export async function formatCommand(
  { program }: Home,
  project: Project,
  stage: Stage,
  testFile: string,
): Promise<Command | undefined> {
  const settings = (await readTextOrNothing(join(project.root, "pyproject.toml"))) ?? "";
  const usesRuff = settings.includes("[tool.ruff") || (await exists(join(project.root, "ruff.toml")));
  const formatter = settings.includes("[tool.black")
    ? ["black", "-q"]
    : usesRuff
      ? ["ruff", "format", "--no-cache"]
      : undefined;
  return formatter && { program, args: ["-m", ...formatter, stage.locate(testFile)], cwd: stage.locate(project.root) };
}
