import { z } from "zod";
import { blocksOf } from "../gaps/blocks.ts";
import type { RankedGap, Survey } from "../gaps/survey.ts";
import { type FileCoverage, tally, uncoveredLines } from "../model/coverage.ts";
import { count, percent } from "../model/text.ts";
import { gapFields, testTaskSchema } from "./coverage-task.ts";

const int = z.number().int();

export const coverageResultSchema = z.object({
  framework: z.string().describe("The project's runner; where that cannot be told, the report's format"),
  total_percent: z.number(),
  action: z.string().describe("What to do next"),
  summary: z.object({
    total_statements: int,
    covered_statements: int,
    total_files: int,
    covered_files: int,
    uncovered_files: z.array(z.string()).describe("Those at 0%"),
  }),
  test_tasks: z.array(testTaskSchema),
  files: z
    .array(
      z.object({
        path: z.string().describe("As the report spells it"),
        percent: z.number(),
        uncovered_lines: z.array(int),
        blocks: z.array(z.object({ start_line: int, end_line: int, count: z.number(), covered: z.boolean() })),
      }),
    )
    .describe("Least covered first"),
  suggestions: z.array(z.object({ ...gapFields, function: z.string(), reason: z.string() })),
});
export type CoverageResult = z.output<typeof coverageResultSchema>;

/** Beyond this many lines or statements, a block for each would take more memory than the report. */
const MAX_FINE_BLOCKS = 200_000;

export function coverageResult(framework: string, files: readonly FileCoverage[], survey: Survey): CoverageResult {
  const { covered, total } = tally(files);
  const listed = files
    .map((file) => fileEntry(file, total > MAX_FINE_BLOCKS))
    .sort((a, b) => a.percent - b.percent || b.uncovered_lines.length - a.uncovered_lines.length);
  const untouched = listed.filter((file) => file.percent === 0).map(({ path }) => path);
  return {
    framework,
    total_percent: percent(covered, total),
    action: actionFor(files, survey),
    summary: {
      total_statements: total,
      covered_statements: covered,
      total_files: files.length,
      covered_files: files.length - untouched.length,
      uncovered_files: untouched,
    },
    test_tasks: survey.gaps.map((gap, index) => task(gap, index, framework)),
    files: listed,
    suggestions: survey.gaps.map((gap) => ({ function: gap.target, ...shared(gap), reason: gap.reason })),
  };
}

function fileEntry(file: FileCoverage, coarse: boolean): CoverageResult["files"][number] {
  const { covered, total } = tally([file]);
  return {
    path: file.path,
    percent: percent(covered, total),
    uncovered_lines: uncoveredLines(file),
    blocks: blocksOf(file, coarse).map(({ startLine, endLine, hits }) => ({
      start_line: startLine,
      end_line: endLine,
      count: hits,
      covered: hits > 0,
    })),
  };
}

function shared(gap: RankedGap): z.output<z.ZodObject<typeof gapFields>> {
  return {
    file: gap.file,
    line_range: `${gap.startLine}-${gap.endLine}`,
    kind: gap.kind,
    gap_type: gap.type,
    missing_branches: gap.missing,
    uncovered_lines: gap.lines,
    suggested_inputs: gap.inputs,
    confidence: gap.confidence,
  };
}

function task(gap: RankedGap, index: number, framework: string): CoverageResult["test_tasks"][number] {
  const { target, situation, uncalled, startLine, endLine } = gap;
  const lines = startLine === endLine ? `line ${startLine}` : `lines ${startLine}-${endLine}`;
  const aim = situation ? `when ${situation}` : uncalled ? "with typical input" : `at ${lines}`;
  return {
    id: `task-${index + 1}`,
    framework: gap.framework || framework,
    target,
    ...shared(gap),
    goal: situation ? `Test ${target || "the module"} ${aim}.` : `Reach ${lines}. ${gap.reason}`,
    command: gap.command,
    test_file: gap.testFile,
    test_name: `${target || "module"} ${aim.replaceAll("`", "")}`,
    assertion_focus: gap.focus.length > 0 ? gap.focus : [`the result ${aim}`],
    priority: gap.priority,
    priority_reason: gap.why,
  };
}

function actionFor(files: readonly FileCoverage[], { gaps, missing, drifted, unread }: Survey): string {
  const sentences = [
    files.some(({ cutShort }) => cutShort) && "The report ends inside a record, so its totals may be incomplete.",
    drifted > 0 &&
      `The source of ${count(drifted, "file")} no longer matches the report: run the tests with coverage again.`,
    missing > 0 &&
      `The source of ${count(missing, "file")} was not found: put the report inside the project and give its path.`,
    unread > 0 && `${count(unread, "file")} with smaller gaps got no tasks.`,
    gaps.some(({ kind }) => kind !== "unknown") &&
      "Pass the first of test_tasks to generate_tests as coverage_task, or write that test, then run its command.",
    gaps.length === 0 && "The report shows no gap to test.",
  ];
  return sentences.filter(Boolean).join(" ") || "Write tests for the line ranges in test_tasks.";
}
