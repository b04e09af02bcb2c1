import { readFileSync } from "node:fs";
import type { Tool as ListedTool } from "@modelcontextprotocol/server";
import { assetPath } from "../system/assets.ts";

let listed: ListedTool[] | undefined;

/** What `describeTool` said of each tool when the package was built. */
export function listTools(): ListedTool[] {
  listed ??= JSON.parse(readFileSync(assetPath("mcp/tools.json"), "utf8")) as ListedTool[];
  return listed;
}
