import { z } from "zod";
import { UserError } from "../model/errors.ts";
import { type Run, ranNothing } from "../model/run.ts";
import type { Input } from "../read/input.ts";
import { runResult, runResultSchema, runText } from "./run-result.ts";
import { defineTool } from "./tool.ts";

export const parseResults = defineTool({
  name: "parse_results",
  title: "Read a test log or report",
  description:
    "Reads test results that you already have, without running anything: a runner's log as pasted from a terminal or " +
    "CI, its JSON or blob report, JUnit XML, TRX or TAP. Give output or path. Returns what run_tests does. Next: " +
    "fix_suggestions for the failures, or generate_release_recommendation.",
  input: () =>
    z.object({
      output: z.string().optional().describe("The text of the log or report"),
      path: z.string().optional().describe("Its file, in place of output"),
      framework: z.string().optional().describe("Names the runner where the text does not show it"),
    }),
  output: runResultSchema,
  effect: "read-only",
  paths: ["path"],
  minor: ["raw_output"],
  cli: {
    command: "results",
    summary: "Read a test log or report",
    positional: ["path"],
    examples: ["testloop results ci.log", "npm test 2>&1 | testloop results -"],
  },
  async run(args, context) {
    const { readResults } = await import("../read/results.ts");
    const run = await readResults(inputOf(args), context, { failuresOnly: true });
    if (ranNothing(run)) throw nothingRan(run);
    const isRunner = context.plugins.languages.some(({ frameworks }) => frameworks.includes(run.framework));
    const isKnown = isRunner || run.framework.includes(",");
    return runResult({ ...run, framework: isKnown ? run.framework : (args.framework ?? run.framework) });
  },
  text: runText,
  failed: ({ status }) => status === "fail",
});

function inputOf({ output, path }: { output?: string; path?: string }): Input {
  if (output !== undefined && path !== undefined) throw new UserError("Both output and path were given.", "Give one.");
  if (path !== undefined) return { path };
  if (output !== undefined) return { text: output };
  throw new UserError("There is no test log to read.", "Give its text as output, or its file as path.");
}

function nothingRan({ framework, counts }: Run): UserError {
  if (counts.skipped > 0)
    return new UserError(`No test ran: all ${counts.skipped} were skipped.`, "Check the run's filter.");
  if (framework) return new UserError(`That ${framework} run found no tests.`, "Check the run's paths and filter.");
  return new UserError(
    "The text holds no test run in a format that testloop reads.",
    "Check that the runner started and found tests, and give all that it printed, standard error included.",
  );
}
