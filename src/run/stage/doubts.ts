// Why a run on a stage may not show what the stage's own code does.
import { basename, dirname, relative } from "node:path";
import type { Context } from "../../model/context.ts";
import { hasFailed, type Problem } from "../../model/run.ts";
import { isFull, SAYS_FULL } from "../../system/disk.ts";
import type { ProjectRun } from "../execute.ts";
import type { Ground, Rig } from "./rig.ts";
import { VERSION_FILE } from "./survey.ts";
import { changedIn, type Tree } from "./tree.ts";

export interface StageRun extends ProjectRun {
  /** Why a failure of this run may not be the fault of the stage's code. Empty where nothing failed. Also in `notes`. */
  doubts: string[];
}

const REFUSAL =
  /read-only file system|EROFS|network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|operation not permitted|self-attach/i;
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults?|ci)(?=\.|$)/;

const WALLED = "The sandbox may have caused a failure";

/** Whether a failure of the run reads like the sandbox's doing. */
export function isWalledOff({ doubts }: StageRun, problem: Problem | undefined): boolean {
  return doubts.some((doubt) => doubt.startsWith(WALLED)) && REFUSAL.test(problem?.message ?? "");
}

export async function withDoubts(run: ProjectRun, rig: Rig, ground: Ground, context: Context): Promise<StageRun> {
  const { tree, loans } = ground;
  const used = await loans.used(context);
  // The tests ran on the user's old output, in place of what could not be built.
  const judged = rig.unbuilt && used.length > 0 ? { ...run, errors: [{ message: rig.unbuilt }, ...run.errors] } : run;
  const borrowed = await borrowings(used, rig, tree);
  // In a copy of the work tree, the user's files are the revision's own.
  const counts = hasFailed(judged) && tree.commit !== undefined;
  const doubts = sentences([
    ...(counts ? borrowed : []),
    ...(hasFailed(run) ? [rig.unbuilt, ...mishaps(run, ground)] : []),
  ]);
  return { ...judged, doubts, notes: [...new Set([...doubts, ...borrowed, ...run.notes])] };
}

/** What the copy lacks of its own revision, or takes from the user's. */
async function borrowings(used: string[], { parts }: Rig, tree: Tree): Promise<string[]> {
  const list = (paths: string[]): string =>
    paths
      .slice(0, 3)
      .map((path) => relative(tree.origin.top, path))
      .join(", ");
  const manifests = parts.flatMap(({ otherDependencies = [] }) => otherDependencies);
  const templates = await changedIn(tree, (path) => isTemplate(path, tree.origin.settings));
  const at = tree.commit?.slice(0, 7);
  return sentences([
    manifests.length > 0 &&
      `The dependencies differ at ${at} (${list(manifests)}), but the run there used the packages that are installed now.`,
    used.length > 0 &&
      `The run used the work tree's ${list(used)}, which git ignores and which may be built from other code. A "setup" command in testloop.config.json can make it anew.`,
    templates.length > 0 && `${list(templates)} differs at ${at}, but the run there used the work tree's settings.`,
    ...(at ? parts.flatMap(({ doubts = [] }) => doubts) : []),
    ...tree.gaps,
  ]);
}

/** CI often makes an ignored file by copying a tracked one, as .env from .env.example. */
function isTemplate(path: string, settings: readonly string[]): boolean {
  const name = basename(path);
  if (!TEMPLATE.test(name)) return false;
  return settings.some(
    (file) => dirname(file) === dirname(path) && basename(file).startsWith(name.replace(TEMPLATE, "")),
  );
}

/** What a failed run itself shows of having gone wrong for being on a stage. */
function mishaps(run: ProjectRun, { tree, walls, site }: Ground): string[] {
  const { top, files, settings } = tree.origin;
  const said = [
    ...run.errors.map(({ message, file }) => `${message}\n${file}`),
    ...run.tests.flatMap(({ name, problem }) => (problem ? `${name}\n${problem.message}\n${problem.file}` : [])),
  ].join("\n");
  const refusal = walls && REFUSAL.exec(said)?.[0];
  const stray = tree.commit && said.includes(top) && files.find((file) => said.includes(file));
  const version = tree.commit && /version/i.test(said) && settings.find((file) => VERSION_FILE.test(basename(file)));
  return sentences([
    (SAYS_FULL.test(said) || isFull(site.scratch)) && "A full disk may have caused a failure.",
    refusal && `${WALLED} ("${refusal}"). "allow_side_effects" in testloop.config.json lifts it.`,
    stray && `The run reached ${relative(top, stray)} of the work tree, and not the commit's.`,
    version && `A failure concerns a version, and the run used the work tree's ${relative(top, version)}.`,
  ]);
}

function sentences(some: readonly (string | false | undefined)[]): string[] {
  return some.flatMap((sentence) => sentence || []);
}
