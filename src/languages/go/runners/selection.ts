import { dirname, relative } from "node:path";
import type { Project } from "../../../model/project.ts";
import { type Selection, SUITE_SEPARATOR } from "../../../model/run.ts";
import { escapeRegex, forwardSlashes } from "../../../model/text.ts";
import { isTestFile } from "../naming.ts";
import { goFiles } from "../projects/modules.ts";
import { testNamesIn } from "../projects/test-names.ts";

/** Packages, and the tests to run in them. No `names` means all. */
export interface Batch {
  packages: string[];
  names?: string[];
}

export function packageAt({ root }: Project, folder: string): string {
  const path = forwardSlashes(relative(root, folder));
  return path === "" ? "." : `./${path}`;
}

/** Go runs packages and not files, so a file stands for the names of its tests. Each filter needs a run of its own. */
export async function batchesOf(project: Project, { paths, testNames }: Selection): Promise<Batch[]> {
  const asked = testNames?.length ? testNames.map(goName) : undefined;
  const files = paths.filter((path) => path.endsWith(".go"));
  const folders = paths.length === 0 ? [project.root] : paths.filter((path) => !files.includes(path));
  const whole: Batch = { packages: folders.map((folder) => `${packageAt(project, folder)}/...`), names: asked };
  const partial: Batch[] = [];
  for (const folder of new Set(files.map((file) => dirname(file)))) {
    const tests = (await goFiles(folder)).filter(isTestFile);
    const chosen = files.filter((file) => dirname(file) === folder);
    const packages = [packageAt(project, folder)];
    if (tests.every((file) => chosen.includes(file))) whole.packages.push(...packages);
    else {
      const own = (await Promise.all(chosen.map(testNamesIn))).flat();
      partial.push({ packages, names: asked?.filter((name) => own.includes(name.split("/")[0] ?? "")) ?? own });
    }
  }
  return whole.packages.length > 0 ? [whole, ...partial] : partial;
}

/** A name as Go reports it: without its package, and with underscores for spaces. */
export function goName(given: string): string {
  const titles = given.split(SUITE_SEPARATOR);
  const first = titles.findIndex((title) => /^(?:Test|Example|Fuzz)[^.]*(?:\/|$)/.test(title));
  return titles.slice(Math.max(0, first)).join("/").replace(/\s/g, "_");
}

export function filterOf({ names }: Batch): string[] {
  if (!names) return [];
  const exactly = (name: string): string =>
    name
      .split("/")
      .map((title) => `^${escapeRegex(title)}$`)
      .join("/");
  return ["-run", names.map(exactly).join("|") || "^$"];
}
