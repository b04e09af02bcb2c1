import { type Domain, WEIGHTS } from "./domain.ts";
import type { FailedTest } from "./failed-test.ts";
import {
  type Classification,
  classify,
  confidenceIn,
  type Evidence,
  earnedBy,
  type Verdict,
  worstOf,
} from "./policy.ts";
import { reasonFor } from "./reason.ts";

export interface Finding {
  failure: FailedTest;
  evidence: Evidence;
}

export interface Judgement {
  failure: FailedTest;
  classification: Classification;
  reason: string;
  domain: Domain;
  /** From 0 to 1. Only a regression has any. */
  risk: number;
  earns: Verdict;
  confidence: number;
}

export interface Recommendation {
  verdict: Verdict;
  confidence: number;
  /** The chance that at least one regression does harm, from 0 to 1. */
  risk: number;
  /** What holds a release back apart from its tests, as a clause. */
  condition?: string;
  /** Regressions come gravest first, the others in the order given. */
  judged: Record<Classification, Judgement[]>;
}

export function recommend(findings: readonly Finding[], condition?: string): Recommendation {
  const all = findings.map(judge);
  const verdict = worstOf([condition ? "CONDITIONAL_GO" : "GO", ...all.map(({ earns }) => earns)]);
  const judged: Recommendation["judged"] = { regression: [], unknown: [], pre_existing: [], flaky: [], infra: [] };
  for (const judgement of all) judged[judgement.classification].push(judgement);
  const weight = ({ domain }: Judgement): number => WEIGHTS[domain.severity];
  judged.regression.sort((a, b) => weight(b) - weight(a) || b.risk - a.risk);
  const deciding = all.filter(({ earns }) => earns === verdict);
  return {
    verdict,
    confidence: deciding.reduce((least, { confidence }) => Math.min(least, confidence), 100),
    risk: 1 - judged.regression.reduce((harmless, { risk }) => harmless * (1 - risk), 1),
    condition,
    judged,
  };
}

function judge({ failure, evidence }: Finding): Judgement {
  const classification = classify(evidence);
  const { domain, history, proof } = evidence;
  const doubt = proof?.classification ? 0 : (history?.flakyProbability ?? 0);
  return {
    failure,
    classification,
    reason: reasonFor(classification, evidence),
    domain,
    risk: classification === "regression" ? WEIGHTS[domain.severity] * (1 - doubt) : 0,
    earns: earnedBy(classification, evidence),
    confidence: confidenceIn(classification, evidence),
  };
}
