import { mkdir, mkdtemp } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { Command, Project } from "../model/project.ts";
import { hasFailed, type Plan, type Run, type Runner, type Selection } from "../model/run.ts";
import { forwardSlashes, shellLine } from "../model/text.ts";
import { lastLines } from "../read/excerpt.ts";
import { sumRuns } from "../read/fold.ts";
import { placeProblem } from "../read/problem.ts";
import { isFull } from "../system/disk.ts";
import { exists } from "../system/files.ts";
import { type Exit, type OutputListener, runCommand, startCommand } from "../system/process.ts";
import { withKeptFolder } from "../system/scratch.ts";
import { configured } from "./configured.ts";
import { watchFiles } from "./fresh-files.ts";
import { Log } from "./log.ts";
import { expectReport, type Report } from "./reports.ts";
import { inWholeLines } from "./whole-lines.ts";

export interface RunOptions {
  coverage?: boolean;
  verbose?: boolean;
  /** Where the log and the reports go. The default is a new kept folder. */
  reportDir?: string;
  /** Wraps each command in a sandbox. A confined run builds nothing, and keeps its temporary files in `reportDir`. */
  confine?: (command: Command) => Command;
  /** Stands in for the runner's plan. */
  shortcut?: (reportDir: string) => Promise<Plan>;
}

export interface ProjectRun extends Run {
  /** The two ends of the log, without colours. */
  log: string;
  logFile: string;
  coverageReports: string[];
  timedOut: boolean;
}

interface Session {
  project: Project;
  plan: Plan;
  options: RunOptions;
  reports: Report[];
  log: Log;
  context: Context;
  prepare(command: Command): Command;
}

/** How the commands ended: the first bad exit, else the last. */
interface Ending extends Exit {
  /** The build that failed, if one did. */
  build?: Command;
  lingered?: boolean;
  /** The coverage command was stopped at the time limit, so what it wrote may be a part. */
  coverageCut?: boolean;
}

const POLL_MS = 300;
/** How long a runner that has reported everything may stay, silent, before we end it. */
const LINGER_MS = 30_000;
export const QUOTED_LOG = 3000;

export async function runnerFor(project: Project, context: Context): Promise<Runner> {
  const language = context.plugins.languages.find(({ id }) => id === project.language);
  const runner = (await language?.runners())?.find(({ framework }) => framework === project.framework);
  if (!runner)
    throw new UserError(`${project.framework} does not run ${project.language} tests.`, "Leave out `framework`.");
  return runner;
}

/** Runs one project's selected tests. A run that found none has no tests and no errors: the caller judges that. */
export async function runProject(
  project: Project,
  selection: Selection,
  options: RunOptions,
  context: Context,
): Promise<ProjectRun> {
  const run = (reportDir: string): Promise<ProjectRun> => runInto(reportDir, project, selection, options, context);
  return options.reportDir === undefined ? withKeptFolder(run) : run(await freshFolder(options.reportDir));
}

async function runInto(
  reportDir: string,
  project: Project,
  selection: Selection,
  options: RunOptions,
  context: Context,
): Promise<ProjectRun> {
  const { coverage = false, verbose = false } = options;
  const runner = await runnerFor(project, context);
  const planned =
    (await options.shortcut?.(reportDir)) ??
    (await runner.plan(project, selection, {
      coverage,
      verbose,
      reportDir,
      isConfined: options.confine !== undefined,
    }));
  const plan = await configured(planned, project);
  const placing = { languages: context.plugins.languages, root: project.root };
  const reports = await Promise.all(plan.results.map((source) => expectReport(source, placing, context)));
  const { coverageReport: expected } = plan;
  const coverageFiles = expected && (await watchFiles(typeof expected === "string" ? { path: expected } : expected));
  const prepare = await preparer(options, reportDir);
  const logFile = join(reportDir, "run.log");
  const session: Session = { project, plan, options, reports, log: new Log(logFile), context, prepare };
  const ending = await runCommands(session).finally(() => session.log.close());
  for (const report of reports) await report.readToEnd();

  const run = sumRuns(reports.map(({ fold }) => fold.finish(true)));
  const log = String(session.log.excerpt);
  const trouble = troubleOf(ending, run, log, session);
  if (trouble) run.errors.unshift(placeProblem({ message: trouble }, placing));
  await findSources(run, project, context);
  const coverageReports = coverageFiles && !ending.coverageCut ? await coverageFiles() : [];
  const why =
    ending.coverageCut || ending.timedOut
      ? "Measuring coverage was stopped at the time limit (time_limit_s)."
      : "The run left no coverage report; its log may say why.";
  const unmeasured = expected && coverageReports.length === 0 ? [why] : [];
  const isTroubled = hasFailed(run) || unmeasured.length > 0;
  const cramped = isTroubled ? fullDisks([reportDir, project.root]) : [];
  return {
    ...run,
    framework: project.framework,
    notes: [...cramped, ...run.notes, ...plan.notes, ...unmeasured],
    log,
    logFile,
    coverageReports,
    timedOut: ending.timedOut,
  };
}

/** A runner that cannot write may fail without saying why. */
function fullDisks(folders: readonly string[]): string[] {
  const full = folders.find(isFull);
  return full ? [`The disk of ${full} is full, which may be why the run went wrong.`] : [];
}

/** A frame may name its file by package, and not from the project's root. */
async function findSources(run: Run, project: Project, context: Context): Promise<void> {
  const projects = await context.plugins.languages.find(({ id }) => id === project.language)?.projects();
  if (!projects?.sourceOf) return;
  for (const problem of [...run.errors, ...run.tests.flatMap((test) => test.problem ?? [])]) {
    if (!problem.file || (await exists(problem.file))) continue;
    problem.file =
      (await projects.sourceOf(project, forwardSlashes(relative(project.root, problem.file)))) ?? problem.file;
  }
}

/** A folder of this run's own, so that no earlier run's report is ever read. */
async function freshFolder(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, "r-"));
}

async function preparer({ confine }: RunOptions, reportDir: string): Promise<Session["prepare"]> {
  if (!confine) return (command) => command;
  const temporary = join(reportDir, "tmp");
  await mkdir(temporary);
  return (command) => confine({ ...command, env: { ...command.env, TMPDIR: temporary } });
}

async function runCommands(session: Session): Promise<Ending> {
  const { plan, options, reports, context, log, prepare } = session;
  const record: OutputListener = (text, stream) => {
    log.add(plan.shown?.(text) ?? text);
    for (const report of reports) report.hear?.(text, stream);
  };
  for (const build of options.confine ? [] : (plan.setUp ?? [])) {
    context.progress(`Building: ${lineOf(build)}`);
    const exit = await runCommand(build, context, log.add);
    if (exit.code !== 0) return { ...exit, build };
  }
  let ending: Ending = { code: 0, signal: null, timedOut: false };
  for (const command of plan.commands) {
    const exit = await inWholeLines(record, (hear) => runWatched(command, session, hear));
    if (exit.timedOut) return exit;
    if (ending.code === 0) ending = exit;
  }
  if (!plan.coverageCommand) return ending;
  context.progress("Measuring coverage");
  const { timedOut } = await runCommand(prepare(plan.coverageCommand), context, log.add);
  return { ...ending, coverageCut: timedOut };
}

/** Runs a test command while following its reports, for progress and to notice a runner that will not exit. */
async function runWatched(command: Command, session: Session, hear: OutputListener): Promise<Ending> {
  const { project, options, reports, log, context, prepare } = session;
  const label = `${project.framework} in ${basename(project.root)}`;
  context.progress(`Starting ${label}`);
  const child = startCommand(prepare(command), context, hear);
  child.stdin.end();
  let lingered = false;
  for (;;) {
    const exit = await Promise.race([child.exited, sleep(POLL_MS, undefined, { ref: false })]);
    context.signal.throwIfAborted();
    if (exit) return { ...exit, lingered };
    for (const report of reports) await report.catchUp?.();
    const sum = (name: "passed" | "failed"): number => reports.reduce((all, { fold }) => all + fold.counts[name], 0);
    context.progress(`${label}: ${sum("passed")} passed, ${sum("failed")} failed`);
    // Writing coverage can take long and prints nothing.
    const isIdle = !options.coverage && Date.now() - log.lastOutputAt > LINGER_MS;
    lingered ||= isIdle && reports.every(({ fold, catchUp }) => catchUp && fold.isComplete);
    if (lingered) child.kill();
  }
}

/** What went wrong that the reports do not show. */
function troubleOf(ending: Ending, run: Run, log: string, { project, plan, reports }: Session): string | undefined {
  const name = ending.build ? `The build \`${lineOf(ending.build)}\`` : project.framework;
  const isComplete = reports.every(({ fold }) => fold.isComplete);
  const going = reports.flatMap(({ fold }) => fold.unfinished).slice(0, 5);
  const still = going.length > 0 ? ` Still running: ${going.join("; ")}.` : "";
  if (ending.startError) return `${name} could not be started: ${ending.startError}.`;
  // Only a live report speaks for the whole run: the others may be whole for one module, with more to come.
  if (ending.lingered || (ending.timedOut && isComplete && reports.every(({ catchUp }) => catchUp))) {
    return `${name} finished its tests but did not exit, and was stopped. A server, socket or timer may be left open.`;
  }
  if (ending.timedOut)
    return `${name} was stopped at the time limit (time_limit_s), so some tests did not run.${still}`;
  const foundNone = !ending.build && run.tests.length === 0 && run.errors.length === 0 && plan.noTests?.test(log);
  if (foundNone || (isComplete && (ending.code === 0 || hasFailed(run)))) return undefined;
  // A build that failed leaves no report, and its errors say why.
  const isExplained = run.errors.length > 0 && reports.every(({ fold }) => fold.isComplete || fold.isEmpty);
  if (isExplained && ending.code && !ending.build) return undefined;
  const how = ending.signal ? `was killed by ${ending.signal}` : `exited with code ${ending.code}`;
  const when = ending.build ? "" : isComplete ? " though no test failed" : " before its tests had finished";
  return `${name} ${how}${when}.${still}\n${lastLines(log, QUOTED_LOG)}`;
}

function lineOf({ program, args }: Command): string {
  return shellLine([program, ...args]);
}
