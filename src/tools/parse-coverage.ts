import { resolve } from "node:path";
import { z } from "zod";
import { UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import type { Input } from "../read/input.ts";
import type { Paint } from "../render/paint.ts";
import { type CoverageResult, coverageResult, coverageResultSchema } from "./coverage-result.ts";
import { defineTool } from "./tool.ts";

export const parseCoverage = defineTool({
  name: "parse_coverage",
  title: "Find coverage gaps",
  description:
    "Reads a coverage report and names each gap: its function, the condition that was never met and inputs that " +
    "would meet it, as ranked test_tasks. The format is detected. Get a report from run_tests with coverage: true; " +
    "pass a task to generate_tests as coverage_task.",
  input: () =>
    z.object({
      path: z.string().optional().describe("The report's file"),
      data: z.string().optional().describe("The report's text, or its file's path"),
      framework: z.string().optional().describe("The runner for the tasks' commands; detected when absent"),
    }),
  output: coverageResultSchema,
  effect: "read-only",
  paths: ["path"],
  minor: ["files", "suggestions", "summary"],
  cli: {
    command: "coverage",
    summary: "Name the gaps in a coverage report, and the tests that would close them",
    positional: ["path"],
    examples: ["testloop coverage coverage/coverage-final.json", "testloop coverage coverage/lcov.info --json"],
  },

  async run({ path, data, framework }, context) {
    const input = inputOf(path, data, context.cwd);
    const { readCoverage } = await import("../read/coverage.ts");
    const { surveyGaps } = await import("../gaps/survey.ts");
    const { format, files } = await readCoverage(input, context);
    const report = "path" in input ? input.path : undefined;
    const survey = await surveyGaps(files, { report, format, framework }, context);
    return coverageResult(framework ?? (survey.framework || format), files, survey);
  },

  text: coverageText,
});

function inputOf(path: string | undefined, data: string | undefined, cwd: string): Input {
  if (path !== undefined && data !== undefined) throw new UserError("Both path and data were given.", "Give one.");
  if (path !== undefined) return { path };
  if (data === undefined) throw new UserError("No report was given.", "Give its file as path, or its text as data.");
  // Every format either has several lines or starts with a bracket.
  const isPath = data.length < 4096 && /^[^\s<{\0][^\r\n\0]*$/.test(data.trim());
  return isPath ? { path: resolve(cwd, data.trim()) } : { text: data };
}

const SHOWN = 10;

function coverageText({ total_percent, summary, files, test_tasks, action }: CoverageResult, paint: Paint): string {
  const more = (list: readonly unknown[], noun: string): string[] =>
    list.length > SHOWN ? [paint.faint(`  and ${count(list.length - SHOWN, `more ${noun}`)}; --json lists all`)] : [];
  const partial = files.filter(({ percent }) => percent < 100);
  const tasks = test_tasks
    .slice(0, SHOWN)
    .flatMap((task) => [
      `${String(task.priority).padStart(5)}  ${paint.strong(task.goal)}`,
      `       ${task.file}:${task.line_range}  ${paint.faint(task.priority_reason)}`,
      ...(task.suggested_inputs.length > 0 ? [`       try ${task.suggested_inputs.join(", ")}`] : []),
    ]);
  const { covered_statements: covered, total_statements: total, total_files } = summary;
  return [
    `${paint.strong(`${total_percent}% covered`)}: ${covered} of ${total} in ${count(total_files, "file")}`,
    ...partial
      .slice(0, SHOWN)
      .map(({ path, percent }) => `${paint.warn(`${percent.toFixed(1)}%`.padStart(7))}  ${path}`),
    ...more(partial, "file"),
    ...(tasks.length > 0 ? ["", "Tests to write, by priority", ...tasks, ...more(test_tasks, "task")] : []),
    "",
    action,
  ].join("\n");
}
