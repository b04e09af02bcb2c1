import { join } from "node:path";
import { forwardSlashes } from "../../../model/text.ts";
import { bearer, type Client, isTable, TOKEN_VARIABLE } from "../client.ts";
import { json } from "../json.ts";

/** Claude Code passes its whole environment on, and waits for hours. */
export const claude: Client = {
  id: "claude",
  title: "Claude Code",
  syntax: json,
  key: "mcpServers",
  projectFile: ".mcp.json",
  userFile: ({ env, home }) => join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
  stdio: (launch) => ({ entry: { ...launch } }),
  http: (endpoint) => ({ entry: { type: "http", url: endpoint.url, ...bearer(endpoint, TOKEN_VARIABLE) } }),
  // `claude mcp add` files a server under the project's folder.
  moreServers({ projects }, { cwd }) {
    const own = isTable(projects) ? (projects[cwd] ?? projects[forwardSlashes(cwd)]) : undefined;
    return isTable(own) ? own.mcpServers : undefined;
  },
  review: ({ url, type }) =>
    url && !type ? [{ level: "error", text: 'Claude Code reads a url only beside "type": "http".' }] : [],
  next: "Start Claude Code again, and approve the server if it asks.",
};
