import { z } from "zod";
import { within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { REPAIR_SECONDS, suggestFixes, suggestionOf, verifyFixes } from "./fix-suggestion.ts";
import { frameworksOf, problemsOf, runResult, runResultSchema, runText } from "./run-result.ts";
import { defineTool } from "./tool.ts";

export const runTests = defineTool({
  name: "run_tests",
  title: "Run tests",
  description:
    "Runs the tests of a project, a folder or one file with the project's own runner and test script, and returns " +
    "the counts and each failure's place in the code. A source file runs its tests. Failing tests are a result. " +
    "Next: fix_suggestions for the failures; with coverage: true, parse_coverage on coverage_report.",
  input: (plugins) =>
    z.object({
      path: z.string().describe("A project, a folder, a test file or a source file"),
      framework: z.enum(frameworksOf(plugins)).optional().describe("Detected when absent"),
      coverage: z.boolean().optional().describe("Measure coverage too"),
      verbose: z.boolean().optional().describe("Ask the runner for each test's own output"),
      test_names: z.array(z.string().min(1)).optional().describe('Only these: whole titles, or "suite > title"'),
      changed_only: z.boolean().optional().describe("Only the tests that git's change affects"),
      base: z.string().optional().describe("For changed_only: a git revision"),
      include_fix_suggestions: z.boolean().optional().describe("Explain the failures too"),
      verify: z.boolean().optional().describe("For the suggestions: locate the fault and find a patch"),
      source_code: z.string().optional().describe("For the suggestions: the path of the code under test"),
      test_code: z.string().optional().describe("For the suggestions: the path of the test file"),
    }),
  output: runResultSchema,
  effect: "runs-code",
  paths: ["path", "source_code", "test_code"],
  timeLimitS: 600,
  minor: ["raw_output"],
  cli: {
    command: "run",
    summary: "Run a project's tests",
    positional: ["path"],
    defaults: { path: "." },
    flags: { changed_only: "changed" },
    examples: [
      "testloop run",
      "testloop run --changed --base origin/main",
      "testloop run src/cart.js --coverage",
      'testloop run test --test-names "adds two items"',
    ],
  },
  async run(args, context) {
    const { runPath } = await import("../run/run-path.ts");
    const { path, framework, coverage, verbose, test_names: testNames } = args;
    if (args.base && !args.changed_only) {
      throw new UserError("`base` means nothing for a whole run.", "Add changed_only (--changed), or leave it out.");
    }
    const { recorded } = await import("./recording.ts");
    const partial = Boolean(framework || testNames?.length || args.changed_only);
    const request = { path, framework, coverage, verbose, testNames };
    const run = await recorded({ path, partial }, context, async () =>
      args.changed_only
        ? (await import("./changed-run.ts")).runChanged(request, args.base, context)
        : runPath(request, context),
    );
    const result = runResult(run, verbose);
    if (!args.include_fix_suggestions && !args.verify) return result;
    const where = { sourceCode: args.source_code, testCode: args.test_code };
    const all = problemsOf(run);
    if (!args.verify) return { ...result, fix_suggestions: await suggestFixes(all, where, context) };
    const root = run.roots?.length === 1 ? run.roots[0] : path;
    const advice = await verifyFixes(all, { ...where, root }, within(context, REPAIR_SECONDS * 1000));
    return { ...result, fix_suggestions: advice.map(suggestionOf) };
  },
  text: runText,
  failed: ({ status }) => status === "fail",
});
