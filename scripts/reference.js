// Makes the text of docs/reference.md from the schemas that the server lists and the command line parses.
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Command } from "commander";
import { PLUGINS } from "../src/bin/plugins.ts";
import { labelOf, parametersOf } from "../src/cli/parameters.ts";
import { answerServerFlags } from "../src/cli/server-flags.ts";
import { addSetupCommands } from "../src/cli/setup/commands.ts";
import { describeTool } from "../src/mcp/describe.ts";
import { COMMANDS } from "../src/tools/commands.ts";
import { TOOLS } from "../src/tools/index.ts";

const INTRODUCTION = `<!-- Written by \`npm run docs\` from the schemas in src/tools. Change those, and not this page. -->

# Reference

Each MCP tool is also a subcommand of \`testloop\`. Arguments in bold are required. Over MCP, every tool also takes
\`full\`, and an answer that was [cut](workflow.md#reading-an-answer) has \`omitted\` and \`full_result\`. Each tool's
subcommand also takes \`--json\`. [The command line](cli.md) says how values are typed, and [the index](README.md) leads
to each tool's rules and limits.`;

const PATIENT = "The command line may [allow more](generation.md#limits)";
const FENCE = "```";
const CUT_NOTICE = ["omitted", "full_result"];
const EFFECTS = { "read-only": "Only reads", "adds-files": "Adds files", "runs-code": "May run your code" };

const code = (word) => `\`${word}\``;
const prose = (words) => words.replace(/[\\<*]/g, "\\$&");
const block = (language, lines) => [FENCE + language, ...lines, FENCE].join("\n");
const sentences = (...parts) => parts.filter(Boolean).join(". ");

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

const formsOf = (schema) => schema.anyOf ?? schema.oneOf ?? [schema];

function typeOf(schema) {
  const names = formsOf(schema).flatMap((form) => {
    if (form.enum) return form.enum.map(code).join(", ");
    return form.type === "array" ? `${typeOf(form.items)}[]` : form.type;
  });
  return [...new Set(names)].join(" or ");
}

/** What a schema says of itself, then the fields of the objects that it holds. */
function meaningOf(schema) {
  const forms = formsOf(schema).flatMap((form) => formsOf(form.items ?? form));
  const fields = new Set(forms.flatMap(({ properties = {} }) => Object.keys(properties)));
  return sentences(prose(schema.description ?? ""), fields.size > 0 && `Fields: ${[...fields].map(code).join(", ")}`);
}

/** `served` is the tool as MCP has it, if it does. */
function argumentsOf(command, served) {
  const { properties } = describeTool(command, PLUGINS).inputSchema;
  const overMcp = served && describeTool(served, PLUGINS).inputSchema;
  const parameters = parametersOf(command, PLUGINS);
  const ordered = Object.keys(properties).flatMap((key) => parameters.filter(({ name }) => name === key));
  const rows = ordered.map((parameter) => {
    const { name } = parameter;
    const strong = (label, isRequired) => (isRequired ? `**${code(label)}**` : code(label));
    const preset = command.cli.defaults?.[name];
    return [
      overMcp?.properties[name] ? strong(name, overMcp.required?.includes(name)) : "",
      strong(labelOf(parameter), parameter.required) + (preset === undefined ? "" : `, by default ${code(preset)}`),
      typeOf(properties[name]),
      sentences(meaningOf(properties[name]), name === "time_limit_s" && command.cli.timeLimitS && PATIENT),
    ];
  });
  const columns = (cells) => cells.slice(served ? 0 : 1);
  return table(columns(["Argument", "Command line", "Type", "Meaning"]), rows.map(columns));
}

function resultOf(tool) {
  const first = TOOLS.find(({ output }) => output === tool.output);
  if (first !== tool) return `The result is that of [${first.name}](#${first.name}).`;
  const rows = Object.entries(describeTool(tool, PLUGINS).outputSchema.properties)
    .filter(([name]) => !CUT_NOTICE.includes(name))
    .map(([name, schema]) => [code(name), typeOf(schema), meaningOf(schema)]);
  return table(["Result", "Type", "Meaning"], rows);
}

const servedAs = (command) => TOOLS.find(({ name }) => name === command.name);
const lineOf = (name) => `testloop ${name}`;
const linkTo = (heading) => `[${heading}](#${heading.replaceAll(" ", "-")})`;

function toolSection(command) {
  const served = servedAs(command);
  return [
    `## ${served?.name ?? lineOf(command.cli.command)}`,
    prose(command.description),
    block("sh", command.cli.examples),
    argumentsOf(command, served),
    ...(served ? [resultOf(served)] : []),
  ];
}

function setupSection(command) {
  const rows = [
    ...command.registeredArguments.map((argument) => {
      const label = code(`<${argument.name()}>`);
      const preset = argument.defaultValue === undefined ? "" : `, by default ${code(argument.defaultValue)}`;
      return [(argument.required ? `**${label}**` : label) + preset, prose(argument.description)];
    }),
    ...command.options.map((option) => [code(option.long), prose(option.description)]),
  ];
  return [`## ${lineOf(command.name())}`, `${prose(command.description())}.`, table(["Command line", "Meaning"], rows)];
}

/** What a program prints, given a function that runs it on a terminal. */
export async function printedBy(run) {
  const stdout = new PassThrough();
  const printed = text(stdout);
  await run({ stdout, stderr: stdout, env: {} });
  stdout.end();
  return printed;
}

export async function reference() {
  const setup = new Command();
  addSetupCommands(setup);
  const overview = [
    ...COMMANDS.map((command) => {
      const [served, line] = [servedAs(command), lineOf(command.cli.command)];
      const names = served ? [linkTo(served.name), code(line)] : ["", linkTo(line)];
      return [...names, prose(command.cli.summary), served ? EFFECTS[served.effect] : ""];
    }),
    ...setup.commands.map((command) => ["", linkTo(lineOf(command.name())), prose(command.description()), ""]),
  ];
  const serverHelp = await printedBy((terminal) => answerServerFlags(["--help"], terminal, PLUGINS));
  const parts = [
    INTRODUCTION,
    table(["Tool", "Command", "Job", "Hint to clients"], overview),
    ...COMMANDS.flatMap(toolSection),
    ...setup.commands.flatMap(setupSection),
    "## testloop-mcp",
    block("text", [serverHelp.trimEnd()]),
  ];
  return `${parts.join("\n\n")}\n`;
}
