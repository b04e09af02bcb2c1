import type { Git } from "../system/git.ts";
import type { Migration } from "./change.ts";
import type { Tree } from "./tree.ts";

/** Names a migration whatever folder its history is kept in, so that moving the folder adds nothing to a release. */
function lastingName(file: string): string {
  return file
    .split("/")
    .slice(/(?:^|\/)(?:up|migration)\.sql$/.test(file) ? -2 : -1)
    .join("/");
}

const MAY_MIGRATE = /\.sql$|(?:migrat|changelog|liquibase|alembic|versions|\bdb\b)/i;

/** The project at `commit`. A file that has not changed is read from disk. */
export async function treeAt(commit: string, git: Git, now: Tree): Promise<Tree & { changedSubmodules: string[] }> {
  const changed = new Set(await git.changedSince(commit));
  const onDisk = new Set(now.paths);
  const listed = await git.filesAt(commit);
  // A submodule is listed as a file, and is a folder on disk.
  const folders = new Set(
    now.paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const submodules = listed.filter((path) => folders.has(path));
  const paths = [
    ...listed.filter((path) => onDisk.has(path) || (changed.has(path) && !folders.has(path) && MAY_MIGRATE.test(path))),
    ...now.paths.filter((path) => submodules.some((folder) => path.startsWith(`${folder}/`))),
  ];
  const known = new Set(paths);
  const texts = new Map<string, Promise<string>>();
  const text = (path: string): Promise<string> => {
    if (!changed.has(path)) return now.text(path);
    if (!texts.has(path)) texts.set(path, git.textAt(commit, path));
    return texts.get(path) as Promise<string>;
  };
  const head = async (path: string): Promise<string> => {
    if (!known.has(path)) return "";
    return onDisk.has(path) ? now.head(path) : text(path).catch(() => "");
  };
  return { name: now.name, paths, text, head, changedSubmodules: submodules.filter((path) => changed.has(path)) };
}

/** The migrations of `now` that are not among `before` as they are. */
export function addedOrChanged(now: readonly Migration[], before: readonly Migration[]): Set<Migration> {
  const present = new Set(now.map(({ file }) => file));
  const identity = (file: string, { id, content }: Migration): string => `${file}\0${id}\0${content}`;
  const kept = new Set(before.map((old) => identity(old.file, old)));
  const moved = new Set(
    before.filter(({ file }) => !present.has(file)).map((old) => identity(lastingName(old.file), old)),
  );
  return new Set(
    now.filter((one) => !kept.has(identity(one.file, one)) && !moved.has(identity(lastingName(one.file), one))),
  );
}
