import { readdir } from "node:fs/promises";
import { join, posix, resolve } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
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
  const answer = await git.ask("rev-parse", "--show-toplevel", "--show-prefix").catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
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

export async function untrackedFiles(git: Git): Promise<string[]> {
  const paths = await git.paths("ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules");
  return paths.filter((path) => !isOutput(path)).map((path) => path.replace(/\/$/, ""));
}

/** Tracked and untracked files. Some may be gone from the disk. */
export async function listFiles({ top, git }: Repository): Promise<string[]> {
  if (!git) return filesUnder(top, "");
  const [tracked, untracked] = await Promise.all([git.paths("ls-files", "-z"), untrackedFiles(git)]);
  return [...tracked.filter((path) => !path.includes("node_modules/")), ...untracked];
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
