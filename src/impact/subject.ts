import { lstat } from "node:fs/promises";
import { isAbsolute, join, posix, relative } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";
import { readTextOrNothing } from "../system/files.ts";
import { isInRoots, real } from "../system/roots.ts";
import { type Change, changeIn } from "./change.ts";
import { isUnder } from "./kinds.ts";
import { listFiles, type Repository } from "./repository.ts";
import type { Material, Web } from "./web.ts";

/** More edited files than this are not compared with their old texts, which costs a compilation each. */
const MAX_COMPARED = 50;

export interface Question {
  /** Absolute. Tests under it are selected, and paths in the answer start from it. */
  folder: string;
  /** From the folder, or absolute. A folder stands for its files. Without a list, git is asked. */
  changedFiles?: readonly string[];
  base?: string;
  /** What `findChange` gave, in place of both. */
  change?: Change;
}

/** A repository's files and the change to them, with paths from its top. */
export interface Subject extends Material {
  changed: string[];
  /** Absent for a list. */
  change?: Change;
}

export async function subjectOf(question: Question, repository: Repository, context: Context): Promise<Subject> {
  const { top, inner, git } = repository;
  const { changedFiles, base } = question;
  if (changedFiles && base) {
    throw new UserError("Both a list of changed files and `base` were given.", "Give one of them.");
  }
  const listing = await listFiles(repository);
  const listed = listing.files;
  const change = question.change ?? (changedFiles ? undefined : await changeIn(repository, listing, { base }, context));
  const fromTop = (path: string): string => posix.join(inner, path);
  const { changed, deleted } = change
    ? { changed: change.files.map(fromTop), deleted: change.deleted.map(fromTop) }
    : await readList(changedFiles ?? [], listed, repository);
  const oldTexts = (await git?.textsAt(change?.base?.commit ?? "HEAD", deleted)) ?? new Map();
  const files = new Set([...listed, ...changed.filter((path) => !isUnder(path, ".."))]);
  return { top, files, changed, deleted: new Set(deleted), oldTexts, change };
}

async function readList(
  given: readonly string[],
  listed: readonly string[],
  { top, inner }: Repository,
): Promise<{ changed: string[]; deleted: string[] }> {
  const changed = new Set<string>();
  const deleted: string[] = [];
  for (const name of given.filter((one) => one.trim() !== "")) {
    if (name.includes("\0")) throw new UserError(`${JSON.stringify(name)} is not a path.`, "Name a file or folder.");
    const way = isAbsolute(name) ? relative(await real(top), await real(name)) : join(inner, forwardSlashes(name));
    const path = forwardSlashes(way).replace(/^\.\/?$|\/$/, "");
    const isOurs = !isUnder(path, "..") && (await isInRoots(join(top, path)));
    const facts = isOurs ? await lstat(join(top, path)).catch(() => undefined) : undefined;
    const inside = facts?.isDirectory() ? listed.filter((file) => isUnder(file, path)) : [];
    for (const file of inside.length > 0 ? inside : [path]) changed.add(file);
    if (isOurs && !facts) deleted.push(path);
  }
  return { changed: [...changed], deleted };
}

/** The edited files whose code runs as it did at the base. */
export async function editedInTypesAlone(subject: Subject, web: Web, { git }: Repository): Promise<Set<string>> {
  const commit = subject.change?.base?.commit;
  const alike = new Set<string>();
  for (const { links, scanned } of web.parts) {
    const paths = subject.changed.filter(
      (path) => scanned.has(path) && !web.tests.has(path) && links.types?.mayHave(path),
    );
    if (!git || !commit || paths.length > MAX_COMPARED) continue;
    for (const [path, before] of await git.textsAt(commit, paths)) {
      const after = await readTextOrNothing(join(subject.top, path));
      if (after !== undefined && (await links.types?.differAlone(path, before, after))) alike.add(path);
    }
  }
  return alike;
}
