import { armsOf, type Condition, isLogical } from "../gaps/conditions.ts";
import { quote, type SourceFile } from "../gaps/sources.ts";
import type { Api } from "../model/generator.ts";
import { type Node, walk } from "../model/outline.ts";

/** A gap in a coverage report's terms. */
export interface Hole {
  /** Those that never ran. */
  lines?: readonly number[];
  range?: readonly [first: number, last: number];
  /** Conditions never met, as `gaps/describe.ts` words them. */
  branches?: readonly string[];
}

/** One thing that must happen for a gap to be closed. Any of its points shows it; with none, it cannot be seen. */
export interface Demand {
  line: number;
  /** Absent for a statement. */
  branch?: string;
  points: number[];
}

/** Translates a gap into the points that our instrumentation reports. Where it is in doubt, it demands more. */
export function demandsOf(api: Api, file: SourceFile | undefined, hole: Hole): Demand[] {
  const { lines = [], branches = [] } = hole;
  const [first, last] = spanOf(hole);
  const pointsAt = (kind: string, holds: (line: number) => boolean): Demand[] =>
    api.points.flatMap(({ kind: own, line }, index) =>
      own === kind && holds(line) ? [{ line, points: [index] }] : [],
    );
  const inSpan = (line: number): boolean => first <= line && line <= last;

  const decisions = file ? decisionsIn(file).filter((node) => node.line <= last && node.endLine >= first) : [];
  const conditions = branches.map((branch) => conditionNamed(branch, decisions, inSpan));
  const arms = branches.flatMap((branch, at) => {
    const condition = conditions[at];
    return condition && file ? armDemands(api, file, condition).map((demand) => ({ ...demand, branch })) : [];
  });
  // On the line of its condition, an arm's statements cannot be told from their neighbours. Taking it shows enough.
  const statements = pointsAt("statement", (line) => lines.includes(line) && !arms.some((arm) => arm.line === line));
  const others = branches.filter((_, at) => !conditions[at]);
  if (statements.length > 0 || (arms.length > 0 && others.length === 0)) return [...statements, ...arms];

  const unseen = others.filter((branch) => decisions.some((decision) => leavesNoTrace(decision, branch)));
  const defaultsOf = (branch: string): number[] =>
    api.points.flatMap(({ isDefault, line, when }, index) =>
      isDefault && inSpan(line) && when?.split(" ")[0] === branch.split(" ")[0]?.replaceAll("`", "") ? [index] : [],
    );
  if (unseen.length > 0)
    return [...arms, ...unseen.map((branch) => ({ line: first, branch, points: defaultsOf(branch) }))];
  const ways = others.flatMap((branch) =>
    pointsAt("branch", inSpan)
      .filter(({ points: [point = -1] }) => !api.points[point]?.isDefault)
      .map((demand) => ({ ...demand, branch })),
  );
  return [...pointsAt("statement", inSpan), ...arms, ...ways];
}

export function spanOf({ lines = [], range }: Hole): readonly [first: number, last: number] {
  const all = [...lines, ...(range ?? [])].sort((a, b) => a - b);
  return [all[0] ?? 0, all.at(-1) ?? 0];
}

const decisionsOfFile = new WeakMap<SourceFile, Node[]>();

function decisionsIn(file: SourceFile): Node[] {
  const decisions = decisionsOfFile.get(file) ?? [...walk(file.outline.root)].filter((node) => armsOf(node).length > 0);
  decisionsOfFile.set(file, decisions);
  return decisions;
}

/** Of several conditions that read alike, the one that is in the gap or leads straight into it. */
function conditionNamed(
  text: string,
  decisions: readonly Node[],
  inSpan: (line: number) => boolean,
): Condition | undefined {
  const arms = decisions.flatMap(armsOf).filter(({ conditions: [condition], body }) => {
    if (!condition || condition.equals || !inSpan(body?.line ?? condition.test.line)) return false;
    return text === `${quote(condition.test)} was never ${condition.isMissing ? "missing" : condition.wanted}`;
  });
  return arms.length === 1 ? arms[0]?.conditions[0] : undefined;
}

/** A default value, a case or a loop's body that has no line of its own. */
function leavesNoTrace({ role, parts }: Node, text: string): boolean {
  const subject = role === "parameter" ? parts.name : role === "switch" ? parts.value : undefined;
  return subject !== undefined && text.startsWith(quote(subject));
}

/** Points come in pairs, true before false, for each operand in source order. */
function armDemands(api: Api, file: SourceFile, { test, wanted, isMissing }: Condition): Demand[] {
  const branchesOn = (line: number): number[] =>
    api.points.flatMap((point, index) =>
      point.kind === "branch" && !point.isDefault && point.line === line ? [index] : [],
    );
  const points = (isMissing ? [[test, false] as const] : deciders(test, wanted)).map(([operand, truth]) => {
    const operands = operandsOn(file, operand.line);
    const pairs = branchesOn(operand.line);
    return pairs.length === 2 * operands.length ? pairs[2 * operands.indexOf(operand) + (truth ? 0 : 1)] : undefined;
  });
  if (points.every((point) => point !== undefined)) return [{ line: test.line, points }];
  const all = [...new Set(operandsOf(test).map(({ line }) => line))].flatMap(branchesOn);
  return all.length > 0
    ? all.map((point) => ({ line: test.line, points: [point] }))
    : [{ line: test.line, points: [] }];
}

/** The operands that settle a condition as `wanted`, each with the truth that it then has. */
function deciders(test: Node, wanted: boolean): (readonly [Node, boolean])[] {
  const { left, right } = test.parts;
  const negated = negatedIn(test);
  if (negated) return deciders(negated, !wanted);
  if (!isLogical(test) || test.operator === "??" || !left || !right) return [[test, wanted]];
  const leftSettles = wanted === (test.operator === "||");
  return [...(leftSettles ? deciders(left, wanted) : []), ...deciders(right, wanted)];
}

function negatedIn(test: Node): Node | undefined {
  return test.role === "unary" && test.operator === "!" ? test.children.at(-1) : undefined;
}

function operandsOf(test: Node): Node[] {
  return [...deciders(test, true), ...deciders(test, false)].map(([operand]) => operand);
}

function operandsOn(file: SourceFile, line: number): Node[] {
  const tests = decisionsIn(file)
    .filter((decision) => decision.line <= line && line <= decision.endLine)
    .flatMap((decision) => armsOf(decision)[0]?.conditions.filter(({ equals }) => !equals) ?? []);
  const operands = new Set(tests.flatMap(({ test, isMissing }) => (isMissing ? test : operandsOf(test))));
  return [...operands].filter((operand) => operand.line === line).sort((a, b) => a.start - b.start || b.end - a.end);
}
