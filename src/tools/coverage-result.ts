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
const MAX_BLOCKS = 1_000_000;

export function coverageResult(framework: string, files: readonly FileCoverage[], survey: Survey): CoverageResult {
  const { covered, total } = tally(files);
  const { listed, bare } = listFiles(files, total > MAX_FINE_BLOCKS);
  const untouched = listed.filter((file) => file.percent === 0).map(({ path }) => path);
  return {
    framework,
    total_percent: percent(covered, total),
    action: actionFor(files, survey, bare),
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

/** The least covered first. `bare` counts the last, which get no blocks. */
function listFiles(files: readonly FileCoverage[], coarse: boolean): { listed: CoverageResult["files"]; bare: number } {
  const ranked = files
    .map((file) => {
      const { covered, total } = tally([file]);
      return { file, percent: percent(covered, total), lines: uncoveredLines(file) };
    })
    .sort((a, b) => a.percent - b.percent || b.lines.length - a.lines.length);
  let [room, bare] = [MAX_BLOCKS, 0];
  const listed = ranked.map(({ file, percent, lines }) => {
    if (room <= 0) bare++;
    const blocks = (room > 0 ? blocksOf(file, coarse) : []).map(({ startLine, endLine, hits }) => ({
      start_line: startLine,
      end_line: endLine,
      count: hits,
      covered: hits > 0,
    }));
    room -= blocks.length;
    return { path: file.path, percent, uncovered_lines: lines, blocks };
  });
  return { listed, bare };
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

function actionFor(files: readonly FileCoverage[], { gaps, missing, drifted, unread }: Survey, bare: number): string {
  const sentences = [
    files.some(({ cutShort }) => cutShort) && "The report ends inside a record, so its totals may be incomplete.",
    drifted > 0 &&
      `The source of ${count(drifted, "file")} no longer matches the report: run the tests with coverage again.`,
    missing > 0 &&
      `The source of ${count(missing, "file")} was not found: put the report inside the project and give its path.`,
    unread > 0 && `${count(unread, "file")} with smaller gaps got no tasks.`,
    bare > 0 && `The blocks of the ${count(bare, "best covered file")} are left out.`,
    gaps.some(({ kind }) => kind !== "unknown") &&
      "Pass the first of test_tasks to generate_tests as coverage_task, or write that test, then run its command.",
    gaps.length === 0 && "The report shows no gap to test.",
  ];
  return sentences.filter(Boolean).join(" ") || "Write tests for the line ranges in test_tasks.";
}
