import { createHash, randomUUID } from "node:crypto";
import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Context } from "../model/context.ts";
import type { Links } from "../model/links.ts";
import { encodingOf } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";
import { cacheFolder } from "../system/scratch.ts";
import { VERSION } from "../system/version.ts";

const MAX_BYTES = 32 * 1024 * 1024;
/** Files are read synchronously, which is several times quicker. Other calls get a turn after this many. */
const BETWEEN_BREATHS = 250;

/** Below this many files read, the copy on disk is left stale: a new process just reads them again. */
const WORTH_STORING = 50;
/** Enough for every language of a repository or two. */
const MAX_REMEMBERED = 8;

type Entry = [path: string, stamp: string, scan: unknown];

/** By the cache's file, least recently used first. */
const remembered = new Map<string | undefined, Map<string, Entry>>();

export interface Scanned {
  scans: Map<string, unknown>;
  /** Files that are there, and whose imports are not known: too large, forbidden, or outside the roots. */
  unread: string[];
  symlinks: string[];
}

/**
 * Scans those files that exist. A file whose size and times are as they were is not read again, and a scan that
 * comes out as before is the same object as before.
 */
export async function scanFiles(
  top: string,
  paths: readonly string[],
  { id, links }: { id: string; links: Links },
  context: Context,
): Promise<Scanned> {
  const cache = await cacheFile(top, id);
  const known = remembered.get(cache) ?? new Map((await load(cache)).map((entry) => [entry[0], entry]));
  const result: Scanned = { scans: new Map(), unread: [], symlinks: [] };
  const entries = new Map<string, Entry>();
  let read = 0;
  for (const path of paths) {
    const file = `${top}/${path}`;
    const own = attempt(() => lstatSync(file));
    const facts = own?.isSymbolicLink() ? attempt(() => statSync(file)) : own;
    if (!facts?.isFile()) continue;
    if (facts !== own) result.symlinks.push(path);
    const stamp = `${facts.size} ${facts.mtimeMs} ${facts.ctimeMs}`;
    let entry = facts === own ? known.get(path) : undefined;
    if (entry?.[1] !== stamp) {
      if (++read % BETWEEN_BREATHS === 0) await breathe(undefined, { signal: context.signal });
      const isSettled = hasSettled(facts);
      const text = facts.size <= MAX_BYTES && (await isInRoots(file)) ? attempt(() => textOf(file)) : undefined;
      if (text === undefined) result.unread.push(path);
      const scan = links.scan(path, text ?? "");
      const isAsBefore = entry && JSON.stringify(entry[2]) === JSON.stringify(scan);
      entry = [path, isSettled && text !== undefined ? stamp : "", isAsBefore ? entry?.[2] : scan];
    }
    entries.set(path, entry);
    result.scans.set(path, entry[2]);
  }
  if (cache && read > (remembered.has(cache) ? WORTH_STORING : 0)) await store(cache, [...entries.values()]);
  if (cache) remember(remembered, cache, entries);
  return result;
}

/** Keeps a value for later calls, in place of the one that has gone unused the longest. */
export function remember<Key, Value>(memory: Map<Key, Value>, key: Key, value: Value): void {
  memory.delete(key);
  memory.set(key, value);
  for (const old of [...memory.keys()].slice(0, -MAX_REMEMBERED)) memory.delete(old);
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function textOf(file: string): string {
  const bytes = readFileSync(file);
  const encoding = encodingOf(bytes);
  return encoding === "utf-8" ? bytes.toString().replace(/^\ufeff/, "") : new TextDecoder(encoding).decode(bytes);
}

/** A file written within the clock's last tick could be written again and keep its stamp. Some ticks are 2 s long. */
function hasSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}

/** Another build may scan differently, so it has a cache of its own. With nowhere to keep one, every call is cold. */
async function cacheFile(top: string, language: string): Promise<string | undefined> {
  const build = `${VERSION} ${attempt(() => statSync(fileURLToPath(import.meta.url)).mtimeMs)}`;
  const key = createHash("sha256").update([top, language, build].join("\0")).digest("hex").slice(0, 24);
  return cacheFolder().then(
    (folder) => join(folder, `links-${key}.json`),
    () => undefined,
  );
}

async function load(cache: string | undefined): Promise<Entry[]> {
  const text = cache && (await readFile(cache, "utf8").catch(() => undefined));
  const entries: unknown = text && attempt(() => JSON.parse(text));
  return Array.isArray(entries) && entries.every(Array.isArray) ? (entries as Entry[]) : [];
}

async function store(cache: string, entries: Entry[]): Promise<void> {
  const draft = `${cache}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify(entries))
    .then(() => rename(draft, cache))
    .catch(() => rm(draft, { force: true }).catch(() => {}));
}
