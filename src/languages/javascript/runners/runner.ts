import { realpath, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { EVENT_LINES } from "../../../model/event-lines.ts";
import type { Command, Project } from "../../../model/project.ts";
import type { Plan, PlanOptions, Runner, Selection } from "../../../model/run.ts";
import { shellLine } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { ancestors, statOrNothing } from "../../../system/files.ts";
import { packageManager } from "../projects/manifest.ts";
import { bareStep, type Step, testSteps } from "../projects/script.ts";
import { buildsBefore } from "../projects/task-runner.ts";
import { pathIn } from "../projects/test-files.ts";
import { type Arguments, type FlagRules, namePattern, splitArguments } from "./arguments.ts";
import { type ReporterSettings, SETTINGS_VARIABLE } from "./reporters/settings.ts";

/** One start of a runner: the script's step, and what the caller selected. */
export interface Job extends Arguments {
  project: Project;
  step: Step;
  files: string[];
  folders: string[];
  testNames: readonly string[];
  namePattern?: string;
}

export interface Launch extends Pick<Plan, "coverageReport" | "coverageCommand"> {
  /** The arguments of Node.js. */
  args: string[];
  env?: Command["env"];
  settings?: Partial<ReporterSettings>;
  notes?: string[];
}

/** What differs between the JavaScript runners. */
export interface RunnerKind {
  framework: string;
  program: string;
  rules: FlagRules;
  noTests?: RegExp;
  launch(job: Job, options: PlanOptions): Promise<Launch>;
  /** The arguments that a person would give `program`. */
  typed(job: Job): Promise<string[]>;
}

/** Left by a runner that started us. They would make the project's runner take itself for a worker. */
const INHERITED = ["NODE_TEST_CONTEXT", "JEST_WORKER_ID", "VITEST", "VITEST_WORKER_ID", "VITEST_POOL_ID"];

export function reporterPath(name: string): string {
  return assetPath(`languages/javascript/runners/reporters/${name}`);
}

/** The selection as paths from the runner's folder, or the script's own targets where there is none. */
export function typedTargets({ files, folders, targets, step }: Job): string[] {
  const selected = [...files, ...folders].map((path) => pathIn(step.cwd, path).replace(/^-/, "./-"));
  return selected.length > 0 ? selected : targets;
}

export function defineRunner(kind: RunnerKind): Runner {
  return {
    framework: kind.framework,
    plan: (project, selection, options) => plan(kind, project, selection, options),
    async commandLine(project, selection) {
      const [step = bareStep(project.root, kind.program)] = ownSteps(
        kind,
        await testSteps(project.root, kind.framework),
      );
      const job = await jobOf(kind, project, { ...step, cwd: project.root }, selection);
      const env = { ...step.env };
      if (step.nodeFlags.length > 0) env.NODE_OPTIONS = [env.NODE_OPTIONS ?? [], step.nodeFlags].flat().join(" ");
      const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
      const launcher = step.program === "node" && step.wrapper.length === 0 ? [] : (await packageManager(project)).exec;
      const start = [...launcher, ...step.wrapper, step.program];
      return [...(variables.length > 0 ? ["env", ...variables] : []), ...start, ...(await kind.typed(job))];
    },
  };
}

function ownSteps(kind: RunnerKind, steps: Step[]): Step[] {
  return steps.filter((step) => step.framework === kind.framework);
}

async function jobOf(kind: RunnerKind, project: Project, step: Step, selection: Selection): Promise<Job> {
  const { paths, testNames = [] } = selection;
  const isFolder = await Promise.all(paths.map(async (path) => (await statOrNothing(path))?.isDirectory()));
  return {
    project,
    step,
    ...splitArguments(step, kind.rules, testNames.length > 0),
    files: paths.filter((_, at) => !isFolder[at]),
    folders: paths.filter((_, at) => isFolder[at]),
    testNames,
    namePattern: namePattern(testNames),
  };
}

async function plan(kind: RunnerKind, project: Project, selection: Selection, options: PlanOptions): Promise<Plan> {
  const steps = await testSteps(project.root, kind.framework);
  const own = ownSteps(kind, steps);
  const chosen =
    own.length === 0 ? [bareStep(project.root, kind.program)] : selection.paths.length > 0 ? own.slice(0, 1) : own;
  const builds = steps.slice(0, Math.max(0, steps.indexOf(own[0] as Step))).filter((step) => step.builds);
  const paths = await Promise.all(selection.paths.map((path) => realpath(path).catch(() => path)));
  const result: Plan = {
    setUp: [...(await buildsBefore(project)), ...builds].map((step) => commandOf(step, wordsOf(step))),
    commands: [],
    results: [],
    noTests: kind.noTests,
    notes:
      paths.length > 0
        ? []
        : leftOut(
            steps.filter((step) =>
              step.framework === "playwright" ? !own.includes(step) : !step.framework && !builds.includes(step),
            ),
          ),
  };
  for (const [index, step] of chosen.entries()) {
    const job = await jobOf(kind, project, step, { ...selection, paths });
    const launch = await kind.launch(job, { ...options, coverage: options.coverage && index === 0 });
    const events = join(options.reportDir, `events-${index}.jsonl`);
    const settingsFile = join(options.reportDir, `reporter-${index}.json`);
    const settings: ReporterSettings = { events, paths, namePattern: job.namePattern, ...launch.settings };
    await writeFile(settingsFile, JSON.stringify(settings));
    await writeFile(events, "");
    const words = [process.execPath, ...step.nodeFlags, ...launch.args];
    result.commands.push(commandOf(step, words, { ...launch.env, [SETTINGS_VARIABLE]: settingsFile }));
    result.results.push({ path: events, format: EVENT_LINES, live: true });
    result.notes.push(...(launch.notes ?? []));
    result.coverageReport ??= launch.coverageReport;
    result.coverageCommand ??= launch.coverageCommand;
  }
  if (options.coverage && chosen.length > 1) result.notes.push("Coverage is of the test script's first run alone.");
  return result;
}

function wordsOf(step: Step): string[] {
  return [step.program, ...step.args.map(({ text }) => text)];
}

function leftOut(steps: Step[]): string[] {
  const lines = steps.filter(({ program }) => !/^(?:echo|exit)$/.test(program)).map((step) => shellLine(wordsOf(step)));
  return lines.length > 0 ? [`These steps of the test script were not run: ${lines.join("; ")}.`] : [];
}

/** With the project's programs on the path, as in a package script. */
export function commandOf(step: Step, words: string[], env: Command["env"] = {}): Command {
  const [program = "", ...args] = [...step.wrapper, ...words];
  const bins = ancestors(step.cwd).map((folder) => join(folder, "node_modules", ".bin"));
  return {
    program,
    args,
    cwd: step.cwd,
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, undefined])),
      PATH: [...bins, dirname(process.execPath), process.env.PATH].join(delimiter),
      ...step.env,
      ...env,
    },
  };
}
