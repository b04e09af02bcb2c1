import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import type { Generator, Stage, Subject, TestFile } from "../model/generator.ts";
import type { Command, Project } from "../model/project.ts";
import { type ProjectRun, runnerFor, runProject } from "../run/execute.ts";
import { readText } from "../system/files.ts";
import { captureCommand } from "../system/process.ts";
import { openSandbox, type Sandbox, UNCONFINED } from "../system/sandbox.ts";
import { loadSettings } from "../system/settings.ts";
import { copyWorkspace, type Workspace } from "../system/workspace.ts";

export interface Work {
  project: Project;
  source: string;
  subject: Subject;
}

/** A copy of the project, in a sandbox, where everything that generation runs is run. */
export class Workbench {
  readonly work: Work;
  readonly stage: Stage;
  readonly #workspace: Workspace;
  readonly #sandbox: Sandbox;
  #traces = 0;

  private constructor(work: Work, workspace: Workspace, sandbox: Sandbox, stage: Stage) {
    this.work = work;
    this.#workspace = workspace;
    this.#sandbox = sandbox;
    this.stage = stage;
  }

  static async open(work: Work, generator: Generator, scratch: string, context: Context): Promise<Workbench> {
    const { workspaceRoot, root } = work.project;
    const { allowSideEffects } = await loadSettings(root);
    const sandbox = allowSideEffects ? UNCONFINED : await openSandbox(scratch, context);
    const copy = join(scratch, "tree", basename(workspaceRoot) || "project");
    const workspace = await copyWorkspace(workspaceRoot, copy, generator.dependencyFolders, context.signal);
    await workspace.write(work.source, await readText(work.source));
    return new Workbench(work, workspace, sandbox, {
      locate: workspace.locate,
      scratch,
      isolated: sandbox.isolated,
      allowSideEffects,
    });
  }

  /** Throws, with the command that installs it, where the project's runner is missing. */
  async requireRunner(file: TestFile, context: Context): Promise<void> {
    const reportDir = join(this.stage.scratch, "plan");
    await mkdir(reportDir);
    // The file's imports may be all that tells its runner.
    const [empty = ""] = await this.work.subject.print([], file);
    await this.write(file.path, file.existing?.trim() ? file.existing : empty);
    const runner = await runnerFor(this.#project, context);
    const selection = { paths: [this.stage.locate(file.path)] };
    await runner
      .plan(this.#project, selection, { coverage: false, verbose: false, reportDir })
      .catch((error: unknown) => {
        throw error instanceof UserError ? new UserError(this.original(error.message)) : error;
      });
  }

  get #project(): Project {
    const { project } = this.work;
    return {
      ...project,
      root: this.stage.locate(project.root),
      workspaceRoot: this.stage.locate(project.workspaceRoot),
    };
  }

  /** What stands between generated inputs and the user's machine. */
  get containment(): "sandbox" | "runtime" | "guards" {
    return this.stage.isolated ? "sandbox" : this.stage.allowSideEffects ? "guards" : "runtime";
  }

  confine(command: Command): Command {
    return this.#sandbox.confine(command);
  }

  /** A text with the copy's paths turned back into the user's. */
  original(text: string): string {
    const { workspaceRoot } = this.work.project;
    return text.replaceAll(this.stage.locate(workspaceRoot), workspaceRoot);
  }

  write(path: string, text: string): Promise<void> {
    return this.#workspace.write(path, text);
  }

  read(path: string): Promise<string> {
    return readFile(this.stage.locate(path), "utf8");
  }

  capture(command: Command, context: Context): ReturnType<typeof captureCommand> {
    return captureCommand(this.confine(command), context);
  }

  /** Runs test files with the project's own runner. */
  run(testFiles: readonly string[], context: Context): Promise<ProjectRun> {
    const { locate, scratch } = this.stage;
    return runProject(
      this.#project,
      { paths: testFiles.map(locate) },
      { reportDir: join(scratch, "reports"), confine: (command) => this.confine(command) },
      context,
    );
  }

  /** Runs test files against the traced source, and says which of its points they reached. */
  async trace(testFiles: readonly string[], context: Context): Promise<{ run: ProjectRun; reached: Set<number> }> {
    const hitsFile = join(this.stage.scratch, `hits-${this.#traces++}.txt`);
    await writeFile(hitsFile, "");
    const run = await this.runAgainst(this.work.subject.traced(hitsFile), testFiles, context);
    const lines = (await readFile(hitsFile, "utf8")).split("\n");
    return { run, reached: new Set(lines.filter(Boolean).map(Number)) };
  }

  /** Runs test files with another text in place of the source file. */
  async runAgainst(sourceText: string, testFiles: readonly string[], context: Context): Promise<ProjectRun> {
    const { source } = this.work;
    const before = await this.read(source);
    await this.write(source, sourceText);
    try {
      return await this.run(testFiles, context);
    } finally {
      await this.write(source, before);
    }
  }
}
