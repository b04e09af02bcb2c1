import { appendFile, readFile } from "node:fs/promises";
import { type Context, timeLeftMs } from "../model/context.ts";
import { NoTestsError, UserError } from "../model/errors.ts";
import type { Project } from "../model/project.ts";
import { fullName, hasFailed, type Problem, type Run, ranNothing } from "../model/run.ts";
import { lastLines } from "../read/excerpt.ts";
import { noCounts, sumRuns, tally } from "../read/fold.ts";
import { keepFile } from "../system/scratch.ts";
import { type Measured, measure, omissions } from "./coverage.ts";
import { type ProjectRun, runProject } from "./execute.ts";
import { atRealPlace, samplesNotes, survey, type Target } from "./locate.ts";
import { runOwnCommand } from "./own-command.ts";

export interface Request {
  /** An absolute file or folder. */
  path: string;
  framework?: string;
  testNames?: readonly string[];
  coverage?: boolean;
  verbose?: boolean;
  /** What to run, where that is less than all at `path`. */
  targets?: readonly Target[];
}

export type PathRun = Omit<ProjectRun, "logFile" | "coverageReports"> & {
  logFile?: string;
  coverageReport?: string;
  /** The folders of the projects that ran. */
  roots?: string[];
  /** The notes on built output that is older than its sources. */
  staleBuilds?: string[];
};
type Outcome = PathRun & { project: Project; coverageReports?: string[] };

const QUOTED_LOG = 600;

/** Runs every project at a path and merges the results. Throws where no test ran and nothing explains it. */
export async function runPath(request: Request, context: Context): Promise<PathRun> {
  const found = request.targets ? { targets: request.targets, samples: [] } : await survey(request, context);
  const targets = await Promise.all(found.targets.map(atRealPlace));
  const outcomes: Outcome[] = [];
  for (const target of targets) outcomes.push(await runTarget(target, request, targets.length === 1, context));
  const run = sumRuns(withoutOverlap(outcomes));
  const failedFirst = outcomes.toSorted((a, b) => Number(hasFailed(a)) - Number(hasFailed(b)));
  const log = failedFirst.map((one) => (targets.length > 1 ? heading(one) + one.log : one.log)).join("\n");
  if (ranNothing(run)) throw nothingRan(run, request, log);
  const reports = outcomes.flatMap(({ project, coverageReports = [] }) =>
    coverageReports.map((path) => ({ project, path })),
  );
  const { measured, ...coverage } = await measure(reports, context);
  const isWhole = !request.targets && !request.testNames?.length && targets.every(({ paths }) => paths.length === 0);
  const omitted = isWhole ? await omissions(measured, context) : [];
  const staleBuilds = await staleBuildsOf(targets, context);
  return {
    ...run,
    ...coverage,
    staleBuilds,
    notes: [
      ...staleBuilds,
      ...unmatched(run, request),
      ...run.notes,
      ...coverage.notes,
      ...unmeasured(outcomes, measured),
      ...omitted,
      ...samplesNotes(request.path, found.samples),
    ],
    log,
    roots: outcomes.map(({ project }) => project.root),
    // With no room for the joined log, the results are still worth having.
    logFile: await joinLogs(outcomes).catch(() => undefined),
    timedOut: outcomes.some(({ timedOut }) => timedOut),
  };
}

/** Among several projects, one that cannot be run is an error of the run, and the others still go. */
async function runTarget(
  { project, paths, own, refusal }: Target,
  request: Request,
  isAlone: boolean,
  context: Context,
): Promise<Outcome> {
  const { testNames, coverage, verbose } = request;
  const empty = {
    project,
    framework: "",
    counts: noCounts(),
    tests: [],
    errors: [],
    notes: [],
    log: "",
    timedOut: false,
  };
  if (!isAlone && timeLeftMs(context) === 0) {
    const message = `The tests in ${project.root} were not run: the time limit (time_limit_s) had passed.`;
    return { ...empty, errors: [{ message }], timedOut: true };
  }
  try {
    if (refusal) throw refusal;
    const run = own
      ? await runOwnCommand(project, own, context)
      : await runProject(project, { paths, testNames }, { coverage, verbose }, context);
    if (own && coverage)
      run.notes.push(`Coverage is not measured under the project file's command for ${project.root}.`);
    if (own && !isAlone && ranNothing(run))
      run.errors.push({ message: `The command for ${project.root} showed no test that ran.` });
    if (!isAlone && !testNames && run.tests.length === 0 && ranNothing(run)) {
      run.notes.push(`No tests were found in ${project.root}.`);
    }
    return { ...run, project, errors: isAlone ? run.errors : run.errors.map((error) => placedIn(project, error)) };
  } catch (error) {
    if (isAlone || !(error instanceof UserError)) throw error;
    const { message } = error;
    return error instanceof NoTestsError ? { ...empty, notes: [message] } : { ...empty, errors: [{ message }] };
  }
}

async function staleBuildsOf(targets: readonly Target[], { plugins }: Context): Promise<string[]> {
  const notes = new Set<string>();
  for (const { project, refusal } of targets) {
    const projects = await plugins.languages.find(({ id }) => id === project.language)?.projects();
    // A manifest that cannot be read is already an error of the run.
    const note = !refusal && (await projects?.staleBuild?.(project).catch(() => undefined));
    if (note) notes.add(note);
  }
  return [...notes];
}

/** Among several projects, an error must say whose it is. */
function placedIn({ root }: Project, error: Problem): Problem {
  return error.file || error.message.includes(root) ? error : { ...error, message: `In ${root}: ${error.message}` };
}

/** A merged percentage would otherwise seem to speak for every project. */
function unmeasured(outcomes: Outcome[], measured: Measured["measured"]): string[] {
  const left = outcomes.filter(
    (one) => one.counts.passed + one.counts.failed > 0 && !measured.some(({ project }) => project === one.project),
  );
  if (measured.length === 0 || left.length === 0) return [];
  return [`coverage_percent leaves out ${[...new Set(left.map(({ project }) => project.root))].join(", ")}.`];
}

/** A runner at the top of a workspace may also find a member's files. The member's own run of a file is what counts. */
function withoutOverlap(outcomes: Outcome[]): Outcome[] {
  return outcomes.map((outcome) => {
    const inner = outcomes.filter(({ project }) => project.root.length > outcome.project.root.length);
    const taken = new Set(inner.flatMap(({ tests }) => tests.flatMap(({ testFile }) => testFile ?? [])));
    const counts = { ...outcome.counts };
    const isTaken = (file: string | undefined): boolean => file !== undefined && taken.has(file);
    for (const test of outcome.tests) if (isTaken(test.testFile)) tally(counts, test, -1);
    const tests = outcome.tests.filter(({ testFile }) => !isTaken(testFile));
    return { ...outcome, counts, tests, errors: outcome.errors.filter(({ file }) => !isTaken(file)) };
  });
}

function heading({ project }: Outcome): string {
  return `\n== ${project.framework} in ${project.root}\n`;
}

async function joinLogs(outcomes: Outcome[]): Promise<string | undefined> {
  if (outcomes.length === 1) return outcomes[0]?.logFile;
  const path = await keepFile("run.log", "");
  for (const outcome of outcomes) {
    await appendFile(path, heading(outcome));
    if (outcome.logFile) await appendFile(path, await readFile(outcome.logFile));
  }
  return path;
}

function unmatched({ tests }: Run, { testNames = [] }: Request): string[] {
  const plain = (name: string): string =>
    name
      .replace(/\.py\b|\(\)/g, "")
      .replace(/ [>›] |::|[_#/.]/g, " ")
      .toLowerCase();
  const names = tests.map((test) => plain(fullName(test)));
  const missing = testNames.filter((wanted) => !names.some((name) => name.includes(plain(wanted))));
  return missing.length > 0 ? [`No test ran under these names: ${missing.join("; ")}.`] : [];
}

function nothingRan({ counts, notes }: Run, { path, testNames }: Request, log: string): UserError {
  if (counts.skipped > 0)
    return new NoTestsError(`No test ran in ${path}: all ${counts.skipped} were skipped.`, notes.join(" "));
  if (testNames?.length) {
    const wayOut = 'Give each test\'s whole title, alone or as "suite > title".';
    return new NoTestsError(
      `No test in ${path} is named ${testNames.map((name) => `"${name}"`).join(" or ")}.`,
      wayOut,
    );
  }
  const said = log.trim() === "" ? "" : `\nThe runner said:\n${lastLines(log, QUOTED_LOG)}`;
  return new NoTestsError(
    `No tests were found in ${path}.`,
    `Check the path, or write some with generate_tests.${said}`,
  );
}
