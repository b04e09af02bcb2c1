import { join } from "node:path";
import { applicationData, bearer, type Client, TOKEN_VARIABLE } from "../client.ts";
import { json } from "../json.ts";

const TOKEN = { type: "promptString", id: "testloop-token", description: TOKEN_VARIABLE, password: true };

export const vscode: Client = {
  id: "vscode",
  title: "VS Code",
  syntax: json,
  key: "servers",
  projectFile: join(".vscode", "mcp.json"),
  userFile: (machine) => join(applicationData(machine), "Code", "User", "mcp.json"),
  stdio: (launch) => ({ entry: { type: "stdio", ...launch } }),
  http: (endpoint) => ({
    entry: { type: "http", url: endpoint.url, ...bearer(endpoint, `input:${TOKEN.id}`) },
    input: endpoint.hasToken ? TOKEN : undefined,
  }),
  next: 'Start the server from "MCP: List Servers" in VS Code.',
};
