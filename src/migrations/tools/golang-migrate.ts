import { inTurn, type MigrationTool } from "../shelf.ts";

export const golangMigrate: MigrationTool = async (shelf) =>
  inTurn(await shelf.take(/(?:^|\/)\d[^/]*\.up\.sql$/i), (file) => shelf.migration(file));
