import { relative } from "node:path";
import type { Command, Project } from "../model/project.ts";
import type { Plan } from "../model/run.ts";
import { forwardSlashes } from "../model/text.ts";
import { isInside } from "../system/files.ts";
import { loadSettings, type ProjectSettings } from "../system/settings.ts";

/** What the project file says of a project. */
export async function settingsOf({ root }: Project): Promise<ProjectSettings | undefined> {
  return (await loadSettings(root)).projects.find((one) => one.root === root);
}

/** A plan with the project file's set-up command and variables. */
export async function configured(plan: Plan, project: Project): Promise<Plan> {
  const own = await settingsOf(project);
  if (!own) return plan;
  const withEnv = (command: Command): Command => ({ ...command, env: { ...command.env, ...own.env } });
  const [program, ...args] = own.setup ?? [];
  const setUp = [...(program ? [{ program, args, cwd: project.root }] : []), ...(plan.setUp ?? [])];
  return { ...plan, setUp: setUp.map(withEnv), commands: plan.commands.map(withEnv) };
}

/** A test of whether the project file leaves out an absolute path, or a folder above it. */
export async function exclusionOf(projects: readonly ProjectSettings[]): Promise<(path: string) => boolean> {
  const listed = projects.filter(({ exclude }) => exclude.length > 0);
  if (listed.length === 0) return () => false;
  const { default: picomatch } = await import("picomatch");
  const tests = listed.map(({ root, exclude }) => {
    const globs = exclude.map((glob) => glob.replace(/\/$/, "")).flatMap((glob) => [glob, `${glob}/**`]);
    const matches = picomatch(globs, { dot: true });
    return (path: string): boolean => isInside(path, root) && matches(forwardSlashes(relative(root, path)));
  });
  return (path) => tests.some((test) => test(path));
}
