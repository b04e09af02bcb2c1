import { z } from "zod";

const text = z.string().nullish();
const texts = (...names: string[]): object => Object.fromEntries(names.map((name) => [name, { type: "string" }]));

export const namedTest = z.object({ testName: z.string(), suiteName: z.string() });
export const notes = z.array(z.string()).optional().describe("Input that was not used, and why");

/** A failure as the triage tools spell it, or as run_tests and parse_results return it. */
export const triageFailure = z
  .object({
    testName: text,
    suiteName: text,
    errorMessage: text,
    filePath: text,
    test_name: text,
    suite: text,
    error: text,
    file: text,
    test_file: text,
    expected: text,
    received: text,
  })
  .refine((failure) => typeof (failure.testName ?? failure.test_name) === "string", "needs a testName or test_name")
  // Four tools take this, and every listed field costs each agent tokens, so only one spelling is listed.
  .meta({ properties: texts("testName", "suiteName", "errorMessage", "filePath") });
export type TriageFailure = z.output<typeof triageFailure>;

/** An entry of a run's `errors`. */
export const runError = z.object({ error: z.string(), file: text }).meta({ properties: texts("error", "file") });
export type RunError = z.output<typeof runError>;

export const historyEntry = namedTest.extend({
  flakyProbability: z.number().min(0).max(1),
  recentFailures: z.number().min(0),
  totalRuns: z.number().min(0),
});
export type HistoryEntry = z.output<typeof historyEntry>;

export const triageArguments = {
  repository: z.string().optional().describe("Its git and history fill in what you leave out"),
  failures: z.array(triageFailure).describe("Those of run_tests fit as they are"),
  flakinessHistory: z.array(historyEntry).describe("From earlier runs"),
  changedFiles: z.array(z.string()).describe("Empty means none changed"),
  affectedTests: z.array(z.string()).describe("Names or files of tests the change reaches"),
  customInfraPatterns: z.array(z.string()).describe("Regexes for more infrastructure errors"),
};

const judgedFailures = z.array(namedTest.extend({ errorMessage: z.string(), reason: z.string() }));

export const recommendation = z.object({
  verdict: z.enum(["GO", "CONDITIONAL_GO", "INVESTIGATE", "NO_GO"]),
  action: z.string().describe("What to do next"),
  summary: z.string(),
  confidence: z.number().describe("0 to 100: how far the evidence bears out the verdict"),
  aggregate_risk_score: z.number().describe("0 to 1, from the regressions"),
  stats: z.object({
    totalFailures: z.number(),
    realRegressions: z.number(),
    knownFlaky: z.number(),
    infraBlips: z.number(),
    unknown: z.number(),
    preExisting: z.number().optional(),
  }),
  blockers: judgedFailures.describe("Regressions, gravest first"),
  warnings: judgedFailures.describe("Failures that nothing explains, then those that the base has too"),
  safeToIgnore: judgedFailures,
  failing_tests_analysis: z.array(
    z.object({
      test_id: z.string(),
      domain: z.string(),
      severity: z.enum(["HIGH", "MEDIUM", "LOW"]),
      risk_contribution: z.number(),
      blast_radius: z.number().describe("Regressions in its suite"),
    }),
  ),
  notes,
  report: z.string().describe("All this for people, in the format asked for"),
});
export type RecommendationResult = z.output<typeof recommendation>;
