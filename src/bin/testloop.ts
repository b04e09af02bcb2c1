#!/usr/bin/env node
import { runTestloop } from "../cli/testloop.ts";
import { exitOnFaults, exitOnSignals } from "../system/shutdown.ts";
import { fixCommand } from "../tools/fix-command.ts";
import { HISTORY_UPKEEP } from "../tools/history-upkeep.ts";
import { TOOLS } from "../tools/index.ts";
import { triageCommand } from "../tools/triage-command.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
exitOnFaults();
process.exit(
  await runTestloop(process.argv.slice(2), {
    tools: [
      ...TOOLS.map((tool) => [fixCommand, triageCommand].find(({ name }) => name === tool.name) ?? tool),
      ...HISTORY_UPKEEP,
    ],
    plugins: PLUGINS,
    terminal: process,
  }),
);
