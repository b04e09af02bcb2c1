import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { type CallToolResult, McpServer, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Context, Plugins } from "../model/context.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { clip } from "../model/text.ts";
import { VERSION } from "../system/version.ts";
import type { Tool } from "../tools/tool.ts";
import { listTools } from "./listing.ts";
import { reportProgress } from "./progress.ts";
import { getPrompt, listPrompts } from "./prompts.ts";

const INSTRUCTIONS = `testloop closes the test loop with evidence: a generated test has been run, and a verdict names its reasons. Use absolute paths.
- To raise coverage: run_tests with coverage: true, then parse_coverage on its coverage_report, then generate_tests for the files in test_tasks, then run_tests again.
- When tests fail: run_tests (or parse_results for a log or report that you have), then fix_suggestions with its failures; verify: true finds a patch and runs it.
- To decide whether a red run may ship: triage_run, with verify: true to rerun each failure with and without the change.
Failing tests are a result, not an error. Large answers are cut: omitted counts what was cut, and full_result is a file with the whole.`;

const MAX_ERROR_CHARACTERS = 4000;

export function createServer(plugins: Plugins, cwd: string): McpServer {
  const mcp = new McpServer({ name: "testloop", version: VERSION }, { instructions: INSTRUCTIONS });
  // Our own handlers, because `invoke` checks the arguments for both faces and clients need plainer schemas.
  mcp.server.registerCapabilities({ tools: {}, prompts: {} });
  mcp.server.setRequestHandler("prompts/list", () => ({ prompts: listPrompts() }));
  mcp.server.setRequestHandler("prompts/get", ({ params }) => getPrompt(params.name, params.arguments));
  mcp.server.setRequestHandler("tools/list", () => ({ tools: listTools() }));
  mcp.server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const { TOOLS } = await import("../tools/index.ts");
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${clip(params.name, 100)}`);
    const progress = reportProgress(mcpReq);
    try {
      return await call(tool, params.arguments, { signal: mcpReq.signal, progress: progress.say, cwd, plugins });
    } finally {
      progress.stop();
    }
  });
  return mcp;
}

async function call(tool: Tool, given: unknown, caller: Omit<Context, "deadline">): Promise<CallToolResult> {
  try {
    const { invoke } = await import("../tools/invoke.ts");
    const { args, result } = await invoke(tool, given, caller);
    const text = tool.twin?.(result, args) ?? JSON.stringify(result);
    return {
      content: [{ type: "text", text }, ...(await imageBlocks(tool.image?.(result)))],
      structuredContent: result,
    };
  } catch (error) {
    const expected = error instanceof UserError || caller.signal.aborted;
    if (!expected) process.stderr.write(`${error instanceof Error ? error.stack : error}\n`);
    const text = expected ? messageOf(error) : `${tool.name} failed through a fault in testloop: ${messageOf(error)}`;
    return { isError: true, content: [{ type: "text", text: clip(text, MAX_ERROR_CHARACTERS) }] };
  }
}

async function imageBlocks(path: string | undefined): Promise<CallToolResult["content"]> {
  if (path === undefined) return [];
  return [{ type: "image", mimeType: `image/${extname(path).slice(1)}`, data: await readFile(path, "base64") }];
}
