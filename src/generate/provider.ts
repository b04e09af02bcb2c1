import { type Context, timeLeftMs } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { clip } from "../model/text.ts";
import { startCommand } from "../system/process.ts";
import { briefingOf } from "./briefing.ts";
import { Gate, type Passed } from "./gate.ts";
import { missesOf, type Outcome } from "./report.ts";
import type { Session } from "./session.ts";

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
  session: Session,
  draft: Passed | undefined,
  outcome: Outcome,
  context: Context,
): Promise<Passed> {
  const question = questionOf(session, draft, outcome);
  const gate = await Gate.open(session, context);
  let retry: { previous_code: string; errors: string } | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS && timeLeftMs(context) > 0; attempt++) {
    context.progress("Asking the LLM provider");
    const code = await ask(command, { ...question, ...retry }, context);
    const tried = await gate.pass(code, context);
    if ("fault" in tried) {
      retry = { previous_code: code, errors: tried.fault };
      continue;
    }
    const lost = openLines(session, new Set([...outcome.before, ...tried.reached]), outcome.after);
    if (lost.length === 0) return tried;
    retry = { previous_code: code, errors: `it misses code that static_code covers, on lines ${lost.join(", ")}` };
  }
  throw new UserError(`The LLM provider's tests were refused: ${retry?.errors ?? "the time limit had passed"}.`);
}

/** The protocol fixes these names. */
function questionOf(session: Session, draft: Passed | undefined, outcome: Outcome): object {
  const { bench, aim, file, request } = session;
  const { api } = bench.subject;
  const open = api.points.filter((_, index) => aim.points.has(index) && !outcome.after.has(index));
  return {
    source_file: bench.source,
    context: {
      ...briefingOf(api, bench.project, bench.source, aim.targets),
      coverage_task: request.task?.original,
      test_file: file.path,
      uncovered_lines: [...new Set(open.flatMap(({ kind, line }) => (kind === "statement" ? line : [])))],
      missing_branches: open.flatMap(({ kind, line, when }) => (kind === "branch" ? { line, when } : [])),
      missed: missesOf(bench.subject, aim.targets, outcome).map(({ unmet, ...miss }) => ({
        ...miss,
        unmet_conditions: unmet,
      })),
      fixtures: api.fixtures,
    },
    static_code: draft?.text ?? file.existing ?? "",
  };
}

/** The lines of the aim on which `others` has a point that `reached` lacks. */
function openLines({ bench, aim }: Session, reached: ReadonlySet<number>, others: ReadonlySet<number>): number[] {
  const open = [...others].filter((point) => aim.points.has(point) && !reached.has(point));
  return [...new Set(open.map((point) => bench.subject.api.points[point]?.line ?? 0))].sort((a, b) => a - b);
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
  if (output.stdout.length > LARGEST_OUTPUT)
    throw new UserError("The LLM provider printed more than the limit of 1 MB.");
  if (code !== 0)
    throw new UserError(`The LLM provider ended with ${signal ?? `code ${code}`}: ${clip(output.stderr.trim(), 500)}`);
  const text = codeIn(output.stdout);
  if (text.trim() === "") throw new UserError("The LLM provider printed no code.");
  return text;
}

function codeIn(output: string): string {
  try {
    const { code } = JSON.parse(output);
    return typeof code === "string" ? code : "";
  } catch {
    return /^\s*```\w*\r?\n([\s\S]*\n)```\s*$/.exec(output)?.[1] ?? output;
  }
}
