import { ALTERNATIVES, NO_FALL_THROUGH } from "../model/cases.ts";
import { type Dialect, UNKNOWN } from "../model/dialect.ts";
import { lineage, type Node, statementsOf } from "../model/outline.ts";
import { evaluate, type Given } from "./scope.ts";

/** An expression, and the way that it must turn out. */
export interface Condition {
  test: Node;
  wanted: boolean;
  /** In a switch: what `test` must equal, or not. */
  equals?: Node;
  /** The question is whether `test` is null or absent, and not whether it is true. */
  isMissing?: boolean;
}

/** One way out of a decision. */
export interface Arm {
  decision: Node;
  /** What then runs. An `if` with no `else` has nothing. */
  body?: Node;
  /** All must hold. Empty where no expression decides, as for a `catch`. */
  conditions: Condition[];
}

const LOGICAL = new Set(["&&", "||", "??"]);

export function isLogical(node: Node | undefined): boolean {
  return node?.role === "binary" && LOGICAL.has(node.operator ?? "");
}

/** A decision's arms in source order, or none where the node decides nothing. */
export function armsOf(decision: Node): Arm[] {
  const { condition, body, otherwise, left, right, value } = decision.parts;
  const arm = (runs: Node | undefined, ...conditions: Condition[]): Arm => ({ decision, body: runs, conditions });
  if (decision.role === "if" && condition) {
    return [arm(body, { test: condition, wanted: true }), arm(otherwise, { test: condition, wanted: false })];
  }
  if (decision.role === "switch" && body) {
    const cases = body.children.filter(({ role }) => role === "case");
    const when = (wanted: boolean, { parts }: Node): Condition[] =>
      parts.value ? [{ test: value ?? parts.value, equals: value && parts.value, wanted }] : [];
    const guard = ({ parts }: Node): Condition[] => (parts.condition ? [{ test: parts.condition, wanted: true }] : []);
    // A guard leaves open whether its case is taken, so it rules nothing out for the others.
    const past = (others: Node[]): Condition[] =>
      others.flatMap((one) => (one.parts.condition ? [] : when(false, one)));
    return cases.map((one, index) => {
      if (!one.parts.value) return arm(one, ...guard(one), ...past(cases));
      return arm(one, ...guard(one), ...when(true, one), ...(value ? [] : past(cases.slice(0, index))));
    });
  }
  if (isLogical(decision) && left) {
    const isMissing = decision.operator === "??";
    return [arm(right, { test: left, wanted: decision.operator !== "||", isMissing })];
  }
  if (decision.role === "loop") return [condition ? arm(body, { test: condition, wanted: true }) : arm(body)];
  if (decision.role === "catch") return [arm(body)];
  return decision.role === "parameter" && value ? [arm(value)] : [];
}

/** The arm that a node is the body of. */
export function armFor(body: Node): Arm | undefined {
  const decision = body.role === "case" ? body.parent?.parent : body.parent;
  return decision && armsOf(decision).find((arm) => arm.body === body);
}

/** Whether control never runs off a node's end. */
function leaves(node: Node | undefined): boolean {
  const last = node && statementsOf(node).at(-1);
  if (last?.role === "if") return leaves(last.parts.body) && leaves(last.parts.otherwise);
  if (last?.role === "block") return leaves(last);
  return last?.role === "return" || last?.role === "throw" || last?.role === "jump";
}

/** The arm of a statement by which control gets past it, where all its other arms leave. */
export function wayPast(statement: Node): Arm | undefined {
  if (statement.role === "switch") {
    const arms = armsOf(statement);
    const ends = ({ body }: Arm): boolean => {
      const last = body && statementsOf(body).at(-1);
      return !last || last.role === "return" || last.role === "throw";
    };
    if (!arms.every((arm) => ends(arm) && arm.conditions[0]?.wanted)) return undefined;
    const conditions = arms.flatMap((arm) => arm.conditions.map((one) => ({ ...one, wanted: false })));
    return { decision: statement, conditions };
  }
  if (statement.role !== "if") return undefined;
  const open = armsOf(statement).filter(({ body }) => !leaves(body));
  const [only] = open;
  return open.length === 1 ? ((only?.body && wayPast(only.body)) ?? only) : undefined;
}

export interface Way {
  /** Of the arms that hold the node. */
  around: Condition[];
  /** Of the earlier statements that would have left. */
  before: Condition[];
}

/** What must hold for control to reach a node from the start of its function. */
export function wayTo(target: Node): Way {
  const way: Way = { around: [], before: [] };
  for (const node of lineage(target)) {
    if (!node.parent || node.role === "function") break;
    // A case may be reached from the one above it, and a loop's condition changes as it runs.
    const arm = node.parent.role === "loop" || fallsInto(node) ? undefined : armFor(node);
    way.around.push(...(arm?.conditions ?? []));
    for (const earlier of statementsOf(node.parent)) {
      if (earlier.end > node.start) break;
      for (const step of lineage(wayPast(earlier)?.decision)) {
        const taken = step === earlier ? undefined : armFor(step);
        way.before.push(...(taken?.conditions ?? []));
        if (step === earlier) break;
      }
      way.before.push(...(wayPast(earlier)?.conditions ?? []));
    }
  }
  return way;
}

function fallsInto(node: Node): boolean {
  const above = node.role === "case" ? node.parent?.children[node.parent.children.indexOf(node) - 1] : undefined;
  return above !== undefined && above.operator !== NO_FALL_THROUGH && !leaves(above);
}

/** Whether a condition is met with the given values; undefined where that cannot be told. */
export function isMet(condition: Condition, dialect: Dialect, given: Given): boolean | undefined {
  const { test, wanted, equals, isMissing } = condition;
  if (!equals && !isMissing) {
    const truth = truthOf(test, dialect, given);
    return truth === undefined ? undefined : truth === wanted;
  }
  const value = evaluate(test, dialect, given);
  const options = equals?.operator === ALTERNATIVES ? equals.children : equals ? [equals] : [];
  const others = options.map((option) => evaluate(option, dialect, given));
  if (value === UNKNOWN || others.includes(UNKNOWN)) return undefined;
  return (equals ? others.includes(value) : value == null) === wanted;
}

const MAX_DEPTH = 40;

/** One known side can settle `&&` and `||` though the other is unknown. */
function truthOf(test: Node, dialect: Dialect, given: Given, depth = 0): boolean | undefined {
  const { operator, parts } = test;
  if (depth > MAX_DEPTH) return undefined;
  const inner = (node: Node | undefined): boolean | undefined => node && truthOf(node, dialect, given, depth + 1);
  if (operator === "!") {
    const truth = inner(parts.value);
    return truth === undefined ? undefined : !truth;
  }
  if (operator === "&&" || operator === "||") {
    const sides = [inner(parts.left), inner(parts.right)];
    const settling = operator === "||";
    return sides.includes(settling) ? settling : sides.includes(undefined) ? undefined : !settling;
  }
  const value = evaluate(test, dialect, given);
  return value === UNKNOWN ? undefined : dialect.isTrue(value);
}
