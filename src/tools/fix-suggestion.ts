import { z } from "zod";
import type { Context } from "../model/context.ts";
import { CATEGORIES } from "../model/failure.ts";
import { count } from "../model/text.ts";
import type { Paint } from "../render/paint.ts";
import type { Failure, Whereabouts } from "../repair/explain/index.ts";
import type { Advice } from "../repair/index.ts";

export const REPAIR_SECONDS = 50;

/** One of fix_suggestions' `suggestions`, and of run_tests' `fix_suggestions`. */
export const fixSuggestionSchema = z.object({
  file: z.string(),
  line: z.number().int().describe("0 where no line is known"),
  category: z.enum(CATEGORIES),
  issue: z.string(),
  suggested_fix: z.string(),
  confidence: z.number().describe("0 to 1"),
  verified: z.boolean().describe("Whether the tests passed with `patch`"),
  patch: z.string().optional().describe("A unified diff"),
  tests: z.array(z.string()).describe("The tests that fail of this cause"),
  evidence: z.array(z.string()).optional().describe("With verify: what was run, and what it showed"),
  suspects: z
    .array(z.object({ file: z.string(), line: z.number().int(), reason: z.string() }))
    .optional()
    .describe("With verify: the likeliest lines"),
});
export type FixSuggestion = z.output<typeof fixSuggestionSchema>;

/** Explains failures in the contract's words. The parsers load on first use. */
export async function suggestFixes(
  failures: readonly Failure[],
  where: Whereabouts,
  context: Context,
): Promise<FixSuggestion[]> {
  const { explainFailures } = await import("../repair/explain/index.ts");
  return (await explainFailures(failures, where, context)).map(suggestionOf);
}

/** Locates the faults and looks for patches. With no `failures`, it takes whatever fails. */
export async function verifyFixes(
  failures: readonly Failure[] | undefined,
  where: Whereabouts,
  context: Context,
): Promise<Advice[]> {
  const { repair } = await import("../repair/index.ts");
  return failures?.length === 0 ? [] : repair(failures, where, context);
}

export function suggestionOf(advice: Advice): FixSuggestion {
  const { file, line, category, issue, fix, confidence, patch, tests, evidence, suspects } = advice;
  const verified = patch !== undefined;
  return {
    file,
    line,
    category,
    issue,
    suggested_fix: fix,
    confidence,
    verified,
    patch: patch?.diff,
    tests,
    evidence,
    suspects,
  };
}

/** A suggestion for a person at a terminal. */
export function suggestionText(suggestion: FixSuggestion, paint: Paint): string {
  const {
    file,
    line,
    category,
    issue,
    suggested_fix,
    confidence,
    tests,
    patch,
    evidence = [],
    suspects = [],
  } = suggestion;
  const place = file ? `${file}${line ? `:${line}` : ""}  ` : "";
  const failing = tests.length > 1 ? `${tests[0]} and ${count(tests.length - 1, "more test")}` : tests[0];
  const colour = (row: string): string => (row[0] === "+" ? paint.good(row) : row[0] === "-" ? paint.bad(row) : row);
  return [
    `${paint.strong(place)}${paint.bad(category.replaceAll("_", " "))} ${paint.faint(`(confidence ${confidence})`)}`,
    ...(failing ? [`  ${paint.faint(failing)}`] : []),
    `  ${issue}`,
    `  ${paint.good(patch ? "Verified fix:" : "Fix:")} ${suggested_fix}`,
    ...evidence.map((sentence) => `  ${paint.faint(sentence)}`),
    ...(patch ? [] : suspects.map((one) => `  Suspect: ${one.file}:${one.line}  ${paint.faint(one.reason)}`)),
    ...(patch ? ["", ...patch.replace(/\n$/, "").split("\n").map(colour)] : []),
  ].join("\n");
}
