export type Value = string | number | null;
/** A list stands after `in`, as in `where id in ?`. */
export type Parameter = Value | readonly (string | number)[];
export type Columns = Readonly<Record<string, "bigint" | "text">>;

/** The little in which SQLite and PostgreSQL differ. All other SQL is written once, for both. */
export interface Database {
  /** For messages. It never holds a password. */
  name: string;
  spelling: {
    generatedKey: string;
    /** Ends a table that is stored in the order of its key. */
    clustered: string;
    /** These columns of all rows as one JSON text, which is several times as quick to fetch as the rows. */
    asJson(columns: string): string;
    /** Follows a table's name. With no statistics, SQLite would rather read all of a repository's rows. */
    byIndex(name: string): string;
  };
  query<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]>;
  insert(table: string, columns: Columns, rows: readonly (readonly Value[])[]): Promise<void>;
  hasTable(name: string): Promise<boolean>;
  /** Starts a transaction, once no other holds the lock of that number. */
  begin(lock: number): Promise<void>;
  /** Gives freed space back, where the database does not by itself. */
  shrink?(): Promise<unknown>;
  close(): Promise<void>;
}

/** All of `work` is stored or none of it. */
export async function transaction<T>(database: Database, lock: number, work: () => Promise<T>): Promise<T> {
  try {
    await database.begin(lock);
    const result = await work();
    await database.query("commit");
    return result;
  } catch (error) {
    await database.query("rollback").catch(() => {});
    throw error;
  }
}

/** Text that both databases give back as it went in: with no NUL, and no half of a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");
}
