import { parseArgs } from "node:util";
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
`;

const OPTIONS = {
  transport: { type: "string", default: "stdio" },
  version: { type: "boolean", short: "V" },
  help: { type: "boolean", short: "h" },
} as const;

/**
 * Answers the flags of `testloop-mcp`. Returns the exit code, or nothing when the server should start.
 * Node's own parser reads them, because a client waits for every library that we load.
 */
export async function answerServerFlags(argv: string[], terminal: Terminal): Promise<number | undefined> {
  try {
    const { transport, help, version } = parseArgs({ args: argv, options: OPTIONS }).values;
    if (help || version) {
      await write(terminal.stdout, help ? HELP : `${VERSION}\n`);
      return 0;
    }
    if (transport !== "stdio") throw new Error(`Unknown transport '${transport}'. The one transport is stdio.`);
    return undefined;
  } catch (error) {
    await write(terminal.stderr, `testloop-mcp: ${printable(messageOf(error))}\nAdd --help to see the usage.\n`);
    return 2;
  }
}
