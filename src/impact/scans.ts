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

type Entry = [path: string, stamp: string, scan: unknown];

export interface Scanned {
  scans: Map<string, unknown>;
  /** Files that are there, and whose imports are not known: too large, forbidden, or outside the roots. */
  unread: string[];
  symlinks: string[];
}

/** Scans those files that exist. A file whose size and times are as they were is not read again. */
export async function scanFiles(
  top: string,
  paths: readonly string[],
  { id, links }: { id: string; links: Links },
  context: Context,
): Promise<Scanned> {
  const cache = await cacheFile(top, id);
  const known = new Map((await load(cache)).map((entry) => [entry[0], entry]));
  const result: Scanned = { scans: new Map(), unread: [], symlinks: [] };
  const entries: Entry[] = [];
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
      entry = [path, isSettled && text !== undefined ? stamp : "", links.scan(path, text ?? "")];
    }
    entries.push(entry);
    result.scans.set(path, entry[2]);
  }
  if (cache && read > 0) await store(cache, entries);
  return result;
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
