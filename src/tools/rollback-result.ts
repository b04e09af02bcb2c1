import type { z } from "zod";
import type { Analysis } from "../migrations/analyze.ts";
import { type Finding, UNPARSED } from "../migrations/findings.ts";
import { count } from "../model/text.ts";
import type { rollbackReadiness } from "./analyze-rollback-readiness.ts";

type Result = z.output<typeof rollbackReadiness>;

const KINDS = ["destructive", "unread", "additive"] as const;

const entry = ({ file, line, operation, reason }: Finding): Result["warnings"][number] => ({
  file,
  line,
  operation,
  reason,
});
const filesOf = (findings: readonly Finding[]): Set<string> => new Set(findings.map(({ file }) => file));

export function rollbackResult(analysis: Analysis, base: string | undefined): Result {
  const blockers = analysis.findings.filter(({ blocks }) => blocks);
  const unread = analysis.findings.filter(({ operation }) => operation === UNPARSED);
  const cautions = analysis.findings.filter(({ blocks, operation }) => !blocks && operation !== UNPARSED);
  const [destructive, unreadFiles] = [filesOf(blockers), filesOf(unread)];
  const migrations = analysis.files.map((file) => ({
    file,
    kind: KINDS[destructive.has(file) ? 0 : unreadFiles.has(file) ? 1 : 2],
  }));
  return {
    summary: summaryOf(analysis, base, { blockers, unread, cautions }),
    rollback_eligible: blockers.length === 0,
    deployment_strategy: blockers.length === 0 ? "standard" : "forward_fix_only",
    migrations_scanned: migrations.length,
    unparsed: unread.length,
    blocking_migrations: blockers.map(entry),
    warnings: [...unread, ...cautions].map(entry),
    migrations: migrations.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)),
  };
}

function summaryOf(
  { files, total }: Analysis,
  base: string | undefined,
  { blockers, unread, cautions }: Record<"blockers" | "unread" | "cautions", Finding[]>,
): string {
  const scope = `${count(files.length, "migration file")}${base === undefined ? "" : ` added or changed since ${base}`}`;
  const notRead = `${count(unread.length, "step")} could not be read (UNPARSED)`;
  const sentences = [];
  if (blockers.length > 0) {
    sentences.push(`Rollback is blocked by ${count(blockers.length, "destructive change")} in ${scope}.`);
    sentences.push("Plan to fix forward, or split each change as its reason says.");
    if (unread.length > 0) sentences.push(`Also, ${notRead}.`);
  } else if (unread.length > 0) {
    sentences.push(
      `Rollback is not confirmed: ${notRead} in ${scope}.`,
      "Check each by hand before relying on a rollback.",
    );
  } else if (total === 0) {
    sentences.push(
      "No migrations were found, so nothing was checked.",
      "If the project has some, name the folder above them.",
    );
  } else if (files.length === 0) {
    sentences.push(`No migration was added or changed since ${base}, so none stands in the way of a rollback.`);
  } else {
    sentences.push(`Nothing blocks a rollback in ${scope}.`);
  }
  if (cautions.length > 0)
    sentences.push(`${count(cautions.length, "NOT NULL change")} may make the old code's writes fail.`);
  if (base === undefined && files.length > 1 && blockers.length + unread.length > 0) {
    sentences.push("This is the whole history: pass base, the deployed revision, to judge one release.");
  }
  return sentences.join(" ");
}
