import { judge } from "../../src/migrations/rules.ts";
import { Schema } from "../../src/migrations/schema.ts";
import { readSql } from "../../src/migrations/sql/read.ts";

/** The operations that the last script is reported for, after the others have run. */
export function operations(...scripts) {
  const schema = new Schema();
  const routines = new Map();
  const results = scripts.map((sql) => {
    schema.release();
    return judge({ file: "V1.sql", history: ".", content: sql, changes: readSql(sql, { routines }) }, schema);
  });
  return results.at(-1).map(({ operation }) => operation);
}
