import { realpath } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Project } from "../../../model/project.ts";
import { exists, isInside } from "../../../system/files.ts";
import { findInstalled, foldersUp, readManifest } from "./manifest.ts";
import { bareStep, type Step } from "./script.ts";
import { type Need, nxNeeds, nxProject, turboNeeds } from "./task-needs.ts";

interface TaskRunner extends Pick<Step, "program" | "env"> {
  /** The arguments that run a task in the named members. */
  args(task: string, names: string[]): string[];
  /** The folder of the tool's own settings. */
  topOf(project: Project): Promise<string | undefined>;
  needs(root: string, top: string): Promise<Need[]>;
  /** The members to run `task` in, among those in `folders`. */
  namesOf(folders: string[], task: string): Promise<string[]>;
  /** The members that those in `folders` use, though no package.json says so. */
  alsoUsed?(folders: string[]): Promise<string[]>;
}

const TOOLS: readonly TaskRunner[] = [
  {
    program: "turbo",
    env: { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1", TURBO_DAEMON: "false" },
    args: (task, names) => ["run", task, ...names.map((name) => `--filter=${name}`)],
    topOf: async ({ workspaceRoot }) => workspaceRoot,
    needs: turboNeeds,
    namesOf: havingScript,
  },
  {
    program: "nx",
    env: { NX_DAEMON: "false", NX_TUI: "false" },
    args: (task, names) => ["run-many", `--targets=${task}`, `--projects=${names.join(",")}`],
    topOf: nxTop,
    needs: nxNeeds,
    // A plug-in may give a project a target that no file names. Nx passes over those that lack it.
    namesOf: async (folders) => (await Promise.all(folders.map(nxProject))).map(({ name }) => name),
    alsoUsed: async (folders) => (await Promise.all(folders.map(nxProject))).flatMap(({ implicit }) => implicit),
  },
];

/**
 * The builds that Turborepo or Nx would run before a member's tests, which would otherwise import stale output.
 * A build may come from their caches. The tests never do.
 */
export async function buildsBefore(project: Project): Promise<Step[]> {
  const steps: Step[] = [];
  for (const tool of TOOLS) {
    const top = await tool.topOf(project);
    if (!top || !(await findInstalled(tool.program, top))) continue;
    for (const need of await tool.needs(project.root, top)) {
      const names = await membersFor(need, tool, project);
      const args = tool.args(need.task, names).map((text) => ({ text, glob: false }));
      if (names.length > 0) steps.push({ ...bareStep(top, tool.program), env: tool.env, args, builds: true });
    }
  }
  return steps;
}

async function membersFor({ task, of }: Need, tool: TaskRunner, project: Project): Promise<string[]> {
  if (Array.isArray(of)) return of;
  if (of === "self") return tool.namesOf([project.root], task);
  const siblings = await siblingsUsed(project);
  return [...(await tool.namesOf(siblings, task)), ...((await tool.alsoUsed?.([project.root, ...siblings])) ?? [])];
}

/** A project of Nx's need not be a member of a package manager's workspace. */
async function nxTop({ root, workspaceRoot }: Project): Promise<string | undefined> {
  for (const folder of (await exists(join(root, "project.json"))) ? await foldersUp(root) : [workspaceRoot]) {
    if (await exists(join(folder, "nx.json"))) return folder;
  }
  return undefined;
}

async function havingScript(folders: readonly string[], task: string): Promise<string[]> {
  const manifests = await Promise.all(folders.map(readManifest));
  return manifests.flatMap((manifest) => (manifest?.scripts?.[task] ? (manifest.name ?? []) : []));
}

/** The folders of the workspace's members that a project depends on, directly or not. */
export async function siblingsUsed({ root, workspaceRoot }: Project): Promise<string[]> {
  const top = await realpath(workspaceRoot);
  const folders = new Set([await realpath(root)]);
  for (const folder of folders) {
    const { dependencies, devDependencies } = (await readManifest(folder)) ?? {};
    for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
      const installed = await findInstalled(name, folder);
      const real = installed && (await realpath(installed.folder));
      if (real && isInside(real, top) && !real.slice(top.length).split(sep).includes("node_modules")) folders.add(real);
    }
  }
  return [...folders].slice(1);
}
