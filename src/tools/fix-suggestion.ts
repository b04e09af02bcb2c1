import { z } from "zod";
import type { Context } from "../model/context.ts";
import { CATEGORIES } from "../model/failure.ts";
import type { Failure, Whereabouts } from "../repair/explain/index.ts";

/** One of fix_suggestions' `suggestions`, and of run_tests' `fix_suggestions`. */
export const fixSuggestionSchema = z.object({
  file: z.string(),
  line: z.number().int().describe("0 where no line is known"),
  category: z.enum(CATEGORIES),
  issue: z.string(),
  suggested_fix: z.string(),
  confidence: z.number().describe("0 to 1"),
  verified: z.boolean().describe("Whether a patch was run"),
  tests: z.array(z.string()).describe("The tests that fail of this cause"),
});
export type FixSuggestion = z.output<typeof fixSuggestionSchema>;

/** Explains failures in the contract's words. The parsers load on first use. */
export async function suggestFixes(
  failures: readonly Failure[],
  where: Whereabouts,
  context: Context,
): Promise<FixSuggestion[]> {
  const { explainFailures } = await import("../repair/explain/index.ts");
  const suggestions = await explainFailures(failures, where, context);
  return suggestions.map(({ file, line, category, issue, fix, confidence, tests }) => ({
    file,
    line,
    category,
    issue,
    suggested_fix: fix,
    confidence,
    verified: false,
    tests,
  }));
}
