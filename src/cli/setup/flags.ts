import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Plugins } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import { oneLine } from "../../render/printable.ts";
import { encodingOf, readText } from "../../system/files.ts";
import { type Terminal, write } from "../terminal.ts";
import { checkConfig } from "./check.ts";
import { type Finding, machineOf, usualFile } from "./client.ts";
import { CHOICES, type Choice, choiceNamed } from "./clients/index.ts";
import { additionFor, type Wish } from "./entry.ts";
import { asFindings, report } from "./report.ts";
import { surveyClients } from "./survey.ts";

export interface SetupFlags {
  "print-config"?: string;
  "check-config"?: string;
  "doctor-config"?: boolean;
  "config-command"?: string;
  "config-http-url"?: string;
}

/** Answers the set-up flags of `testloop-mcp`, and returns the exit code. Throws for a wrong call. */
export async function answerSetupFlags(flags: SetupFlags, terminal: Terminal, plugins: Plugins): Promise<number> {
  const { "print-config": client, "check-config": path, "doctor-config": survey } = flags;
  const jobs = [client, path, survey].filter((flag) => flag !== undefined);
  if (jobs.length === 0) throw new UserError("--config-command and --config-http-url need --print-config.");
  if (jobs.length > 1) throw new UserError("Give only one of --print-config, --check-config and --doctor-config.");
  if (client !== undefined) {
    await printConfig(client, { command: flags["config-command"], url: flags["config-http-url"] }, terminal, plugins);
    return 0;
  }
  const sections =
    path === undefined
      ? await surveyClients(machineOf(terminal))
      : [{ findings: await checkNamed(path, terminal).catch(asFindings) }];
  return (await report(sections, terminal)) ? 1 : 0;
}

/** For one client, standard output is a whole valid file, so the note on where it goes is kept apart. */
async function printConfig(name: string, wish: Wish, terminal: Terminal, plugins: Plugins): Promise<void> {
  const machine = machineOf(terminal);
  const sample = async (choice: Choice): Promise<[note: string, text: string]> => {
    const { client } = choice;
    return [
      `# ${client.title}${choice.overHttp ? " over HTTP" : ""}: ${oneLine(usualFile(client, machine))}\n`,
      client.syntax.add("", client.key, await additionFor(choice, wish, machine, plugins), client.title),
    ];
  };
  if (name === "all") {
    const samples = await Promise.all([...CHOICES.values()].map((choice) => sample({ overHttp: false, ...choice })));
    return write(terminal.stdout, samples.map((parts) => parts.join("")).join("\n---\n\n"));
  }
  const [note, text] = await sample(choiceNamed(name));
  await write(terminal.stderr, note);
  await write(terminal.stdout, text);
}

async function checkNamed(named: string, terminal: Terminal): Promise<Finding[]> {
  const machine = machineOf(terminal);
  if (named !== "-") {
    const path = resolve(machine.cwd, named);
    return checkConfig(await readText(path), path, machine);
  }
  if (terminal.stdin.isTTY) throw new UserError('"-" reads standard input, but nothing is piped in.', "Name a file.");
  const bytes = await buffer(terminal.stdin);
  return checkConfig(new TextDecoder(encodingOf(bytes)).decode(bytes), undefined, machine);
}
