import { posix } from "node:path";
import { UserError } from "../model/errors.ts";
import { at, type Change, type Migration, unread } from "./change.ts";
import { readSql, type SqlOptions } from "./sql/read.ts";
import type { Routines } from "./sql/script.ts";
import type { Tree } from "./tree.ts";

/** Takes its own files from the shelf, and returns their migrations in the order that they run. */
export type MigrationTool = (shelf: Shelf) => Promise<Migration[]>;

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** The files that no tool has taken yet. */
export class Shelf {
  readonly tree: Tree;
  private readonly all: ReadonlySet<string>;
  private readonly taken = new Set<string>();
  private readonly heads = new Map<string, string>();
  private readonly routines: Routines = new Map();

  constructor(tree: Tree) {
    this.tree = tree;
    this.all = new Set(tree.paths);
  }

  has(path: string): boolean {
    return this.all.has(path);
  }

  claim(path: string): void {
    this.taken.add(path);
  }

  /** Takes the files whose path matches, and whose text starts as `head` says. */
  async take(path: RegExp | ((path: string) => boolean), head?: RegExp): Promise<string[]> {
    const found = [];
    for (const file of this.tree.paths) {
      if (this.taken.has(file) || !(path instanceof RegExp ? path.test(file) : path(file))) continue;
      if (!head || head.test(await this.head(file))) found.push(file);
    }
    for (const file of found) this.claim(file);
    return found.sort(naturalOrder);
  }

  sql(text: string, options: SqlOptions = {}): Change[] {
    return readSql(text, { ...options, routines: this.routines });
  }

  /** A file that is one migration. One that cannot be opened is reported as unread. */
  async migration(
    file: string,
    history = posix.dirname(file),
    read: (text: string) => Change[] | Promise<Change[]> = (text) => this.sql(text),
  ): Promise<Migration> {
    try {
      const text = await this.tree.text(file);
      return { file, history, content: text.replaceAll("\r\n", "\n"), changes: await read(text) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { file, history, content: "", changes: at(1, [unread(error.message)]) };
    }
  }

  private async head(path: string): Promise<string> {
    const head = this.heads.get(path) ?? (await this.tree.head(path));
    // Only SQL files are asked about by several tools.
    if (/\.sql$/i.test(path)) this.heads.set(path, head);
    return head;
  }
}

/** Reads files one after another, since a later one may use what an earlier one defines. */
export async function inTurn(
  files: readonly string[],
  read: (file: string) => Promise<Migration>,
): Promise<Migration[]> {
  const migrations = [];
  for (const file of files) migrations.push(await read(file));
  return migrations;
}

/** The history of a tool that gives each migration a folder. */
export function grandparent(file: string): string {
  return posix.dirname(posix.dirname(file));
}
