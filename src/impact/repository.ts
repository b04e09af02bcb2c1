import { readdir } from "node:fs/promises";
import { join, posix, resolve } from "node:path";
import type { Context } from "../model/context.ts";
import { nothingIfRefused, UserError } from "../model/errors.ts";
import { statNamed } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { isInRoots } from "../system/roots.ts";
import { isOutput } from "./kinds.ts";

/** Where the graph is built. A folder's tests may use its neighbours, so that is the top of its repository. */
export interface Repository {
  /** Absolute. It is the folder itself outside git, and where the top is outside the server's roots. */
  top: string;
  /** The folder that was asked about, from `top`. */
  inner: string;
  /** At `top`. */
  git?: Git;
  /** The repository goes on above `top`. */
  isPart: boolean;
}

export async function openRepository(folder: string, context: Context): Promise<Repository> {
  if (!(await statNamed(folder)).isDirectory()) {
    throw new UserError(`${folder} is not a folder.`, "Name the repository, or a folder of it.");
  }
  const git = new Git(folder, context);
  const answer = await git.ask("rev-parse", "--show-toplevel", "--show-prefix").catch(nothingIfRefused);
  const [top = "", prefix = ""] = answer?.split("\n") ?? [];
  const alone = { top: folder, inner: "", isPart: false };
  if (!top) return alone;
  if (!prefix) return { ...alone, git };
  if (await git.ask("check-ignore", ".")) return alone;
  if (!(await isInRoots(top))) return { ...alone, git, isPart: true };
  return { top: resolve(top), inner: prefix.slice(0, -1), git: new Git(top, context), isPart: false };
}

/** A path from the top, as the caller names it. */
export function shown({ inner }: Repository, path: string): string {
  return inner === "" ? path : posix.relative(`/${inner}`, `/${path}`) || ".";
}

export interface Listing {
  /** Tracked and untracked. Some may be gone from the disk. */
  files: string[];
  untracked: string[];
}

export async function listFiles({ top, git }: Repository): Promise<Listing> {
  if (!git) return { files: await filesUnder(top, ""), untracked: [] };
  const listing: Listing = { files: [], untracked: [] };
  const flags = ["-z", "-t", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
  for (const entry of await git.paths("ls-files", ...flags)) {
    // Each entry starts with a letter for its state. A repository inside this one ends in a slash.
    const path = entry.slice(2, entry.endsWith("/") ? -1 : undefined);
    const isUntracked = entry.startsWith("?");
    if (isUntracked ? isOutput(path) : path.includes("node_modules/")) continue;
    listing.files.push(path);
    if (isUntracked) listing.untracked.push(path);
  }
  return listing;
}

async function filesUnder(top: string, folder: string): Promise<string[]> {
  const entries = await readdir(join(top, folder), { withFileTypes: true }).catch(() => []);
  const lists = entries.map((entry) => {
    const path = folder + entry.name;
    if (!entry.isDirectory()) return [path];
    return isOutput(`${path}/`) ? [] : filesUnder(top, `${path}/`);
  });
  return (await Promise.all(lists)).flat();
}
