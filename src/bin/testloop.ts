#!/usr/bin/env node
import { runTestloop } from "../cli/testloop.ts";
import { exitOnFaults, exitOnSignals } from "../system/shutdown.ts";
import { COMMANDS } from "../tools/commands.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
exitOnFaults();
process.exit(await runTestloop(process.argv.slice(2), { tools: COMMANDS, plugins: PLUGINS, terminal: process }));
