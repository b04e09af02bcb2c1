import { constants, type Dirent } from "node:fs";
import { chmod, copyFile, mkdir, readdir, realpath, rm, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { codeOf, UserError } from "../model/errors.ts";
import { batches } from "../model/lists.ts";
import { unlessOutOfRoom } from "./disk.ts";
import { exists, isInside } from "./files.ts";
import type { Limits } from "./process.ts";

/** A disposable copy of a tree. Code that we generate or change runs only there. */
export interface Workspace {
  /** The copy of a path of the original tree. */
  locate(path: string): string;
  /** Replaces a file of the copy, named by its original path. It never writes through a link to the original. */
  write(path: string, text: string): Promise<void>;
}

const MOST_FILES = 100_000;
const AT_ONCE = 32;
/** Larger files are data, not code, and are linked. */
const LARGEST_COPY_BYTES = 2 * 1024 * 1024;
export const LEFT_OUT = new Set([
  ".git",
  ".hg",
  ".svn",
  ".testloop",
  ".cache",
  ".turbo",
  ".nx",
  ".next",
  ".nyc_output",
]);
/** Folders in which tools keep their caches beside the packages. The copy starts with none. */
const CACHES = /^\.(cache|vite|vite-temp|vitest|tmp)$/;
/** Folders in a dependency folder whose entries may each lead somewhere else. */
const GROUPS = /^@|^\.bin$/;
/** Files that mark a folder as a cache or an interpreter's environment. */
const FOREIGN_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];

/**
 * Copies `root` to `target`. The packages in a dependency folder are linked one by one, and a link that leads back
 * into the tree leads into the copy, so that the copy loads its own code.
 */
export async function copyWorkspace(
  root: string,
  target: string,
  dependencyFolders: readonly string[],
  limits: Limits,
): Promise<Workspace> {
  const workspace = workspaceAt(root, target);
  const { locate } = workspace;
  const { link, linkEach } = linkerOf(root, locate, dependencyFolders, limits);
  let files = 0;

  const copyEntry = async (path: string, entry: Dirent): Promise<void> => {
    if (entry.isSymbolicLink()) return link(path);
    if (!entry.isFile()) return;
    const { size, mode } = await stat(path);
    if (size > LARGEST_COPY_BYTES) return link(path);
    await copyFile(path, locate(path), constants.COPYFILE_FICLONE);
    if (!(mode & 0o200)) await chmod(locate(path), mode | 0o200);
  };
  const copy = async (folder: string): Promise<void> => {
    requireTimeToCopy(limits);
    const entries = (await entriesOf(folder)).filter(({ name }) => !LEFT_OUT.has(name));
    if (folder !== root && entries.some(({ name }) => FOREIGN_MARKS.includes(name))) return link(folder);
    files += entries.length;
    if (files > MOST_FILES) {
      throw new UserError(
        `${root} holds more than ${MOST_FILES} files besides its dependencies, too many to copy.`,
        "Give the code a manifest of its own, in a smaller folder.",
      );
    }
    await mkdir(locate(folder), { recursive: true });
    const isFolder = (entry: Dirent): boolean => entry.isDirectory() || dependencyFolders.includes(entry.name);
    // A file that vanishes or cannot be read is simply absent from the copy.
    const plain = entries.filter((entry) => !isFolder(entry));
    await eachOf(plain, limits, (entry) => copyEntry(join(folder, entry.name), entry).catch(unlessOutOfRoom));
    for (const { name } of entries.filter(isFolder)) {
      const path = join(folder, name);
      if (!isInside(target, path)) await (dependencyFolders.includes(name) ? linkEach : copy)(path);
    }
  };

  await copy(root);
  await linkOuterDependencies(root, target, dependencyFolders);
  return workspace;
}

/** Throws once the call is cancelled or out of time. */
export function requireTimeToCopy({ signal, deadline }: Limits): void {
  signal.throwIfAborted();
  if (Date.now() < deadline) return;
  throw new UserError("The time ran out while the project was being copied.", "Raise time_limit_s.");
}

/** Does a step of copying for each item. It ends only when none is under way, so that the copy can be removed. */
export async function eachOf<T>(items: readonly T[], limits: Limits, work: (item: T) => Promise<void>): Promise<void> {
  for (const batch of batches(items, AT_ONCE)) {
    requireTimeToCopy(limits);
    for (const outcome of await Promise.allSettled(batch.map(work))) {
      if (outcome.status === "rejected") throw outcome.reason;
    }
  }
}

/** The workspace whose copy of `root` is at `target`. */
export function workspaceAt(root: string, target: string): Workspace {
  const locate = (path: string): string => join(target, relative(root, path));
  return {
    locate,
    async write(path, text) {
      const file = locate(path);
      await mkdir(dirname(await nearestReal(file, target)), { recursive: true });
      await rm(file, { force: true });
      await writeFile(file, text);
    },
  };
}

interface Linker {
  link(path: string): Promise<void>;
  /** Links the packages and programs of a dependency folder one by one. */
  linkEach(folder: string): Promise<void>;
}

/** Makes links in a copy to what is in `root`. One that would lead to the tree's own code leads to the copy's. */
export function linkerOf(
  root: string,
  locate: Workspace["locate"],
  dependencyFolders: readonly string[],
  limits: Limits,
): Linker {
  const isOwn = (path: string): boolean =>
    isInside(path, root) &&
    !relative(root, path)
      .split(/[\\/]/)
      .some((part) => dependencyFolders.includes(part));
  const link = async (path: string): Promise<void> => {
    const real = await realpath(path).catch(() => undefined);
    if (real) await linkOrCopy(real, isOwn(real) && real !== path ? locate(real) : real, locate(path));
  };
  const linkEach = async (folder: string): Promise<void> => {
    await mkdir(locate(folder));
    const place = async (entry: Dirent): Promise<void> => {
      const path = join(folder, entry.name);
      // An installer's records, which it would rewrite through a link, and scripts that find a package beside them.
      if (entry.isFile()) return copyFile(path, locate(path), constants.COPYFILE_FICLONE).catch(unlessOutOfRoom);
      return GROUPS.test(entry.name) ? linkEach(path) : link(path);
    };
    const entries = (await entriesOf(folder)).filter(({ name }) => !CACHES.test(name));
    await eachOf(entries, limits, place);
  };
  return { link, linkEach };
}

/** Packages installed above the tree must be found above the copy too. */
export async function linkOuterDependencies(root: string, target: string, names: readonly string[]): Promise<void> {
  for (const name of names) {
    for (let folder = root; dirname(folder) !== folder; ) {
      folder = dirname(folder);
      if (!(await exists(join(folder, name)))) continue;
      await symlink(join(folder, name), join(dirname(target), name), "junction");
      break;
    }
  }
}

/** `file`, once its nearest existing folder has been seen to lie inside the copy. */
async function nearestReal(file: string, target: string): Promise<string> {
  let folder = dirname(file);
  while (!(await exists(folder))) folder = dirname(folder);
  if (isInside(await realpath(folder), target)) return file;
  throw new UserError(`${relative(target, file)} lies outside the project, or behind a link that leaves it.`);
}

export async function entriesOf(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch(() => []);
}

/** On Windows anyone may link to a folder, by a junction, but a link to a file takes a privilege. */
async function linkOrCopy(real: string, destination: string, place: string): Promise<void> {
  if ((await stat(real)).isDirectory()) return symlink(destination, place, "junction");
  await symlink(destination, place, "file").catch((error: unknown) => {
    if (codeOf(error) !== "EPERM") throw error;
    return copyFile(real, place, constants.COPYFILE_FICLONE);
  });
}
