// The HTML report of triage_run: what it shows of a verdict, and where it is written.

import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { messageReader } from "../investigate/findings.ts";
import type { Triaged } from "../investigate/triaged.ts";
import { type ChangedFile, uncoveredChanges } from "../investigate/uncovered.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { isOwnPage } from "../model/own-page.ts";
import { count, forwardSlashes } from "../model/text.ts";
import { renderPage } from "../render/page/index.ts";
import {
  type Cause,
  type ChangeCoverage,
  type Failure,
  KINDS,
  type Kind,
  type Page,
  type Rollback,
} from "../render/page/model.ts";
import { statOrNothing } from "../system/files.ts";
import { Git } from "../system/git.ts";
import { keepFile } from "../system/scratch.ts";
import { writeUserFile } from "../system/user-file.ts";
import { groupFailures } from "../verdict/groups.ts";
import { suiteOf } from "./run-result.ts";
import type { TriageResult } from "./triage-run.ts";
import { type Judged, judge } from "./triage-run-result.ts";

type Entry = Judged["entries"][number];

/** No page of ours is this large. */
const MOST_BYTES = 512 * 1024 * 1024;
const MOST_CULPRITS_NAMED = 20;
const UNMEASURED: Record<NonNullable<ChangedFile["gap"]>, string> = {
  absent: "The coverage does not list it: no test loads it, or it is not measured.",
  stale: "The coverage is of another version of it.",
  unread: "It is too large, or cannot be read.",
};

/** Writes the page to `file`, or else to a kept folder, and returns its path. */
export async function writePage(
  triaged: Triaged,
  result: TriageResult,
  context: Context,
  file?: string,
): Promise<string> {
  // The verdict stands, so its page is written even where the reruns used up the time.
  const text = await renderPage(await pageOf(triaged, result, { ...context, deadline: Number.POSITIVE_INFINITY }));
  if (file === undefined) return keepFile("report.html", text);
  await writeUserFile(file, text, await replaceable(file));
  return file;
}

/** What a page would replace: nothing, an empty file or an earlier page. Anything else is refused. */
export async function replaceable(file: string): Promise<Buffer | undefined> {
  const facts = await statOrNothing(file);
  if (!facts) return undefined;
  const bytes = facts.isFile() && facts.size < MOST_BYTES ? await readFile(file).catch(() => undefined) : undefined;
  if (bytes && (bytes.length === 0 || isOwnPage(String(bytes)))) return bytes;
  throw new UserError(`${file} is not a report that testloop wrote, so it was left as it is.`, "Name another file.");
}

async function pageOf(triaged: Triaged, result: TriageResult, context: Context): Promise<Page> {
  const { folder, counts, trend } = triaged;
  const { verdict, confidence, action, summary } = result;
  const { entries } = judge(triaged);
  const culprits = await culpritsOf(entries, new Git(folder, context));
  return {
    project: basename(folder),
    facts: factsOf(triaged),
    verdict,
    confidence,
    action,
    summary,
    counts,
    causes: causesOf(entries, (entry) => failureOf(entry, folder, culprits)),
    trend,
    rollback: rollbackOf(result.rollback, triaged.migrations?.total),
    coverage: await coverageOf(triaged, context),
    notes: triaged.notes.filter(Boolean),
  };
}

function factsOf({ branch, change: { head, base, isDirty, files }, reports }: Triaged): Page["facts"] {
  const facts = {
    Branch: branch,
    Commit: head && `${head.slice(0, 7)}${isDirty ? ", with uncommitted changes" : ""}`,
    Base: base?.label ?? "not known",
    Changed: base && count(files.length, "file"),
    Reports: reports > 0 && String(reports),
    Judged: `${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC`,
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []));
}

/** Each culprit with its subject. */
async function culpritsOf(entries: readonly Entry[], git: Git): Promise<Map<string, string>> {
  const commits = new Set(entries.flatMap(({ found }) => found.evidence.proof?.culprit ?? []));
  const named = new Map<string, string>();
  for (const commit of [...commits].slice(0, MOST_CULPRITS_NAMED)) {
    named.set(commit, (await git.ask("log", "-1", "--no-show-signature", "--format=%h %s", commit, "--")) ?? commit);
  }
  return named;
}

function causesOf(entries: readonly Entry[], show: (entry: Entry) => Failure): Cause[] {
  const byFailure = new Map(entries.map((entry) => [entry.found.failure, entry]));
  const { read } = messageReader([], []);
  return (Object.keys(KINDS) as Kind[]).flatMap((kind) => {
    const failures = entries
      .filter(({ judgement }) => judgement.classification === kind)
      .map(({ found }) => found.failure);
    const isAbsence = (failure: (typeof failures)[number]): boolean =>
      !failure.message && byFailure.get(failure)?.found.evidence.gap !== undefined;
    const groups = [
      { signature: "The run is not complete", failures: failures.filter(isAbsence) },
      ...groupFailures(
        failures.filter((failure) => !isAbsence(failure)),
        read,
      ),
    ];
    return groups
      .filter((group) => group.failures.length > 0)
      .map((group) => ({
        kind,
        title: group.signature,
        isCritical: group.failures.some((failure) => byFailure.get(failure)?.judgement.earns === "NO_GO"),
        failures: group.failures.map((failure) => show(byFailure.get(failure) as Entry)),
      }));
  });
}

function failureOf({ found, evidence }: Entry, folder: string, culprits: ReadonlyMap<string, string>): Failure {
  const { failure, problem, testFile, past } = found;
  const culprit = found.evidence.proof?.culprit;
  // A page is passed around, and the folders above the repository only lengthen its paths.
  const local = (text: string): string => text.replaceAll(`file://${folder}/`, "").replaceAll(`${folder}/`, "");
  const nearest = problem?.file && [local(forwardSlashes(problem.file)), problem.line].filter(Boolean).join(":");
  return {
    name: failure.name,
    suite: suiteOf(failure),
    place: nearest || (testFile ?? failure.files[0]),
    message: local(failure.message),
    expected: problem?.expected,
    received: problem?.received,
    evidence: evidence.map((sentence) =>
      sentence.replace(/\.?$/, ".").replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()),
    ),
    culprit: culprit && (culprits.get(culprit) ?? culprit),
    recent: past?.recent ?? [],
  };
}

function rollbackOf(rollback: TriageResult["rollback"], files = 0): Rollback {
  if (!rollback)
    return { state: "unsure", summary: "The migrations could not be read. The notes say why.", findings: [] };
  const { blocking_migrations: blockers, warnings, unparsed, summary } = rollback;
  return {
    state: blockers.length > 0 ? "blocked" : unparsed > 0 ? "unsure" : files > 0 ? "clear" : "unchecked",
    summary,
    findings: [...blockers, ...warnings].map(({ file, line, operation, reason }, at) => ({
      place: `${file}:${line}`,
      operation,
      reason,
      blocks: at < blockers.length,
    })),
  };
}

async function coverageOf(triaged: Triaged, context: Context): Promise<ChangeCoverage> {
  const unknown = (why: string): ChangeCoverage => ({ summary: `Not known. ${why}`, files: [], unmeasured: [] });
  if (!triaged.change.base) return unknown("There is no base to compare with.");
  if (triaged.coverage.length === 0) {
    return unknown(
      triaged.reports > 0
        ? "No coverage was given: name a coverage report among the reports."
        : "No coverage was given, and the run measured none.",
    );
  }
  try {
    return tallied(await uncoveredChanges(triaged, context));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return unknown(error.message);
  }
}

function tallied(changed: readonly ChangedFile[]): ChangeCoverage {
  const files = changed.filter(({ uncovered }) => uncovered.length > 0);
  const unmeasured = changed.flatMap(({ path, gap }) => (gap ? { path, why: UNMEASURED[gap] } : []));
  const total = changed.reduce((sum, { measured }) => sum + measured, 0);
  const covered = total - files.reduce((sum, { uncovered }) => sum + uncovered.length, 0);
  const rest = unmeasured.length > 0 ? ` Nothing is known of ${count(unmeasured.length, "changed file")}.` : "";
  if (total === 0) return { summary: `No changed line holds code that was measured.${rest}`, files, unmeasured };
  const summary = `Tests ran ${covered} of ${count(total, "changed line")} of code.${rest}`;
  return { summary, lines: { covered, total }, files, unmeasured };
}
