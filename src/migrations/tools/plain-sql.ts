import { posix } from "node:path";
import { inTurn, type MigrationTool } from "../shelf.ts";
import { sectioned } from "./sections.ts";

const IN_FOLDER = /(?:^|\/)(?:[\w-]{1,40}[_.-])?(?:migrations?|migrate|evolutions)\//i;
const WAY_BACK =
  /(?:^|[/.])(?:down|undo|rollback|revert|downgrade)s?(?:\/|\.(?:[^/]*\.)?sql$)|[_-](?:down|undo|rollback)\.sql$/i;

/** The markers of sql-migrate, node-pg-migrate, Play, tern and MyBatis. */
export const markedSql = sectioned(
  /^(?:--[ \t]*\+migrate[ \t]+up\b|--[ \t]*up migration[ \t]*$|(?:#|--)[ -]*!Ups\b)/i,
  /^(?:--[ \t]*\+migrate[ \t]+down\b|--[ \t]*down migration[ \t]*$|(?:#|--)[ -]*!Downs\b|---- create above \/ drop below ----|--[ \t]*\/\/[ \t]*@UNDO)/i,
  /(?:^|\/)\d[^/]*(?<!\.down)\.sql$/i,
);

/** SQL in a folder of migrations, as sqlx, Supabase, Atlas and home-made runners keep it. */
export const plainSql: MigrationTool = async (shelf) => {
  const isMigration = (file: string): boolean =>
    IN_FOLDER.test(file) || (/^migrations?$/i.test(shelf.tree.name) && /^\d/.test(posix.basename(file)));
  const files = await shelf.take((file) => /\.sql$/i.test(file) && isMigration(file) && !WAY_BACK.test(file));
  return inTurn(files, (file) => shelf.migration(file));
};
