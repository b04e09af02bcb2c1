// Disposable copies of a repository, as it is or at a commit, in which its tests run.
import { mkdir, realpath } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Context } from "../../model/context.ts";
import { messageOf } from "../../model/errors.ts";
import type { Site } from "../../model/staging.ts";
import { blameTemporary, SAYS_FULL, temporaryFolderFull } from "../../system/disk.ts";
import { Git } from "../../system/git.ts";
import { captureCommand } from "../../system/process.ts";
import { openWalls, type Walls } from "../../system/sandbox.ts";
import { remove, withScratch } from "../../system/scratch.ts";
import { loadSettings } from "../../system/settings.ts";
import { Loans } from "./loans.ts";
import type { Ground } from "./rig.ts";
import { OpenStage, type Stage } from "./stage.ts";
import { survey } from "./survey.ts";
import { changedIn, layTree, type Origin, type Tree } from "./tree.ts";

export { isWalledOff, type StageRun } from "./doubts.ts";
export type { Stage } from "./stage.ts";
export type { Facilities } from "./workshop.ts";

/** A copy that cannot be made still resolves, and each run on it gives the reason as an error. */
export interface Stages {
  /** Runs can neither write outside their copy nor reach the network. Each has a loopback of its own. */
  isolated: boolean;
  /** Runs on different stages can reach a common service, and must go one at a time. */
  sharesServices: boolean;
  here(): Promise<Stage>;
  at(commit: string): Promise<Stage>;
  /** A stage that is removed as soon as `work` is done. With no commit it is a second copy of the work tree. */
  visit<T>(commit: string | undefined, work: (stage: Stage) => Promise<T>): Promise<T>;
}

/** Copies are of the whole repository around `folder`, or of `folder` where git tracks nothing in it. */
export async function withStages<T>(
  folder: string,
  context: Context,
  work: (stages: Stages) => Promise<T>,
): Promise<T> {
  const walls = (await loadSettings(folder)).allowSideEffects ? undefined : await openWalls(context);
  const { top, given, head } = await topOf(folder, context);
  return withScratch(async (scratch) => {
    let origin: Promise<Origin> | undefined;
    let count = 0;
    const kept = new Map<string | undefined, OpenStage>();
    const open = (commit: string | undefined, home = join(scratch, String(count++))): OpenStage => {
      const copy = join(home, "tree", basename(top) || "project");
      const lay = async (): Promise<Ground> => {
        origin ??= originAt(top, head, context);
        const [from, id] = await Promise.all([origin, commit && new Git(top, context).commit(commit)]);
        return groundOf(await layTree(from, id, copy, context), home, walls, context);
      };
      const laid = lay().catch((error: unknown) => {
        throw SAYS_FULL.test(messageOf(error)) ? temporaryFolderFull() : blameTemporary(error, scratch);
      });
      return new OpenStage(commit, { given, real: top, copy }, laid);
    };
    const keep = async (commit?: string): Promise<Stage> => {
      const stage = kept.get(commit) ?? open(commit);
      kept.set(commit, stage);
      await stage.idle();
      return stage;
    };
    const visit: Stages["visit"] = async (commit, use) => {
      if (commit && kept.has(commit)) return use(await keep(commit));
      const home = join(scratch, String(count++));
      const stage = open(commit, home);
      try {
        await stage.idle();
        return await use(stage);
      } finally {
        await stage.idle();
        await remove(home);
      }
    };
    try {
      return await work({ isolated: !!walls, sharesServices: !walls, here: () => keep(), at: keep, visit });
    } finally {
      for (const stage of kept.values()) await stage.idle();
    }
  });
}

/** `given` is the top as the caller spells it, which may be through a link. */
async function topOf(folder: string, { signal }: Context): Promise<{ top: string; given: string; head?: string }> {
  // Running out of time is for each stage to report, and must not cost the caller what it knows already.
  const git = new Git(folder, { signal, deadline: Number.POSITIVE_INFINITY });
  const tracked = await git.ask("ls-tree", "HEAD").catch(() => undefined);
  const real = await realpath(folder);
  if (!tracked) return { top: real, given: folder };
  const up = (await git.ask("rev-parse", "--show-cdup")) ?? "";
  const top = resolve(real, up);
  const given = resolve(folder, up);
  return { top, given: (await realpath(given)) === top ? given : top, head: await git.ask("rev-parse", "HEAD") };
}

async function originAt(top: string, head: string | undefined, context: Context): Promise<Origin> {
  const stagings = (await Promise.all(context.plugins.languages.map((language) => language.staging?.() ?? []))).flat();
  const dependencyFolders = stagings.flatMap((staging) => staging.dependencyFolders ?? []);
  return { ...(await survey(top, stagings, context)), top, head, dependencyFolders };
}

async function groundOf(tree: Tree, scratch: string, walls: Walls | undefined, context: Context): Promise<Ground> {
  await mkdir(join(scratch, "tmp"));
  const site: Site = {
    top: tree.origin.top,
    commit: tree.commit,
    files: tree.files,
    withheld: tree.origin.withheld,
    scratch,
    isolated: walls !== undefined,
    locate: tree.locate,
    capture: (command) => captureCommand(command, context),
    changed: (matches) => changedIn(tree, matches),
  };
  return { tree, site, walls, loans: new Loans(tree, scratch) };
}
