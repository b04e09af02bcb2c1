import { Option } from "commander";
import { execute, type Face } from "./execute.ts";
import { parametersOf } from "./parameters.ts";
import { examplesHelp, runProgram } from "./program.ts";

const EXAMPLES = ["testloop-testgen src/cart.js", "testloop-testgen -provider auto src/cart.js test/cart.test.js"];

/** The `testloop-testgen` program: generate_tests alone, with flags as Go programs spell them. */
export function runTestgen(argv: readonly string[], face: Face): Promise<number> {
  return runProgram("testloop-testgen", withDoubleDashes(argv), face.terminal, (program, perform) => {
    program
      .usage("[-provider static|llm|auto] <source> [output]")
      .description("Writes tests for one source file, and keeps them only if they pass.")
      .argument("<source>", "The source file")
      .argument("[output]", "The test file; by default, where the project keeps its tests")
      .addOption(new Option("--provider <name>", "What proposes the tests").choices(["static", "llm", "auto"]))
      .addHelpText("after", examplesHelp(EXAMPLES))
      .action((source: string, output: string | undefined, { provider }: { provider?: string }) => {
        const tool = face.tools.find(({ name }) => name === "generate_tests");
        if (!tool) throw new Error("generate_tests is not among the tools.");
        const given: Record<string, string | undefined> = { file_path: source, test_file: output, provider };
        const typed = new Map(parametersOf(tool, face.plugins).map((parameter) => [parameter, given[parameter.name]]));
        return perform(execute({ tool, typed, json: false }, face));
      });
  });
}

function withDoubleDashes(argv: readonly string[]): string[] {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return argv.map((word, at) => (at < end && /^-(?:provider|help|version)(?:=|$)/.test(word) ? `-${word}` : word));
}
