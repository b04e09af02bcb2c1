import { z } from "zod";
import { count } from "../model/text.ts";
import { listing, testLine } from "../render/listing.ts";
import { type CutNotice, defineTool } from "./tool.ts";
import { namedTest, triageArguments } from "./triage-schemas.ts";

const LABELS = ["KNOWN FLAKY", "MILDLY FLAKY", "LIKELY STABLE", "ALWAYS FAILING", "NO HISTORY"] as const;

const output = z.object({
  summary: z.string(),
  results: z
    .array(namedTest.extend({ label: z.enum(LABELS), flakyProbability: z.number().optional() }))
    .describe("In the order given"),
});

export const crossReferenceFlakiness = defineTool({
  name: "cross_reference_flakiness",
  title: "Label failures by their history",
  description: "Labels each failure by its history: flaky, stable, always failing or no history.",
  input: () =>
    z.object({
      failures: triageArguments.failures,
      flakinessHistory: triageArguments.flakinessHistory.optional(),
      repo_path: triageArguments.repository,
    }),
  output,
  effect: "read-only",
  paths: ["repo_path"],
  cli: {
    command: "flakiness",
    summary: "Label a run's failures by their history",
    positional: ["failures"],
    examples: ["testloop flakiness run.json --flakiness-history history.json"],
  },
  async run(args, context) {
    const { flakinessOf } = await import("../verdict/flakiness.ts");
    const { failedTest, requireUnlessRepository, sourcesFor } = await import("./triage-evidence.ts");
    requireUnlessRepository(args, "flakinessHistory", args.flakinessHistory);
    const failures = args.failures.map((given) => failedTest(given, args.repo_path ?? context.cwd));
    const sources = await sourcesFor(args, context);
    const findHistory = await sources.history(failures);
    const results = failures.map((failure) => {
      const history = findHistory(failure);
      const label = flakinessOf(history);
      return { testName: failure.name, suiteName: failure.suite, label, flakyProbability: history?.flakyProbability };
    });
    const counts = LABELS.flatMap((label) => {
      const { length } = results.filter((result) => result.label === label);
      return length > 0 ? [`${length} ${label.toLowerCase()}`] : [];
    });
    const totals = `${count(results.length, "failure")}${counts.length > 0 ? ": " : ""}${counts.join(", ")}.`;
    return { summary: [totals, ...sources.notes].join(" "), results };
  },
  twin: describe,
  text: describe,
});

function describe({ summary, results, omitted, full_result }: z.output<typeof output> & CutNotice): string {
  const entries = results.map(({ label, flakyProbability: share, ...test }) => {
    const figure = share === undefined || label === "ALWAYS FAILING" ? "" : ` (${Math.round(share * 100)}% flaky)`;
    return `[${label}] ${testLine(test)}${figure}`;
  });
  return listing(summary, entries, omitted?.results, full_result);
}
