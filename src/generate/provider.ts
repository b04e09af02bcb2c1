import { type Context, timeLeftMs } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { TestFile } from "../model/generator.ts";
import { clip } from "../model/text.ts";
import { startCommand } from "../system/process.ts";
import { type Passed, passGate } from "./gate.ts";
import type { Workbench } from "./workbench.ts";

const VARIABLE = "TESTLOOP_LLM_PROVIDER_CMD";
const MOST_ATTEMPTS = 3;
const LARGEST_OUTPUT = 1024 * 1024;

export type ProviderChoice = "static" | "llm" | "auto";

/** The provider's program and arguments, or undefined where the built-in engine works alone. No shell reads them. */
export function providerCommand(choice: ProviderChoice): string[] | undefined {
  const words = (process.env[VARIABLE] ?? "").match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  if (choice === "llm" && words.length === 0) {
    throw new UserError(
      `The llm provider runs the command in ${VARIABLE}, which is not set.`,
      "Set it, or use the static provider.",
    );
  }
  return choice === "static" || words.length === 0
    ? undefined
    : words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** Asks the provider for the test file, and again with the errors, until its code passes the gate. */
export async function consult(
  command: readonly string[],
  request: object,
  bench: Workbench,
  file: TestFile,
  context: Context,
): Promise<Passed> {
  let retry: { previous_code: string; errors: string } | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS && timeLeftMs(context) > 0; attempt++) {
    context.progress("Asking the LLM provider");
    const code = await ask(command, { ...request, ...retry }, context);
    const outcome = await passGate(bench, code, file, context);
    if (typeof outcome !== "string") return outcome;
    retry = { previous_code: code, errors: outcome };
  }
  throw new UserError(`The LLM provider's tests were refused: ${retry?.errors ?? "the time limit had passed"}.`);
}

async function ask([program = "", ...args]: readonly string[], request: object, context: Context): Promise<string> {
  const output = { stdout: "", stderr: "" };
  const child = startCommand({ program, args, cwd: context.cwd }, context, (text, stream) => {
    output[stream] += text;
    if (output[stream].length > LARGEST_OUTPUT) child.kill();
  });
  child.stdin.end(JSON.stringify(request));
  const { code, signal, startError, timedOut } = await child.exited;
  context.signal.throwIfAborted();
  if (startError) throw new UserError(`The LLM provider could not be started: ${startError}.`, `Check ${VARIABLE}.`);
  if (timedOut) throw new UserError("The LLM provider did not answer within the time limit.", "Raise time_limit_s.");
  if (code !== 0)
    throw new UserError(`The LLM provider ended with ${signal ?? `code ${code}`}: ${clip(output.stderr.trim(), 500)}`);
  const text = codeIn(output.stdout);
  if (text.trim() === "") throw new UserError("The LLM provider printed no code.");
  return text;
}

function codeIn(output: string): string {
  try {
    return String(JSON.parse(output).code ?? "");
  } catch {
    return /^\s*```\w*\r?\n([\s\S]*\n)```\s*$/.exec(output)?.[1] ?? output;
  }
}
