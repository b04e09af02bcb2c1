import { type Client, isTable, type Machine, SERVER_NAME, type Table } from "./client.ts";

export interface Server {
  name: string;
  entry: Table;
}

export function serversIn(table: unknown): Server[] {
  if (!isTable(table)) return [];
  return Object.entries(table).map(([name, entry]) => ({ name, entry: isTable(entry) ? entry : {} }));
}

/** The servers that a client would find in one of its files, for this project. */
export function serversFor(client: Client, document: Table, machine: Machine): Server[] {
  return [...serversIn(document[client.key]), ...serversIn(client.moreServers?.(document, machine))];
}

/** By its name, or by the program that it starts. An argument may also be a folder that has our name. */
export function isOurs({ name, entry: { command, args } }: Server): boolean {
  if (name === SERVER_NAME || name === `${SERVER_NAME}-mcp`) return true;
  if (/(?:^|[\\/])testloop-mcp(?:\.\w+)?$/.test(String(command))) return true;
  return Array.isArray(args) && args.some((word) => /^testloop-mcp$|[\\/]testloop-mcp\.js$/.test(String(word)));
}
