import { fixCommand } from "./fix-command.ts";
import { HISTORY_UPKEEP } from "./history-upkeep.ts";
import { TOOLS } from "./index.ts";
import type { Tool } from "./tool.ts";
import { triageCommand } from "./triage-command.ts";

/** The tools as the command line has them: with the flags and commands that only a person is offered. */
export const COMMANDS: readonly Tool[] = [
  ...TOOLS.map((tool) => [fixCommand, triageCommand].find(({ name }) => name === tool.name) ?? tool),
  ...HISTORY_UPKEEP,
];
