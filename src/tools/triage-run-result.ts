import type { z } from "zod";
import { type Request, triage } from "../investigate/triage.ts";
import type { Case, Triaged } from "../investigate/triaged.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { count } from "../model/text.ts";
import type { ReportFormat } from "../render/release-report.ts";
import type { Finding, Judgement, Recommendation } from "../verdict/recommend.ts";
import { recommend } from "../verdict/recommend.ts";
import { recommendationResult } from "./recommendation-result.ts";
import { rollbackResult } from "./rollback-result.ts";
import { suiteOf } from "./run-result.ts";
import type { TriageResult, triageInput } from "./triage-run.ts";

const GRAVEST_FIRST = ["regression", "unknown", "pre_existing", "flaky", "infra"] as const;

export function gather(
  args: Omit<z.output<typeof triageInput>, "format">,
  context: Context,
  more: Pick<Request, "coverage" | "outputs"> = {},
): Promise<Triaged> {
  const { repo_path: folder, reports, expected_reports: expectedReports, base, verify, bisect } = args;
  if (expectedReports && !reports?.length) {
    throw new UserError("expected_reports was given without reports.", "Name the reports, or leave both out.");
  }
  return triage({ folder, reports, expectedReports, base, verify, bisect, ...more }, context);
}

export interface Judged {
  recommendation: Recommendation;
  rollback: TriageResult["rollback"];
  /** Gravest first. `evidence` is sentences, the deciding one first. */
  entries: { judgement: Judgement; found: Case; evidence: string[] }[];
}

export function judge({ cases, migrations, change }: Triaged): Judged {
  const rollback = migrations && rollbackResult(migrations, change.base?.commit.slice(0, 7));
  const isClear = rollback?.rollback_eligible && rollback.unparsed === 0;
  const recommendation = recommend(cases, isClear ? undefined : conditionOf(rollback));
  const byFailure = new Map<Finding["failure"], Case>(cases.map((one) => [one.failure, one]));
  const entries = GRAVEST_FIRST.flatMap((kind) => recommendation.judged[kind]).map((judgement) => {
    const found = byFailure.get(judgement.failure) as Case;
    return { judgement, found, evidence: evidenceOf(judgement, found) };
  });
  return { recommendation, rollback, entries };
}

function conditionOf(rollback: TriageResult["rollback"]): string {
  const [first] = rollback?.blocking_migrations ?? [];
  if (first) return `a migration blocks a rollback (${first.operation} in ${first.file})`;
  return "a migration could not be read, so a rollback is not confirmed";
}

function evidenceOf({ reason }: Judgement, { evidence: { proof, relation, gap }, signs }: Case): string[] {
  if (!proof?.classification || (gap && proof.classification !== "regression")) {
    return [reason, ...(proof?.evidence ?? []), ...signs];
  }
  return [...proof.evidence, ...(relation ? [relation] : []), ...signs];
}

export function triageResult(triaged: Triaged, format: ReportFormat, full: boolean): TriageResult {
  const { cases, counts, change, reports } = triaged;
  const { recommendation, rollback, entries } = judge(triaged);
  const source = reports > 0 ? `in ${count(reports, "report")}` : "here";
  const opening = `${count(counts.passed, "test")} passed ${source}.`;
  const notes = [...triaged.notes, ...(recommendation.condition && rollback ? [rollback.summary] : [])];
  const details = new Map(
    entries.map(({ judgement, evidence }) => [judgement, evidence.filter((line) => !judgement.reason.includes(line))]),
  );
  const { report, ...shared } = recommendationResult(cases, { format, full, notes, opening, details }, recommendation);
  return {
    ...shared,
    base: change.base?.commit,
    failures: entries.map(({ judgement: { failure, classification }, found, evidence }) => {
      const file = found.testFile ?? failure.files[0] ?? "";
      return {
        test_name: failure.name,
        suite: suiteOf(failure),
        file,
        line: failure.files.length === 1 && file.endsWith(failure.files[0] ?? "") ? found.problem?.line : undefined,
        classification,
        evidence,
        culprit_commit: found.evidence.proof?.culprit,
      };
    }),
    rollback,
    report,
  };
}
