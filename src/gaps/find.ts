import type { FileCoverage } from "../model/coverage.ts";
import {
  enclosing,
  type FunctionOutline,
  functionHolding,
  lineage,
  type Node,
  statementsOf,
} from "../model/outline.ts";
import { type Arm, armFor, type Condition, isLogical, wayPast } from "./conditions.ts";
import { type Evidence, firstFrom, gatherEvidence } from "./evidence.ts";
import type { SourceFile } from "./sources.ts";

/** Why a stretch of code never ran. */
export type Cause =
  | { type: "uncalled"; node: Node }
  | { type: "arm"; arm: Arm }
  | { type: "after"; statement?: Node }
  | { type: "unclear"; decision: Node };

/** A stretch of code that never ran, or an arm that was never taken, with all that lies inside it. */
export interface Hole {
  cause: Cause;
  holder?: FunctionOutline;
  /** What never ran. Empty for an arm with no code. */
  code: Node[];
}

/** Groups what a report shows as missed by its outermost cause, in source order. */
export function findHoles(coverage: FileCoverage, file: SourceFile, format: string): Hole[] {
  const evidence = gatherEvidence(coverage, file, format);
  const holes = new Map<Node, Hole>();
  const outermost = (start: Node): Hole | undefined => {
    const holder = functionHolding(file.outline, start);
    let found: Omit<Hole, "holder"> | undefined;
    for (const node of lineage(start)) {
      found = holeAt(node, evidence) ?? found;
      if (node === holder?.node) break;
    }
    return found && { ...found, holder };
  };
  let reach = -1;
  for (const node of evidence.missed) {
    if (node.start < reach) continue;
    const hole = outermost(node);
    if (!hole?.code[0]) continue;
    holes.set(hole.code[0], hole);
    // A module that never loaded must not swallow its functions.
    if (hole.holder) reach = hole.code.at(-1)?.end ?? reach;
  }

  const found = [...holes.values()];
  const explained = new Set(found.map(({ cause }) => (cause.type === "arm" ? cause.arm.decision : undefined)));
  const add = (decision: Node, cause: Cause): void => {
    if (explained.has(decision) || outermost(decision)) return;
    found.push({ cause, holder: functionHolding(file.outline, decision), code: [] });
  };
  for (const arm of evidence.skipped) add(arm.decision, { type: "arm", arm });
  for (const decision of evidence.unclear) add(decision, { type: "unclear", decision });
  const neverLoaded = evidence.ran.length === 0 && found.some(({ holder }) => holder);
  return found.filter((hole) => (hole.holder || !neverLoaded) && !isPartOfCondition(hole, found));
}

/** Meeting `a && b` makes `a` true as well, so one task does for both. */
function isPartOfCondition({ cause }: Hole, holes: readonly Hole[]): boolean {
  if (cause.type !== "arm" || !isLogical(cause.arm.decision)) return false;
  const { decision, conditions } = cause.arm;
  const chain = [...lineage(decision)];
  const above = new Set(
    chain.slice(
      0,
      chain.findIndex(({ operator }) => operator !== decision.operator),
    ),
  );
  const implies = ({ test, wanted }: Condition): boolean => above.has(test) && wanted === conditions[0]?.wanted;
  return holes.some((other) => other.cause.type === "arm" && other.cause.arm.conditions.some(implies));
}

/** The hole that a node is the whole of, or a statement of. */
function holeAt(node: Node, evidence: Evidence): Omit<Hole, "holder"> | undefined {
  const { body } = node.parts;
  if (node.role === "function") {
    return body && neverRan(body, evidence) ? { cause: { type: "uncalled", node }, code: [node] } : undefined;
  }
  // V8 counts the line of `catch` with its block.
  const arm = armFor(node.role === "catch" && body ? body : node);
  if (arm?.body) return neverRan(arm.body, evidence) ? { cause: { type: "arm", arm }, code: [arm.body] } : undefined;

  const siblings = node.parent ? statementsOf(node.parent) : [];
  const index = siblings[firstFrom(siblings, node.start)] === node ? firstFrom(siblings, node.start) : -1;
  if (index < 0 || !neverRan(node, evidence)) return undefined;
  const first = siblings.findLastIndex((other, at) => at < index && someIn(evidence.ran, other)) + 1;
  const stop = siblings.findIndex((other, at) => at > index && someIn(evidence.ran, other));
  const code = siblings.slice(first, stop < 0 ? undefined : stop).filter((other) => neverRan(other, evidence));
  const statement = siblings[first - 1];
  const past = statement && wayPast(statement);
  const isOpen = past && (!past.body || neverRan(past.body, evidence));
  return { cause: isOpen ? { type: "arm", arm: past } : { type: "after", statement }, code };
}

function someIn(starts: readonly Node[], node: Node): boolean {
  return (starts[firstFrom(starts, node.start)]?.start ?? node.end) < node.end;
}

/** A function that was declared and never called says nothing of the statement that declares it. */
function neverRan(node: Node, { ran, missed, unentered }: Evidence): boolean {
  if (unentered.has(node)) return true;
  if (node.role === "function" || someIn(ran, node)) return false;
  const owner = enclosing(node, "function");
  for (let at = firstFrom(missed, node.start); (missed[at]?.start ?? node.end) < node.end; at++) {
    const inner = missed[at] as Node;
    // An arm that was not taken is inside a statement that did run.
    if (enclosing(inner, "function") === owner && !unentered.has(inner)) return true;
  }
  return false;
}
