import { posix } from "node:path";
import { grandparent, inTurn, type MigrationTool } from "../shelf.ts";
import { dialectNamed } from "../sql/dialect.ts";

export const prisma: MigrationTool = async (shelf) =>
  inTurn(await shelf.take(/(?:^|\/)migration\.sql$/), async (file) => {
    const history = grandparent(file);
    const lock = await shelf.tree.head(posix.join(history, "migration_lock.toml"));
    const dialect = dialectNamed(/^provider *= *"(\w+)"/m.exec(lock)?.[1]);
    return shelf.migration(file, history, (text) => shelf.sql(text, { dialect }));
  });
