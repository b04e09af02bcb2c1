import type { Command } from "commander";
import type { Face } from "../execute.ts";
import { examplesHelp, type Perform } from "../program.ts";

interface InitFlags {
  user?: boolean;
  configCommand?: string;
  configHttpUrl?: string;
}

/** The commands that are for people alone, and so are no tools. */
export function addSetupCommands(program: Command, face: Face, perform: Perform): void {
  program
    .command("init")
    .description("Add testloop to an MCP client's settings")
    .argument("<client>", "codex, codex-http, claude, claude-desktop, cursor or vscode")
    .option("--user", "Write the file for all your projects, not this folder's")
    .option("--config-command <path>", "The program that the client starts; by default, this installation")
    .option("--config-http-url <url>", "Connect to a running server instead")
    .addHelpText("after", examplesHelp(["testloop init claude", "testloop init cursor --user"]))
    .action(async (client: string, { user, configCommand: command, configHttpUrl: url }: InitFlags) => {
      const { init } = await import("./init.ts");
      return perform(init(client, { user, command, url }, face));
    });
  program
    .command("doctor")
    .description("Show which runners and coverage tools work here, and how to get the others")
    .argument("[path]", "The project's folder", ".")
    .addHelpText("after", examplesHelp(["testloop doctor", "testloop doctor services/api"]))
    .action(async (path: string) => {
      const { doctor } = await import("./doctor.ts");
      return perform(doctor(path, face));
    });
}
