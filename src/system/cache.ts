// Places in the cache that outlive a call, and that a copy can have to itself.
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, rm, utimes, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { exists, readSetupOrNothing } from "./files.ts";
import { cacheFolder, isAlive } from "./scratch.ts";

/** A place in the cache, marked as in use if it exists. */
export async function cacheEntry(name: string, key: readonly string[]): Promise<string> {
  const digest = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 16);
  const path = join(await cacheFolder(), `${name}-${digest}`);
  await utimes(path, new Date(), new Date()).catch(() => {});
  return path;
}

/** Two claims at once would each give way to the other, and both end in empty folders. */
let lastClaim: Promise<unknown> = Promise.resolve();

/** A folder `target-N` of a cache entry that no other copy is using. A claim lapses with its copy or its process. */
export function claimFolder(entry: string, copy: string): Promise<string> {
  const claimed = lastClaim.then(() => claimFreeSlot(entry, copy));
  lastClaim = claimed.catch(() => {});
  return claimed;
}

async function claimFreeSlot(entry: string, copy: string): Promise<string> {
  for (let slot = 0; ; slot++) {
    const [claims, target] = [join(entry, `claims-${slot}`), join(entry, `target-${slot}`)];
    await Promise.all([claims, target].map((folder) => mkdir(folder, { recursive: true })));
    const own = `${process.pid}-${randomUUID()}`;
    await writeFile(join(claims, own), copy);
    const others = (await readdir(claims)).filter((name) => name !== own);
    if (!(await Promise.all(others.map((name) => stands(join(claims, name))))).includes(true)) return target;
    await rm(join(claims, own));
  }
}

async function stands(claim: string): Promise<boolean> {
  const copy = await readSetupOrNothing(claim);
  if (copy !== undefined && isAlive(Number.parseInt(basename(claim), 10)) && (copy === "" || (await exists(copy))))
    return true;
  await rm(claim, { force: true });
  return false;
}
