import { z } from "zod";
import { listing } from "../render/listing.ts";
import { oneLine } from "../render/printable.ts";
import { defineTool } from "./tool.ts";
import { namedTest } from "./triage-schemas.ts";

export const detectTemporalFailurePatterns = defineTool({
  name: "detect_temporal_failure_patterns",
  title: "Find failures that follow the clock",
  description: "Finds tests whose past failures keep to an hour, weekday, day of month or clock change, beyond chance.",
  input: () =>
    z.object({ failures: z.array(namedTest.extend({ timestamp: z.string() })).describe("With ISO 8601 timestamps") }),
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
  paths: [],
  cli: {
    command: "temporal",
    summary: "Find tests whose failures follow the clock or the calendar",
    positional: ["failures"],
    examples: ["testloop temporal past-failures.json"],
  },
  async run({ failures }) {
    const { temporalResult } = await import("./temporal-result.ts");
    return temporalResult(failures);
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
