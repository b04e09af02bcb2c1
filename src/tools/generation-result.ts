import { relative } from "node:path";
import { z } from "zod";
import type { Campaign } from "../generate/folder.ts";
import type { Generation } from "../generate/generate.ts";
import type { Coverage } from "../generate/report.ts";
import { ALREADY_COVERED } from "../model/generator.ts";
import { count, percent } from "../model/text.ts";
import type { Paint } from "../render/paint.ts";
import { type CoverageTask, taskSchema } from "./task-argument.ts";

const percentages = z.object({ line_percent: z.number(), branch_percent: z.number() });
export const generationSchema = z.object({
  status: z.enum(["ok", "none"]).describe("none: no test was written"),
  action: z.string(),
  test_file: z.string().describe("Empty when no test was written"),
  generated_cases: z.number().int(),
  provider: z.string(),
  coverage: z
    .object({ before: percentages, after: percentages, uncovered_lines: z.array(z.number().int()) })
    .describe("Of a file, by the tests that are named after it or import it; of a folder, by the whole suite"),
  files: z
    .array(
      z.object({
        file: z.string(),
        test_file: z.string(),
        generated_cases: z.number().int(),
        before: percentages.optional(),
        after: percentages.optional(),
        error: z.string().optional(),
      }),
    )
    .optional()
    .describe("For a folder: each file that was worked on"),
  left: z.array(z.string()).optional().describe("For a folder: files with gaps that time did not allow, best first"),
  missed: z.array(
    z.object({
      file: z.string().optional(),
      target: z.string(),
      line: z.number().int(),
      reason: z.string().describe("What blocks it"),
      unmet_conditions: z.array(z.string()).optional(),
      collaborators: z.array(z.string()).optional().describe("Signatures of what a test would stub"),
      nearest_test: z.string().optional().describe("An existing test to take as a model"),
      fixtures: z.array(z.string()).optional(),
      test_file: z.string().optional(),
      command: z.string().optional(),
    }),
  ),
  suspected_bugs: z.array(
    z.object({
      file: z.string().optional(),
      target: z.string(),
      line: z.number().int(),
      call: z.string(),
      problem: z.string(),
    }),
  ),
  containment: z.string().describe("What confined the code: sandbox, runtime or guards"),
  notes: z.array(z.string()),
  preview: z.string().describe("The text that was added"),
  coverage_task: taskSchema.optional(),
  context: z.object({
    language: z.string(),
    framework: z.string(),
    source_file: z.string(),
    imports: z.array(z.string()),
    types: z.array(z.string()),
    coverage_task: taskSchema.optional(),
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
export type GenerationResult = z.output<typeof generationSchema>;
type Percentages = z.output<typeof percentages>;

function percentagesOf({ lines, branches }: Pick<Coverage, "lines" | "branches">): Percentages {
  return {
    line_percent: percent(lines.covered, lines.total),
    branch_percent: percent(branches.covered, branches.total),
  };
}

export function generationResult(generation: Generation, coverage_task?: CoverageTask): GenerationResult {
  const { briefing, before, after, cases } = generation;
  return {
    status: cases > 0 ? "ok" : "none",
    action: actionOf(generation, coverage_task !== undefined),
    test_file: cases > 0 ? generation.testFile : "",
    generated_cases: cases,
    provider: generation.provider,
    coverage: { before: percentagesOf(before), after: percentagesOf(after), uncovered_lines: after.uncoveredLines },
    missed: missedOf(generation),
    suspected_bugs: generation.suspectedBugs,
    containment: generation.containment,
    notes: generation.notes,
    preview: generation.added,
    coverage_task,
    context: { ...briefing, coverage_task },
  };
}

/** Each entry stands alone. Those that need no work go last, and say no more. */
function missedOf({ missed, handover }: Generation): GenerationResult["missed"] {
  const open = missed.filter(({ reason }) => reason !== ALREADY_COVERED);
  return [
    ...open.map(({ target, line, reason, unmet, collaborators }) => ({
      target,
      line,
      reason,
      unmet_conditions: unmet,
      collaborators,
      nearest_test: handover?.nearestTest,
      fixtures: handover?.fixtures,
      test_file: handover?.testFile,
      command: handover?.command,
    })),
    ...missed.filter((miss) => !open.includes(miss)).map(({ target, line, reason }) => ({ target, line, reason })),
  ];
}

const LOOK_AT_BUGS = "Look at suspected_bugs: no test asserts that behaviour.";
const READ_TESTS = "Read the new tests: they pin what the code does today, right or wrong.";

function actionOf({ cases, missed, suspectedBugs, after, briefing: { targets } }: Generation, isTask: boolean): string {
  const hasGaps = !isTask && after.uncoveredLines.length > 0 && targets.length > 0;
  const steps = [
    suspectedBugs.length > 0 && LOOK_AT_BUGS,
    cases > 0 && READ_TESTS,
    cases === 0 && isTask && "No test was added for the task. Give your own to validate_coverage_task as test_source.",
    cases === 0 && !isTask && targets.length === 0 && "The file defines no function to test.",
    hasGaps &&
      missed.length > 0 &&
      "Write the remaining tests, and give each to validate_coverage_task as test_source; missed says what they need.",
    hasGaps && missed.length === 0 && "No input was found for the uncovered lines; test them by hand.",
  ];
  return steps.filter(Boolean).join(" ") || "Nothing to add: the file's tests cover every line.";
}

/** A folder's result has every field of a file's. */
export function campaignResult(folder: string, campaign: Campaign): GenerationResult {
  const { done, failed, left, projects } = campaign;
  const results = done.map((generation) => ({
    file: generation.briefing.source_file,
    ...generationResult(generation),
  }));
  const cases = done.reduce((all, generation) => all + generation.cases, 0);
  const bugs = results.flatMap(({ file, suspected_bugs }) => suspected_bugs.map((bug) => ({ file, ...bug })));
  const distinct = (texts: string[]): string => [...new Set(texts)].join(", ");
  // Where no file was measured, none of nothing is no full coverage.
  const totalsOf = (totals: Campaign["before"]): Percentages =>
    done.length === 0 && totals.lines.total === 0 ? { line_percent: 0, branch_percent: 0 } : percentagesOf(totals);
  const steps = [
    left.length > 0 &&
      `Time ran out with ${count(left.length, "file")} left: call again for those in left, or raise time_limit_s.`,
    bugs.length > 0 && LOOK_AT_BUGS,
    cases > 0 && READ_TESTS,
    failed.length > 0 && `${count(failed.length, "file")} could not be worked on; files gives each error.`,
    done.some(({ after }) => after.uncoveredLines.length > 0) && "For the gaps that remain, see missed.",
  ];
  return {
    status: cases > 0 ? "ok" : "none",
    action: steps.filter(Boolean).join(" ") || "Nothing to add: no gap was found that a new test closes.",
    test_file: results.find(({ test_file }) => test_file)?.test_file ?? "",
    generated_cases: cases,
    provider: distinct(done.map(({ provider }) => provider)) || "static",
    coverage: { before: totalsOf(campaign.before), after: totalsOf(campaign.after), uncovered_lines: [] },
    files: [
      ...results.map(({ file, test_file, generated_cases, coverage: { before, after } }) => ({
        file,
        test_file,
        generated_cases,
        before,
        after,
      })),
      ...failed.map(({ source, error }) => ({ file: source, test_file: "", generated_cases: 0, error })),
    ].sort((a, b) => b.generated_cases - a.generated_cases),
    left,
    missed: results.flatMap(({ file, missed }) => missed.map((miss) => ({ file, ...miss }))),
    suspected_bugs: bugs,
    containment: distinct(campaign.containments),
    notes: [...new Set([...campaign.notes, ...done.flatMap(({ notes }) => notes)])],
    preview: done.find(({ added }) => added)?.added ?? "",
    context: {
      language: distinct(projects.map(({ language }) => language)),
      framework: distinct(projects.map(({ framework }) => framework)),
      source_file: folder,
      imports: [],
      types: [],
      targets: [],
    },
  };
}

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
}

function changeOf(before: Percentages, after: Percentages): string {
  const change = (key: keyof Percentages): string =>
    before[key] === after[key] ? `${after[key]}%` : `${before[key]}% -> ${after[key]}%`;
  return `lines ${change("line_percent")}, branches ${change("branch_percent")}`;
}

export function generationText(result: GenerationResult, paint: Paint): string {
  const { coverage, context, files } = result;
  const short = (file: string): string => relative(context.source_file, file);
  const where = files ? count(files.filter(({ test_file }) => test_file).length, "file") : result.test_file;
  const rows = (files ?? []).map(({ file, generated_cases, before, after, error }) =>
    before && after
      ? `${short(file)}: ${count(generated_cases, "test")}, ${changeOf(before, after)}`
      : `${short(file)}: ${paint.warn(error ?? "")}`,
  );
  return [
    result.status === "ok"
      ? `${paint.good(`${count(result.generated_cases, "test")} written`)} to ${where}, passing under ${context.framework}`
      : paint.warn("No test written"),
    ...(files?.length && files.every(({ error }) => error) && coverage.after.line_percent === 0
      ? []
      : [`Coverage of ${context.source_file}: ${changeOf(coverage.before, coverage.after)}`]),
    ...section("Files", rows),
    ...section(
      paint.bad("Suspected bugs"),
      result.suspected_bugs.map(
        ({ file, line, call, problem }) => `${file ? `${short(file)}:` : "line "}${line}: ${call} ${problem}`,
      ),
    ),
    ...section(
      "No test for",
      result.missed.map(
        ({ file, target, reason }) => `${file ? `${short(file)} ` : ""}${paint.strong(target)}: ${reason}`,
      ),
    ),
    ...section("Left", result.left?.length ? [result.left.map(short).join(", ")] : []),
    ...result.notes.map(paint.faint),
    "",
    result.action,
  ].join("\n");
}
