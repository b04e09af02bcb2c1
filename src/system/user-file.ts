import { randomBytes } from "node:crypto";
import {
  access,
  chmod,
  chown,
  constants,
  link,
  mkdir,
  readFile,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  writeFile,
} from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, messageOf, UserError } from "../model/errors.ts";
import { ancestors, exists } from "./files.ts";
import { hold, release } from "./leftovers.ts";
import { retryWhileBusy } from "./platform.ts";
import { requireInRoots } from "./roots.ts";

/**
 * Writes a file in the user's tree, atomically. `before` is what the caller last saw there, or undefined for no file;
 * if that no longer holds, nothing is written.
 */
export async function writeUserFile(path: string, text: string | Buffer, before: Buffer | undefined): Promise<void> {
  await requireInRoots(path);
  const changed = new UserError(`${path} changed while testloop was working, so it was left as it is.`, "Call again.");
  const target = before ? await realpath(path).catch(() => path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${randomBytes(4).toString("hex")}.tmp`);
  const leftover = { path: draft };
  const made: string[] = [];
  hold(leftover);
  try {
    // One by one: a recursive call reports a full or read-only disk as a missing folder.
    for (const folder of ancestors(dirname(target)).reverse()) {
      if (await exists(folder)) continue;
      await mkdir(folder).catch(async (error: unknown) => {
        if (!(await exists(folder))) throw error;
      });
      made.unshift(folder);
    }
    // A rename would replace even a file that is marked read-only.
    if (before) await access(target, constants.W_OK);
    // The file may be private, so its draft is too until it takes the file's mode.
    await writeFile(draft, text, { flag: "wx", mode: before ? 0o600 : 0o666, flush: true });
    if (before) {
      const { mode, uid, gid } = await stat(target);
      // Root in a container must not take a file from its owner. Others may not give one away.
      await chown(draft, uid, gid).catch(() => {});
      await chmod(draft, mode);
      await retryWhileBusy(async () => {
        if (!before.equals(await readFile(target))) throw changed;
        await rename(draft, target);
      });
    } else {
      await claim(draft, target, changed);
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${path} cannot be written: ${messageOf(error)}.`);
  } finally {
    await rm(draft, { force: true }).catch(() => {});
    release(leftover);
    // Only where the write failed are they empty.
    for (const folder of made) await rmdir(folder).catch(() => {});
  }
}

/** A hard link fails where the name is taken, which a rename would not. Some file systems have no links. */
async function claim(draft: string, target: string, taken: UserError): Promise<void> {
  try {
    await link(draft, target);
  } catch (error) {
    if (codeOf(error) === "EEXIST" || (await exists(target))) throw taken;
    await rename(draft, target);
  }
}
