import type { Cause } from "./category.ts";
import type { Domain } from "./domain.ts";
import { flakinessOf, hasPassed, type TestHistory } from "./flakiness.ts";
import type { Proof } from "./proof.ts";

/** From best to worst. */
export const VERDICTS = ["GO", "CONDITIONAL_GO", "INVESTIGATE", "NO_GO"] as const;
export type Verdict = (typeof VERDICTS)[number];
export type Classification = "regression" | "flaky" | "infra" | "pre_existing" | "unknown";

/** What is known of one failure. */
export interface Evidence {
  cause: Cause;
  history?: TestHistory;
  /** What the caller said of the change: nothing, its files, or also which tests it reaches. */
  change: "unknown" | "files" | "tests";
  /** How the failure is tied to the change, where it is. */
  relation?: string;
  domain: Domain;
  /** It stands for what cannot be judged: a run that broke outside any test, failures that are not listed, or tests that did not run. */
  gap?: "broken" | "unlisted" | "absent";
  /** Which tests did not run, and how that is known. */
  absence?: string;
  proof?: Proof;
}

/** The policy. The first line that fits decides. */
export function classify({ cause, history, change, relation, gap, proof }: Evidence): Classification {
  if (proof?.classification && (!gap || proof.classification === "regression")) return proof.classification;
  const related = relation !== undefined;
  // A test that nobody has seen pass is not flaky, whatever probability it is given.
  const flakiness = history && hasPassed(history) ? flakinessOf(history) : undefined;
  if (gap || change === "unknown") return "unknown";
  if (cause.category === "network") return related ? "unknown" : "infra";
  if (flakiness === "KNOWN FLAKY") return related ? "unknown" : "flaky";
  if (flakiness === "MILDLY FLAKY") return related ? "regression" : "flaky";
  return related ? "regression" : "unknown";
}

/** The verdict that one failure earns. */
export function earnedBy(classification: Classification, { domain, gap }: Evidence): Verdict {
  if (classification === "regression" && domain.severity === "HIGH") return "NO_GO";
  if (classification === "unknown" || gap) return "INVESTIGATE";
  return classification === "regression" || classification === "pre_existing" ? "CONDITIONAL_GO" : "GO";
}

export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return VERDICTS.findLast((verdict) => verdicts.includes(verdict)) ?? "GO";
}

const ENOUGH_RUNS = 10;
const PROVEN = 98;

/** How far the evidence bears out a classification, from 0 to 100. docs/triage.md gives the same rule. */
export function confidenceIn(
  classification: Classification,
  { history, change, relation, proof, gap }: Evidence,
): number {
  if (gap === "absent" || (proof?.classification === classification && classification !== "unknown")) return PROVEN;
  const start = classification === "unknown" ? 60 : 95;
  const thinHistory = history ? (history.runs < ENOUGH_RUNS ? 10 : 0) : 20;
  const vagueChange = relation ? 0 : { tests: 0, files: 10, unknown: 20 }[change];
  return start - thinHistory - vagueChange;
}
