export interface Column {
  name: string;
  /** NOT NULL, and nothing fills it when an INSERT leaves it out. */
  required?: boolean;
  /** The database computes it, so nobody copies it. */
  computed?: boolean;
}

/** What a statement does, whatever its dialect or tool. `unlessExists` marks a creation that may do nothing. */
export type Effect =
  | { kind: "create-table"; table: string; columns?: Column[]; unlessExists?: boolean; temporary?: boolean }
  | { kind: "create-schema"; schema: string; unlessExists?: boolean }
  | { kind: "add-column"; table: string; column: Column; unlessExists?: boolean }
  /** Rows go from one table to another. With no `columns`, whole rows do. */
  | { kind: "copy"; table: string; from: string; columns?: string[] }
  | { kind: "drop-schema"; schema: string }
  | { kind: "drop-table" | "truncate" | "delete"; table: string }
  | { kind: "drop-column" | "retype" | "modify" | "set-not-null"; table: string; column: string }
  | { kind: "rename-table"; table: string; to: string }
  | { kind: "rename-column"; table: string; column: string; to: string }
  /** `malformed`: the text is not SQL as it was read, which another dialect's reading may mend. */
  | { kind: "unread"; why: string; malformed?: boolean };

/** `file` is given where it is not the migration's own. */
export type Change = Effect & { line: number; file?: string };

/** What a tool applies as one step: a file, or a Liquibase changeSet. */
export interface Migration {
  file: string;
  /** Tells the migrations of one file apart. */
  id?: string;
  /** Other files that it runs. */
  scripts?: string[];
  /** Migrations of one history apply, in order, to one database. */
  history: string;
  /** Differs between two revisions when the migration was edited. */
  content: string;
  /** It runs again, so what it creates if missing may be there from an earlier release. */
  repeats?: boolean;
  changes: Change[];
}

/** Stands for a part of a name or statement that is known only when the migration runs. */
export const HOLE = "${…}";

export function unread(why: string): Effect {
  return { kind: "unread", why };
}

export function at(line: number, effects: readonly Effect[]): Change[] {
  return effects.map((effect) => ({ ...effect, line }));
}

export function qualified(schema: string | undefined, name: string): string {
  return schema ? `${schema}.${name}` : name;
}

/** The name that `table` has after a rename to `to`, which stays in the same schema unless it names one. */
export function renamed(table: string, to: string): string {
  return to.includes(".") ? to : table.slice(0, table.lastIndexOf(".") + 1) + to;
}
