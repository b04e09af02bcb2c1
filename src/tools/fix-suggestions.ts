import { z } from "zod";
import { messageOf, UserError } from "../model/errors.ts";
import type { Failure, Whereabouts } from "../repair/explain/index.ts";
import {
  fixSuggestionSchema,
  REPAIR_SECONDS,
  suggestFixes,
  suggestionOf,
  suggestionText,
  verifyFixes,
} from "./fix-suggestion.ts";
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

export const fixInput = z.object({
  failures: z.union([failuresSchema, z.string()]).optional().describe("The failures of run_tests, or their JSON text"),
  errors: failuresSchema.optional().describe("The errors of run_tests: what broke outside any test"),
  source_code: z.string().optional().describe("Path of the source file under test, or of the project"),
  test_code: z.string().optional().describe("Path of the test file"),
  verify: z.boolean().optional().describe("Locate the fault and find a patch. With no failures, for all that fail"),
});
export const fixOutput = z.object({ suggestions: z.array(fixSuggestionSchema) });

export const fixSuggestions = defineTool({
  name: "fix_suggestions",
  title: "Explain and repair failures",
  description:
    "Explains failing tests at once: the line at fault, its values and what to change. With verify: true it runs " +
    "them in a scratch copy, ranks suspect lines and tries small edits; a patch comes back only if the suite " +
    "passed with it. It changes no file. Read the patch, apply it, then call run_tests.",
  input: () => fixInput,
  output: fixOutput,
  effect: "runs-code",
  paths: ["source_code", "test_code"],
  timeLimitS: REPAIR_SECONDS,
  cli: {
    command: "fix",
    summary: "Explain failing tests, locate the fault and find a patch",
    positional: ["failures"],
    examples: [
      "testloop fix --verify",
      "testloop fix --apply",
      "testloop run --json | testloop fix -",
      "testloop fix run.json --source-code src/cart.js",
    ],
  },

  async run(args, context) {
    const { failures, where } = await readRequest(args);
    if (args.verify) return { suggestions: (await verifyFixes(failures, where, context)).map(suggestionOf) };
    if (failures) return { suggestions: await suggestFixes(failures, where, context) };
    throw new UserError("failures is required.", "Pass those of run_tests, or add verify to have the tests run.");
  },

  twin({ suggestions, omitted, full_result }) {
    // The twin is a bare list, so the notice of a cut rides on its last entry.
    const last = suggestions.length - 1;
    return JSON.stringify(suggestions.map((one, index) => (index === last ? { ...one, omitted, full_result } : one)));
  },

  text({ suggestions }, paint) {
    if (suggestions.length === 0) return "No failures to explain.";
    return suggestions.map((suggestion) => suggestionText(suggestion, paint)).join("\n\n");
  },
});

export async function readRequest(
  args: z.output<typeof fixInput>,
): Promise<{ failures?: Failure[]; where: Whereabouts }> {
  const { failures, errors, source_code, test_code } = args;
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
  return { where, failures: (listed ?? errors) && [...(errors ?? []), ...(listed ?? [])].map(toFailure) };
}

function parseFailures(text: string): z.output<typeof failuresSchema> {
  const wayOut = "Pass the `failures` list of run_tests or parse_results; for a raw log, call parse_results first.";
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new UserError(`failures is not JSON: ${messageOf(error)}.`, wayOut);
  }
  const run = value as { failures?: unknown; errors?: unknown } | null;
  const isRun = Array.isArray(run?.failures) && Array.isArray(run.errors);
  const parsed = failuresSchema.safeParse(isRun ? [run.errors, run.failures].flat() : (run?.failures ?? value));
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
