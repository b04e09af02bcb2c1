import { z } from "zod";
import { table } from "../render/table.ts";
import { defineTool } from "./tool.ts";

export const VIEWS = ["flaky", "test", "slow", "errors", "trend", "environments", "origin"] as const;

type Row = Record<string, unknown>;

/** In a table, a result's attempts are rows under it. */
function withAttempts({ attempts, ...row }: Row): Row[] {
  const own = Array.isArray(attempts) ? (attempts as Row[]) : [];
  return [row, ...own.map((attempt, at) => ({ test_name: `attempt ${at + 1}`, ...attempt }))];
}

export const queryTestHistory = defineTool({
  name: "query_test_history",
  title: "Query the test history",
  description:
    "From recorded runs: flaky tests, one test's results, slow tests, error clusters, the trend, failures by " +
    "browser or system, or the commit where a test began to fail (origin).",
  input: () =>
    z.object({
      repo_path: z.string().describe("The repository"),
      view: z.enum(VIEWS),
      test_name: z.string().optional().describe('A title, or "suite > title"'),
      since: z.string().optional().describe("A date, or an age such as 14d"),
      limit: z.number().int().min(1).optional().describe("Rows; default 20"),
    }),
  output: z.object({ summary: z.string(), rows: z.array(z.looseObject({})) }),
  effect: "read-only",
  paths: ["repo_path"],
  cli: {
    command: "history",
    summary: "Show flaky, slow and failing tests from the history",
    positional: ["view", "test_name"],
    defaults: { repo_path: ".", view: "flaky" },
    examples: [
      "testloop history flaky",
      'testloop history test "adds two items"',
      "testloop history trend --since 14d",
    ],
  },
  async run({ repo_path, view, test_name: testName, since, limit = 20 }, context) {
    const { historyView } = await import("./history-views.ts");
    return historyView(repo_path, { view, testName, since, limit }, context);
  },
  text: ({ summary, rows }, paint) =>
    [table(rows.flatMap(withAttempts), paint), paint.strong(summary)].filter(Boolean).join("\n\n"),
});
