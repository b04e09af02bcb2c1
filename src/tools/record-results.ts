import { z } from "zod";
import { count } from "../model/text.ts";
import { defineTool } from "./tool.ts";

export const recordedSchema = z.object({
  recorded: z.number(),
  duplicates: z.number(),
  notes: z.array(z.string()).optional(),
});

export function recordedText({ recorded, duplicates, notes = [] }: z.output<typeof recordedSchema>): string {
  const already = duplicates > 0 ? `; ${duplicates} already there` : "";
  return [...notes, `Recorded ${count(recorded, "result")}${already}.`].join("\n");
}

export const recordResults = defineTool({
  name: "record_results",
  title: "Add reports to the test history",
  description:
    "Stores test reports or logs in the repository's history, as one run. run_tests records its own. Next: " +
    "query_test_history.",
  input: () =>
    z.object({
      repo_path: z.string().describe("The repository"),
      reports: z.array(z.string()).min(1).describe("Paths or globs"),
      commit: z.string().optional().describe("Default: the checkout's"),
      branch: z.string().optional().describe("Default: the checkout's"),
      run_id: z.string().optional().describe("Shared by a run's shards"),
      environment: z.string().optional().describe("The system they ran on"),
    }),
  output: recordedSchema,
  effect: "adds-files",
  paths: ["repo_path"],
  cli: {
    command: "record",
    summary: "Add reports to the test history",
    positional: ["reports"],
    defaults: { repo_path: "." },
    examples: ["testloop record junit.xml", 'testloop record "reports/**/*.xml" --run-id 812 --environment windows'],
  },
  async run({ repo_path, reports, commit, branch, run_id: runId, environment }, context) {
    const { recordReports } = await import("./recording.ts");
    return recordReports(repo_path, reports, { commit, branch, runId, environment }, context);
  },
  text: recordedText,
});
