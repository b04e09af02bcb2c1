import { posix, resolve } from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import { UserError } from "../model/errors.ts";
import { forwardSlashes } from "../model/text.ts";
import { statOrNothing } from "../system/files.ts";
import { isInRoots, requireInRoots } from "../system/roots.ts";

/** The files that paths and globs name, each once. A relative one starts at the first of `folders` where it matches. */
export async function findReports(patterns: readonly string[], folders: readonly string[]): Promise<string[]> {
  const found: string[][] = [];
  for (const pattern of patterns) {
    if (pattern.trim() === "" || pattern.includes("\0")) throw new UserError("A report's path is empty or holds NUL.");
    await requireInRoots(resolve(folders[0] ?? "", pattern));
    let files: string[] = [];
    for (const folder of folders) if (files.length === 0) files = await matches(pattern, folder);
    if (files.length === 0) {
      throw new UserError(`No report matches ${pattern} in ${folders[0]}.`, "Check that the runner wrote it there.");
    }
    found.push(files);
  }
  return [...new Set(found.flat())];
}

async function matches(pattern: string, folder: string): Promise<string[]> {
  const path = resolve(folder, pattern);
  if (!(await isInRoots(path))) return [];
  const facts = await statOrNothing(path);
  if (facts?.isDirectory()) {
    const wayOut = `Give its reports by a glob, such as "${posix.join(forwardSlashes(pattern), "**/*.xml")}". A project's folder goes in repo_path.`;
    throw new UserError(`${path} is a folder, and no report.`, wayOut);
  }
  if (facts) return [path];
  const wanted = process.platform === "win32" ? forwardSlashes(pattern) : pattern;
  if (!isDynamicPattern(wanted)) return [];
  const options = { cwd: folder, absolute: true, dot: true, followSymbolicLinks: false };
  const files = await glob(wanted, { ...options, ignore: ["**/node_modules/**", "**/.git/**"] });
  const allowed = await Promise.all(files.map(isInRoots));
  return files.flatMap((file, at) => (allowed[at] ? [resolve(file)] : [])).sort();
}
