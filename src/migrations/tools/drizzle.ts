import { posix } from "node:path";
import { inTurn, type MigrationTool } from "../shelf.ts";
import { dialectNamed } from "../sql/dialect.ts";

export const drizzle: MigrationTool = async (shelf) => {
  const journalOf = (file: string): string => posix.join(posix.dirname(file), "meta/_journal.json");
  const files = await shelf.take((file) => file.endsWith(".sql") && shelf.has(journalOf(file)));
  return inTurn(files, async (file) => {
    const dialect = dialectNamed(/"dialect": *"(\w+)"/.exec(await shelf.tree.head(journalOf(file)))?.[1]);
    return shelf.migration(file, undefined, (text) => shelf.sql(text, { dialect }));
  });
};
