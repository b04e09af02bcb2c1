import { chmodSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { killTree, type ProcessTree } from "./process-tree.ts";

/** What must not outlast testloop: a command's processes, or a file or folder of our own making. */
export type Leftover = ProcessTree | { path: string };

export const REMOVAL = { recursive: true, force: true, maxRetries: 3 } as const;

/** Processes go first, since they may still write to the folders. Synchronous, for exit handlers. */
export function clear(leftovers: readonly Leftover[]): void {
  for (const one of leftovers) if ("mark" in one) killTree(one);
  for (const one of leftovers) if ("path" in one) removeNow(one.path);
}

/** Never throws: what stays, as on Windows a folder that a process works in, is for the next sweep. */
export function removeNow(path: string): void {
  try {
    rmSync(path, REMOVAL);
  } catch {
    try {
      unlock(path);
      rmSync(path, REMOVAL);
    } catch {}
  }
}

/** Tests and package managers make read-only folders, which only root can empty as they are. */
function unlock(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlock(join(path, name));
}
