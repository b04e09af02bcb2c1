import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { UserError } from "../model/errors.ts";

interface Confinement {
  /** With their links resolved. */
  roots: readonly string[];
  /** Whether a real path is in a folder that testloop made for these roots. */
  isOwn(path: string): boolean;
}

/** For the whole process and not for a call, so that no reader can forget to pass it on. */
let confinement: Confinement | undefined;

/** From now on, files are read and written only inside these folders. */
export function confineTo(limits: Confinement): void {
  confinement = limits;
}

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path with its links resolved, as far as it exists. */
export async function real(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await real(dirname(path)), basename(path)),
  );
}

/** Longer than any path that a system opens, and short enough to resolve part by part. */
const LONGEST_PATH = 4096;

export async function isInRoots(path: string): Promise<boolean> {
  if (!confinement) return true;
  if (path.length > LONGEST_PATH) return false;
  const target = await real(path);
  return confinement.roots.some((root) => isInside(target, root)) || confinement.isOwn(target);
}

/** The refusal is the same whether or not the path exists, and does not say where a link leads. */
export async function requireInRoots(path: string, what = path): Promise<void> {
  if (await isInRoots(path)) return;
  throw new UserError(
    `${what} is outside this server's roots (${confinement?.roots.join(", ")}), or behind a link that leaves them.`,
    "Use a path inside them, or start the server with another --root.",
  );
}
