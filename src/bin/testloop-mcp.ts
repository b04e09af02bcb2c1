#!/usr/bin/env node
import { serveOverStdio } from "../mcp/stdio.ts";
import { exitOnSignals } from "../system/shutdown.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
if (process.argv.length > 2) {
  const { answerServerFlags } = await import("../cli/server-flags.ts");
  const code = await answerServerFlags(process.argv.slice(2), process, PLUGINS);
  if (code !== undefined) process.exit(code);
}
serveOverStdio(PLUGINS);
