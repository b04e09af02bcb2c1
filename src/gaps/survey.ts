import { relative } from "node:path";
import { commandFor } from "../model/command-line.ts";
import type { Context } from "../model/context.ts";
import { type FileCoverage, tally } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import { type Language, languageOf } from "../model/language.ts";
import type { Project } from "../model/project.ts";
import { forwardSlashes } from "../model/text.ts";
import { type Gap, gapsInReport, gapsInSource } from "./describe.ts";
import { hasDrifted } from "./drift.ts";
import { priorityOf } from "./priority.ts";
import { sourceFinder } from "./reported.ts";
import { openSource } from "./sources.ts";

/** Gaps are looked for in this many files, those with the most uncovered code. */
const MAX_FILES = 300;
/** And no longer than this, in processor time: to place one file's test, a language may search the whole project. */
const MOST_MICROSECONDS = 15_000_000;
const MAX_GAPS_IN_FILE = 500;
const INSTALLED = /(?:^|[\\/])(?:node_modules|site-packages)[\\/]/;

/** Where a test of a file goes, and how it is run. All are empty where the file is in no project. */
export interface TestPlace {
  framework: string;
  testFile: string;
  command: string;
}

export interface RankedGap extends Gap, TestPlace {
  file: string;
  priority: number;
  why: string;
}

export interface Survey {
  /** Highest priority first. */
  gaps: RankedGap[];
  /** Files with gaps whose source was not found, and whose source no longer matches. */
  missing: number;
  drifted: number;
  /** Files with gaps beyond MAX_FILES, or that time did not allow. */
  unread: number;
  framework?: string;
}

export interface SurveyOptions {
  /** The report's own file, from whose folder and those above it relative paths may start. */
  report?: string;
  /** A `Format.id`. */
  format: string;
  framework?: string;
}

const NOWHERE: TestPlace = { framework: "", testFile: "", command: "" };

/** Turns a report's uncovered code into gaps, each with its function, its cause and the place for its test. */
export async function surveyGaps(
  files: readonly FileCoverage[],
  options: SurveyOptions,
  context: Context,
): Promise<Survey> {
  const find = await sourceFinder(files, options.report, context);
  const ranked = byUncovered(withoutInstalled(files));
  const survey: Survey = { gaps: [], missing: 0, drifted: 0, unread: ranked.length };
  const start = process.cpuUsage();
  for (const coverage of ranked.slice(0, MAX_FILES)) {
    context.signal.throwIfAborted();
    const { user, system } = process.cpuUsage(start);
    if (survey.gaps.length > 0 && user + system > MOST_MICROSECONDS) break;
    survey.unread--;
    const path = await find(coverage.path);
    const place = path ? await placeOf(path, options.framework, context) : NOWHERE;
    if (!place) continue;
    const gaps = await gapsOf(coverage, path, options.format, survey, context);
    for (const gap of gaps.slice(0, MAX_GAPS_IN_FILE)) {
      survey.gaps.push({ ...gap, ...place, ...priorityOf(gap), file: path ?? coverage.path });
    }
    survey.framework ||= place.framework;
  }
  survey.gaps.sort((a, b) => b.priority - a.priority);
  const first = !survey.framework && files[0] && (await find(files[0].path));
  if (first) survey.framework = (await placeOf(first, undefined, context))?.framework;
  return survey;
}

async function gapsOf(
  coverage: FileCoverage,
  path: string | undefined,
  format: string,
  survey: Survey,
  context: Context,
): Promise<Gap[]> {
  const file = path === undefined ? undefined : await openSource(path, context);
  if (file && !hasDrifted(coverage, file)) return gapsInSource(coverage, file, format);
  if (file) survey.drifted++;
  else if (!path) survey.missing++;
  const why = file ? "no longer matches the report" : path ? "could not be parsed" : "was not found";
  return gapsInReport(coverage, `The source ${why}, so the cause is unknown.`);
}

/** A bundle's source map brings the packages that it holds into a report. They are not the user's to test. */
function withoutInstalled(files: readonly FileCoverage[]): readonly FileCoverage[] {
  const own = files.filter(({ path }) => !INSTALLED.test(path));
  return own.length > 0 ? own : files;
}

function byUncovered(files: readonly FileCoverage[]): FileCoverage[] {
  const hasGap = ({ branches, regions, functions }: FileCoverage): boolean =>
    !branches.allTaken || [...(regions ?? []), ...functions].some(({ hits }) => hits === 0);
  return files
    .map((file) => {
      const { covered, total } = tally([file]);
      return { file, uncovered: total - covered };
    })
    .filter(({ file, uncovered }) => uncovered > 0 || hasGap(file))
    .sort((a, b) => b.uncovered - a.uncovered)
    .map(({ file }) => file);
}

async function projectOf(path: string, language: Language, framework?: string): Promise<Project | undefined> {
  const own = framework && language.frameworks.includes(framework) ? framework : undefined;
  return (await (await language.projects()).find(path, own))[0];
}

/** Undefined for a file that is itself a test, which some reports list. */
async function placeOf(path: string, framework: string | undefined, context: Context): Promise<TestPlace | undefined> {
  const language = languageOf(path, context.plugins.languages);
  try {
    const project = language && (await projectOf(path, language, framework));
    if (!language || !project) return NOWHERE;
    if (language.isTestFile(forwardSlashes(relative(project.root, path)))) return undefined;
    const testFile = await (await language.projects()).testFileFor(project, path);
    return { framework: project.framework, testFile, command: await commandFor(project, testFile, language) };
  } catch (error) {
    // A project that cannot be run still has gaps worth naming.
    if (error instanceof UserError) return NOWHERE;
    throw error;
  }
}
