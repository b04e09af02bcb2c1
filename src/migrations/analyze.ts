import { basename } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { statNamed } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { addedOrChanged, treeAt } from "./base.ts";
import type { Migration } from "./change.ts";
import { explain, type Finding } from "./findings.ts";
import { judge } from "./rules.ts";
import { Schema } from "./schema.ts";
import { Shelf } from "./shelf.ts";
import { MIGRATION_TOOLS } from "./tools/index.ts";
import { type Tree, treeOnDisk } from "./tree.ts";

export interface Analysis {
  /** The files that were judged, and what was found in them. Both have the latest migration first. */
  files: string[];
  findings: Finding[];
  /** How many files of migrations there are, judged or not. */
  total: number;
}

/** Judges the migrations under `folder`: all of them, or those added or changed since the revision `base`. */
export async function analyzeMigrations(folder: string, base: string | undefined, context: Context): Promise<Analysis> {
  if (!(await statNamed(folder)).isDirectory()) {
    throw new UserError(`${folder} is not a folder.`, "Name the repository, or a folder that holds migrations.");
  }
  const git = new Git(folder, context);
  const commit = base === undefined ? undefined : await git.commit(base);
  const tree = await treeOnDisk(folder, basename(folder), context.signal);
  const all = await migrationsIn(tree, context);
  const earlier = commit === undefined ? undefined : await treeAt(commit, git, tree);
  const before = earlier && (await migrationsIn(earlier, context));
  const counted = before ? addedOrChanged(all, before) : new Set(all);
  const { results } = replay(all, counted, before && replay(before, new Set()).schemas);
  const submodules = earlier?.changedSubmodules.filter((path) => all.some(({ file }) => file.startsWith(`${path}/`)));
  const unlisted = [
    ...tree.unlisted.map((path) => unreadFolder(path, "This folder cannot be opened, and may hold migrations.")),
    ...(submodules ?? []).map((path) =>
      unreadFolder(path, "This submodule changed, and its migrations need a base of their own."),
    ),
  ];
  return {
    files: filesOf([...counted].reverse()),
    findings: [...results.reverse().flat(), ...unlisted],
    total: filesOf(all).length,
  };
}

function unreadFolder(file: string, why: string): Finding {
  return { file, line: 1, ...explain({ kind: "unread", why }) };
}

function filesOf(migrations: readonly Migration[]): string[] {
  return [...new Set(migrations.flatMap(({ file, scripts = [] }) => [file, ...scripts]))];
}

async function migrationsIn(tree: Tree, { signal }: Context): Promise<Migration[]> {
  const shelf = new Shelf(tree);
  const found = [];
  for (const tool of MIGRATION_TOOLS) {
    signal.throwIfAborted();
    found.push(await tool(shelf));
  }
  return found.flat();
}

/** With `released`, the databases at the base, what a counted migration adds to them stays new for those after it. */
function replay(
  migrations: readonly Migration[],
  counted: ReadonlySet<Migration>,
  released?: readonly Schema[],
): { results: Finding[][]; schemas: Schema[] } {
  const schemas = new Map<string, Schema>();
  const results = [];
  for (const migration of migrations) {
    const schema = schemas.get(migration.history) ?? new Schema();
    schemas.set(migration.history, schema);
    const findings = judge(migration, schema);
    if (counted.has(migration)) results.push(findings);
    schema.release(released);
  }
  return { results, schemas: [...schemas.values()] };
}
