// Lays out a copy: a revision's files, and around them what the user's tree has installed.
import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { codeOf } from "../../model/errors.ts";
import { unlessOutOfRoom } from "../../system/disk.ts";
import { isInside, readTextOrNothing } from "../../system/files.ts";
import type { Limits } from "../../system/process.ts";
import { real } from "../../system/roots.ts";
import { SETTINGS_FILE } from "../../system/settings.ts";
import {
  eachOf,
  entriesOf,
  linkerOf,
  linkOuterDependencies,
  type Workspace,
  workspaceAt,
} from "../../system/workspace.ts";
import { checkOut, lendRepository } from "./checkout.ts";
import { DOTENV, type Survey } from "./survey.ts";

/** The user's tree. */
export interface Origin extends Survey {
  /** With its links resolved. */
  top: string;
  head?: string;
  dependencyFolders: readonly string[];
}

export interface Tree extends Workspace {
  origin: Origin;
  root: string;
  /** Absent for the work tree as it is. */
  commit?: string;
  files: string[];
  gaps: string[];
}

export async function layTree(origin: Origin, commit: string | undefined, root: string, limits: Limits): Promise<Tree> {
  const { top, head, dependencyFolders } = origin;
  const tree: Tree = { ...workspaceAt(top, root), origin, root, commit, files: origin.files, gaps: [] };
  await mkdir(root, { recursive: true });
  if (commit) {
    const { files, links, gaps } = await checkOut(top, commit, root, limits);
    Object.assign(tree, { files, gaps });
    await eachOf(links, limits, (path) => relink(tree, path, tree.locate(path)));
  } else {
    if (head) await lendRepository(top, head, root, limits);
    await eachOf(origin.files, limits, (path) => copyInto(tree, path));
  }
  const { linkEach } = linkerOf(top, tree.locate, dependencyFolders, limits);
  const projectFiles = origin.files.filter((path) => basename(path) === SETTINGS_FILE);
  for (const path of [...origin.settings, ...projectFiles]) if (await makeRoom(tree, path)) await carry(tree, path);
  for (const path of origin.packages) if (await makeRoom(tree, path)) await linkEach(path);
  for (const path of origin.environments)
    if (await makeRoom(tree, path)) await symlink(path, tree.locate(path), "junction");
  await linkOuterDependencies(top, root, dependencyFolders);
  return tree;
}

/** Whether the copy lacks a path and can take it, which it cannot behind a link that leaves the copy. */
export async function makeRoom({ locate, root }: Tree, path: string): Promise<boolean> {
  const place = locate(path);
  if ((await lstat(place).catch(() => undefined)) || !isInside(await real(dirname(place)), root)) return false;
  return mkdir(dirname(place), { recursive: true }).then(
    () => true,
    (error: unknown) => unlessOutOfRoom(error) ?? false,
  );
}

/** A file that has vanished or cannot be read is simply absent from the copy. */
export async function copyInto(tree: Tree, path: string): Promise<void> {
  try {
    const facts = await lstat(path);
    await mkdir(dirname(tree.locate(path)), { recursive: true });
    if (facts.isSymbolicLink()) await relink(tree, path, path);
    else if (facts.isFile()) await copyFile(path, tree.locate(path), constants.COPYFILE_FICLONE);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "EACCES") throw error;
  }
}

/** Gives the copy's `path` the meaning of the link at `from`: inside the tree it leads into the copy. */
async function relink({ origin, locate }: Tree, path: string, from: string): Promise<void> {
  // Where links are not allowed, git writes them as plain files.
  const text = await readlink(from).catch(() => undefined);
  if (text === undefined) return;
  const named = resolve(dirname(path), text);
  const destination = isAbsolute(text) ? join(await real(dirname(named)), basename(named)) : named;
  const isOwn = isInside(destination, origin.top);
  await rm(locate(path), { force: true });
  await symlink(isOwn ? (isAbsolute(text) ? locate(destination) : text) : destination, locate(path));
}

async function carry(tree: Tree, path: string): Promise<void> {
  if ((await lstat(path).catch(() => undefined))?.isDirectory()) {
    for (const { name } of await entriesOf(path)) await copyInto(tree, join(path, name));
  }
  const text = DOTENV.test(basename(path)) ? await readTextOrNothing(path) : undefined;
  if (!text?.includes(tree.origin.top)) return copyInto(tree, path);
  await writeFile(tree.locate(path), intoCopy(tree, text), { mode: 0o600 });
}

/** A variable's value, with each path of the user's tree turned into the copy's. */
export function intoCopy({ origin, root }: Tree, text: string): string {
  const [first = "", ...rest] = text.split(origin.top);
  return rest.reduce((done, after) => {
    const isWhole = (after === "" || after.startsWith(sep) || /^[\s"':;,]/.test(after)) && !/[\w.]$/.test(done);
    return done + (isWhole ? root : origin.top) + after;
  }, first);
}

export async function changedIn(tree: Tree, matches: (path: string) => boolean): Promise<string[]> {
  if (!tree.commit) return [];
  const read = (path: string): Promise<string | undefined> =>
    readFile(path, "latin1").then(
      (text) => text.replaceAll("\r\n", "\n"),
      () => undefined,
    );
  const changed: string[] = [];
  for (const path of new Set([...tree.files, ...tree.origin.files].filter(matches))) {
    if ((await read(path)) !== (await read(tree.locate(path)))) changed.push(path);
  }
  return changed;
}
