import { z } from "zod";
import { defineTool } from "./tool.ts";
import { traceResult, traceResultSchema, traceText } from "./trace-result.ts";

export const analyzeTraceTool = defineTool({
  name: "analyze_trace",
  title: "Explain a Playwright trace",
  description:
    "Explains a failed Playwright test from its trace: the likeliest cause, the failing step and those before it, " +
    "failed and pending requests, console errors and changes in the page. Secrets are masked. Start with the " +
    "summary. run_tests and parse_results give each failure's trace.",
  input: () =>
    z.object({
      trace_path: z.string().describe("A trace.zip"),
      view: z
        .enum(["summary", "timeline", "network", "console", "dom", "screenshot", "performance"])
        .optional()
        .describe("Default: summary"),
      compare_to: z.string().optional().describe("A passing run's trace, to see where the two part"),
    }),
  output: traceResultSchema,
  effect: "read-only",
  paths: ["trace_path", "compare_to"],
  minor: ["steps", "requests", "console", "page_changes", "comparison", "failure"],
  cli: {
    command: "trace",
    summary: "Explain a failed Playwright test from its trace",
    positional: ["trace_path"],
    examples: [
      "testloop trace test-results/checkout/trace.zip",
      "testloop trace failed.zip --compare-to passed.zip",
      "testloop trace trace.zip --view network",
    ],
  },
  async run({ trace_path, view = "summary", compare_to }, { signal }) {
    const { analyzeTrace } = await import("../traces/analyze.ts");
    return traceResult(await analyzeTrace(trace_path, view, compare_to, signal), view);
  },
  image: ({ screenshot }) => screenshot,
  text: traceText,
});
