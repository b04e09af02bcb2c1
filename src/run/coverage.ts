import { copyFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Context } from "../model/context.ts";
import { type FileCoverage, mergeCoverage, ROOT_SUFFIX } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import type { Project } from "../model/project.ts";
import { count } from "../model/text.ts";
import { readCoverage, totalPercent } from "../read/coverage.ts";
import { isInside } from "../system/files.ts";
import { keepFile, keptFolder } from "../system/scratch.ts";
import { loadSettings } from "../system/settings.ts";
import { exclusionOf } from "./configured.ts";

export interface Measured {
  coveragePercent?: number;
  coverageReport?: string;
  notes: string[];
  /** The reports that could be read. */
  measured: Read[];
}

interface ProjectReport {
  project: Project;
  path: string;
}

type Read = ProjectReport & { files: FileCoverage[] };

/** The total of the projects' coverage reports, and one report that holds them all. */
export async function measure(reports: readonly ProjectReport[], context: Context): Promise<Measured> {
  const notes: string[] = [];
  const read: Read[] = [];
  for (const report of reports) {
    try {
      read.push({ ...report, files: (await readCoverage({ path: report.path }, context)).files });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      notes.push(`No coverage for ${report.project.root}: ${error.message}`);
    }
  }
  const [first] = read;
  if (!first) return { notes, measured: [] };
  const { projects } = await loadSettings(first.project.root);
  const isExcluded = await exclusionOf(projects);
  const isPlain = read.length === 1 && projects.every(({ exclude }) => exclude.length === 0);
  const files = isPlain ? first.files : (await merged(read, context)).filter((file) => !isExcluded(file.path));
  if (files.length === 0)
    return { notes: [...notes, "The project file excludes every file that was measured."], measured: [] };
  const path = isPlain ? await kept(first) : await keepFile("lcov.info", files.map(lcovRecord).join(""));
  await writeFile(path + ROOT_SUFFIX, first.project.root);
  return { coveragePercent: totalPercent(files), coverageReport: path, notes, measured: read };
}

/** Notes on the source files that the coverage of whole projects leaves out. */
export async function omissions(measured: readonly Read[], context: Context): Promise<string[]> {
  const notes: string[] = [];
  for (const { project, files } of measured) {
    const projects = await context.plugins.languages.find(({ id }) => id === project.language)?.projects();
    const found = await projects?.unmeasured?.(
      project,
      files.map(({ path }) => resolve(project.root, path)),
    );
    if (!found) continue;
    const isExcluded = await exclusionOf((await loadSettings(project.root)).projects);
    const left = found.files.filter((file) => !isExcluded(file));
    if (left.length === 0) continue;
    const which = `${count(left.length, "source file")} that no test loads, such as ${left[0]}`;
    notes.push(`Coverage leaves out ${which}. ${found.wayOut}`);
  }
  return notes;
}

/** A report in the user's build folder is copied out, since the next build replaces it. */
async function kept({ project, path }: ProjectReport): Promise<string> {
  if (!isInside(path, project.workspaceRoot)) return path;
  const copy = join(await keptFolder(), basename(path));
  await copyFile(path, copy);
  return copy;
}

/** Each source file once, under its absolute path. */
async function merged(reports: readonly Read[], context: Context): Promise<FileCoverage[]> {
  const byPath = new Map<string, FileCoverage>();
  for (const { project, files } of reports) {
    const projects = await context.plugins.languages.find(({ id }) => id === project.language)?.projects();
    for (const file of files) {
      const path = (await projects?.sourceOf?.(project, file.path)) ?? resolve(project.root, file.path);
      const seen = byPath.get(path);
      byPath.set(path, seen ? mergeCoverage(seen, file) : { ...file, path });
    }
  }
  return [...byPath.values()];
}

/** LCOV is the one format that every language's coverage fits. */
function lcovRecord({ path, lines, branches }: FileCoverage): string {
  return [
    `SF:${path}`,
    ...[...lines].map(([line, hits]) => `DA:${line},${hits}`),
    ...[...branches].map(({ line, decision, arm, hits }) => `BRDA:${line},${decision},${arm},${hits}`),
    "end_of_record\n",
  ].join("\n");
}
