import type { FileCoverage, Statement } from "../model/coverage.ts";
import { addTo } from "../model/lists.ts";
import { enclosing, holds, type Node, statementsOf } from "../model/outline.ts";
import { type Arm, armFor, armsOf, isLogical } from "./conditions.ts";
import { listsEveryLine } from "./drift.ts";
import type { SourceFile } from "./sources.ts";
import { statementsIn } from "./spans.ts";

/** What a report shows of a file, tied to its syntax. */
export interface Evidence {
  /** The starts of code that ran, in source order. */
  ran: Node[];
  /** The starts of code that did not, in source order. */
  missed: Node[];
  /** Function bodies and arms' bodies that the report itself says were never entered. */
  unentered: Set<Node>;
  /** Arms with no code of their own that were never taken. */
  skipped: Arm[];
  /** Decisions of which some arm was never taken, where the report does not tell which. */
  unclear: Node[];
}

export function gatherEvidence(coverage: FileCoverage, file: SourceFile, format: string): Evidence {
  const evidence: Evidence = { ran: [], missed: [], unentered: new Set(), skipped: [], unclear: [] };
  const everyLine = listsEveryLine(coverage, file);
  if (coverage.areBlocks) readSpans(coverage.statements ?? [], file, evidence);
  else if (coverage.statements && !everyLine) readStatements(coverage.statements, file, evidence);
  else readLines(coverage, file, evidence);
  readFunctions(coverage, file, evidence);
  for (const region of coverage.regions ?? []) if (region.hits === 0) readRegion(region, file, evidence);
  for (const [line, decisions] of branchesByLine(coverage)) {
    if (!file.source.orderedArms?.includes(format)) readUnordered(line, decisions.flat(), coverage, file, evidence);
    else if (everyLine) readBlocks(line, decisions.flat(), coverage, file, evidence);
    else readBranches(line, decisions, file, evidence);
  }
  evidence.missed.push(...evidence.unentered);
  for (const nodes of [evidence.ran, evidence.missed]) nodes.sort((a, b) => a.start - b.start);
  return evidence;
}

/** The first code at or after a column. Source maps seldom put a statement at its exact start. */
function nodeAt(file: SourceFile, line: number, column: number): Node | undefined {
  const nodes = file.starts.get(line) ?? [];
  return nodes[firstFrom(nodes, file.offsetOf(line, column))];
}

/** The index of the first node that starts at or after an offset. */
export function firstFrom(nodes: readonly Node[], offset: number): number {
  let low = 0;
  for (let high = nodes.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((nodes[middle] as Node).start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

function readStatements(statements: readonly Statement[], file: SourceFile, evidence: Evidence): void {
  for (const { startLine, startColumn, hits } of statements) {
    const node = nodeAt(file, startLine, startColumn) ?? file.starts.get(startLine)?.[0];
    if (node) (hits > 0 ? evidence.ran : evidence.missed).push(node);
  }
}

function readSpans(spans: readonly Statement[], file: SourceFile, evidence: Evidence): void {
  for (const span of spans) {
    for (const node of statementsIn(span, file)) (span.hits > 0 ? evidence.ran : evidence.missed).push(node);
  }
}

function readLines(coverage: FileCoverage, file: SourceFile, evidence: Evidence): void {
  for (const [line, hits] of coverage.lines) {
    const nodes = file.starts.get(line) ?? [];
    const [first] = nodes;
    // V8 counts the line of a `case` as run once the switch is reached.
    if (!first || (first.role === "case" && hits > 0)) continue;
    const bodies = hits > 0 ? [] : nodes.flatMap(({ role, parts }) => (role === "function" && parts.body) || []);
    for (const body of bodies) evidence.unentered.add(body);
    // V8 counts the head of a function as a line of that function, and not of the module.
    if (bodies.length === 0 || enclosing(first, "function")) (hits > 0 ? evidence.ran : evidence.missed).push(first);
  }
}

/** Shows the uncalled functions that share their line with code that ran. */
function readFunctions(coverage: FileCoverage, file: SourceFile, evidence: Evidence): void {
  const byLine = new Map<number, number[]>();
  for (const { line, hits } of coverage.functions) addTo(byLine, line, hits);
  for (const [line, counts] of byLine) {
    const functions = (file.starts.get(line) ?? []).filter(({ role }) => role === "function");
    if (functions.length !== counts.length) continue;
    functions.forEach(({ parts: { body } }, index) => {
      if (body && counts[index] === 0 && !holdsEarlierRun(body, evidence)) evidence.unentered.add(body);
    });
  }
}

/** A compiler's own function, such as one that sets a class's fields, may be reported on the line of the user's. */
function holdsEarlierRun(body: Node, evidence: Evidence): boolean {
  return body.endLine > body.line && evidence.ran.some((node) => node.line > body.line && holds(body, node));
}

/** A block of V8's that never ran is an arm, or all that follows a statement that left. */
function readRegion(region: Statement, file: SourceFile, evidence: Evidence): void {
  const start = file.offsetOf(region.startLine, region.startColumn);
  const end = file.offsetOf(region.endLine, region.endColumn);
  evidence.ran = evidence.ran.filter((node) => node.start < start || node.start >= end);
  const first = nodeAt(file, region.startLine, region.startColumn);
  if (!first || first.start >= end) return;
  // The block of a branch of `a ? b : c` may stop short of its closing bracket, but never of its start.
  const body = [first, first.parent].find((node) => node && node.start >= start && armFor(node));
  if (body) evidence.unentered.add(body);
  else evidence.missed.push(first);
}

/** The hits of each decision's arms, for the lines on which some arm has none. */
function branchesByLine(coverage: FileCoverage): [number, number[][]][] {
  const lines = new Map<number, Map<number, number[]>>();
  for (const { line, decision, hits } of coverage.branches) {
    const decisions = lines.get(line) ?? new Map<number, number[]>();
    lines.set(line, decisions);
    addTo(decisions, decision, hits);
  }
  return [...lines]
    .map(([line, decisions]): [number, number[][]] => [line, [...decisions.values()]])
    .filter(([, decisions]) => decisions.flat().includes(0));
}

/** Arms as reports count them: a chain of `&&` and `||` is one decision, with an arm for each operand. */
function countedArms(node: Node): (Arm | undefined)[] {
  if (node.role === "loop" || node.role === "catch") return [];
  if (!isLogical(node)) return armsOf(node);
  if (isLogical(node.parent)) return [];
  const arms: (Arm | undefined)[] = [];
  const stack: [Node | undefined, Arm | undefined][] = [[node, undefined]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [operand, arm] = next;
    if (!operand || !isLogical(operand)) arms.push(arm);
    else stack.push([operand.parts.right, armsOf(operand)[0]], [operand.parts.left, arm]);
  }
  return arms;
}

/** Reports number a line's decisions in source order. Where their shapes agree with ours, each arm is known. */
function readBranches(line: number, counts: number[][], file: SourceFile, evidence: Evidence): void {
  const decisions = (file.starts.get(line) ?? []).filter((node) => countedArms(node).length > 0);
  const agree = (node: Node, index: number): boolean => countedArms(node).length === counts[index]?.length;
  if (decisions.length !== counts.length || !decisions.every(agree)) {
    if (decisions[0] && counts.flat().some(Boolean)) evidence.unclear.push(decisions[0]);
    return;
  }
  decisions.forEach((decision, index) => {
    const hits = counts[index] ?? [];
    // A decision that was never reached lies in a larger gap.
    if (decision.role !== "parameter" && decision.role !== "switch" && !hits.some(Boolean)) return;
    countedArms(decision).forEach((arm, number) => {
      if (!arm || hits[number] !== 0) return;
      if (arm.body) evidence.unentered.add(arm.body);
      else evidence.skipped.push(arm);
    });
  });
}

/**
 * Counts whose order means nothing. An arm with lines of its own shows in their hits, so all that is left to infer is
 * the missing `else` of a line's only decision.
 */
function readUnordered(line: number, hits: number[], coverage: FileCoverage, file: SourceFile, found: Evidence): void {
  const nodes = file.starts.get(line) ?? [];
  const [decision, another] = nodes.filter(({ role }) => role === "if" || role === "switch" || role === "loop");
  if (!hits.some(Boolean) || (decision?.role === "loop" && !another)) return;
  const { condition, body, otherwise } = decision?.parts ?? {};
  const first = body && statementsOf(body)[0];
  const isLone = decision?.role === "if" && !another && hits.length === 2 && condition?.endLine === line;
  const past = isLone && !otherwise && first && first.line > line && coverage.lines.get(first.line);
  const unclear = another ? nodes[0] : (decision ?? nodes.find(isLogical));
  if (past) found.skipped.push(...armsOf(decision).slice(1));
  else if (unclear) found.unclear.push(unclear);
}

/** In LCOV, all that is left of V8's blocks is the line that each starts on. */
function readBlocks(line: number, hits: number[], coverage: FileCoverage, file: SourceFile, evidence: Evidence): void {
  const nodes = file.starts.get(line) ?? [];
  if (!coverage.lines.get(line)) return;
  const nextCode = file.lines.findIndex((_, index) => index >= line && file.starts.has(index + 1)) + 1;
  const explained = coverage.lines.get(nextCode) === 0 ? 1 : 0;
  if (hits.filter((count) => count === 0).length <= explained) return;
  const arms = nodes
    .flatMap(
      (node) =>
        armFor(node) ?? (node.parent?.line === line && node.parent.role === "block" ? (armFor(node.parent) ?? []) : []),
    )
    .filter(({ decision, body }) => decision.role !== "parameter" && body && statementsOf(body).length > 0);
  const bodies = [...new Set(arms.map(({ body }) => body))];
  if (bodies.length === 1 && bodies[0]) evidence.unentered.add(bodies[0]);
  else if (arms[0]) evidence.unclear.push(arms[0].decision);
}
