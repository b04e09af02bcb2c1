import { aggregateSuiteFailures } from "./aggregate-suite-failures.ts";
import { analyzeRollbackReadiness } from "./analyze-rollback-readiness.ts";
import { analyzeTraceTool } from "./analyze-trace.ts";
import { correlateCodeChanges } from "./correlate-code-changes.ts";
import { crossReferenceFlakiness } from "./cross-reference-flakiness.ts";
import { detectTemporalFailurePatterns } from "./detect-temporal-failure-patterns.ts";
import { fixSuggestions } from "./fix-suggestions.ts";
import { generateReleaseRecommendation } from "./generate-release-recommendation.ts";
import { generateTestsTool } from "./generate-tests.ts";
import { getAffectedTests } from "./get-affected-tests.ts";
import { parseCoverage } from "./parse-coverage.ts";
import { parseResults } from "./parse-results.ts";
import { queryTestHistory } from "./query-test-history.ts";
import { recordResults } from "./record-results.ts";
import { runTests } from "./run-tests.ts";
import type { Tool } from "./tool.ts";
import { triageRun } from "./triage-run.ts";
import { validateCoverageTask } from "./validate-coverage-task.ts";

/** Every operation, in the order that an agent meets them. */
export const TOOLS: readonly Tool[] = [
  runTests,
  parseResults,
  parseCoverage,
  generateTestsTool,
  validateCoverageTask,
  fixSuggestions,
  triageRun,
  aggregateSuiteFailures,
  crossReferenceFlakiness,
  correlateCodeChanges,
  generateReleaseRecommendation,
  detectTemporalFailurePatterns,
  analyzeRollbackReadiness,
  getAffectedTests,
  recordResults,
  queryTestHistory,
  analyzeTraceTool,
];
