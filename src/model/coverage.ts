import type { BranchHits, LineHits } from "./hits.ts";

/** One file's record in a coverage report. Lines start at 1 and columns at 0. */
export interface FileCoverage {
  /** As the report spells it. */
  path: string;
  /** Hits by line, for the lines that hold code. */
  lines: LineHits;
  /** Where the format counts statements, percentages count these and not lines. */
  statements?: Statement[];
  /** Each of `statements` is a stretch of code that runs as a whole, and its columns count bytes. */
  areBlocks?: boolean;
  branches: BranchHits;
  functions: Iterable<FunctionHits>;
  /** Spans within lines whose hits the report gives, but that no percentage counts: V8's blocks. */
  regions?: Statement[];
  /** The report ends inside this record. */
  cutShort?: boolean;
}

export interface Statement {
  startLine: number;
  startColumn: number;
  endLine: number;
  endColumn: number;
  /** How many statements the span stands for. */
  size: number;
  hits: number;
}

export interface FunctionHits {
  /** As the report spells it, which may be mangled or `(anonymous_3)`. */
  name: string;
  line: number;
  endLine?: number;
  hits: number;
}

/** A report that lies outside its project may have a file of this suffix beside it, which holds the project's root. */
export const ROOT_SUFFIX = ".root";

export interface Tally {
  covered: number;
  total: number;
}

/** What percentages count: statements where the format has them, else lines. */
export function tally(files: readonly FileCoverage[]): Tally {
  const sum = { covered: 0, total: 0 };
  for (const { statements, lines } of files) {
    for (const { size, hits } of statements ?? []) {
      sum.total += size;
      if (hits > 0) sum.covered += size;
    }
    if (statements) continue;
    sum.total += lines.size;
    sum.covered += lines.covered;
  }
  return sum;
}

/** In order: the lines that never ran, and those on which a statement starts that never ran. */
export function uncoveredLines(file: FileCoverage): number[] {
  const uncovered = new Set<number>();
  for (const [line, hits] of file.lines) if (hits === 0) uncovered.add(line);
  for (const { startLine, hits } of file.statements ?? []) if (hits === 0) uncovered.add(startLine);
  return [...uncovered].sort((a, b) => a - b);
}

/** Records of one file as one: what any of them hit is covered. */
export function mergeCoverage(first: FileCoverage, second: FileCoverage): FileCoverage {
  return {
    path: first.path,
    lines: first.lines.plus(second.lines),
    statements: mergeSpans(first.statements, second.statements),
    areBlocks: first.areBlocks,
    branches: first.branches.plus(second.branches),
    functions: summed([...first.functions, ...second.functions], ({ line, name }) => `${line} ${name}`),
    regions: first.regions && second.regions && missedByBoth(first.regions, second.regions),
    cutShort: first.cutShort || second.cutShort,
  };
}

const spanKey = (span: Statement): string => `${span.startLine}.${span.startColumn}-${span.endLine}.${span.endColumn}`;

function mergeSpans(first?: Statement[], second?: Statement[]): Statement[] | undefined {
  return first || second ? summed([...(first ?? []), ...(second ?? [])], spanKey) : undefined;
}

/** V8 leaves out a block that ran as often as its parent, so a block that one record lacks may well have run. */
function missedByBoth(first: Statement[], second: Statement[]): Statement[] {
  const missed = new Set(second.filter(({ hits }) => hits === 0).map(spanKey));
  return first.filter((span) => span.hits === 0 && missed.has(spanKey(span)));
}

/** One item for each key, with the hits of all that share it. */
function summed<T extends { hits: number }>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  const byKey = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    const seen = byKey.get(key);
    byKey.set(key, seen ? { ...seen, hits: seen.hits + item.hits } : item);
  }
  return [...byKey.values()];
}
