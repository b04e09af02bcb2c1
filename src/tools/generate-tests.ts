import { z } from "zod";
import type { Generation } from "../generate/generate.ts";
import { count } from "../model/text.ts";
import type { Paint } from "../render/paint.ts";
import { type CoverageTask, coverageTaskSchema } from "./coverage-task.ts";
import { defineTool } from "./tool.ts";

const percentages = z.object({ line_percent: z.number(), branch_percent: z.number() });
const output = z.object({
  status: z.enum(["ok", "none"]).describe("none: no test was written"),
  action: z.string(),
  test_file: z.string().describe("Empty when no test was written"),
  generated_cases: z.number().int(),
  provider: z.string(),
  coverage: z
    .object({ before: percentages, after: percentages, uncovered_lines: z.array(z.number().int()) })
    .describe("Of the source file, by the tests that are named after it or import it"),
  missed: z.array(z.object({ target: z.string(), line: z.number().int(), reason: z.string() })),
  suspected_bugs: z.array(
    z.object({ target: z.string(), line: z.number().int(), call: z.string(), problem: z.string() }),
  ),
  containment: z.string().describe("What confined the code: sandbox, runtime or guards"),
  notes: z.array(z.string()),
  preview: z.string().describe("The text that was added"),
  coverage_task: coverageTaskSchema.optional(),
  context: z.object({
    language: z.string(),
    framework: z.string(),
    source_file: z.string(),
    imports: z.array(z.string()),
    types: z.array(z.string()),
    coverage_task: coverageTaskSchema.optional(),
    targets: z.array(
      z.object({
        name: z.string(),
        kind: z.string(),
        class_name: z.string().optional(),
        params: z.array(z.string()),
        async: z.boolean(),
        return_type: z.string().optional(),
        return_expressions: z.array(z.string()),
        has_error_path: z.boolean(),
        boundary_cases: z.array(z.string()),
      }),
    ),
  }),
});
type Result = z.output<typeof output>;

export const generateTestsTool = defineTool({
  name: "generate_tests",
  title: "Generate tests",
  description:
    "Writes tests for one source file by running its code in a sandbox and asserting what it does. The file is " +
    "written only after it has passed under the project's own runner; existing tests are never changed. Returns " +
    "coverage before and after, each function that got no test and why, and suspected bugs. Next: run_tests.",
  input: ({ languages }) =>
    z.object({
      file_path: z.string().describe("The source file"),
      framework: z
        .enum(languages.flatMap(({ frameworks }) => frameworks))
        .optional()
        .describe("Detected when absent"),
      provider: z.enum(["static", "llm", "auto"]).optional().describe("Default static: the built-in engine"),
      coverage_task: coverageTaskSchema.optional().describe("One of parse_coverage's test_tasks, to narrow the work"),
      test_file: z.string().optional().describe("Where to add the tests; default: the project's layout"),
    }),
  output,
  effect: "adds-files",
  paths: ["file_path", "test_file"],
  timeLimitS: 50,
  minor: ["preview", "context"],
  cli: {
    command: "generate",
    summary: "Write passing tests for a source file",
    positional: ["file_path"],
    examples: ["testloop generate src/cart.js", "testloop generate src/cart.ts --test-file test/cart.test.ts --json"],
  },

  async run({ file_path, framework, provider, coverage_task: task, test_file }, context) {
    const { generateTests } = await import("../generate/generate.ts");
    const generation = await generateTests(
      {
        source: file_path,
        framework,
        testFile: test_file ?? (task?.test_file || undefined),
        provider: provider ?? "static",
        task: task && {
          target: task.target,
          lines: linesOf(task),
          testName: task.test_name,
          inputs: task.suggested_inputs,
          focus: task.assertion_focus,
          original: task,
        },
      },
      context,
    );
    return resultOf(generation, task);
  },

  text: resultText,
  failed: (result) => result.status === "none",
});

function linesOf({ uncovered_lines, line_range }: CoverageTask): number[] {
  return uncovered_lines?.length ? uncovered_lines : (line_range?.match(/\d+/g) ?? []).map(Number);
}

function resultOf(generation: Generation, coverage_task: CoverageTask | undefined): Result {
  const { briefing, before, after, cases } = generation;
  return {
    status: cases > 0 ? "ok" : "none",
    action: actionOf(generation),
    test_file: cases > 0 ? generation.testFile : "",
    generated_cases: cases,
    provider: generation.provider,
    coverage: {
      before: { line_percent: before.linePercent, branch_percent: before.branchPercent },
      after: { line_percent: after.linePercent, branch_percent: after.branchPercent },
      uncovered_lines: after.uncoveredLines,
    },
    missed: generation.missed,
    suspected_bugs: generation.suspectedBugs,
    containment: generation.containment,
    notes: generation.notes,
    preview: generation.added,
    coverage_task,
    context: { ...briefing, coverage_task },
  };
}

function actionOf({ cases, missed, suspectedBugs, after, briefing: { targets } }: Generation): string {
  const steps = [
    suspectedBugs.length > 0 && "Look at suspected_bugs: no test asserts that behaviour.",
    cases > 0 && "Read the new tests: they pin what the code does today, right or wrong.",
    cases === 0 && targets.length === 0 && "The file defines no function to test.",
    after.uncoveredLines.length > 0 &&
      missed.length > 0 &&
      "Write the remaining tests by hand; missed says what stands in the way.",
    after.uncoveredLines.length > 0 &&
      missed.length === 0 &&
      targets.length > 0 &&
      "No input was found for the uncovered lines; test them by hand.",
  ];
  return steps.filter(Boolean).join(" ") || "Nothing to add: the file's tests cover every line.";
}

function resultText(result: Result, paint: Paint): string {
  const { before, after } = result.coverage;
  const change = (key: keyof typeof before): string =>
    before[key] === after[key] ? `${after[key]}%` : `${before[key]}% -> ${after[key]}%`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    result.status === "ok"
      ? `${paint.good(`${count(result.generated_cases, "test")} written`)} to ${result.test_file}, passing under ${result.context.framework}`
      : paint.warn("No test written"),
    `Coverage of ${result.context.source_file}: lines ${change("line_percent")}, branches ${change("branch_percent")}`,
    ...section(
      paint.bad("Suspected bugs"),
      result.suspected_bugs.map(({ line, call, problem }) => `line ${line}: ${call} ${problem}`),
    ),
    ...section(
      "No test for",
      result.missed.map(({ target, reason }) => `${paint.strong(target)}: ${reason}`),
    ),
    ...result.notes.map(paint.faint),
    "",
    result.action,
  ].join("\n");
}
