import { z } from "zod";
import { rollbackReadiness } from "./analyze-rollback-readiness.ts";
import { reportText, reportTwin } from "./generate-release-recommendation.ts";
import { defineTool } from "./tool.ts";
import { recommendation } from "./triage-schemas.ts";

export const triageInput = z.object({
  repo_path: z.string().describe("The repository, with the judged code checked out"),
  reports: z
    .array(z.string())
    .optional()
    .describe("Paths or globs of all shards' reports or logs. None: run the tests"),
  expected_reports: z.number().int().min(1).optional().describe("How many there should be"),
  base: z.string().optional().describe("Default: the merge base with the default branch"),
  verify: z.boolean().optional().describe("Rerun each failure here and at base"),
  bisect: z.boolean().optional().describe("Verify, and name the commit that broke each test"),
  format: z.enum(["text", "markdown", "slack", "html"]).optional().describe("Of the report; html also writes a page"),
});

export const triageOutput = recommendation.extend({
  base: z.string().optional().describe("The commit compared with; absent where the change is not known"),
  failures: z.array(
    z.object({
      test_name: z.string(),
      suite: z.string(),
      file: z.string(),
      line: z.number().int().optional(),
      classification: z.enum(["regression", "flaky", "infra", "pre_existing", "unknown"]),
      evidence: z.array(z.string()),
      culprit_commit: z.string().optional(),
    }),
  ),
  rollback: rollbackReadiness.optional().describe("Absent where the migrations could not be read"),
  html_report: z.string().optional().describe("The page's path"),
});
export type TriageResult = z.output<typeof triageOutput>;

function pageLine({ html_report: path }: TriageResult): string {
  return path ? `\n\nHTML report: ${path}` : "";
}

export const triageRun = defineTool({
  name: "triage_run",
  title: "Judge a run, with proof",
  description:
    "Says whether a repository's change may ship. Reads CI's reports or runs the tests, then gathers the diff, " +
    "affected tests, history, traces and migrations itself. With verify, reruns in scratch copies prove each " +
    "failure a regression, flaky or pre-existing. Next: do what action says.",
  input: () => triageInput,
  output: triageOutput,
  effect: "runs-code",
  paths: ["repo_path"],
  timeLimitS: 600,
  minor: ["safeToIgnore", "failing_tests_analysis", "warnings", "blockers"],
  cli: {
    command: "triage",
    summary: "Go from a red run to a verdict with proof",
    positional: ["reports"],
    defaults: { repo_path: "." },
    examples: [
      "testloop triage --verify",
      'testloop triage "reports/**/*.xml" --expected-reports 4 --verify --format markdown',
      "testloop triage --bisect --base v2.3.0",
    ],
  },
  async run(args, context) {
    const { answer } = await import("./triage-answer.ts");
    return (await answer({ ...args, full: "full" in args && args.full === true }, context)).result;
  },
  twin: (result) => reportTwin(result) + pageLine(result),
  text: (result, paint) => reportText(result, paint) + pageLine(result),
  failed: ({ stats }) => stats.realRegressions + stats.unknown > 0,
});
