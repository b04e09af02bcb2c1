import { z } from "zod";
import type { Context, Plugins } from "../model/context.ts";
import type { Paint } from "../render/paint.ts";

/** One operation, defined once. MCP and the CLI are both faces over a list of these. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  /** For an agent: what it does, and which tool comes next. */
  description: string;
  /** A plain object with typed properties, which every client accepts. Either-or arguments are checked in `run`. */
  input(plugins: Plugins): Input;
  output: Output;
  /** `runs-code`: the project's own commands, unconfined. `adds-files`: writes new text and destroys none. */
  effect: "read-only" | "adds-files" | "runs-code";
  /** Arguments that hold a path or a list of paths. They reach `run` absolute. */
  paths: readonly (keyof z.output<Input> & string)[];
  /** The default of `time_limit_s`, which the tool then takes. It reaches `run` as `context.deadline`. */
  timeLimitS?: number;
  /** Result fields that are cut first when the answer is large. Every list is ordered most useful first. */
  minor?: readonly (keyof z.output<Output> & string)[];
  cli: {
    command: string;
    summary: string;
    /** Arguments given by position, in order. All others become flags. */
    positional: readonly (keyof z.output<Input> & string)[];
    /** Values for arguments that MCP requires and a command line may leave out. */
    defaults?: Readonly<Record<string, unknown>>;
    /** The default of `time_limit_s` where no client's patience bounds it. */
    timeLimitS?(args: Partial<z.output<Input>>, context: Context): Promise<number | undefined>;
    /** For an argument, the field of a piped result that supplies it under another name. */
    aliases?: Readonly<Record<string, string>>;
    /** For an argument, its flag where that is not its name in kebab case. */
    flags?: Readonly<Record<string, string>>;
    examples: readonly string[];
  };
  /** Imports its heavy modules itself, so that listing the tools loads none. */
  run(args: z.output<Input>, context: Context): Promise<z.output<Output>>;
  /** MCP's text twin of the bounded result. The default is the same JSON. */
  twin?(result: z.output<Output> & CutNotice, args: z.output<Input>): string;
  /** The path of a picture that MCP sends beside the text. It ends in `.png`, `.jpeg` or `.webp`. */
  image?(result: z.output<Output>): string | undefined;
  /** The result for a person at a terminal. */
  text(result: z.output<Output>, paint: Paint): string;
  /** Whether the result is bad news: failing tests, a refused release. The CLI then exits with 1. */
  failed?(result: z.output<Output>, args: z.output<Input>): boolean;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Tool<Input, Output>,
): Tool<Input, Output> {
  return tool;
}

const cutNotice = z.object({
  omitted: z
    .record(z.string(), z.number())
    .optional()
    .describe("Entries cut from each list, characters from each text"),
  full_result: z.string().optional().describe("A file with the whole result, when something was cut"),
});
export type CutNotice = z.output<typeof cutNotice>;

/** The tool's own arguments, and those that tools share. */
export function inputSchema(tool: Tool, plugins: Plugins): z.ZodObject {
  const timeLimit = z.number().positive().max(86_400).optional().describe(`Seconds; default ${tool.timeLimitS}`);
  return tool.input(plugins).extend({
    ...(tool.timeLimitS === undefined ? {} : { time_limit_s: timeLimit }),
    full: z.boolean().optional().describe("Return everything, however large"),
  });
}

export function outputSchema(tool: Tool): z.ZodObject {
  return tool.output.extend(cutNotice.shape);
}
