import { z } from "zod";
import { UserError } from "../model/errors.ts";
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
  description: "Says which failures are tied to the changed files, and how. Only with repo_path are imports followed.",
  input: () =>
    z.object({
      failures: triageArguments.failures,
      changedFiles: triageArguments.changedFiles.optional(),
      affectedTests: triageArguments.affectedTests.optional(),
      repo_path: triageArguments.repository,
    }),
  output,
  effect: "read-only",
  paths: ["repo_path"],
  cli: {
    command: "correlate",
    summary: "Tie a run's failures to the changed files",
    positional: ["failures"],
    examples: ["git diff --name-only main | testloop correlate run.json --changed-files -"],
  },
  async run(args, context) {
    const { failedTest, requireUnlessRepository, sourcesFor } = await import("./triage-evidence.ts");
    requireUnlessRepository(args, "changedFiles", args.changedFiles);
    const sources = await sourcesFor(args, context);
    const { change, relate } = await sources.change();
    if (change === "unknown") throw new UserError([...sources.notes].join(" "), "Here, give changedFiles.");
    const results = args.failures.map((given) => {
      const failure = failedTest(given, args.repo_path ?? context.cwd);
      const relation = relate(failure);
      const reason = relation
        ? `${relation.charAt(0).toUpperCase()}${relation.slice(1)}.`
        : "Nothing ties it to the change.";
      return { testName: failure.name, suiteName: failure.suite, correlated: relation !== undefined, reason };
    });
    const tied = results.filter(({ correlated }) => correlated).length;
    const doubt = tied < results.length && change === "files" && args.changedFiles?.length;
    const caveat = doubt
      ? " Imports were not followed, so the change may reach others: pass affectedTests or repo_path."
      : "";
    const totals = `Tied to the change: ${tied} of ${count(results.length, "failure")}.${caveat}`;
    return { summary: [totals, ...sources.notes].join(" "), results };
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
