import { Console } from "node:console";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Plugins } from "../model/context.ts";
import { createServer } from "./server.ts";

/** Logs arrive as arguments, so one message may be large. Larger logs go by `path`. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
/** How long cancelled calls may take to wind up once the client has gone. */
const GRACE_MS = 1000;

export function serveOverStdio(plugins: Plugins): void {
  // Standard output belongs to the protocol, whatever a library decides to log.
  globalThis.console = new Console(process.stderr);
  // Exiting ends our children and removes our scratch folders, whatever a call is still waiting for.
  process.stdin.once("end", () => setTimeout(() => process.exit(0), GRACE_MS).unref());
  serveStdio(() => createServer(plugins, process.cwd()), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES }),
    onerror: (error) => process.stderr.write(`testloop-mcp: ${error.message}\n`),
  });
}
