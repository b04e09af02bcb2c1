import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Context, Plugins } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import { bound } from "../render/bound.ts";
import { blameDisk } from "../system/disk.ts";
import { requireInRoots } from "../system/roots.ts";
import { type CutNotice, inputSchema, type Tool } from "./tool.ts";

type Fields = Record<string, unknown>;

export interface Answer {
  args: Fields;
  result: Fields & CutNotice;
}

type Caller = Omit<Context, "deadline">;

/** Decides when a call's work may start. `paths` are its path arguments; the signal given to `work` stops it. */
export type Gate = <T>(
  tool: Tool,
  paths: readonly string[],
  caller: Caller,
  work: (signal: AbortSignal) => Promise<T>,
) => Promise<T>;

let gate: Gate = (_tool, _paths, { signal }, work) => work(signal);

/** For a process that serves many clients. */
export function gateCalls(next: Gate): void {
  gate = next;
}

/** The one way in to a tool: checks the arguments, resolves paths, sets the deadline and bounds the answer. */
export async function invoke(tool: Tool, given: unknown, caller: Caller): Promise<Answer> {
  const args = checkArguments(tool, given, caller);
  const paths = tool.paths.flatMap((name) => (args[name] as string | string[] | undefined) ?? []);
  for (const path of paths) await requireInRoots(path);
  const seconds = (args.time_limit_s as number | undefined) ?? tool.timeLimitS ?? Number.POSITIVE_INFINITY;
  const whole = await gate(tool, paths, caller, (signal) =>
    tool.run(args, { ...caller, signal, deadline: Date.now() + seconds * 1000 }),
  ).catch((error: unknown) => {
    throw blameDisk(error);
  });
  if (args.full) return { args, result: whole };
  const { value, omitted } = bound(whole, tool.minor);
  if (!omitted) return { args, result: value };
  // With nowhere to write, the cut answer is still worth giving: `full: true` reaches the rest.
  const path = await keepWhole(`${tool.name}.json`, whole).catch(() => undefined);
  return { args, result: { ...value, omitted, full_result: path } };
}

/** Field by field, as one "…" in a field would double the size of a text that held them all. */
async function keepWhole(name: string, whole: Fields): Promise<string> {
  const { keptFolder } = await import("../system/scratch.ts");
  const path = join(await keptFolder(), name);
  const pieces = Object.entries(whole)
    .filter(([, value]) => value !== undefined)
    .flatMap(([key, value], at) => [`${at === 0 ? "{" : ","}${JSON.stringify(key)}:`, inLines(value)]);
  writeFileSync(path, Buffer.concat([...pieces, "}"].map((piece) => Buffer.from(piece))));
  return path;
}

/** A line for each entry of a list, so that it can be searched and read in parts. Quicker than indenting it all. */
function inLines(value: unknown): string {
  // Inside a JSON string every quote has a backslash in front, but for the last, which no letter follows.
  return JSON.stringify(value).replace(/\},\{"(?=\w)/g, '},\n{"');
}

const schemas = new WeakMap<Tool, { plugins: Plugins; schema: z.ZodObject; compiled: z.ZodObject }>();

/** Compiling pays for itself on a list of a few thousand failures. Faults are still worded by the usual parser. */
function schemasOf(tool: Tool, plugins: Plugins): { schema: z.ZodObject; compiled: z.ZodObject } {
  const known = schemas.get(tool);
  if (known?.plugins === plugins) return known;
  const schema = inputSchema(tool, plugins);
  const made = { plugins, schema, compiled: z.compile(schema) };
  schemas.set(tool, made);
  return made;
}

function checkArguments(tool: Tool, given: unknown, caller: Caller): Fields {
  const { schema, compiled } = schemasOf(tool, caller.plugins);
  const parsed = compiled.safeParse(withoutBlanks(given ?? {}, schema), {
    error: (issue) => (issue.code === "invalid_type" && issue.input === undefined ? "is required" : undefined),
  });
  if (!parsed.success) {
    const { issues } = parsed.error;
    const shown = issues.slice(0, 5).map((issue) => `${issue.path.join(".") || "arguments"}: ${issue.message}`);
    if (issues.length > shown.length) shown.push(count(issues.length - shown.length, "more problem"));
    throw new UserError(`Invalid arguments for ${tool.name}. ${shown.join("; ")}.`);
  }
  const args: Fields = parsed.data;
  for (const name of tool.paths) {
    const absolute = (path: string): string => {
      if (path.trim() === "" || path.includes("\0"))
        throw new UserError(`${name} is not a path.`, "Name a file or folder.");
      return resolve(caller.cwd, path);
    };
    const value = args[name];
    if (typeof value === "string") args[name] = absolute(value);
    else if (Array.isArray(value)) args[name] = value.map(absolute);
  }
  return args;
}

/** Clients that must fill in every argument send null or "" for the optional ones that they mean to leave out. */
function withoutBlanks(given: unknown, schema: z.ZodObject): unknown {
  if (typeof given !== "object" || given === null || Array.isArray(given)) return given;
  const isOptional = (name: string): boolean =>
    Object.hasOwn(schema.shape, name) && schema.shape[name].safeParse(undefined).success;
  return Object.fromEntries(
    Object.entries(given).filter(([name, value]) => !((value === null || value === "") && isOptional(name))),
  );
}
