import { grandparent, inTurn, type MigrationTool } from "../shelf.ts";

export const diesel: MigrationTool = async (shelf) =>
  inTurn(await shelf.take(/(?:^|\/)up\.sql$/i), (file) => shelf.migration(file, grandparent(file)));
