import { Command, CommanderError } from "commander";
import { messageOf, UserError } from "../model/errors.ts";
import { printable } from "../render/printable.ts";
import { VERSION } from "../system/version.ts";
import { type Terminal, write } from "./terminal.ts";

const EXIT = { success: 0, badNews: 1, trouble: 2 } as const;

const EXIT_HELP = `
Exit code: 0 for success, 1 for bad news (failing tests, a refused release,
no test written), 2 for a wrong call or a fault in testloop.`;

/** Runs a tool for a command, and says whether its result is bad news. */
export type Perform = (work: Promise<boolean>) => Promise<void>;

/** Parses `argv` with the commands that `define` adds, runs the one named, and returns the exit code. */
export async function runProgram(
  name: string,
  argv: readonly string[],
  terminal: Terminal,
  define: (program: Command, perform: Perform) => void,
): Promise<number> {
  let code: number = EXIT.success;
  const said = { out: "", error: "" };
  const program = new Command(name)
    .version(VERSION, "-V, --version", "Print the version")
    .helpOption("-h, --help", "Print this help")
    .addHelpText("afterAll", EXIT_HELP)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => {
        said.out += text;
      },
      writeErr: (text) => {
        said.error += text;
      },
      outputError: (text, say) => say(text.replace(/^error:/, `${name}:`)),
    });
  try {
    define(program, async (work) => {
      if (await work) code = EXIT.badNews;
    });
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) said.error += `${name}: ${explain(error)}\n`;
    code = error instanceof CommanderError && error.exitCode === 0 ? EXIT.success : EXIT.trouble;
  }
  await Promise.allSettled([
    said.out && write(terminal.stdout, said.out),
    said.error && write(terminal.stderr, printable(said.error)),
  ]);
  return code;
}

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return `This is a fault in testloop ${VERSION}.\n${(error instanceof Error && error.stack) || messageOf(error)}`;
}

export function examplesHelp(examples: readonly string[]): string {
  return ["", "Examples:", ...examples.map((example) => `  ${example}`)].join("\n");
}
