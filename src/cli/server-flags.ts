import { parseArgs } from "node:util";
import type { Plugins } from "../model/context.ts";
import { messageOf } from "../model/errors.ts";
import { printable } from "../render/printable.ts";
import { VERSION } from "../system/version.ts";
import { type Terminal, write } from "./terminal.ts";

const HELP = `Usage: testloop-mcp [options]

Serves testloop's tools to an MCP client, which starts this program itself.
At a terminal, use \`testloop\`.

Options:
  --transport stdio  Speak on standard input and output (the default)
  -V, --version      Print the version
  -h, --help         Print this help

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

const OPTIONS = {
  ...SETUP_OPTIONS,
  transport: { type: "string", default: "stdio" },
  version: { type: "boolean", short: "V" },
  help: { type: "boolean", short: "h" },
} as const;

/**
 * Answers the flags of `testloop-mcp`. Returns the exit code, or nothing when the server should start.
 * Node's own parser reads them, because a client waits for every library that we load.
 */
export async function answerServerFlags(
  argv: string[],
  terminal: Terminal,
  plugins: Plugins,
): Promise<number | undefined> {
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
    if (transport !== "stdio") throw new Error(`Unknown transport '${transport}'. The one transport is stdio.`);
    return undefined;
  } catch (error) {
    await write(terminal.stderr, `testloop-mcp: ${printable(messageOf(error))}\nAdd --help to see the usage.\n`);
    return 2;
  }
}
