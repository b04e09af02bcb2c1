import { z } from "zod";
import { count } from "../model/text.ts";
import { listing, testLine } from "../render/listing.ts";
import { oneLine } from "../render/printable.ts";
import { type CutNotice, defineTool } from "./tool.ts";
import { namedTest, triageArguments } from "./triage-schemas.ts";

const output = z.object({
  summary: z.string(),
  results: z.array(namedTest.extend({ correlated: z.boolean(), reason: z.string() })).describe("In the order given"),
});

export const correlateCodeChanges = defineTool({
  name: "correlate_code_changes",
  title: "Tie failures to changed files",
  description: "Says which failures are tied to the changed files, and how. It follows no imports.",
  input: () =>
    z.object({
      failures: triageArguments.failures,
      changedFiles: triageArguments.changedFiles,
      affectedTests: triageArguments.affectedTests.optional(),
    }),
  output,
  effect: "read-only",
  paths: [],
  cli: {
    command: "correlate",
    summary: "Tie a run's failures to the changed files",
    positional: ["failures"],
    examples: ["git diff --name-only main | testloop correlate run.json --changed-files -"],
  },
  async run(args, context) {
    const { changeRelater, failedTest } = await import("./triage-evidence.ts");
    const relate = changeRelater(args, context);
    const results = args.failures.map((given) => {
      const failure = failedTest(given, context.cwd);
      const relation = relate(failure);
      const reason = relation
        ? `${relation.charAt(0).toUpperCase()}${relation.slice(1)}.`
        : "Nothing ties it to the change.";
      return { testName: failure.name, suiteName: failure.suite, correlated: relation !== undefined, reason };
    });
    const tied = results.filter(({ correlated }) => correlated).length;
    const doubt = tied < results.length && !args.affectedTests && args.changedFiles.length > 0;
    const caveat = doubt ? " Imports were not followed, so the change may reach others: pass affectedTests." : "";
    return { summary: `Tied to the change: ${tied} of ${count(results.length, "failure")}.${caveat}`, results };
  },
  twin: describe,
  text: describe,
});

function describe({ summary, results, omitted, full_result }: z.output<typeof output> & CutNotice): string {
  const entries = results
    .toSorted((a, b) => Number(b.correlated) - Number(a.correlated))
    .map((one) =>
      one.correlated ? `[CORRELATED] ${testLine(one)}\n  ${oneLine(one.reason)}` : `[NOT CORRELATED] ${testLine(one)}`,
    );
  return listing(summary, entries, omitted?.results, full_result);
}
