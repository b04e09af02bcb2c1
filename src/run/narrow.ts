import type { Project } from "../model/project.ts";
import { isInside } from "../system/files.ts";
import type { Target } from "./locate.ts";

/** Absolute paths of test files that share a project. */
export interface Share {
  project?: Project;
  paths: readonly string[];
}

/** Well under what the system lets one command's arguments add up to. */
const MAX_ARGUMENT_CHARACTERS = process.platform === "win32" ? 24_000 : 400_000;

/** A run's targets, cut down to some test files. `leftOut` has those that the whole run would not start either. */
export function narrow(whole: readonly Target[], shares: readonly Share[]): { targets: Target[]; leftOut: string[] } {
  const targets = new Map<string, Target>();
  const leftOut: string[] = [];
  const innermostFirst = whole.toSorted((a, b) => b.project.root.length - a.project.root.length);
  for (const { project, paths } of shares) {
    const host = innermostFirst.find((target) => takes(target, project, paths[0] ?? ""));
    if (!host) {
      leftOut.push(...paths);
      continue;
    }
    const isWhole = host.own || host.refusal;
    const runs = !isWhole && project?.workspaceRoot === host.project.workspaceRoot ? project : host.project;
    const key = `${runs.framework} ${runs.root}`;
    const files = [...(targets.get(key)?.paths ?? []), ...paths];
    targets.set(key, isWhole ? host : { project: runs, paths: files });
  }
  const fitted = (target: Target): Target =>
    target.paths.join(" ").length > MAX_ARGUMENT_CHARACTERS ? { ...target, paths: [] } : target;
  return { targets: [...targets.values()].map(fitted), leftOut };
}

function takes({ project: host, own, refusal }: Target, project: Project | undefined, path: string): boolean {
  if (!isInside(path, host.root)) return false;
  if (own) return true;
  if (refusal) return !project || project.language === host.language;
  return project?.language === host.language && project.framework === host.framework;
}
