import { z } from "zod";
import { UserError } from "../model/errors.ts";
import { listing } from "../render/listing.ts";
import { oneLine } from "../render/printable.ts";
import { defineTool } from "./tool.ts";
import { namedTest, triageArguments } from "./triage-schemas.ts";

export const detectTemporalFailurePatterns = defineTool({
  name: "detect_temporal_failure_patterns",
  title: "Find failures that follow the clock",
  description: "Finds tests whose past failures keep to an hour, weekday, day of month or clock change, beyond chance.",
  input: () =>
    z.object({
      failures: z
        .array(namedTest.extend({ timestamp: z.string() }))
        .optional()
        .describe("With ISO 8601 timestamps"),
      repo_path: triageArguments.repository,
    }),
  output: z.object({
    temporal_pattern_detected: z.boolean(),
    summary: z.string(),
    clusters: z.array(
      z.object({
        test_id: z.string(),
        pattern_type: z.enum(["hourly", "daily", "monthly", "timezone_shift"]),
        when: z.string(),
        cluster_times: z.array(z.string()),
        confidence_score: z.number().describe("1 less the chance of so strong a pattern in random times"),
      }),
    ),
    unreadable_timestamps: z.array(z.string()).optional(),
  }),
  effect: "read-only",
  paths: ["repo_path"],
  cli: {
    command: "temporal",
    summary: "Find tests whose failures follow the clock or the calendar",
    positional: ["failures"],
    examples: ["testloop temporal past-failures.json", "testloop temporal --repo-path ."],
  },
  async run({ failures, repo_path }, context) {
    const { temporalResult } = await import("./temporal-result.ts");
    if (failures) return temporalResult(failures);
    if (!repo_path) throw new UserError("failures is required.", "Give it, or give repo_path to have it looked up.");
    return temporalResult(await (await import("./triage-repository.ts")).recordedFailures(repo_path, context));
  },
  text: ({ summary, clusters }) =>
    listing(
      summary,
      clusters.map(
        ({ test_id, pattern_type, when, cluster_times, confidence_score }) =>
          `[${pattern_type}] ${oneLine(test_id)}\n  ${cluster_times.length} failures ${when}; confidence ${confidence_score}`,
      ),
    ),
});
