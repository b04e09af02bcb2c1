import type { SourceFile } from "../gaps/sources.ts";
import { UserError } from "../model/errors.ts";
import { type Api, qualifiedName } from "../model/generator.ts";
import { DEFAULT_EXPORT } from "../model/outline.ts";
import { goalsFor } from "../search/search.ts";
import type { Goals } from "../search/select.ts";
import { type Demand, demandsOf, type Hole, spanOf } from "./demands.ts";

/** One gap to close, in place of the whole file. */
export interface Task extends Hole {
  /** The source file that it was made for. */
  file?: string;
  framework?: string;
  target?: string;
  /** Absolute, or from the caller's folder or the project's. */
  testFile?: string;
  testName?: string;
  /** Texts that hold literals worth trying, such as `quantity = 0`. */
  inputs?: readonly string[];
  focus?: readonly string[];
  /** As the caller gave it, for the LLM provider. */
  original?: object;
}

export interface Aim {
  /** The targets to answer for, by index. */
  targets: number[];
  /** What closes the task. */
  demands: Demand[];
  /** The points worth a test. */
  points: ReadonlySet<number>;
}

interface Span {
  startLine: number;
  endLine: number;
}

const holds = ({ startLine, endLine }: Span, line: number): boolean => startLine <= line && line <= endLine;

export function aimOf(api: Api, source: string, file: SourceFile | undefined, task: Task | undefined): Aim {
  const own = [...api.targets.entries()].filter(([, target]) => target.role === "subject");
  const [first, last] = spanOf(task ?? {});
  const overlaps = (span: Span): boolean => span.startLine <= last && first <= span.endLine;
  const named = task?.target ? spansNamed(api, file, task.target) : [];
  if (task?.target && named.length === 0 && !own.some(([, target]) => overlaps(target))) {
    const names = own.slice(0, 20).map(([, target]) => qualifiedName(target));
    throw new UserError(`${source} has no function named ${task.target}.`, `It has: ${names.join(", ") || "none"}.`);
  }
  if (!task || last === 0) {
    const isWanted = (line: number): boolean => named.length === 0 || named.some((span) => holds(span, line));
    const points = [...api.points.entries()].filter(([, { line }]) => isWanted(line));
    return {
      targets: own.filter(([, { endLine }]) => isWanted(endLine)).map(([index]) => index),
      demands: points.flatMap(([index, { kind, line }]) => (kind === "statement" ? { line, points: [index] } : [])),
      points: new Set(points.map(([index]) => index)),
    };
  }
  if ((named.length > 0 && !named.some(overlaps)) || (file && first > file.lines.length)) {
    throw new UserError(
      `The task's line ${first} is not in ${task.target || source}, which may have changed since the report.`,
      "Run the tests with coverage, and parse_coverage, again.",
    );
  }
  const demands = demandsOf(api, file, task);
  return {
    targets: own.filter(([, target]) => overlaps(target)).map(([index]) => index),
    demands,
    points: pointsFor(api, demands),
  };
}

/** The demanded points, with the decisions and faults on the lines that never ran. */
export function pointsFor(api: Api, demands: readonly Demand[]): Set<number> {
  const lines = new Set(demands.flatMap(({ line, branch }) => (branch === undefined ? line : [])));
  const onLines = [...api.points.entries()].flatMap(([index, { line }]) => (lines.has(line) ? index : []));
  return new Set([...onLines, ...demands.flatMap(({ points }) => points)]);
}

function spansNamed({ targets }: Api, file: SourceFile | undefined, name: string): Span[] {
  const local = name === DEFAULT_EXPORT ? file?.outline.exports.get(name) : undefined;
  return [
    ...targets.filter((target) => target.role !== "helper" && [qualifiedName(target), target.name].includes(name)),
    ...(file?.outline.functions.filter((one) => one.name === name || one.name === local) ?? []),
  ];
}

export function goalsOf(api: Api, aim: Aim, covered: ReadonlySet<number>): Goals {
  const lines = new Set([...aim.points].map((point) => api.points[point]?.line));
  const goals = goalsFor(api, covered, (line) => lines.has(line));
  const met = aim.demands.filter((demand) => demand.branch !== undefined && isMet(demand, covered));
  const spare = new Set(met.flatMap(({ points }) => points));
  const aimed = (points: ReadonlySet<number>): Set<number> =>
    new Set([...points].filter((point) => aim.points.has(point) && !spare.has(point)));
  const points = aimed(goals.points);
  // An ordinary example of a function is no part of closing one of its branches.
  const isWhole = (target: number): boolean =>
    api.points.every((point, index) => point.target !== target || point.kind !== "statement" || aim.points.has(index));
  return { ...goals, points, mutants: aimed(goals.mutants), targets: new Set([...goals.targets].filter(isWhole)) };
}

export function isMet({ points }: Demand, reached: ReadonlySet<number>): boolean {
  return points.some((point) => reached.has(point));
}
