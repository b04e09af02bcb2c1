#!/usr/bin/env node
import { runTestgen } from "../cli/testgen.ts";
import { exitOnFaults, exitOnSignals } from "../system/shutdown.ts";
import { TOOLS } from "../tools/index.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
exitOnFaults();
process.exit(await runTestgen(process.argv.slice(2), { tools: TOOLS, plugins: PLUGINS, terminal: process }));
