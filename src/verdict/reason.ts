import { count } from "../model/text.ts";
import { type FlakinessLabel, flakinessOf, hasPassed, type TestHistory } from "./flakiness.ts";
import type { Classification, Evidence } from "./policy.ts";

const UNRELATED = "nothing ties it to the change";
const RECORDS: Record<FlakinessLabel, string> = {
  "KNOWN FLAKY": "it is known to be flaky",
  "MILDLY FLAKY": "it is mildly flaky",
  "LIKELY STABLE": "it is usually stable",
  "ALWAYS FAILING": "it has never passed",
  "NO HISTORY": "it has no history",
};

/** Why a failure was classified so, in a sentence. */
export function reasonFor(classification: Classification, evidence: Evidence): string {
  const { cause, relation = UNRELATED, history, domain, proof } = evidence;
  const proven = proof?.classification === classification ? proof.evidence[0] : undefined;
  switch (classification) {
    case "regression": {
      const where = domain.severity === "HIGH" ? ` in ${domain.name}, a critical domain` : "";
      return `Regression${where}: ${proven ?? `${relation}, and ${recordOf(history)}`}.`;
    }
    case "flaky":
      return `Flaky: ${proven ?? `${recordOf(history)}, and ${relation}`}.`;
    case "infra":
      return `Infrastructure: ${cause.sign}, and ${relation}.`;
    case "pre_existing":
      return `Pre-existing: ${proven}.`;
    case "unknown":
      return `Unexplained: ${evidence.absence ?? proven ?? doubtOf(evidence)}.`;
  }
}

function doubtOf({ cause, relation, history, change, gap }: Evidence): string {
  if (gap === "unlisted") return "the run counts more failures than were given, and any may be a regression";
  if (gap === "broken") return "the run broke outside any test, so some tests may not have run";
  if (change === "unknown") return "nothing was said of the change, so it cannot be ruled out";
  if (relation) return `${cause.sign ?? recordOf(history)}, but ${relation}, so the change may be the cause`;
  const timeout = cause.category === "timeout" ? "a timeout may be a hang in the code, " : "";
  return `${timeout}${UNRELATED}, and ${recordOf(history)}`;
}

function recordOf(history: TestHistory | undefined): string {
  if (!history) return RECORDS["NO HISTORY"];
  const label = hasPassed(history) ? flakinessOf(history) : "ALWAYS FAILING";
  return `${RECORDS[label]} (failed ${history.failures} of ${count(history.runs, "run")})`;
}
