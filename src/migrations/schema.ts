import { HOLE } from "./change.ts";

export interface ColumnState {
  name: string;
  /** The old code cannot know it. */
  isNew: boolean;
  required?: boolean;
  computed?: boolean;
}

export interface Table {
  isNew: boolean;
  /** By `keyOf` their names. */
  columns: Map<string, ColumnState>;
  /** Whether `columns` is all of them. */
  complete: boolean;
  /** The tables whose rows it was given, each with the columns that arrived, where not all did. */
  holds: Map<Table, string[] | undefined>;
}

/** Names compare without letter case and without the default schema. */
export function keyOf(name: string): string {
  return name.toLowerCase().replace(/^(?:public|dbo|main)\./, "");
}

/** Two names that are built at run time may differ though they read the same. */
export function isFixed(name: string): boolean {
  return !name.includes(HOLE);
}

/** What the migrations so far have shown of one database. */
export class Schema {
  readonly tables = new Map<string, Table>();
  /** Whether each schema that a migration created is new to the old code. */
  readonly schemas = new Map<string, boolean>();
  readonly dropped = new Set<string>();
  /** An earlier migration created tables, so one that is not listed is taken not to exist. */
  hasHistory = false;

  /** A table that no migration created is taken to be older than all of them. */
  table(name: string): Table {
    const table = this.tables.get(keyOf(name)) ?? {
      isNew: /^(?:[#@]|pg_temp\.)/i.test(name),
      columns: new Map(),
      complete: false,
      holds: new Map(),
    };
    if (isFixed(name)) this.tables.set(keyOf(name), table);
    return table;
  }

  remove(name: string): void {
    this.tables.delete(keyOf(name));
    this.dropped.add(keyOf(name));
  }

  /** Makes tables and columns known to the old code: all of them, or those that `released` has. */
  release(released?: readonly Schema[]): void {
    for (const name of this.schemas.keys()) {
      if (!released || released.some(({ schemas }) => schemas.has(name))) this.schemas.set(name, false);
    }
    for (const [key, table] of this.tables) {
      const earlier = released?.flatMap((schema) => schema.tables.get(key) ?? []);
      this.hasHistory ||= table.complete;
      if (earlier?.length === 0) continue;
      table.isNew = false;
      table.holds.clear();
      for (const [name, column] of table.columns) {
        if (!earlier || earlier.some(({ columns }) => columns.has(name))) column.isNew = false;
      }
    }
  }
}
