import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Plugins } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { printableData, printableJson } from "../render/printable.ts";
import { withScratch } from "../system/scratch.ts";
import { type Answer, invoke } from "../tools/invoke.ts";
import type { Tool } from "../tools/tool.ts";
import { readArguments, type Typed } from "./arguments.ts";
import { labelOf, type Parameter } from "./parameters.ts";
import { paintFor, progressLine, type Terminal, write } from "./terminal.ts";

/** What a program is made of. */
export interface Face {
  tools: readonly Tool[];
  plugins: Plugins;
  terminal: Terminal;
}

export interface Call {
  tool: Tool;
  typed: ReadonlyMap<Parameter, Typed>;
  json: boolean;
}

/** Calls the tool and prints its result. Returns whether that is bad news. */
export async function execute(call: Call, face: Face): Promise<boolean> {
  const { tool, typed, json } = call;
  const piped = [...typed].filter(([, value]) => String(value) === "-").map(([parameter]) => labelOf(parameter));
  if (piped.length > 1) {
    throw new UserError(`${piped.join(" and ")} cannot both come from standard input.`, "Put one in a file.");
  }
  const { args, result } = await (piped.length === 0
    ? answer(call, face)
    : withScratch((folder) => answer(call, face, folder)));
  const text = json ? printableJson(result) : tool.text(printableData(result), paintFor(face.terminal));
  await write(face.terminal.stdout, `${text.trimEnd()}\n`);
  return tool.failed?.(result, args) ?? false;
}

async function answer({ tool, typed }: Call, { plugins, terminal }: Face, scratch = ""): Promise<Answer> {
  // Signals end the whole process, and its children with it, so nothing ever cancels a single call.
  const caller = { cwd: terminal.cwd(), signal: new AbortController().signal };
  const stored = join(scratch, "standard-input");
  const standardInput = async (): Promise<string> => {
    if (terminal.stdin.isTTY) throw new UserError('"-" reads standard input, but nothing is piped in.', "Name a file.");
    await pipeline(terminal.stdin, createWriteStream(stored));
    return stored;
  };
  const progress = progressLine(terminal);
  const announce = (line: string): void => {
    progress.clear();
    terminal.stderr.write(`${line}\n`);
  };
  try {
    const args = { ...tool.cli.defaults, ...(await readArguments(typed, { ...caller, standardInput })) };
    const missing = [...typed.keys()].find(({ name, required }) => required && args[name] === undefined);
    if (missing) throw new UserError(`${labelOf(missing)} is required.`, "Add --help to see examples.");
    const context = { ...caller, plugins, progress: progress.say, announce };
    const limit =
      args.time_limit_s ?? (await tool.cli.timeLimitS?.(args, { ...context, deadline: Number.POSITIVE_INFINITY }));
    return await invoke(
      tool,
      { ...args, ...(limit === undefined ? {} : { time_limit_s: limit }), full: true },
      context,
    );
  } catch (error) {
    if (scratch && error instanceof UserError) throw new UserError(error.message.replaceAll(stored, "Standard input"));
    throw error;
  } finally {
    progress.clear();
  }
}
