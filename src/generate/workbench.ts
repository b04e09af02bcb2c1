import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { Generator, Stage, Subject, TestFile } from "../model/generator.ts";
import type { Command, Project } from "../model/project.ts";
import { type ProjectRun, type RunOptions, runnerFor, runProject } from "../run/execute.ts";
import { readText } from "../system/files.ts";
import { overlay, replaceFolder } from "../system/platform.ts";
import { captureCommand } from "../system/process.ts";
import { openSandbox, UNCONFINED } from "../system/sandbox.ts";
import { loadSettings } from "../system/settings.ts";
import { copyWorkspace } from "../system/workspace.ts";

type Shortcut = RunOptions["shortcut"];

/** A source file, and what can write tests for it. */
export interface Job {
  project: Project;
  source: string;
  generator: Generator;
  /** Where the caller wants the tests. */
  testFile?: string;
}

/** A copy of a project, in a sandbox. */
export interface Site {
  stage: Stage;
  confine(command: Command): Command;
  copiedProject: Project;
}

export async function openSite(job: Job, scratch: string, context: Context): Promise<Site> {
  const { project, source, generator } = job;
  const { workspaceRoot, root } = project;
  const { allowSideEffects } = await loadSettings(root);
  const copy = join(scratch, "tree", basename(workspaceRoot) || "project");
  const { locate, write } = await copyWorkspace(workspaceRoot, copy, generator.dependencyFolders, context);
  await write(source, await readText(source));
  const needs = await generator.needs?.(project, source, {
    locate,
    capture: (command) => captureCommand(command, context),
  });
  const sandbox = allowSideEffects ? UNCONFINED : await openSandbox(scratch, context, needs?.caches);
  const confine = (command: Command): Command =>
    sandbox.confine({ ...command, env: overlay(needs?.env ?? {}, command.env) });
  const stage: Stage = {
    locate,
    write,
    scratch,
    isolated: sandbox.isolated,
    allowSideEffects,
    capture: (command) => captureCommand(confine(command), context),
    original: (text) => replaceFolder(text, copy, workspaceRoot),
  };
  return { stage, confine, copiedProject: { ...project, root: locate(root), workspaceRoot: copy } };
}

export type Containment = "sandbox" | "runtime" | "guards";

/** What stands between generated inputs and the user's machine. */
export function containmentOf({ isolated, allowSideEffects }: Stage): Containment {
  return isolated ? "sandbox" : allowSideEffects ? "guards" : "runtime";
}

/** A source file on a site, where everything that generation runs is run. */
export class Workbench {
  readonly project: Project;
  readonly source: string;
  readonly subject: Subject;
  readonly stage: Stage;
  readonly confine: (command: Command) => Command;
  readonly #copiedProject: Project;
  #traces = 0;

  private constructor({ project, source }: Job, subject: Subject, { stage, confine, copiedProject }: Site) {
    this.project = project;
    this.source = source;
    this.subject = subject;
    this.stage = stage;
    this.confine = confine;
    this.#copiedProject = copiedProject;
  }

  static async open(job: Job, hints: readonly string[], scratch: string, context: Context): Promise<Workbench> {
    const site = await openSite(job, scratch, context);
    return new Workbench(job, await job.generator.open(job.project, job.source, site.stage, hints, job.testFile), site);
  }

  /** Throws, with the command that installs it, where the project's runner is missing. */
  async requireRunner(file: TestFile, context: Context): Promise<void> {
    const { scratch, locate, write, original } = this.stage;
    const reportDir = join(scratch, "plan");
    await mkdir(reportDir);
    // The file's imports may be all that tells its runner.
    if (!file.existing?.trim()) await write(file.path, (await this.subject.print([], file))[0]?.text ?? "");
    const runner = await runnerFor(this.#copiedProject, context);
    const options = { coverage: false, verbose: false, reportDir };
    await runner.plan(this.#copiedProject, { paths: [locate(file.path)] }, options).catch((error: unknown) => {
      throw error instanceof UserError ? new UserError(original(error.message)) : error;
    });
    if (file.existing === undefined) await rm(locate(file.path));
  }

  read(path: string): Promise<string> {
    return readFile(this.stage.locate(path), "utf8");
  }

  /** Runs test files with the project's own runner. */
  run(testFiles: readonly string[], context: Context, shortcut?: Shortcut): Promise<ProjectRun> {
    const { locate, scratch } = this.stage;
    const options = { reportDir: join(scratch, "reports"), confine: this.confine, shortcut };
    return runProject(this.#copiedProject, { paths: testFiles.map(locate) }, options, context);
  }

  /** Runs test files against the traced source, and says which of its points they reached. */
  async trace(testFiles: readonly string[], context: Context): Promise<{ run: ProjectRun; reached: Set<number> }> {
    const hitsFile = join(this.stage.scratch, `hits-${this.#traces++}.txt`);
    await writeFile(hitsFile, "");
    const traced = await this.subject.traced(hitsFile, await this.read(this.source));
    const quick = this.subject.quickTrace?.(testFiles.map(this.stage.locate));
    const run = quick
      ? await this.run(testFiles, context, (reportDir) => quick(traced, reportDir))
      : await this.runAgainst(traced, testFiles, context);
    const lines = (await readFile(hitsFile, "utf8")).split(/\r?\n/);
    return { run, reached: new Set(lines.filter(Boolean).map(Number)) };
  }

  /** Runs test files with another text in place of the source file. */
  async runAgainst(sourceText: string, testFiles: readonly string[], context: Context): Promise<ProjectRun> {
    const before = await this.read(this.source);
    await this.stage.write(this.source, sourceText);
    try {
      return await this.run(testFiles, context);
    } finally {
      await this.stage.write(this.source, before);
    }
  }
}
