import { createHash, randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { lstat, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, UserError } from "../model/errors.ts";
import { REMOVAL, removeNow } from "./clear.ts";
import { blameTemporary, isOutOfRoom, temporaryFolderFull } from "./disk.ts";
import { hold, release } from "./leftovers.ts";
import { isInside } from "./roots.ts";

const KEEP_MS = 3 * 24 * 60 * 60 * 1000;
/** A server may run for weeks, so one sweep at its start is not enough. */
const SWEEP_EVERY_MS = 60 * 60 * 1000;
const MOST_KEPT_BYTES = 2 ** 30;
/** A younger folder may be in use, or named by an answer that is still being read. */
const SPARED_MS = 60 * 60 * 1000;
const inUse = new Set<string>();
const sweptAt = new Map<string, number>();
let keptPrefix = "r-";

/** Runs `work` with an empty private folder, which is removed afterwards. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const parent = await area("scratch", isAbandoned);
  // Short, since runners make sockets in it, whose paths may have about a hundred characters.
  const folder = { path: join(parent, `${process.pid}-${randomBytes(4).toString("hex")}`) };
  hold(folder);
  inUse.add(folder.path);
  try {
    mkdirSync(folder.path, { mode: 0o700 });
    return await work(folder.path);
  } catch (error) {
    throw blameTemporary(error, parent);
  } finally {
    await remove(folder.path);
    inUse.delete(folder.path);
    release(folder);
  }
}

/** Its watchdog died with its owner, as in a power cut. The owner's id may be someone else's by now. */
async function isAbandoned(entry: string, path: string): Promise<boolean> {
  return !isAlive(Number.parseInt(entry, 10)) || (!inUse.has(path) && (await isOld(entry, path)));
}

/** A new private folder for files that an answer names: logs, reports, whole results. It is kept for three days, room allowing. */
export async function keptFolder(): Promise<string> {
  const parent = await area("results", isOld);
  await trim(parent).catch(() => {});
  return mkdtemp(join(parent, keptPrefix));
}

/** A kept folder that stays only if `work` returns. No answer would name that of a call which failed or was ended. */
export async function withKeptFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = { path: await keptFolder() };
  hold(folder);
  try {
    return await work(folder.path);
  } catch (error) {
    const cause = blameTemporary(error, folder.path);
    await remove(folder.path);
    throw cause;
  } finally {
    release(folder);
  }
}

/**
 * Marks the kept folders made from now on as belonging to these roots, and returns a test for a real path in one of
 * them or in our scratch. The mark outlasts a restart, and keeps out the results of other projects.
 */
export async function ownFolders(roots: readonly string[]): Promise<(path: string) => boolean> {
  keptPrefix = `r-${createHash("sha256").update(roots.toSorted().join("\0")).digest("hex").slice(0, 12)}-`;
  const kept = join(await area("results", isOld), keptPrefix);
  return (path) => path.startsWith(kept) || [...inUse].some((folder) => isInside(path, folder));
}

/** A private folder for what is costly to make. An entry goes once its time of change is three days old. */
export function cacheFolder(): Promise<string> {
  return area("cache", isOld);
}

async function isOld(_entry: string, path: string): Promise<boolean> {
  return Date.now() - (await lstat(path)).mtimeMs > KEEP_MS;
}

/** Removes the oldest folders until the rest fit. Measuring is slow, so all processes share a note of when it was done. */
async function trim(parent: string): Promise<void> {
  const note = `${parent}.measured`;
  const measuredAt = (await lstat(note).catch(() => undefined))?.mtimeMs ?? 0;
  if (Date.now() - measuredAt < SWEEP_EVERY_MS) return;
  await writeFile(note, "");
  const folders: { path: string; at: number }[] = [];
  for (const path of await pathsIn(parent)) {
    folders.push({ path, at: (await lstat(path).catch(() => undefined))?.mtimeMs ?? 0 });
  }
  let bytes = 0;
  for (const { path, at } of folders.sort((a, b) => b.at - a.at)) {
    if (bytes <= MOST_KEPT_BYTES) bytes += await sizeOf(path);
    if (bytes > MOST_KEPT_BYTES && Date.now() - at > SPARED_MS) await remove(path);
  }
}

async function sizeOf(path: string): Promise<number> {
  const facts = await lstat(path).catch(() => undefined);
  if (!facts?.isDirectory()) return facts?.size ?? 0;
  return (await Promise.all((await pathsIn(path)).map(sizeOf))).reduce((sum, size) => sum + size, 0);
}

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** Stores `text` in a kept folder and returns its path. */
export async function keepFile(name: string, text: string): Promise<string> {
  const path = join(await keptFolder(), name);
  await writeFile(path, text);
  return path;
}

/** One of our folders under the system's temporary folder. Using it clears what has gone stale there. */
async function area(name: string, isStale: (entry: string, path: string) => Promise<boolean>): Promise<string> {
  const folder = await makeArea(name).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    if (isOutOfRoom(error)) throw temporaryFolderFull();
    throw new UserError(
      `The temporary folder cannot be used: ${messageOf(error)}.`,
      "Set TMPDIR to a writable folder.",
    );
  });
  if (Date.now() - (sweptAt.get(folder) ?? 0) > SWEEP_EVERY_MS) {
    sweptAt.set(folder, Date.now());
    for (const entry of await readdir(folder)) {
      const path = join(folder, entry);
      if (await isStale(entry, path).catch(() => false)) await remove(path);
    }
  }
  return folder;
}

async function makeArea(name: string): Promise<string> {
  const user = process.getuid?.();
  const home = join(await realpath(tmpdir()), `testloop-${user ?? "user"}`);
  await makeFolder(home);
  const facts = await lstat(home);
  if (!facts.isDirectory() || (user !== undefined && facts.uid !== user)) {
    throw new UserError(`${home} is not a folder of this user's.`, "Remove it, or set TMPDIR to another folder.");
  }
  await makeFolder(join(home, name));
  return join(home, name);
}

/** Not recursive: that reports a full or read-only disk as a missing folder. */
async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
}

/** Removes a folder of ours, as far as it can be. */
export async function remove(folder: string): Promise<void> {
  await rm(folder, REMOVAL).catch(() => removeNow(folder));
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
