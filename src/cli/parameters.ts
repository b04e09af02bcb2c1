import { z } from "zod";
import type { Plugins } from "../model/context.ts";
import { inputSchema, type Tool } from "../tools/tool.ts";

/** One argument of a tool, as a command line gives it. */
export interface Parameter {
  /** The tool's own name for it. */
  name: string;
  /** The field of a piped result that supplies it, where that has another name. */
  alias?: string;
  /** The name in kebab case, without dashes in front. */
  word: string;
  /** `list` is a list of texts, `records` a list of objects. */
  kind: "boolean" | "number" | "text" | "path" | "list" | "records" | "object";
  positional: boolean;
  required: boolean;
  description: string;
  choices?: string[];
}

type Schema = z.core.JSONSchema.JSONSchema;

/** Positional parameters come first, in their order. `full` is left out: a command line always gets everything. */
export function parametersOf(tool: Tool, plugins: Plugins): Parameter[] {
  const { properties = {}, required = [] } = z.toJSONSchema(inputSchema(tool, plugins), { io: "input" });
  const names = new Set([...tool.cli.positional, ...Object.keys(properties)]);
  names.delete("full");
  return [...names].map((name) => {
    const schema = properties[name] as Schema;
    const kind = kindOf(schema);
    return {
      name,
      alias: tool.cli.aliases?.[name],
      word: tool.cli.flags?.[name] ?? kebabCase(name),
      kind: kind === "text" && tool.paths.includes(name) ? "path" : kind,
      positional: tool.cli.positional.includes(name),
      required: required.includes(name) && tool.cli.defaults?.[name] === undefined,
      description: schema.description ?? "",
      choices: schema.enum?.map(String),
    };
  });
}

/** How help and errors name a parameter. */
export function labelOf(parameter: Parameter): string {
  return parameter.positional ? `<${parameter.word}>` : `--${parameter.word}`;
}

function kebabCase(name: string): string {
  return name.replace(/_|(?<=[a-z\d])(?=[A-Z])/g, "-").toLowerCase();
}

function kindOf(schema: Schema): Parameter["kind"] {
  const forms = schema.anyOf ?? schema.oneOf ?? [schema];
  const list = forms.find(({ type }) => type === "array");
  if (list) return (list.items as Schema | undefined)?.type === "string" ? "list" : "records";
  if (forms.some(({ type }) => type === "object")) return "object";
  const type = forms[0]?.type;
  if (type === "number" || type === "integer") return "number";
  return type === "boolean" ? "boolean" : "text";
}
