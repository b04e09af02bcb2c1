import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import type * as Driver from "@photostructure/sqlite";
import { messageOf, UserError } from "../model/errors.ts";
import { batches } from "../model/lists.ts";
import type { Limits } from "../system/process.ts";
import type { Database, Parameter } from "./database.ts";

const LONGEST_WAIT_MS = 120_000;
const ROWS_PER_STATEMENT = 200;
const BUSY = /database (?:table )?is locked/;
const DAMAGED = /not a database|malformed/;

export async function openSqlite(path: string, isWriter: boolean, limits: Limits): Promise<Database> {
  // The driver's ES module finds its binary by reading the call stack, which a bundle confuses.
  const { DatabaseSync } = createRequire(import.meta.url)("@photostructure/sqlite") as typeof Driver;

  /** The driver would wait for a lock with the whole process stopped, so we do the waiting. */
  const patiently = async <T>(work: () => T): Promise<T> => {
    const until = Math.min(limits.deadline, Date.now() + LONGEST_WAIT_MS);
    for (;;) {
      try {
        return work();
      } catch (error) {
        if (!BUSY.test(messageOf(error)) || Date.now() > until) throw explained(path, error);
        await setTimeout(2 + Math.random() * 20, undefined, { signal: limits.signal });
      }
    }
  };
  // Even a reader must be able to undo what a killed writer left. A file that it may not write is opened for reading.
  const connection = await patiently(() => new DatabaseSync(path));
  // The journal stays the default one. A write-ahead log would keep the latest runs in a second file, which a CI cache
  // may miss: the driver closes a file only once its statements have been collected as garbage.
  const settings = `pragma query_only = ${!isWriter}; pragma synchronous = normal; pragma cache_size = -32000`;
  await patiently(() => connection.exec(settings)).catch((error: unknown) => {
    connection.close();
    throw error;
  });
  const query = <Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]> =>
    patiently(() => {
      const values = parameters.map((one) => (typeof one === "object" && one ? JSON.stringify(one) : one));
      return connection.prepare(sql.replaceAll(" in ?", " in (select value from json_each(?))")).all(...values);
    });

  return {
    name: path,
    spelling: {
      generatedKey: "integer primary key",
      clustered: "without rowid",
      asJson: (columns) => `json_group_array(json_array(${columns}))`,
      byIndex: (name) => `indexed by ${name}`,
    },
    query,
    insert: (table, columns, rows) =>
      patiently(() => {
        const names = Object.keys(columns);
        const row = `(${names.map(() => "?")})`;
        const prepare = (size: number): Driver.StatementSyncInstance =>
          connection.prepare(`insert into ${table} (${names}) values ${Array(size).fill(row)}`);
        let full: Driver.StatementSyncInstance | undefined;
        for (const batch of batches(rows, ROWS_PER_STATEMENT)) {
          if (batch.length === ROWS_PER_STATEMENT) full ??= prepare(batch.length);
          const statement = full && batch.length === ROWS_PER_STATEMENT ? full : prepare(batch.length);
          statement.run(...([] as (typeof batch)[number]).concat(...batch));
        }
      }),
    hasTable: async (name) => (await query("select 1 from sqlite_master where name = ?", name)).length > 0,
    async begin() {
      await query("begin immediate");
    },
    shrink: () => query("vacuum"),
    close: async () => connection.close(),
  };
}

function explained(path: string, error: unknown): UserError {
  const cause = messageOf(error);
  if (BUSY.test(cause)) return new UserError(`${path} stayed locked by another process.`, "Try again when it is done.");
  if (DAMAGED.test(cause)) {
    return new UserError(`${path} is damaged, or is no SQLite file.`, "Move it away, or restore a good copy.");
  }
  return new UserError(`${path} cannot be used: ${cause}.`);
}
