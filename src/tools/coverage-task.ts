import { z } from "zod";

/** What a suggestion and a task both say of a gap. */
export const gapFields = {
  file: z.string().describe("Absolute wherever the source was found"),
  line_range: z.string().describe("Such as 5-7"),
  kind: z.string().describe("function, method, constructor, module (outside any function) or unknown"),
  gap_type: z.enum(["branch", "error_path", "return_path"]),
  missing_branches: z.array(z.string()).describe("Conditions that were never met"),
  uncovered_lines: z.array(z.number().int()),
  suggested_inputs: z.array(z.string()).describe("Such as `quantity = 0`"),
  confidence: z.number().describe("0 to 1"),
};

/** One of parse_coverage's `test_tasks`. */
export const testTaskSchema = z.object({
  id: z.string(),
  framework: z.string(),
  target: z.string().describe("`name` or `Class.method`; empty outside any function"),
  ...gapFields,
  goal: z.string(),
  command: z.string().describe("Runs test_file; empty where no project was found"),
  test_file: z.string(),
  test_name: z.string(),
  assertion_focus: z.array(z.string()),
  priority: z.number().describe("0 to 100, highest first"),
  priority_reason: z.string(),
});
