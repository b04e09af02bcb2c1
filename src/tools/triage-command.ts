// `testloop triage`: triage_run, with what only a command line in CI can use.
import { z } from "zod";
import { defineTool } from "./tool.ts";
import { type TriageResult, triageInput, type triageOutput, triageRun } from "./triage-run.ts";

/** Each line includes those before it. */
const FAILS_ON = {
  never: () => false,
  critical: ({ verdict }) => verdict === "NO_GO",
  regression: ({ stats }) => stats.realRegressions > 0,
  unknown: ({ stats }) => stats.realRegressions + stats.unknown > 0,
  conditional: ({ verdict }) => verdict !== "GO",
  any: ({ verdict, stats }) => verdict !== "GO" || stats.totalFailures > 0,
} satisfies Record<string, (result: TriageResult) => boolean>;
type Line = keyof typeof FAILS_ON;

const input = triageInput.extend({
  fail_on: z
    .enum(Object.keys(FAILS_ON) as Line[])
    .optional()
    .describe("The mildest finding that exits with 1; default unknown"),
  html: z.string().optional().describe("Write the HTML report to this file"),
});

export const triageCommand = defineTool<typeof input, typeof triageOutput>({
  ...triageRun,
  input: () => input,
  paths: ["repo_path", "html"],
  async run(args, context) {
    const { answer } = await import("./triage-answer.ts");
    const { triaged, result } = await answer({ ...args, full: true }, context);
    const { tellGitHub } = await import("./triage-github.ts");
    await tellGitHub(triaged, context);
    return result;
  },
  failed: (result, { fail_on: line = "unknown" }) => FAILS_ON[line](result),
});
