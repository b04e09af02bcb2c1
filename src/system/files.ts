import { type Stats, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { codeOf, messageOf, UserError } from "../model/errors.ts";
import { isInRoots, isInside, real, requireInRoots } from "./roots.ts";

export { isInside };

/** The largest source or settings file that is read whole. */
const MAX_TEXT_BYTES = 32 * 1024 * 1024;

/** Most paths that detection tries are missing, and the asynchronous call builds a costly error for each. */
export async function statOrNothing(path: string): Promise<Stats | undefined> {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export async function exists(path: string): Promise<boolean> {
  return (await statOrNothing(path)) !== undefined;
}

/** The facts of a path that the caller named, or an error that says why there are none. */
export async function statNamed(path: string): Promise<Stats> {
  await requireInRoots(path);
  try {
    return await stat(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") {
      throw new UserError(`${path} does not exist.`, "Check the path; an absolute one is safest.");
    }
    throw new UserError(`${path} cannot be read: ${messageOf(error)}.`);
  }
}

/** The encoding that a text's first bytes show: by its byte-order mark, or by the zero bytes of UTF-16. */
export function encodingOf(head: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  const [a, b, c, d] = head;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return "utf-8";
}

/** Bytes as text, in the encoding that they show and without a byte-order mark. */
export function decoded(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** A source or settings file's text, without its byte-order mark. */
export async function readText(path: string): Promise<string> {
  return readWhole(path, await statNamed(path));
}

async function readWhole(path: string, facts: Stats): Promise<string> {
  if (!facts.isFile()) throw new UserError(`${path} is not a file.`, "Name a file.");
  if (facts.size > MAX_TEXT_BYTES) throw new UserError(`${path} is larger than the limit of 32 MB for a source file.`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UserError(`${path} cannot be read: ${messageOf(error)}.`);
  });
  return decoded(bytes);
}

export async function readTextOrNothing(path: string): Promise<string | undefined> {
  return readText(path).catch(() => undefined);
}

/**
 * A file that says how a project or a tool is set up, and is not quoted. It may lie outside the roots: a workspace's
 * manifest, an installed package, a cache's record. A link to a file of another name gets no such leave.
 */
export async function readSetupOrNothing(path: string): Promise<string | undefined> {
  const isAllowed = (await isInRoots(path)) || basename(await real(path)) === basename(path);
  const facts = isAllowed ? await statOrNothing(path) : undefined;
  return facts && readWhole(path, facts).catch(() => undefined);
}

/** `folder` and each folder above it, nearest first. */
export function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

/** The mode bit of a folder that all users share, such as /tmp. */
const STICKY = 0o1000;

/** A folder and those above it, as far as the top of its repository. */
export async function foldersUp(start: string): Promise<string[]> {
  const folders: string[] = [];
  for (const folder of ancestors(start)) {
    if (((await statOrNothing(folder))?.mode ?? 0) & STICKY) break;
    folders.push(folder);
    if (await exists(join(folder, ".git"))) break;
  }
  return folders;
}
