import { realpath } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Project } from "../../../model/project.ts";
import { isInside, readTextOrNothing } from "../../../system/files.ts";
import { findInstalled, readManifest } from "./manifest.ts";
import { bareStep, type Step } from "./script.ts";

interface TaskRunner extends Pick<Step, "program" | "env"> {
  /** The arguments that run a task in the named members. */
  args(task: string, names: string[]): string[];
}

const TOOLS: readonly TaskRunner[] = [
  {
    program: "turbo",
    env: { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1", TURBO_DAEMON: "false" },
    args: (task, names) => ["run", task, ...names.map((name) => `--filter=${name}`)],
  },
  {
    program: "nx",
    env: { NX_DAEMON: "false", NX_TUI: "false" },
    args: (task, names) => ["run-many", `--targets=${task}`, `--projects=${names.join(",")}`],
  },
];
/** Found by a pattern, since both tools' settings may hold comments. */
const TEST_NEEDS = /"test"\s*:\s*\{[^{}]{0,2000}?"dependsOn"\s*:\s*\[([^\]]{0,2000})\]/;

/**
 * The builds that Turborepo or Nx would run before a member's tests, which would otherwise import stale output.
 * A build may come from their caches. The tests never do.
 */
export async function buildsBefore(project: Project): Promise<Step[]> {
  const { root, workspaceRoot } = project;
  const steps: Step[] = [];
  for (const { program, env, args } of root === workspaceRoot ? [] : TOOLS) {
    const needs = TEST_NEEDS.exec((await readTextOrNothing(join(workspaceRoot, `${program}.json`))) ?? "")?.[1];
    if (!needs || !(await findInstalled(program, workspaceRoot))) continue;
    for (const [, ofDependencies, task = ""] of needs.matchAll(/"(\^?)((?:build|compile|codegen|generate)[\w:-]*)"/g)) {
      const names = await havingScript(ofDependencies ? await siblingsUsed(project) : [root], task);
      const words = args(task, names).map((text) => ({ text, glob: false }));
      if (names.length > 0) steps.push({ ...bareStep(workspaceRoot, program), env, args: words, builds: true });
    }
  }
  return steps;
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
