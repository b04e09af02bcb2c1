#!/usr/bin/env node
import { runTestloop } from "../cli/testloop.ts";
import { exitOnFaults, exitOnSignals } from "../system/shutdown.ts";
import { TOOLS } from "../tools/index.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
exitOnFaults();
process.exit(await runTestloop(process.argv.slice(2), { tools: TOOLS, plugins: PLUGINS, terminal: process }));
