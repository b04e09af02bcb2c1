import { join } from "node:path";
import type { Context } from "../model/context.ts";
import type { Command, Project } from "../model/project.ts";
import { hasFailed } from "../model/run.ts";
import { shellLine } from "../model/text.ts";
import { lastLines } from "../read/excerpt.ts";
import { sumRuns } from "../read/fold.ts";
import { readResults } from "../read/results.ts";
import { type Exit, runCommand } from "../system/process.ts";
import { withKeptFolder } from "../system/scratch.ts";
import type { ProjectSettings } from "../system/settings.ts";
import { type ProjectRun, QUOTED_LOG } from "./execute.ts";
import { watchFiles } from "./fresh-files.ts";
import { Log } from "./log.ts";
import { inWholeLines } from "./whole-lines.ts";

type Confine = (command: Command) => Command;

/** A task cache would replay an earlier run's log. */
const NO_TASK_CACHE = { NX_SKIP_NX_CACHE: "true", TURBO_FORCE: "true" };

/** Runs the test command that the project file gives, and reads the reports that it names, or else the log. */
export function runOwnCommand(
  project: Project,
  own: ProjectSettings,
  context: Context,
  confine: Confine = (command) => command,
): Promise<ProjectRun> {
  return withKeptFolder((folder) => runLogged(join(folder, "run.log"), project, own, context, confine));
}

async function runLogged(
  logFile: string,
  project: Project,
  own: ProjectSettings,
  context: Context,
  confine: Confine,
): Promise<ProjectRun> {
  const written = own.reports && (await watchFiles({ path: project.root, globs: own.reports }));
  const log = new Log(logFile);
  const { words, exit } = await runSteps(project, own, log, context, confine).finally(() => log.close());
  const paths = written ? await written() : [logFile];
  const runs = [];
  for (const path of paths) runs.push(await readResults({ path }, context, { root: project.root }));
  const run = sumRuns(runs);
  const text = String(log.excerpt);
  if (exit.timedOut || (exit.code !== 0 && !hasFailed(run))) {
    run.errors.unshift({
      message: `\`${shellLine(words)}\` ${endingOf(exit)}.\n${lastLines(text, QUOTED_LOG)}`.trim(),
    });
  }
  if (log.isCut && !written) {
    const why = "it passed 256 MB, or the disk is full";
    run.errors.push({ message: `The end of the log of \`${shellLine(words)}\` was not kept or read: ${why}.` });
  }
  return { ...run, log: text, logFile, coverageReports: [], timedOut: exit.timedOut };
}

/** Gives the last step that ran. */
async function runSteps(
  { root }: Project,
  { setup, command = [], env }: ProjectSettings,
  log: Log,
  context: Context,
  confine: Confine,
): Promise<{ words: string[]; exit: Exit }> {
  const run = async (words: string[]): Promise<{ words: string[]; exit: Exit }> => {
    const [program = "", ...args] = words;
    context.progress(`Running ${shellLine(words)}`);
    const step = { program, args, cwd: root, env: { ...NO_TASK_CACHE, ...env } };
    return { words, exit: await inWholeLines(log.add, (hear) => runCommand(confine(step), context, hear)) };
  };
  const prepared = setup && (await run(setup));
  return prepared && prepared.exit.code !== 0 ? prepared : run(command);
}

export function endingOf({ startError, timedOut, signal, code }: Exit): string {
  if (startError) return `could not be started: ${startError}`;
  if (timedOut) return "was stopped at the time limit (time_limit_s)";
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}
