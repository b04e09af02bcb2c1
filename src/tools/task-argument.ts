import { z } from "zod";
import type { Task } from "../generate/aim.ts";
import type { Plugins } from "../model/context.ts";
import { frameworksOf } from "./run-result.ts";

const texts = z.array(z.string());

/** The fields of a task that generation reads. Callers may write their own; any other field is passed back as it came. */
export const taskSchema = z
  .looseObject({
    file: z.string(),
    framework: z.string(),
    target: z.string(),
    line_range: z.string(),
    uncovered_lines: z.array(z.number()),
    missing_branches: texts,
    suggested_inputs: texts,
    assertion_focus: texts,
    test_file: z.string(),
    test_name: z.string(),
  })
  .partial();
export type CoverageTask = z.output<typeof taskSchema>;

export const taskArgument = taskSchema.describe("One of parse_coverage's test_tasks");
export const providerArgument = z.enum(["static", "llm", "auto"]).optional().describe("Default static: built in");
export const frameworkArgument = (plugins: Plugins): z.ZodOptional<z.ZodType<string>> =>
  z.enum(frameworksOf(plugins)).optional();

export function taskOf(task: CoverageTask): Task {
  const [first, last = first] = (task.line_range?.match(/\d+/g) ?? []).map(Number);
  return {
    file: task.file,
    framework: task.framework,
    target: task.target,
    lines: task.uncovered_lines,
    range: first && last ? [first, last] : undefined,
    branches: task.missing_branches,
    testFile: task.test_file,
    testName: task.test_name,
    inputs: task.suggested_inputs,
    focus: task.assertion_focus,
    original: task,
  };
}
