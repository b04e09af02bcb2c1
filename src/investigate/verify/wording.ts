// A conclusion as a proof: its class, and its evidence in plain words.
import { clip } from "../../model/text.ts";
import { classify, type Evidence } from "../../verdict/policy.ts";
import type { Proof } from "../../verdict/proof.ts";
import type { Conclusion, Prior, Standing } from "./conclude.ts";
import { type Reruns, type Tally, tallyOf } from "./reruns.ts";

export interface Outcome {
  prior: Prior;
  reruns: Reruns;
  standing: Standing;
  /** What the policy knows without reruns. */
  signs: Evidence;
  /** The base's short id. */
  base?: string;
}

const QUOTED = 200;

const CLASSES: Partial<Record<Conclusion, Proof["classification"]>> = {
  "broken-by-change": "regression",
  "made-flaky": "regression",
  "new-test": "regression",
  flaky: "flaky",
  "flaky-by-history": "flaky",
  "flaky-out-of-reach": "flaky",
  "pre-existing": "pre_existing",
  order: "unknown",
  differs: "unknown",
  "not-as-reported": "unknown",
};

export function proofOf(outcome: Outcome): Proof {
  const { reruns, standing, base: at } = outcome;
  const [here, base] = [tallyOf(reruns.here[standing.scope]), tallyOf(reruns.base[standing.scope])];
  const counts = [here.runs > 0 && `${scoreOf(here)} here`, base.runs > 0 && `${scoreOf(base)} at ${at}`];
  const classification = classOf(outcome, here, base);
  const isCut = standing.wanted.length > 0 && !CLASSES[standing.conclusion];
  const why = [
    standing.dependsOnOrder && orderOf(outcome),
    isCut ? cutShort(here) : reasonOf(outcome, here, base),
    base.doubt ? `the failures at ${at} prove nothing. ${base.doubt}` : here.doubt,
  ];
  const score = counts.filter(Boolean).join(", ");
  const evidence = classification === "unknown" ? [...why, score] : [score, ...why];
  return { classification, evidence: evidence.flatMap((line) => (line ? line.replace(/\.$/, "") : [])) };
}

/** Reruns that settle nothing leave a failure to the other signs, unless they contradict the excuse that those give. */
function classOf({ standing, signs, prior }: Outcome, here: Tally, base: Tally): Proof["classification"] {
  const { conclusion, dependsOnOrder } = standing;
  const bySigns = classify(signs);
  // A service that was down and is back makes no flaky test.
  if (bySigns === "infra" && here.failed + base.failed === 0) return undefined;
  const restsOnBase = conclusion === "pre-existing" || (conclusion === "flaky" && !prior.isKnownFlaky);
  if (restsOnBase && base.doubt) return "unknown";
  const proven = CLASSES[conclusion];
  if (proven || here.runs === 0 || prior.isError) return proven;
  if (conclusion === "outage") return bySigns === "regression" && prior.reported.outage ? "unknown" : undefined;
  if (here.failed === 0) return bySigns === "regression" ? "unknown" : undefined;
  if (bySigns === "regression") return here.passed + base.failed === 0 ? undefined : "unknown";
  const isStillDown = bySigns === "infra" && base.passed === 0 && here.ways.every(({ outage }) => outage);
  return isStillDown && !dependsOnOrder ? undefined : "unknown";
}

function scoreOf({ failed, runs }: Tally): string {
  return failed > 0 ? `failed ${failed} of ${runs}` : `passed ${runs} of ${runs}`;
}

function orderOf({ reruns, standing }: Outcome): string {
  const inFile = tallyOf(reruns.here.file);
  return standing.scope === "project" && inFile.runs > 0
    ? `it depends on order: it ${scoreOf(inFile)} in its own file, and fails when its whole project runs`
    : `it depends on order: it ${scoreOf(tallyOf(reruns.here.alone))} alone, and fails in its suite`;
}

function wasAlone({ reruns }: Outcome): boolean {
  return tallyOf(reruns.here.alone).runs > 0;
}

function cutShort({ runs }: Tally): string {
  return runs === 0
    ? "not checked: the time limit was reached before it was run again"
    : "not checked to the end: the time limit was reached before the reruns were clear";
}

function quoted({ ways }: Tally): string {
  return `"${clip(ways[0]?.said.replaceAll("\n", "; ") ?? "", QUOTED)}"`;
}

function reasonOf(outcome: Outcome, here: Tally, base: Tally): string | undefined {
  const { standing, prior, base: at } = outcome;
  const flips = here.failed > 0 ? "it passes and fails on the same code" : "it failed in the report and passes now";
  switch (standing.conclusion) {
    case "broken-by-change":
      if (prior.isError) return `the run breaks here with ${quoted(here)}`;
      return base.failed > 0 ? `it was flaky at ${at}, and now it always fails` : undefined;
    case "made-flaky":
      return base.failed > 0
        ? `it fails far more often than at ${at}`
        : `it was steady at ${at}, so the change made it flaky`;
    case "new-test":
      return base.blanks.some((blank) => blank.outcome === "skipped")
        ? `it was skipped at ${at}, and a test that the change turns on must pass`
        : `${at} runs no such test, and a new test must pass`;
    case "flaky":
      return `${flips}, and it ${base.passed > 0 ? "flakes" : "fails"} at ${at} too`;
    case "flaky-by-history":
      return `${flips}, and its history shows it flaky before the change`;
    case "flaky-out-of-reach":
      return `${flips}, and the change does not reach it`;
    case "pre-existing":
      return `it fails in the same way at both${wasAlone(outcome) ? "" : ", though it could not be run alone"}`;
    case "order":
      return "the tests before it decide its result, so it cannot vouch for the change";
    case "differs":
      return `it fails differently, which may hide a regression: ${differenceOf(here, base, at)}`;
    case "not-as-reported":
      return `the reruns fail with ${quoted(here)}, which is not the failure in the report`;
    case "outage":
      return `both fail on ${here.ways[0]?.outage}, which proves nothing; reruns reach a service only with allow_side_effects in testloop.config.json`;
    case "old-error":
      return `the run breaks at ${at} too, which proves nothing of the tests that did not run`;
    case "not-reproduced":
      return unreproduced(outcome, base);
    case "no-base":
      return withoutBase(base, at);
    case "not-run":
      return `not checked: ${whyNot(here)}`;
    case "unclear":
      return "so few reruns differ that chance may explain it, and so may the change";
  }
}

function differenceOf(here: Tally, base: Tally, at: string | undefined): string {
  const known = new Set(base.ways.map(({ said }) => said));
  const ways = here.ways.filter(({ said }) => !known.has(said));
  return ways.length > 0
    ? `${quoted({ ...here, ways })} here, ${quoted(base)} at ${at}`
    : `${quoted(here)} at both, but on another line or with other values`;
}

function unreproduced({ prior, reruns, base: at }: Outcome, base: Tally): string {
  if (prior.isError) return "the error did not come again, which does not show that the reported run was whole";
  const whole = tallyOf(reruns.here.project);
  if (whole.runs === 0) return `it was not seen to pass with its whole project: ${whyNot(whole)}`;
  const unseen = base.runs > 0 ? `it was never seen to fail so at ${at}` : withoutBase(base, at);
  return `the failure did not come again, but the change may reach it, and ${unseen}`;
}

function withoutBase(base: Tally, at: string | undefined): string {
  return at ? `${at} proves nothing: ${whyNot(base)}` : "there is no base to compare with";
}

function whyNot({ blanks }: Tally): string {
  const last = blanks.at(-1);
  if (last?.outcome === "broken") return last.why;
  return last?.outcome === "skipped" ? "the rerun skipped it" : "the rerun had no such test";
}
