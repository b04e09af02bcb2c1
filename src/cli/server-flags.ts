import { parseArgs } from "node:util";
import type { Plugins } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import { printable } from "../render/printable.ts";
import { VERSION } from "../system/version.ts";
import { type Terminal, write } from "./terminal.ts";

const DEFAULT_ADDR = "127.0.0.1:8080";

const HELP = `Usage: testloop-mcp [options]

Serves testloop's tools to an MCP client, which starts this program itself or reaches it over HTTP.
At a terminal, use \`testloop\`.

Options:
  --transport NAME   stdio (the default) or http
  -V, --version      Print the version
  -h, --help         Print this help

With --transport http:
  --addr HOST:PORT   Where to serve /mcp and /healthz (default: ${DEFAULT_ADDR})
  --root DIR         A folder that paths must stay inside; repeat for more (default: the working folder)
  --stateless        Keep no sessions
  --allow-host NAME  Another name by which clients reach the server; repeat for more
  TESTLOOP_TOKEN     In the environment: the bearer token to demand. Without it, only loopback is served

Setting up a client (\`testloop init CLIENT\` writes the entry):
  --print-config CLIENT  Print the entry for codex, codex-http, claude, claude-desktop, cursor, vscode or all
  --config-command PATH  The program that it names (default: this installation)
  --config-http-url URL  The running server that it names instead
  --check-config PATH    Check the servers in a client's file, or with - in standard input
  --doctor-config        Show what each client's files say of testloop
`;

const SETUP_OPTIONS = {
  "print-config": { type: "string" },
  "config-command": { type: "string" },
  "config-http-url": { type: "string" },
  "check-config": { type: "string" },
  "doctor-config": { type: "boolean" },
} as const;

const HTTP_OPTIONS = {
  addr: { type: "string" },
  root: { type: "string", multiple: true },
  stateless: { type: "boolean" },
  "allow-host": { type: "string", multiple: true },
} as const;

export interface HttpFlags {
  addr: string;
  roots: string[];
  stateless: boolean;
  allowedHosts: string[];
}

const OPTIONS = {
  ...HTTP_OPTIONS,
  ...SETUP_OPTIONS,
  transport: { type: "string", default: "stdio" },
  version: { type: "boolean", short: "V" },
  help: { type: "boolean", short: "h" },
} as const;

/**
 * Answers the flags of `testloop-mcp`. Returns the exit code, how to serve HTTP, or nothing to serve stdio.
 * Node's own parser reads them, because a client waits for every library that we load.
 */
export async function answerServerFlags(
  argv: string[],
  terminal: Terminal,
  plugins: Plugins,
): Promise<number | HttpFlags | undefined> {
  try {
    const { values } = parseArgs({ args: argv, options: OPTIONS });
    const { transport, help, version } = values;
    if (help || version) {
      await write(terminal.stdout, help ? HELP : `${VERSION}\n`);
      return 0;
    }
    if (Object.keys(SETUP_OPTIONS).some((name) => name in values)) {
      return await (await import("./setup/flags.ts")).answerSetupFlags(values, terminal, plugins);
    }
    const { addr = DEFAULT_ADDR, root: roots = ["."], stateless = false, "allow-host": allowedHosts = [] } = values;
    if (transport === "http") return { addr, roots, stateless, allowedHosts };
    if (transport !== "stdio") throw new Error(`Unknown transport '${transport}'. Use stdio or http.`);
    // Ignoring --root would leave its user believing that paths are confined.
    const misplaced = Object.keys(HTTP_OPTIONS).find((name) => name in values);
    if (misplaced) throw new Error(`--${misplaced} needs --transport http.`);
    return undefined;
  } catch (error) {
    await write(terminal.stderr, `testloop-mcp: ${printable(messageOf(error))}\nAdd --help to see the usage.\n`);
    return 2;
  }
}
