// One project on a stage: how its commands are confined, and the builds that come before its tests.
import { delimiter, join, relative } from "node:path";
import type { Context } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Command, Project } from "../../model/project.ts";
import { hasFailed, type Plan, type Selection } from "../../model/run.ts";
import type { Build, Site, Staged, Staging } from "../../model/staging.ts";
import { shellLine } from "../../model/text.ts";
import { lastLines } from "../../read/excerpt.ts";
import { assetPath } from "../../system/assets.ts";
import { type Environment, overlay } from "../../system/platform.ts";
import { captureCommand } from "../../system/process.ts";
import type { Walls } from "../../system/sandbox.ts";
import type { ProjectSettings } from "../../system/settings.ts";
import { settingsOf } from "../configured.ts";
import { type ProjectRun, QUOTED_LOG, runnerFor } from "../execute.ts";
import { endingOf } from "../own-command.ts";
import type { Loans } from "./loans.ts";
import { NO_REPOSITORY } from "./survey.ts";
import { intoCopy, type Tree } from "./tree.ts";

export interface Ground {
  tree: Tree;
  site: Site;
  loans: Loans;
  walls?: Walls;
}

type Part = Staged & Pick<Staging, "installer">;

export class Rig {
  /** The project at its place in the copy. */
  readonly project: Project;
  /** What the copy's project file says of it. */
  readonly settings?: ProjectSettings;
  readonly parts: readonly Part[];
  readonly #ground: Ground;
  #inferred?: Build[];
  /** Why a build that the project did not ask for failed. Its tests may do without it. */
  unbuilt?: string;

  private constructor(project: Project, settings: ProjectSettings | undefined, parts: Part[], ground: Ground) {
    this.project = project;
    this.settings = settings;
    this.parts = parts;
    this.#ground = ground;
  }

  static async open(project: Project, ground: Ground, context: Context): Promise<Rig> {
    const { site } = ground;
    const parts: Part[] = [];
    for (const language of context.plugins.languages) {
      // The project file's own command may start any language's tools.
      const [own] = project.language
        ? [project].filter((one) => one.language === language.id)
        : await (await language.projects()).find(project.root).catch(() => []);
      const staging = own && (await language.staging?.());
      if (own && staging) parts.push({ ...(await staging.prepare(own, site)), installer: staging.installer });
    }
    const copied = { ...project, root: site.locate(project.root), workspaceRoot: site.locate(project.workspaceRoot) };
    return new Rig(copied, await settingsOf(copied), parts, ground);
  }

  readonly confine = (command: Command): Command => {
    const { walls, site } = this.#ground;
    const placed = this.placed(command);
    return walls?.([site.scratch, ...this.parts.flatMap(({ caches = [] }) => caches)], placed) ?? placed;
  };

  async plan(selection: Selection, reportDir: string, context: Context): Promise<Plan> {
    const runner = await runnerFor(this.project, context);
    const plan = await runner.plan(this.project, selection, { coverage: false, verbose: false, reportDir });
    const more = this.parts.flatMap(({ args = [] }) => args);
    return { ...plan, commands: plan.commands.map((command) => ({ ...command, args: [...command.args, ...more] })) };
  }

  /** Runs the project file's set-up command. */
  async setUp(context: Context): Promise<void> {
    const [program, ...args] = this.settings?.setup ?? [];
    if (!program || this.parts.some(({ installer }) => installer?.test([program, ...args].join(" ")))) return;
    const env = Object.assign({}, ...this.parts.map(({ setUpEnv }) => setUpEnv));
    await this.#require({ program, args, cwd: this.project.root, env }, context);
  }

  /** Runs the builds that the language sees a need for, and then the runner's own. */
  async build(own: readonly Command[], context: Context): Promise<void> {
    this.#inferred ??= (await Promise.all(this.parts.map((part) => part.builds?.(own.length > 0) ?? []))).flat();
    this.unbuilt = undefined;
    for (const command of this.builds) {
      const failure = await this.#attempt(command, context);
      this.unbuilt ??= failure;
    }
    for (const command of own) await this.#require(command, context);
  }

  /** Those that the language has seen a need for. */
  get builds(): Command[] {
    return this.#inferred?.filter(({ onlyAfter }) => !onlyAfter) ?? [];
  }

  /** Whether a run shows that builds which were left out may be needed after all. From then on they are made. */
  async missesBuilds(run: ProjectRun, context: Context): Promise<boolean> {
    const spared = this.#inferred?.flatMap(({ onlyAfter }) => onlyAfter ?? []) ?? [];
    if (spared.length === 0) return false;
    const isMissed = hasFailed(run) && spared.some((pattern) => pattern.test(run.log));
    if (!isMissed && (await this.#ground.loans.used(context)).length === 0) return false;
    for (const build of this.#inferred ?? []) build.onlyAfter = undefined;
    return true;
  }

  /** Downloads what a log shows to be missing, once. Says whether it tried. */
  async fetch(log: string, context: Context): Promise<boolean> {
    const part = this.parts.find(({ fetch }) => fetch?.when.test(log));
    if (!part?.fetch) return false;
    const { command } = part.fetch;
    part.fetch = undefined;
    context.progress("Fetching dependencies");
    await captureCommand(this.placed(command), context);
    return true;
  }

  async #require(command: Command, context: Context): Promise<void> {
    const failure = await this.#attempt(command, context);
    if (failure) throw new UserError(failure);
  }

  async #attempt(command: Command, context: Context): Promise<string | undefined> {
    const { loans, tree } = this.#ground;
    const line = shellLine([command.program, ...command.args]);
    context.progress(`Building: ${line}`);
    const confined = this.confine({ ...command, env: { ...command.env, ...this.settings?.env } });
    let exit = await captureCommand(confined, context);
    // It may start from an ignored file.
    if (exit.code !== 0 && !exit.timedOut && (await loans.lend("build", context)))
      exit = await captureCommand(confined, context);
    if (exit.code === 0) return undefined;
    const where = relative(tree.root, command.cwd);
    const said = lastLines(exit.stdout + exit.stderr, QUOTED_LOG);
    return `The build \`${line}\`${where && ` in ${where}`} ${endingOf(exit)}.\n${said}`.trim();
  }

  /** With the user's variables, since tests depend on them, but none that leads to the user's tree. */
  placed(command: Command): Command {
    const { tree, site } = this.#ground;
    // Runners keep their caches in the temporary folder, so all runs of a stage share one.
    const given = { ...process.env, ...command.env, ...NO_REPOSITORY, TMPDIR: join(site.scratch, "tmp") };
    // Our own helpers, and the copy itself, may lie inside the user's tree.
    const ours = [assetPath(""), site.scratch];
    const move = (entry: string): string => (ours.some((one) => entry.includes(one)) ? entry : intoCopy(tree, entry));
    let env: Environment = Object.fromEntries(
      Object.entries(given).map(([name, value]: [string, string | undefined]) => [
        name,
        name.startsWith("TESTLOOP_") ? value : value?.split(delimiter).map(move).join(delimiter),
      ]),
    );
    for (const part of this.parts) env = withNeeded(env, part.env ?? {});
    return { ...command, env: { ...env, PWD: command.cwd } };
  }
}

/** A language's variables win, but a search path keeps the command's entries behind the language's. */
function withNeeded(env: Environment, needed: Record<string, string>): Environment {
  const paths = Object.entries(env).filter(([name, value]) => value && name in needed && name.endsWith("PATH"));
  return { ...env, ...overlay(needed, Object.fromEntries(paths)) };
}
