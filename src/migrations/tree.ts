import type { Dirent } from "node:fs";
import { open, readdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UserError } from "../model/errors.ts";
import { decoded, isInside, readText, statOrNothing } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";

/** A project's files at one revision. Paths are relative, with forward slashes. */
export interface Tree {
  /** The name of the folder that holds them. */
  name: string;
  paths: readonly string[];
  text(path: string): Promise<string>;
  /** The start of a file's text, enough to tell its kind. Empty if it cannot be read. */
  head(path: string): Promise<string>;
}

const HEAD_BYTES = 32 * 1024;
const NEVER_OURS =
  /^(?:node_modules|bower_components|site-packages|__pycache__|\.(?:git|hg|svn|venv|tox|nox|gradle|m2|cache|next|nuxt|output|svelte-kit|turbo|yarn|terraform|idea|testloop|worktrees))$/;
const OUTPUT = /^(?:target|build|dist|out|bin|obj|vendor|deps|_build|coverage)$/;
/** Below one of these, `build` or `vendor` is a name like any other. */
const SOURCE_FOLDER = /(?:^|\/)(?:src\/main|migrations?|changelogs?|db)\//i;
const MAY_HOLD_MIGRATIONS = /migrat|changelog|alembic|\b(?:db|sql|prisma|drizzle)\b/i;

/** The files on disk, without dependencies and build output. `unlisted` are the folders that could not be opened. */
export async function treeOnDisk(
  root: string,
  name: string,
  signal: AbortSignal,
): Promise<Tree & { unlisted: string[] }> {
  const paths: string[] = [];
  const unlisted: string[] = [];
  const visited = [await realpath(root)];
  const walk = async (folder: string, entries: Dirent[]): Promise<void> => {
    signal.throwIfAborted();
    for (const entry of entries) {
      const path = folder + entry.name;
      if (entry.isSymbolicLink() && !(await isInRoots(join(root, path)))) {
        if (MAY_HOLD_MIGRATIONS.test(path)) unlisted.push(path);
        continue;
      }
      const facts = entry.isSymbolicLink() ? await statOrNothing(join(root, path)) : entry;
      if (facts?.isFile()) paths.push(path);
      if (!facts?.isDirectory() || NEVER_OURS.test(entry.name)) continue;
      if (entry.isSymbolicLink() && !(await isFreshLink(root, path, visited))) continue;
      const inner = await readdir(join(root, path), { withFileTypes: true }).catch(() => undefined);
      if (!inner) unlisted.push(path);
      else if (isOurs(folder, entry.name, inner)) await walk(`${path}/`, inner);
    }
  };
  const top = await readdir(root, { withFileTypes: true }).catch((error: unknown) => {
    throw new UserError(`${root} cannot be read: ${messageOf(error)}.`);
  });
  await walk("", top);
  return {
    name,
    paths,
    unlisted,
    text: (path) => readText(join(root, path)),
    head: (path) => headOf(join(root, path)),
  };
}

function isOurs(parent: string, name: string, entries: readonly Dirent[]): boolean {
  const has = (file: string): boolean => entries.some((entry) => entry.name === file);
  if (has("pyvenv.cfg") || (/(?:^|\/)\./.test(parent) && has(".git"))) return false;
  return !OUTPUT.test(name) || SOURCE_FOLDER.test(parent) || has("__init__.py");
}

/** A link is followed where it brings in a folder of migrations that is not reached otherwise. */
async function isFreshLink(root: string, path: string, visited: string[]): Promise<boolean> {
  const target = await realpath(join(root, path));
  if (!MAY_HOLD_MIGRATIONS.test(path)) return false;
  if (visited.some((folder) => isInside(target, folder) || isInside(folder, target))) return false;
  visited.push(target);
  return true;
}

async function headOf(path: string): Promise<string> {
  const file = await open(path).catch(() => undefined);
  if (!file) return "";
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(HEAD_BYTES), 0, HEAD_BYTES, 0);
    const bytes = buffer.subarray(0, bytesRead);
    return decoded(bytes);
  } finally {
    await file.close();
  }
}
