// On a project's first call both copies would compile every dependency. So the lab takes those of the other copy.
import { cp, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, timeLeftMs, within } from "../../../model/context.ts";
import { exists } from "../../../system/files.ts";

const POLL_MS = 150;
/** The share of the time left that waiting may take. */
const PATIENCE = 0.5;
const SLOT = /^target-\d+$/;

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

/** Fills a claimed target folder that is still empty. Cargo compiles whatever is left out, or is copied in vain. */
export async function borrowDependencies(target: string, members: readonly string[], context: Context): Promise<void> {
  const own = join(target, "debug");
  if (!SLOT.test(basename(target)) || (await exists(own))) return;
  const slots = (await namesIn(dirname(target))).filter((name) => SLOT.test(name) && name !== basename(target));
  if (!slots[0]) return;
  const other = join(dirname(target), slots[0], "debug");
  const isMembers = (unit: string): boolean => members.includes(unit.replace(/-[0-9a-f]{16}$/, ""));
  const waiting = within(context, timeLeftMs(context) * PATIENCE);
  while (timeLeftMs(waiting) > 0 && !(await hasBuiltTests(other, isMembers))) {
    await sleep(POLL_MS);
    context.signal.throwIfAborted();
  }
  // A fingerprint is written after its unit's files, so it is copied before them. The members' own are never taken.
  const filter = (path: string): boolean => !isMembers(basename(path));
  const isLibrary = (path: string): boolean => basename(path) === "deps" || /^lib|\.(?:d|dll)$/.test(basename(path));
  for (const folder of [".fingerprint", "build", "deps"]) {
    const options = { recursive: true, preserveTimestamps: true, filter: folder === "deps" ? isLibrary : filter };
    await cp(join(other, folder), join(own, folder), options).catch(() => {});
  }
}

/** A test is compiled after all that it depends on. */
async function hasBuiltTests(profile: string, isMembers: (unit: string) => boolean): Promise<boolean> {
  const home = join(profile, ".fingerprint");
  const files = await Promise.all((await namesIn(home)).filter(isMembers).map((unit) => namesIn(join(home, unit))));
  return files.flat().some((name) => /^test-.*\.json$/.test(name));
}
