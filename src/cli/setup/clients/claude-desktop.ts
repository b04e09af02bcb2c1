import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { applicationData, type Client } from "../client.ts";
import { json } from "../json.ts";

export const claudeDesktop: Client = {
  id: "claude-desktop",
  title: "Claude Desktop",
  syntax: json,
  key: "mcpServers",
  userFile: (machine) => join(applicationData(machine), "Claude", "claude_desktop_config.json"),
  // No shell starts it, so it needs the values themselves. Only paths are copied: other values may hold secrets.
  stdio(launch, variables, { env }) {
    const paths = variables.filter((name) => isAbsolute(env[name] ?? "") && existsSync(env[name] ?? ""));
    return { entry: { ...launch, env: Object.fromEntries(["PATH", ...paths].map((name) => [name, env[name] ?? ""])) } };
  },
  next: "Quit Claude Desktop and start it again.",
};
