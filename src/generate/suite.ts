import { join } from "node:path";
import { type Gap, gapsInSource } from "../gaps/describe.ts";
import { priorityOf } from "../gaps/priority.ts";
import { sourceFinder } from "../gaps/reported.ts";
import { openSource, type SourceFile } from "../gaps/sources.ts";
import { type Context, timeLeftMs } from "../model/context.ts";
import { type FileCoverage, mergeCoverage, uncoveredLines } from "../model/coverage.ts";
import { nothingIfRefused } from "../model/errors.ts";
import type { Stage } from "../model/generator.ts";
import { BranchHits, LineHits } from "../model/hits.ts";
import { enclosing, type Node, statementsOf, walk } from "../model/outline.ts";
import { hasFailed } from "../model/run.ts";
import { readCoverage } from "../read/coverage.ts";
import { runProject } from "../run/execute.ts";
import { withScratch } from "../system/scratch.ts";
import { pointsFor } from "./aim.ts";
import { type Baseline, doubtsAbout, measureBaseline, traceTests } from "./baseline.ts";
import { demandsOf } from "./demands.ts";
import type { Found } from "./inventory.ts";
import type { Coverage } from "./report.ts";
import type { Session } from "./session.ts";
import { containmentOf, openSite } from "./workbench.ts";

/** What one run of a project's whole suite, in the sandbox, has shown. */
export interface Suite {
  /** By source file. Absent where there are tests but no report of what they cover. */
  files?: Map<string, FileCoverage>;
  format: string;
  /** Whether running it again for each file, traced, can stand in for a report. */
  isRepeatable: boolean;
  containment?: string;
  notes: string[];
}

/** A source file as the suite leaves it. */
export interface Standing extends Found {
  suite: Suite;
  /** Absent where no test loads it. */
  report?: FileCoverage;
  gaps: Gap[];
  priority: number;
  /** Absent where it is not known. */
  coverage?: Pick<Coverage, "lines" | "branches">;
}

export async function runSuite({ project, source, language }: Found, context: Context): Promise<Suite> {
  const unknown = { format: "", isRepeatable: false, notes: [] };
  const generator = await language.generator?.();
  if (!generator || !project.framework) return unknown;
  if (timeLeftMs(context) === 0) return { ...unknown, notes: ["Time did not allow every project's suite to run."] };
  // What stops the suite stops each of its files too, and is reported there.
  return withScratch(async (scratch) => {
    const { stage, confine, copiedProject } = await openSite({ project, source, generator }, scratch, context);
    const options = { coverage: true, reportDir: join(scratch, "reports"), confine };
    const run = await runProject(copiedProject, { paths: [] }, options, context);
    const suite = { ...unknown, containment: containmentOf(stage), notes: doubtsAbout(run) };
    if (run.tests.length === 0 && !hasFailed(run)) return { ...suite, files: new Map() };
    const reported = await readReports(run.coverageReports, stage, { ...context, cwd: copiedProject.root }).catch(
      nothingIfRefused,
    );
    return reported?.files?.size && !run.timedOut
      ? { ...suite, ...reported }
      : { ...suite, isRepeatable: !run.timedOut };
  }).catch((error: unknown) => nothingIfRefused(error) ?? unknown);
}

async function readReports(
  paths: readonly string[],
  stage: Stage,
  context: Context,
): Promise<Pick<Suite, "files" | "format">> {
  const files = new Map<string, FileCoverage>();
  let format = "";
  for (const path of paths) {
    const report = await readCoverage({ path }, context);
    const find = await sourceFinder(report.files, undefined, context);
    for (const file of report.files) {
      const source = stage.original((await find(file.path)) ?? file.path);
      const seen = files.get(source);
      files.set(source, seen ? mergeCoverage(seen, file) : file);
    }
    format = report.format;
  }
  return { files, format };
}

/** Undefined for a file with no function, or one too large to be a person's work. */
export async function standingOf(found: Found, suite: Suite, context: Context): Promise<Standing | undefined> {
  if (timeLeftMs(context) === 0) return { ...found, suite, gaps: [], priority: 1 };
  const file = await openSource(found.source, context);
  const isFunction = (node: Node): boolean => node.role === "function" && node.parts.body !== undefined;
  // One that does not parse gets its turn, so that the reason is reported.
  if (!file || !(file.outline.broken || [...walk(file.outline.root)].some(isFunction))) return undefined;
  const listed = suite.files?.get(found.source);
  const report = listed?.lines.covered ? listed : undefined;
  const blank = untouched(file);
  const gaps = gapsInSource(report ?? blank, file, suite.format).filter(({ kind }) => !report || kind !== "module");
  const priority = gaps.reduce((all, gap) => all + priorityOf(gap).priority, report ? 0 : 1);
  return { ...found, suite, report, gaps, priority, coverage: suite.files && estimate(blank, report, gaps) };
}

/** In the units of our own instrumentation, since some reports count comments as lines and others have no branches. */
function estimate(blank: FileCoverage, report: FileCoverage | undefined, gaps: readonly Gap[]): Standing["coverage"] {
  const uncovered = new Set(uncoveredLines(report ?? blank));
  const ran = (line: number): boolean => report !== undefined && !uncovered.has(line);
  const arms = [...blank.branches];
  const untaken = gaps.filter(({ missing }) => missing.length > 0).length;
  return {
    lines: { covered: [...blank.lines].filter(([line]) => ran(line)).length, total: blank.lines.size },
    branches: { covered: Math.max(0, arms.filter(({ line }) => ran(line)).length - untaken), total: arms.length },
  };
}

/** The report that a file would get if no test ran it. */
function untouched({ path, outline }: SourceFile): FileCoverage {
  const nodes = [...walk(outline.root)];
  const statements = nodes.flatMap((node) => {
    const { body } = node.parts;
    if (node.role === "function" && body) return statementsOf(body);
    return node.role === "block" && enclosing(node, "function") ? node.children : [];
  });
  const arms = nodes
    .filter(({ role }) => role === "if")
    .flatMap(({ line }, decision) => [0, 1].map((arm) => ({ line, decision, arm, hits: 0 })));
  const lines = LineHits.from(statements.map(({ line }) => [line, 0] as const));
  return { path, lines, branches: BranchHits.from(arms), functions: [] };
}

/** The points that the whole suite reaches: all of a loaded file's but those in its gaps. */
export async function suiteBaseline(standing: Standing, session: Session, context: Context): Promise<Baseline> {
  const { suite, report, gaps } = standing;
  if (!suite.files && suite.isRepeatable) return traceTests(session.bench, [], context);
  // The file's own tests are traced besides, since a runner's settings may leave a file out of its report.
  const own = await measureBaseline(session, context);
  if (!report) return own;
  const { api } = session.bench.subject;
  const demands = gaps.flatMap(({ lines, startLine, endLine, missing }) =>
    demandsOf(api, session.outlined, { lines, range: [startLine, endLine], branches: missing }),
  );
  const open = pointsFor(api, demands);
  for (const [index, { kind, line }] of api.points.entries())
    if (kind !== "difference" && !open.has(index) && report.lines.get(line) !== 0) own.reached.add(index);
  return own;
}
