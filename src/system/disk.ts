// Tells a disk that is full or closed to writing from a fault of ours.
import { statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { codeOf, messageOf, UserError } from "../model/errors.ts";

/** A write that fails takes what room there was, but small files may have been removed since. */
const LEAST_BYTES = 64 * 1024;
const NO_ROOM = ["ENOSPC", "EDQUOT"];
const REFUSED = ["EROFS", "EACCES", "EPERM"];
export const SAYS_FULL = /no space left on device|disk quota exceeded|not enough space on the disk/i;
/** The same, with the few words before it, which often name the file. */
const SAID_FULL = new RegExp(`(?:[^\\s:][^:\\n]{0,200}: )?(?:${SAYS_FULL.source})`, "i");

export function isFull(folder: string): boolean {
  try {
    const { blocks, bavail, bfree, bsize, files, ffree } = statfsSync(folder);
    const free = process.getuid?.() === 0 ? bfree : bavail;
    // A file system that keeps no count gives zero for the whole too.
    return (blocks > 0 && free * bsize < LEAST_BYTES) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}

export function isOutOfRoom(error: unknown): boolean {
  return NO_ROOM.includes(codeOf(error) ?? "");
}

/** For a `catch` around a step that may fail, though not for want of room: what followed would lack a file. */
export function unlessOutOfRoom(error: unknown): undefined {
  if (isOutOfRoom(error)) throw error;
  return undefined;
}

export function temporaryFolderFull(): UserError {
  return new UserError(
    `The disk of ${tmpdir()} is full.`,
    "Free some space, or set TMPDIR to a folder on another disk.",
  );
}

/**
 * The error to show for work in a temporary `folder`. A program that cannot write fails in any way at all, so the disk
 * is asked too, before the folder's removal makes room.
 */
export function blameTemporary(error: unknown, folder: string): unknown {
  return isFull(folder) ? temporaryFolderFull() : error;
}

/** The error to show for one that nothing has explained. */
export function blameDisk(error: unknown): unknown {
  const message = messageOf(error);
  // A compiler's words may come wrapped in a guess at another cause. An error that quotes Node's code has been explained.
  const said = error instanceof UserError && !message.includes("ENOSPC") ? SAID_FULL.exec(message)?.[0] : undefined;
  const cause = isOutOfRoom(error) ? message : said;
  if (cause) return new UserError(`The disk is full: ${cause}.`, "Free some space.");
  const { code = "", syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  // That is how a recursive call fails, whatever stopped it.
  if (syscall === "mkdir" && code === "ENOENT") {
    return new UserError(`The folder ${path} cannot be made.`, "See that its disk is neither read-only nor full.");
  }
  return REFUSED.includes(code) ? new UserError(`The system refused access: ${message}.`) : error;
}
