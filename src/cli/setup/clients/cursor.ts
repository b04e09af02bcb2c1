import { join } from "node:path";
import { bearer, type Client, TOKEN_VARIABLE } from "../client.ts";
import { json } from "../json.ts";

const FILE = join(".cursor", "mcp.json");

export const cursor: Client = {
  id: "cursor",
  title: "Cursor",
  syntax: json,
  key: "mcpServers",
  projectFile: FILE,
  userFile: ({ home }) => join(home, FILE),
  stdio: (launch) => ({ entry: { ...launch } }),
  http: (endpoint) => ({ entry: { url: endpoint.url, ...bearer(endpoint, `env:${TOKEN_VARIABLE}`) } }),
  next: "Turn the server on in Cursor's MCP settings.",
};
