import { resolve } from "node:path";
import { messageOf, UserError } from "../model/errors.ts";
import { type Input, openInput } from "../read/input.ts";
import { labelOf, type Parameter } from "./parameters.ts";

type Fields = Record<string, unknown>;

/** What was typed for a parameter. `true` is a switch, or a list flag with no values after it. */
export type Typed = string | string[] | boolean | undefined;

export interface Sources {
  cwd: string;
  signal: AbortSignal;
  /** Stores standard input in a file and gives its path. */
  standardInput(): Promise<string>;
}

/** The most that is read into memory for one argument. A report that is passed as a path is not. */
const MAX_CHARACTERS = 256 * 1024 * 1024;
const HANDED_ON = new Set<Parameter["kind"]>(["list", "records", "number"]);

/** Turns what was typed into a tool's arguments. */
export async function readArguments(typed: ReadonlyMap<Parameter, Typed>, sources: Sources): Promise<Fields> {
  const args: Fields = {};
  for (const [parameter, value] of typed) {
    if (value === undefined) continue;
    if (parameter.kind === "records" || parameter.kind === "object") {
      const document = await readJson(parameter, String(value), sources);
      Object.assign(args, fieldsOf(document, parameter, typed));
    } else {
      args[parameter.name] = await readPlain(parameter, value, sources);
    }
  }
  return args;
}

async function readPlain(parameter: Parameter, value: NonNullable<Typed>, sources: Sources): Promise<unknown> {
  const piped = async (): Promise<string> => readWhole({ path: await sources.standardInput() }, sources.signal);
  switch (parameter.kind) {
    case "list":
      if (!Array.isArray(value)) return [];
      return value.length === 1 && value[0] === "-" ? (await piped()).split(/\r?\n|\0/).filter(Boolean) : value;
    case "number":
      if (String(value).trim() !== "" && Number.isFinite(Number(value))) return Number(value);
      throw new UserError(`${labelOf(parameter)} takes a number, not "${value}".`);
    case "path":
      return value === "-" ? sources.standardInput() : value;
    default:
      return value === "-" ? piped() : value;
  }
}

async function readJson(parameter: Parameter, value: string, sources: Sources): Promise<unknown> {
  const inline = /^\s*[[{]/.test(value);
  const origin = inline ? `The text given for ${labelOf(parameter)}` : value === "-" ? "Standard input" : value;
  const input = inline
    ? { text: value }
    : { path: value === "-" ? await sources.standardInput() : resolve(sources.cwd, value) };
  const text = await readWhole(input, sources.signal);
  if (text.trim() === "") throw new UserError(`${origin} is empty.`, "Check that the command that wrote it worked.");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${origin} is not JSON: ${messageOf(error)}.`, "If testloop wrote it, add --json there.");
  }
}

/**
 * A document is the parameter's value, or a whole earlier result that holds it. Such a result also supplies the
 * tool's other lists and counts, so that a run's `errors` are never left behind when its `failures` are passed on.
 */
function fieldsOf(document: unknown, wanted: Parameter, typed: ReadonlyMap<Parameter, Typed>): Fields {
  if (!isObject(document) || !Object.hasOwn(document, wanted.name)) return { [wanted.name]: document };
  const others = [...typed]
    .filter(
      ([{ kind, name, alias = name }, value]) =>
        HANDED_ON.has(kind) && !value && (name in document || alias in document),
    )
    .map(([parameter]) => parameter);
  const names = [wanted, ...others].map(({ name }) => name);
  const { omitted, full_result: whole } = document;
  const cut = isObject(omitted) ? names.find((name) => omitted[name]) : undefined;
  if (cut) {
    const wayOut = typeof whole === "string" ? `Pass ${whole}, which holds them all.` : "Pass the whole result.";
    throw new UserError(`That result was cut short: some of its ${cut} are left out.`, wayOut);
  }
  return Object.fromEntries(
    [wanted, ...others].map(({ name, alias = name }) => [name, name in document ? document[name] : document[alias]]),
  );
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

async function readWhole(input: Input, signal: AbortSignal): Promise<string> {
  let text = "";
  for await (const chunk of (await openInput(input, signal)).chunks()) {
    text += chunk;
    if (text.length > MAX_CHARACTERS) throw new UserError("The input is larger than the limit of 256 MB.");
  }
  return text;
}
