import { type ReportedFailure, type ReportFormat, renderReleaseReport } from "../render/release-report.ts";
import { actionFor, summaryOf } from "../verdict/advice.ts";
import { type Finding, type Judgement, recommend } from "../verdict/recommend.ts";
import { suiteOf } from "./run-result.ts";
import type { RecommendationResult } from "./triage-schemas.ts";

/** The usual report leaves an agent room for the lists. The full one fits a GitHub comment and a Slack message. */
const REPORT_BYTES = { usual: 4000, full: 30_000 };

export interface Presentation {
  format: ReportFormat;
  full: boolean;
  notes: string[];
  /** A sentence on the run, before the summary. */
  opening?: string;
  /** More evidence than a failure's reason holds. */
  details?: ReadonlyMap<Judgement, readonly string[]>;
}

/** Judges the findings, and spells the outcome as the contract does. */
export function recommendationResult(
  findings: readonly Finding[],
  shown: Presentation,
  recommendation = recommend(findings),
): RecommendationResult {
  const { verdict, confidence, judged } = recommendation;
  const { regression, unknown, flaky, infra, pre_existing: older } = judged;
  const { format, full, notes, opening, details } = shown;
  const reported = (one: Judgement): ReportedFailure => reportedOf(one, details?.get(one));
  const risk = rounded(recommendation.risk);
  const summary = summaryOf(recommendation, opening);
  const action = actionFor(recommendation, {
    change: findings.every(({ evidence }) => evidence.change !== "unknown"),
    wholeRun: findings.every(({ evidence }) => evidence.gap !== "broken"),
    allFailures: findings.every(({ evidence }) => evidence.gap !== "unlisted"),
    allTests: findings.every(({ evidence }) => evidence.gap !== "absent"),
    reruns: opening === undefined ? undefined : findings.some(({ evidence }) => evidence.proof),
  });
  const lists = {
    regressions: regression.map((one) => ({ ...reported(one), ...riskOf(one) })),
    unexplained: unknown.map(reported),
    preExisting: older.map(reported),
    flaky: flaky.map(reported),
    infrastructure: infra.map(reported),
  };
  const report = { verdict, confidence, risk, action, summary, notes, ...lists };
  return {
    verdict,
    action,
    summary,
    confidence,
    aggregate_risk_score: risk,
    stats: {
      totalFailures: findings.length,
      realRegressions: regression.length,
      knownFlaky: flaky.length,
      infraBlips: infra.length,
      unknown: unknown.length,
      preExisting: older.length > 0 ? older.length : undefined,
    },
    blockers: regression.map(listed),
    warnings: [...unknown, ...older].map(listed),
    safeToIgnore: [...flaky, ...infra].map(listed),
    failing_tests_analysis: analysisOf(regression),
    notes: notes.length > 0 ? notes : undefined,
    report: renderReleaseReport(report, format, full ? REPORT_BYTES.full : REPORT_BYTES.usual),
  };
}

function rounded(risk: number): number {
  return Math.round(risk * 1000) / 1000;
}

function riskOf({ domain, risk }: Judgement): { domain: string; severity: string; risk: number } {
  return { domain: domain.name, severity: domain.severity, risk };
}

function reportedOf({ failure, reason }: Judgement, details?: readonly string[]): ReportedFailure {
  return { suite: suiteOf(failure), name: failure.name, message: failure.message, reason, details };
}

function listed({ failure, reason }: Judgement): RecommendationResult["blockers"][number] {
  return { testName: failure.name, suiteName: suiteOf(failure), errorMessage: failure.message, reason };
}

function analysisOf(regressions: readonly Judgement[]): RecommendationResult["failing_tests_analysis"] {
  const perSuite = new Map<string, number>();
  for (const { failure } of regressions) perSuite.set(failure.suite, (perSuite.get(failure.suite) ?? 0) + 1);
  return regressions.map(({ failure, domain, risk }) => ({
    test_id: `${failure.suite}::${failure.name}`,
    domain: domain.name,
    severity: domain.severity,
    risk_contribution: rounded(risk),
    blast_radius: perSuite.get(failure.suite) ?? 1,
  }));
}
