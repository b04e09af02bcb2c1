import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { languageOf } from "../model/language.ts";
import type { Git } from "../system/git.ts";
import { type Base, branchesOf, defaultBase, givenBase } from "./base.ts";
import { reportsAmong } from "./reports.ts";
import { type Listing, listFiles, openRepository, type Repository, shown } from "./repository.ts";

/** What differs between a base and the work tree. Paths are from the folder; its neighbours' start with "..". */
export interface Change {
  /** Absent where the change is not known. */
  base?: Base;
  /** Why it is not known, and the way out, in whole sentences. */
  unknown?: string;
  head?: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** A tracked file differs from HEAD, or a source file is untracked. */
  isDirty: boolean;
  /** Added, edited, deleted and untracked files, and both names of a moved one. Empty where the change is not known. */
  files: string[];
  /** Those of `files` that are gone, old names included. */
  deleted: string[];
}

export interface ChangeOptions {
  /** The user's revision. */
  base?: string;
  /** The id of the last commit before `head` whose tests passed. It is asked only where nothing else gives a base. */
  lastGreen?(head: string): Promise<string | undefined>;
  /** Whether an untracked file is no part of the change, such as a report of the run that is being judged. */
  leaveOut?(path: string): boolean;
}

/** Chooses the base, and lists what changed since. Throws only for a folder or a given `base` that does not exist. */
export async function findChange(folder: string, options: ChangeOptions, context: Context): Promise<Change> {
  const repository = await openRepository(folder, context);
  return changeIn(repository, await listFiles(repository), options, context);
}

export async function changeIn(
  repository: Repository,
  listing: Listing,
  options: ChangeOptions,
  context: Context,
): Promise<Change> {
  const { git, top } = repository;
  const none = { isDirty: false, files: [], deleted: [] };
  if (!git) {
    const why = `git tracks nothing in ${top}.`;
    if (options.base) throw new UserError(why, "Name a folder of a git clone, or leave `base` out.");
    return { ...none, unknown: why };
  }
  const branches = await branchesOf(git);
  const current = branches.find(({ isCurrent }) => isCurrent);
  const branch = current?.ref.replace("refs/heads/", "");
  const head = current?.commit ?? (await git.ask("rev-parse", "--verify", "--quiet", "HEAD"));
  if (!head) return { ...none, unknown: "The repository has no commit yet." };
  const unnamed = listing.untracked.filter((path) => !options.leaveOut?.(shown(repository, path)));
  const reports = await reportsAmong(unnamed, top, context);
  const untracked = unnamed.filter((path) => !reports.has(path));
  const edits = await differences(git, head, repository);
  // A report or a log that CI left must not make a commit its own base.
  const isDirty = edits.size > 0 || untracked.some((path) => languageOf(path, context.plugins.languages));
  const standing = { git, head, branches, hasEdits: isDirty };
  const base = await (options.base ? givenBase(options.base, standing) : defaultBase(standing, options.lastGreen));
  if (typeof base === "string") return { ...none, head, branch, isDirty, unknown: base };
  const statuses = base.commit === head ? edits : await differences(git, base.commit, repository);
  for (const path of untracked) statuses.set(path, "A");
  const files = [...statuses.keys()].sort();
  const named = (paths: string[]): string[] => paths.map((path) => shown(repository, path));
  const deleted = named(files.filter((path) => statuses.get(path) === "D"));
  return { base, head, branch, isDirty, files: named(files), deleted };
}

/** git's letter for each tracked file that differs. ".." stands for all that changed where we may not look. */
async function differences(git: Git, commit: string, { isPart }: Repository): Promise<Map<string, string>> {
  const diff = ["diff", "-z", "--name-status", "--no-renames", "--no-ext-diff"];
  const fields = await git.paths(...diff, "--relative", commit, "--");
  const statuses = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 2) statuses.set(fields[at + 1] ?? "", fields[at] ?? "");
  if (isPart && (await git.paths(...diff, "--no-relative", commit, "--")).length > fields.length)
    statuses.set("..", "M");
  return statuses;
}
