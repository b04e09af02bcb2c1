#!/usr/bin/env node
import { serveOverStdio } from "../mcp/stdio.ts";
import { exitOnSignals } from "../system/shutdown.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
const flags = process.argv.slice(2);
const asked =
  flags.length > 0
    ? await (await import("../cli/server-flags.ts")).answerServerFlags(flags, process, PLUGINS)
    : undefined;
if (typeof asked === "number") process.exit(asked);

// Children inherit our environment, so the token leaves it before a call can start one.
const token = process.env.TESTLOOP_TOKEN;
delete process.env.TESTLOOP_TOKEN;

if (asked) await (await import("../mcp/http/serve.ts")).serveOverHttp(PLUGINS, { ...asked, token });
else serveOverStdio(PLUGINS);
