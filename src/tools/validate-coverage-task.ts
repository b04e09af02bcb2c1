import { z } from "zod";
import type { Validation } from "../generate/validate.ts";
import type { Context } from "../model/context.ts";
import { hasFailed } from "../model/run.ts";
import { count } from "../model/text.ts";
import type { Paint } from "../render/paint.ts";
import { suggestFixes } from "./fix-suggestion.ts";
import { PATIENT_LIMIT_S } from "./generate-tests.ts";
import { generationResult, generationSchema, section } from "./generation-result.ts";
import { problemsOf, type RunResult, runResult, runResultSchema, runText } from "./run-result.ts";
import { frameworkArgument, providerArgument, taskArgument, taskOf, taskSchema } from "./task-argument.ts";
import { defineTool } from "./tool.ts";

const lines = z.array(z.number().int());
const output = z.object({
  status: z.enum(["passed", "failed", "run_error"]).describe("passed: the tests pass and the gap is closed"),
  action: z.enum([
    "ready",
    "needs_better_input",
    "repair_generated_test",
    "apply_fix_suggestions",
    "manual_review_internal",
    "manual_review_environment",
    "manual_review_unmeasured",
    "inspect_test_runner",
  ]),
  reason: z.string().describe("What happened, and what to do next"),
  metadata: z.object({
    test_file: z.string(),
    coverage_target_hit: z.boolean(),
    coverage_hit_lines: lines,
    coverage_missed_lines: lines,
    missed_branches: z.array(z.string()),
    gained_lines: lines.describe("Of the whole file, in the task or not"),
    surviving_mutants: z
      .array(z.object({ line: z.number().int(), changed_to: z.string() }))
      .optional()
      .describe("For test_source: changes of the task's lines that it would not notice"),
  }),
  coverage_task: taskSchema,
  generated: generationSchema,
  run_result: runResultSchema.optional().describe("Absent where there was no test to run"),
});
type Result = z.output<typeof output>;
type Verdict = Pick<Result, "status" | "action" | "reason">;

export const validateCoverageTask = defineTool({
  name: "validate_coverage_task",
  title: "Close a coverage gap",
  description:
    "Writes a test for one coverage task, or checks and writes yours (test_source), runs it, and says whether the " +
    "task's lines and branches are now covered. Only passed/ready means that they are.",
  input: (plugins) =>
    z.object({
      file_path: z.string().describe("The source file"),
      coverage_task: taskArgument,
      test_source: z.string().optional().describe("Your test's code: the whole test file, or an addition to it"),
      framework: frameworkArgument(plugins),
      provider: providerArgument,
      coverage: z.boolean().optional().describe("Also get the runner's report"),
      include_fix_suggestions: z.boolean().optional().describe("Default true"),
    }),
  output,
  effect: "runs-code",
  paths: ["file_path"],
  timeLimitS: 50,
  minor: ["generated", "run_result"],
  cli: {
    command: "validate",
    summary: "Close one coverage gap, with a generated test or your own, and check that it is closed",
    positional: ["file_path"],
    timeLimitS: async ({ provider = "static" }) => (provider === "static" ? undefined : PATIENT_LIMIT_S),
    examples: [
      "testloop validate src/cart.js --coverage-task task.json",
      "testloop validate src/cart.js --coverage-task task.json --test-source - < draft.js",
    ],
  },

  async run(args, context) {
    const { file_path: source, coverage_task, framework, provider = "static", coverage } = args;
    const { validateTask } = await import("../generate/validate.ts");
    const request = { source, framework, provider, task: taskOf(coverage_task) };
    const validation = await validateTask(request, { testSource: args.test_source, coverage }, context);
    const { generation, missedLines, measurable, mutants } = validation;
    const run_result = await explainedRun(validation, source, args.include_fix_suggestions ?? true, context);
    const verdict = verdictOf(validation, run_result);
    return {
      ...verdict,
      metadata: {
        test_file: generation.testFile,
        coverage_target_hit: measurable && missedLines.length === 0,
        coverage_hit_lines: validation.hitLines,
        coverage_missed_lines: missedLines,
        missed_branches: validation.missedBranches,
        gained_lines: generation.before.uncoveredLines.filter(
          (line) => !generation.after.uncoveredLines.includes(line),
        ),
        surviving_mutants: mutants?.survivors.map(({ line, changed }) => ({ line, changed_to: changed })),
      },
      coverage_task,
      generated: { ...generationResult(generation), action: "See reason." },
      run_result,
    };
  },

  text: validationText,
  failed: ({ status }) => status !== "passed",
});

async function explainedRun(
  { run, refusal }: Validation,
  sourceCode: string,
  explain: boolean,
  context: Context,
): Promise<RunResult | undefined> {
  if (!run || (refusal && !hasFailed(run))) return undefined;
  // A refused test is in no file that a suggestion could read.
  if (!explain || refusal || !hasFailed(run)) return runResult(run);
  return {
    ...runResult(run),
    fix_suggestions: await suggestFixes(problemsOf(run), { sourceCode }, context),
  };
}

function verdictOf(validation: Validation, run: RunResult | undefined): Verdict {
  const { generation, refusal, runError, missedLines, missedBranches, mutants } = validation;
  const failed = (action: Verdict["action"], ...sentences: string[]): Verdict => ({
    status: "failed",
    action,
    reason: sentences.join(" "),
  });
  if (refusal)
    return failed("repair_generated_test", `Nothing was written, because test_source was refused: ${refusal}`);
  const { cases, testFile, missed } = generation;
  const written = cases > 0 ? `Wrote ${count(cases, "test")} to ${testFile}.` : "No test was written.";
  if (runError || validation.run?.timedOut) {
    const reason = `${written} The run in the project did not complete: ${runError ?? "the time limit passed."}`;
    return { status: "run_error", action: "inspect_test_runner", reason };
  }
  if (run?.status === "fail") {
    const action = run.fix_suggestions?.length ? "apply_fix_suggestions" : "repair_generated_test";
    return failed(action, written, "The run in the project fails, perhaps in an older test; see run_result.");
  }
  if (missedLines.length > 0) {
    const barrier = missed.find((miss) => miss.barrier)?.barrier;
    return failed(
      barrier
        ? ({ effect: "manual_review_environment", hidden: "manual_review_internal" } as const)[barrier]
        : "needs_better_input",
      written,
      `Still open: ${[`${missedLines.length === 1 ? "line" : "lines"} ${missedLines.join(", ")}`, ...missedBranches].join("; ")}.`,
      ...missed.slice(0, 1).map(({ target, reason }) => `${target}: ${reason}.`),
      "Give a test that gets there as test_source.",
    );
  }
  if (!validation.measurable) {
    const why =
      "testloop cannot see whether this gap is closed. Check with run_tests (coverage: true) and parse_coverage.";
    return failed("manual_review_unmeasured", written, why);
  }
  const sentences = [
    cases > 0 ? `${written} The gap is closed.` : "Existing tests already close the gap, so none was written.",
    mutants?.survivors.length && "The test misses the faults in surviving_mutants; an assertion more may be worth it.",
    mutants?.untried && `${count(mutants.untried, "mutant")} went untried.`,
  ];
  return { status: "passed", action: "ready", reason: sentences.filter(Boolean).join(" ") };
}

function validationText({ status, action, reason, metadata, run_result: run }: Result, paint: Paint): string {
  return [
    `${(status === "passed" ? paint.good : paint.bad)(status.toUpperCase())} ${action}`,
    reason,
    ...section(
      "Changes that the test would not notice",
      (metadata.surviving_mutants ?? []).map(({ line, changed_to }) => `line ${line}: ${changed_to}`),
    ),
    ...(run ? ["", runText(run, paint)] : []),
  ].join("\n");
}
