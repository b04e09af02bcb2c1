import { join, relative } from "node:path";
import { type Context, timeLeftMs } from "../../model/context.ts";
import { codeOf, messageOf, UserError } from "../../model/errors.ts";
import type { Project } from "../../model/project.ts";
import { hasFailed, type Plan, type Selection } from "../../model/run.ts";
import { noCounts } from "../../read/fold.ts";
import { exists, isInside } from "../../system/files.ts";
import { replaceFolder } from "../../system/platform.ts";
import { type ProjectRun, runProject } from "../execute.ts";
import { runOwnCommand } from "../own-command.ts";
import { type StageRun, withDoubts } from "./doubts.ts";
import { type Ground, Rig } from "./rig.ts";
import { type Facilities, facilitiesOf } from "./workshop.ts";

/** A disposable copy of the work tree or of a commit. It takes and gives the user's paths. */
export interface Stage {
  /** Absent for the work tree as it is. */
  commit?: string;
  /** Throws the reason where the copy could not be made. */
  made(): Promise<void>;
  locate(path: string): string;
  /** Replaces a file of the copy, after the runs that were asked for. The next run builds again. */
  write(path: string, text: string): Promise<void>;
  /** Runs go one at a time. What the copy lacks is left out, and a copy that does not build gives `errors`. */
  run(project: Project, selection: Selection, context: Context): Promise<StageRun>;
  /** Builds the project, and hands the copy to commands of the caller's own. */
  equip(project: Project, context: Context): Promise<Facilities>;
}

/** Two names of the user's tree, and the copy's. */
export interface Tops {
  given: string;
  real: string;
  copy: string;
}

export class OpenStage implements Stage {
  readonly commit?: string;
  readonly #tops: Tops;
  readonly #ground: Promise<Ground>;
  readonly #rigs = new Map<string, Rig>();
  /** The builds that have been tried since the last write, and how they ended. */
  readonly #built = new Map<Rig, Promise<void>>();
  #queue: Promise<unknown>;

  constructor(commit: string | undefined, tops: Tops, ground: Promise<Ground>) {
    this.commit = commit;
    this.#tops = tops;
    this.#ground = ground;
    this.#queue = ground.catch(() => {});
  }

  /** Settles once the copy is made, or cannot be, and nothing runs on it. */
  async idle(): Promise<void> {
    await this.#queue;
  }

  async made(): Promise<void> {
    await this.#ground;
  }

  locate(path: string): string {
    return join(this.#tops.copy, relative(this.#tops.real, this.#real(path)));
  }

  write(path: string, text: string): Promise<void> {
    return this.#inTurn(async () => {
      await (await this.#ground).tree.write(this.#real(path), text);
      this.#built.clear();
    });
  }

  run(project: Project, selection: Selection, context: Context): Promise<StageRun> {
    return this.#inTurn(async () => {
      const run = await this.#attempt(project, selection, context).catch((error: unknown) => {
        context.signal.throwIfAborted();
        if (!(error instanceof UserError) && !codeOf(error)) throw error;
        return { ...emptyRun(project), errors: [{ message: messageOf(error) }], timedOut: timeLeftMs(context) === 0 };
      });
      const { given, real, copy } = this.#tops;
      const home = isInside(project.root, given) ? given : real;
      return withTexts(run, (text) => replaceFolder(text, copy, home));
    });
  }

  equip(project: Project, context: Context): Promise<Facilities> {
    return this.#inTurn(async () => {
      const ground = await this.#ground;
      const rig = await this.#rigOf(project, ground, context);
      await this.#build(rig, [], ground, context);
      const files: Pick<Stage, "locate" | "write"> = {
        locate: (path) => this.locate(path),
        write: (path, text) => this.write(path, text),
      };
      return facilitiesOf(rig, ground.site.scratch, files);
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #real(path: string): string {
    const { given, real } = this.#tops;
    return isInside(path, given) && !isInside(path, real) ? join(real, relative(given, path)) : path;
  }

  async #attempt(project: Project, selection: Selection, context: Context): Promise<StageRun> {
    const ground = await this.#ground;
    const root = this.#real(project.root);
    const { real } = this.#tops;
    if (!isInside(root, real)) throw new UserError(`${project.root} lies outside ${real}, which is what was copied.`);
    const paths: string[] = [];
    for (const path of selection.paths) if (await exists(this.locate(path))) paths.push(this.locate(path));
    if (selection.paths.length > 0 ? paths.length === 0 : !ground.tree.files.some((file) => isInside(file, root))) {
      return { ...emptyRun(project), notes: ["The selected tests do not exist in that revision."] };
    }
    const rig = await this.#rigOf(project, ground, context);
    await this.#build(rig, paths, ground, context);
    const once = (): Promise<ProjectRun> => runOn(rig, { ...selection, paths }, ground, context);
    let run = await once();
    if (await rig.missesBuilds(run, context)) {
      this.#built.delete(rig);
      await this.#build(rig, paths, ground, context);
      run = await once();
    }
    if (hasFailed(run) && (await rig.fetch(run.log, context))) run = await once();
    return withDoubts(run, rig, ground, context);
  }

  async #rigOf(project: Project, ground: Ground, context: Context): Promise<Rig> {
    const [root, { real }] = [this.#real(project.root), this.#tops];
    const workspaceRoot = [this.#real(project.workspaceRoot)].find((top) => isInside(top, real)) ?? real;
    const key = JSON.stringify([root, project.framework]);
    const rig = this.#rigs.get(key) ?? (await Rig.open({ ...project, root, workspaceRoot }, ground, context));
    this.#rigs.set(key, rig);
    return rig;
  }

  async #build(rig: Rig, paths: string[], { loans, site }: Ground, context: Context): Promise<void> {
    const build = async (): Promise<void> => {
      await loans.recall();
      await rig.setUp(context);
      const plan = rig.project.language ? await rig.plan({ paths }, join(site.scratch, "tmp"), context) : undefined;
      await rig.build(plan?.setUp ?? [], context);
    };
    const built = this.#built.get(rig) ?? build();
    this.#built.set(rig, built);
    await built.finally(() => {
      // A later run may have more time.
      if (timeLeftMs(context) === 0) this.#built.delete(rig);
    });
    await loans.lend("tests", context);
  }
}

function runOn(rig: Rig, selection: Selection, { site }: Ground, context: Context): Promise<ProjectRun> {
  const { project, settings, confine } = rig;
  if (project.language) {
    const shortcut = (reportDir: string): Promise<Plan> => rig.plan(selection, reportDir, context);
    return runProject(project, selection, { reportDir: site.scratch, confine, shortcut }, context);
  }
  if (!settings?.command) throw new UserError(`That revision's project file has no command for ${project.root}.`);
  return runOwnCommand(project, { ...settings, setup: undefined }, context, confine);
}

function emptyRun({ framework }: Project): StageRun {
  const lists = { tests: [], errors: [], notes: [], doubts: [], coverageReports: [] };
  return { ...lists, framework, counts: noCounts(), log: "", logFile: "", timedOut: false };
}

/** Plain data with each of its texts changed. */
function withTexts<T>(data: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(data), (_, value: unknown) => (typeof value === "string" ? change(value) : value));
}
