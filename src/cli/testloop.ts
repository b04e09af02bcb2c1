import { Argument, type Command, Option } from "commander";
import type { Tool } from "../tools/tool.ts";
import type { Typed } from "./arguments.ts";
import { execute, type Face } from "./execute.ts";
import { type Parameter, parametersOf } from "./parameters.ts";
import { examplesHelp, type Perform, runProgram } from "./program.ts";
import { addSetupCommands } from "./setup/commands.ts";

const JSON_HINT = "JSON text, a file, or - for standard input";
const VALUES: Record<Parameter["kind"], string> = {
  boolean: "",
  number: " <number>",
  text: " <text>",
  path: " <path>",
  list: " [values...]",
  records: " <json>",
  object: " <json>",
};

/** The `testloop` program: a subcommand for each tool. */
export function runTestloop(argv: readonly string[], face: Face): Promise<number> {
  return runProgram("testloop", argv, face.terminal, (program, perform) => {
    program
      .description(
        "Writes tests, runs them, explains failures, finds coverage gaps and says whether a red run may ship.",
      )
      .helpCommand("help [command]", "Print a command's help")
      .addHelpText("after", examplesHelp(face.tools.flatMap(({ cli }) => cli.examples.slice(0, 1))));
    for (const tool of face.tools) addCommand(program, tool, face, perform);
    addSetupCommands(program, face, perform);
  });
}

function addCommand(program: Command, tool: Tool, face: Face, perform: Perform): void {
  const command = program
    .command(tool.cli.command)
    .description(tool.cli.summary)
    .addHelpText("after", examplesHelp(tool.cli.examples));
  const readers = parametersOf(tool, face.plugins).map((parameter) => {
    const add = parameter.positional ? addPositional : addFlag;
    return [parameter, add(command, parameter, describe(parameter, tool))] as const;
  });
  command.option("--json", "Print the whole result as JSON").action(() => {
    const typed = new Map(readers.map(([parameter, read]) => [parameter, read()]));
    return perform(execute({ tool, typed, json: command.getOptionValue("json") === true }, face));
  });
}

function addPositional(command: Command, { word, kind, required, choices }: Parameter, help: string): () => Typed {
  const name = kind === "list" ? `${word}...` : word;
  const argument = new Argument(required ? `<${name}>` : `[${name}]`, help);
  const position = command.registeredArguments.length;
  command.addArgument(choices ? argument.choices(choices) : argument);
  return () => (command.args.length > position ? command.processedArgs[position] : undefined);
}

function addFlag(command: Command, { word, kind, choices }: Parameter, help: string): () => Typed {
  const option = new Option(`--${word}${choices ? " <name>" : VALUES[kind]}`, help);
  command.addOption(choices ? option.choices(choices) : option);
  if (kind === "boolean") command.addOption(new Option(`--no-${word}`).hideHelp());
  return () => command.getOptionValue(option.attributeName());
}

function describe({ name, kind, description, required, positional }: Parameter, tool: Tool): string {
  const preset = tool.cli.defaults?.[name];
  const notes = [
    required && !positional && "required",
    (kind === "records" || kind === "object") && JSON_HINT,
    preset !== undefined && `default: ${JSON.stringify(preset)}`,
  ].filter(Boolean);
  return notes.length > 0 ? `${description} (${notes.join("; ")})`.trim() : description;
}
