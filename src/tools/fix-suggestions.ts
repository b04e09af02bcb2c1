import { z } from "zod";
import { messageOf, UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import type { Failure } from "../repair/explain/index.ts";
import { fixSuggestionSchema, suggestFixes } from "./fix-suggestion.ts";
import { defineTool } from "./tool.ts";

const shown = z.union([z.string(), z.number(), z.boolean()]).nullish();
const failureSchema = z.object({
  test_name: z.string().nullish(),
  suite: z.string().nullish(),
  file: z.string().nullish(),
  line: z.number().int().nonnegative().nullish(),
  column: z.number().int().nonnegative().nullish(),
  error: z.string().describe("The message, with its stack if there is one"),
  expected: shown,
  received: shown,
});
const failuresSchema = z.array(failureSchema);

export const fixSuggestions = defineTool({
  name: "fix_suggestions",
  title: "Explain failures",
  description:
    "Explains failing tests: the class of each failure, the line of source at fault, its values and what to change. " +
    "Failures with one cause are grouped. It only reads, so nothing is verified. " +
    "Pass the failures from run_tests or parse_results; after your edit, call run_tests again.",
  input: () =>
    z.object({
      failures: z.union([failuresSchema, z.string()]).describe("The failures of run_tests, or their JSON text"),
      errors: failuresSchema.optional().describe("The errors of run_tests: what broke outside any test"),
      source_code: z.string().optional().describe("Path of the source file under test"),
      test_code: z.string().optional().describe("Path of the test file"),
    }),
  output: z.object({ suggestions: z.array(fixSuggestionSchema) }),
  effect: "read-only",
  paths: ["source_code", "test_code"],
  cli: {
    command: "fix",
    summary: "Explain failing tests and name the line at fault",
    positional: ["failures"],
    examples: ["testloop run --json | testloop fix -", "testloop fix run.json --source-code src/cart.js"],
  },

  async run({ failures, errors = [], source_code, test_code }, context) {
    const { statNamed } = await import("../system/files.ts");
    const isFolder = async (path?: string): Promise<boolean> =>
      path !== undefined && (await statNamed(path)).isDirectory();
    const [sourceIsFolder, testIsFolder] = [await isFolder(source_code), await isFolder(test_code)];
    const where = {
      root: sourceIsFolder ? source_code : testIsFolder ? test_code : undefined,
      sourceCode: sourceIsFolder ? undefined : source_code,
      testCode: testIsFolder ? undefined : test_code,
    };
    const listed = typeof failures === "string" ? parseFailures(failures) : failures;
    return { suggestions: await suggestFixes([...errors, ...listed].map(toFailure), where, context) };
  },

  twin({ suggestions, omitted, full_result }) {
    // The twin is a bare list, so the notice of a cut rides on its last entry.
    const last = suggestions.length - 1;
    return JSON.stringify(suggestions.map((one, index) => (index === last ? { ...one, omitted, full_result } : one)));
  },

  text({ suggestions }, paint) {
    if (suggestions.length === 0) return "No failures to explain.";
    return suggestions
      .map(({ file, line, category, issue, suggested_fix, confidence, tests }) => {
        const place = file ? `${file}${line ? `:${line}` : ""}  ` : "";
        const failing = tests.length > 1 ? `${tests[0]} and ${count(tests.length - 1, "more test")}` : tests[0];
        return [
          `${paint.strong(place)}${paint.bad(category.replaceAll("_", " "))} ${paint.faint(`(confidence ${confidence})`)}`,
          ...(failing ? [`  ${paint.faint(failing)}`] : []),
          `  ${issue}`,
          `  ${paint.good("Fix:")} ${suggested_fix}`,
        ].join("\n");
      })
      .join("\n\n");
  },
});

function parseFailures(text: string): z.output<typeof failuresSchema> {
  const wayOut = "Pass the `failures` list of run_tests or parse_results; for a raw log, call parse_results first.";
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new UserError(`failures is not JSON: ${messageOf(error)}.`, wayOut);
  }
  const parsed = failuresSchema.safeParse((value as { failures?: unknown } | null)?.failures ?? value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UserError(`${["failures", ...(issue?.path ?? [])].join(".")}: ${issue?.message}.`, wayOut);
}

function toFailure(given: z.output<typeof failureSchema>): Failure {
  // Clients that fill in every field send "" for a side that they do not know.
  const isBlank = (given.expected ?? "") === "" && (given.received ?? "") === "";
  const side = (value: z.output<typeof shown>): string | undefined => (isBlank ? undefined : value?.toString());
  return {
    name: given.test_name ?? undefined,
    suite: given.suite ?? undefined,
    file: given.file || undefined,
    line: given.line || undefined,
    column: given.column || undefined,
    message: given.error,
    expected: side(given.expected),
    received: side(given.received),
  };
}
