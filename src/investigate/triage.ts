// Gathers all the evidence on a run. Judging it is the verdict's job.
import { dirname, join } from "node:path";
import { type Checkout, checkoutOf, ciRunId, pastOf, recordRun, trend, writeHistory } from "../history/index.ts";
import { type Affected, affectedTests, untestedNotes } from "../impact/index.ts";
import { type Analysis, analyzeMigrations } from "../migrations/analyze.ts";
import type { Context } from "../model/context.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { languageOf } from "../model/language.ts";
import type { Problem } from "../model/run.ts";
import { sumRuns } from "../read/fold.ts";
import { isInside, real } from "../system/roots.ts";
import { domainFinder } from "../verdict/domain.ts";
import { type FailedTest, failedTestOf } from "../verdict/failed-test.ts";
import { newlySkipped, projectsWithoutPass, type Scene, vanishedSuites } from "./absences.ts";
import { findingsOf, type Knowledge, OUTSIDE_TESTS } from "./findings.ts";
import { judgesFor } from "./judges.ts";
import { policyOf } from "./policy.ts";
import { graphRelater, placerFor } from "./reach.ts";
import { Inquiry } from "./repository.ts";
import { type Gap, readReports, runHere } from "./results.ts";
import { recordOf, traceSigns } from "./signs.ts";
import { placeByTitles } from "./titles.ts";
import type { Case, Triaged } from "./triaged.ts";
import type { Trial } from "./verify/trial.ts";

export interface Request {
  /** Absolute. */
  folder: string;
  /** Paths and globs. With none, the tests are run. */
  reports?: readonly string[];
  expectedReports?: number;
  base?: string;
  verify?: boolean;
  bisect?: boolean;
  /** Whether a run made here measures coverage. */
  coverage?: boolean;
  /** Absolute paths of files that the caller writes, and that are no part of the change. */
  outputs?: readonly string[];
}

/** Folders in which runners leave their results. */
const OUTPUT = /(?:^|\/)(?:test-results|playwright-report|(?:all-)?blob-reports?|coverage|htmlcov|surefire-reports)\//;
/** What follows the tests may take this long, even past the time limit, as there is no verdict without it. */
const GRACE_MS = 120_000;
const TREND_DAYS = 30;

export async function triage(request: Request, context: Context): Promise<Triaged> {
  const folder = await real(request.folder);
  const patient = (): Context => ({ ...context, deadline: Math.max(context.deadline, Date.now() + GRACE_MS) });
  const { reports = [], expectedReports, base } = request;
  const given = reports.length > 0 ? await readReports(reports, expectedReports, folder, context) : undefined;
  const leaveOut = outputsOf(folder, given?.paths ?? [], request.outputs ?? [], context);
  // Before any test runs, since tests leave files behind.
  const inquiry = await Inquiry.open(folder, { base, leaveOut }, patient());
  const checkout = await checkoutOf(folder, patient(), given?.paths);
  const { change } = inquiry;
  const graph = await affectedTests({ folder, change }, patient());
  const affected = change.unknown ? undefined : graph;
  const { policy, narrowed } = await policyOf(inquiry, patient());
  const results = given ?? (await runHere(folder, request.coverage ?? false, context));
  inquiry.allow(patient());

  const runId = given && (ciRunId() ?? given.digest);
  const scene: Scene = {
    inquiry,
    results,
    affected,
    judged: { ...(await inquiry.judged()), runId },
    yardstick: { runId, lineage: await inquiry.lineage(), environment: process.platform },
    relate: affected ? graphRelater(affected, context) : () => undefined,
    place: placerFor(graph, context),
  };
  const lacking = [...results.gaps, ...(given ? [] : narrowed), ...(await vanishedSuites(scene, patient()))];
  const gaps = [...lacking, ...projectsWithoutPass(results, folder), ...(await newlySkipped(scene, patient()))];
  const cases = await casesOf(scene, policy, patient());
  await record(scene, checkout, lacking.length > 0, patient());
  const migrations = await migrationsOf(inquiry, patient());
  const since = Date.now() - TREND_DAYS * 86_400_000;
  const days = await inquiry.consult((history) => trend(history, { since }));
  if (request.verify || request.bisect) await addProofs(cases, scene, graph, request.bisect ?? false, context);

  const run = sumRuns(results.shards.map((shard) => ({ ...shard, tests: [] })));
  return {
    folder,
    change,
    branch: inquiry.branch,
    counts: run.counts,
    reports: given?.shards.length ?? 0,
    cases: [...gaps.map(caseOfGap), ...cases],
    migrations,
    trend: days ?? [],
    coverage: results.coverage,
    notes: [
      change.unknown ? `The change is not known. ${change.unknown}` : graph.reason,
      ...untestedNotes(graph.untested.filter((file) => languageOf(file, context.plugins.languages))),
      ...inquiry.notes,
      ...run.notes,
    ],
  };
}

/** An untracked file that CI left would count as a change that nothing can place, and so as affecting every test. */
function outputsOf(
  folder: string,
  reports: readonly string[],
  outputs: readonly string[],
  { plugins }: Context,
): (path: string) => boolean {
  const files = new Set([...reports, ...outputs]);
  const folders = [...new Set(reports.map(dirname))].filter((one) => !isInside(folder, one));
  return (path) => {
    const whole = join(folder, path);
    const language = languageOf(path, plugins.languages);
    if (files.has(whole)) return true;
    return OUTPUT.test(path) ? !language?.isTestFile(path) : !language && folders.some((one) => isInside(whole, one));
  };
}

function caseOfGap({ title, why }: Gap): Case {
  const failure = { name: title, suite: "", message: "", files: [] };
  const evidence = { cause: { category: "unknown" }, change: "tests", gap: "absent", absence: why } as const;
  return { failure, evidence: { ...evidence, domain: domainFinder([])(failure) }, signs: [] };
}

async function casesOf(scene: Scene, policy: Knowledge["policy"], context: Context): Promise<Case[]> {
  const { inquiry, results, affected, judged, relate, place } = scene;
  const failed = results.shards.flatMap(({ tests, at }) =>
    tests.filter(({ outcome }) => outcome === "failed").map((test) => ({ test, at })),
  );
  const tests = failed.map(({ test }) => test);
  const pasts = await inquiry.consult((history) => pastOf(history, tests, judged));
  const known = new Map<FailedTest, Pick<Case, "problem" | "past" | "signs"> & ReturnType<typeof recordOf>>();
  const errors = results.shards
    .flatMap((shard) => shard.errors)
    .map((problem) => {
      const failure = outsideTests(problem, inquiry.folder);
      known.set(failure, { problem, signs: [] });
      return failure;
    });
  const traced = await traceSigns(tests, context);
  const failures = failed.map(({ test, at }, index) => {
    const past = pasts?.[index];
    const failure = failedTestOf(test, inquiry.folder);
    const { history, signs } = recordOf(past, at);
    known.set(failure, { problem: test.problem, past, history, signs: [...(traced.get(test) ?? []), ...signs] });
    return failure;
  });
  const unplaced = failures.filter((failure) => place(failure).length === 0);
  await placeByTitles(unplaced, inquiry.folder, affected?.testFiles ?? []);
  const { findings, notes } = findingsOf(
    { errors, failures, failed: results.shards.reduce((sum, { counts }) => sum + counts.failed, 0) },
    { policy, change: affected ? "tests" : "unknown", relate, historyOf: (failure) => known.get(failure)?.history },
  );
  for (const note of notes) inquiry.notes.add(note);
  return findings.map((finding) => {
    const { problem, past, signs = [] } = known.get(finding.failure) ?? {};
    const files = place(finding.failure);
    return { ...finding, problem, past, signs, testFile: files.length === 1 ? files[0] : undefined };
  });
}

function outsideTests(problem: Problem, folder: string): FailedTest {
  const failure = failedTestOf({ suite: "", name: OUTSIDE_TESTS, outcome: "failed", problem }, folder);
  return { ...failure, suite: failure.files[0] ?? "" };
}

/** A run that lacks shards is stored as a part, so that it never becomes the measure of later ones. */
async function record(scene: Scene, checkout: Checkout | undefined, isPart: boolean, context: Context): Promise<void> {
  const { inquiry, results, judged } = scene;
  try {
    await writeHistory(inquiry.folder, context, (history) => {
      const partial = isPart || history.root !== inquiry.folder;
      const facts = { dirty: true, ...checkout, runId: judged.runId, partial };
      return recordRun(history, results.shards, facts, judgesFor(history.root, context));
    });
  } catch (error) {
    context.signal.throwIfAborted();
    inquiry.notes.add(`This run was not recorded in the history. ${messageOf(error)}`);
  }
}

async function migrationsOf({ folder, change, notes }: Inquiry, context: Context): Promise<Analysis | undefined> {
  try {
    return await analyzeMigrations(folder, change.base?.commit, context);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    notes.add(`The migrations could not be read. ${error.message}`);
    return undefined;
  }
}

async function addProofs(
  cases: Case[],
  scene: Scene,
  graph: Affected,
  bisect: boolean,
  context: Context,
): Promise<void> {
  const { inquiry, place, relate } = scene;
  const open = cases.filter(({ evidence }) => !evidence.gap || evidence.gap === "broken");
  if (open.length === 0) return;
  const { verify } = await import("./verify/index.ts");
  const suspects = open.map(({ failure, evidence }) => ({ failure, evidence, testFiles: place(failure) }));
  const { folder, change } = inquiry;
  const onPlaced: Trial["onPlaced"] = ({ failure, evidence }, files) => {
    evidence.relation = relate({ ...failure, files: [...files, ...failure.files] });
  };
  const trial = { folder, change, testFiles: graph.testFiles, suspects, bisect, onPlaced };
  const { proofs, notes } = await verify(trial, context);
  for (const [at, { evidence }] of open.entries()) evidence.proof = proofs[at];
  for (const note of notes) inquiry.notes.add(note);
}
