import { z } from "zod";
import type { Paint } from "../render/paint.ts";
import { type CutNotice, defineTool } from "./tool.ts";
import { type RecommendationResult, recommendation, runError, triageArguments } from "./triage-schemas.ts";

const COLOURS = { GO: "good", CONDITIONAL_GO: "warn", INVESTIGATE: "warn", NO_GO: "bad" } as const;

export const generateReleaseRecommendation = defineTool({
  name: "generate_release_recommendation",
  title: "Say whether a red run may ship",
  description:
    "Sorts failures into regression, flaky, infrastructure and unknown, and answers GO, CONDITIONAL_GO, INVESTIGATE " +
    "or NO_GO. Pass a run's failures (uncut), errors and failed, with changedFiles or repo_path. Next: do what action says.",
  input: () =>
    z.object({
      failures: triageArguments.failures,
      errors: z.array(runError).optional().describe("What broke outside any test"),
      failed: z.number().int().min(0).optional().describe("How many tests failed"),
      changedFiles: triageArguments.changedFiles.optional(),
      affectedTests: triageArguments.affectedTests.optional(),
      flakinessHistory: triageArguments.flakinessHistory.optional(),
      customInfraPatterns: triageArguments.customInfraPatterns.optional(),
      repo_path: triageArguments.repository,
      format: z.enum(["text", "markdown", "slack"]).optional().describe("Of the report"),
    }),
  output: recommendation,
  effect: "read-only",
  paths: ["repo_path"],
  minor: ["safeToIgnore", "failing_tests_analysis", "warnings", "blockers"],
  cli: {
    command: "verdict",
    summary: "Say whether a red run may ship",
    positional: ["failures"],
    examples: [
      "testloop run --json | testloop verdict - --changed-files $(git diff --name-only main)",
      "testloop run --json | testloop verdict - --repo-path .",
      "git diff --name-only main | testloop verdict run.json --changed-files - --format markdown",
      "testloop verdict run.json --changed-files src/cart.js --flakiness-history history.json",
    ],
  },
  async run(args, context) {
    const { gatherEvidence } = await import("./triage-evidence.ts");
    const { recommendationResult } = await import("./recommendation-result.ts");
    const { findings, notes } = await gatherEvidence(args, context);
    const full = "full" in args && args.full === true;
    return recommendationResult(findings, { format: args.format ?? "text", full, notes });
  },
  twin: reportTwin,
  text: reportText,
  failed: ({ verdict }) => verdict !== "GO",
});

export function reportTwin({ report, full_result }: RecommendationResult & CutNotice): string {
  return full_result ? `${report}\n\nEvery failure is listed in ${full_result}` : report;
}

export function reportText({ report, verdict }: RecommendationResult, paint: Paint): string {
  return report.replace(verdict, paint.strong(paint[COLOURS[verdict]](verdict)));
}
