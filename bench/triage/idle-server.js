// Reads each request and does nothing with it: the least time that any server on the SDK can take.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const mcp = new McpServer({ name: "idle", version: "1" });
mcp.server.registerCapabilities({ tools: {} });
mcp.server.setRequestHandler("tools/list", () => ({ tools: [] }));
mcp.server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: "" }] }));
await mcp.connect(new StdioServerTransport());
