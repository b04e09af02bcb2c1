import { armFor, isMet, wayTo } from "../../gaps/conditions.ts";
import { assignmentsTo, bindingOf, evaluate, type Given, isData, originOf } from "../../gaps/scope.ts";
import { quote } from "../../gaps/sources.ts";
import { type Known, UNKNOWN } from "../../model/dialect.ts";
import { type Node, ownNodes, walk } from "../../model/outline.ts";
import type { Edit } from "../../model/repair.ts";
import { badIndex, isReachable, withValues, zeroDivisor } from "./arithmetic.ts";
import { functionUnderTest, type Invocation, localCall, statementAt } from "./calls.ts";
import { firstDifference, pathText } from "./difference.ts";
import { CONFIDENCE, type Finding, type Scene } from "./scene.ts";

/** What the assertion saw, narrowed to the first place where structures differ. */
interface Sides {
  path: string[];
  expected?: string;
  received?: string;
}

type Advice = Pick<Finding, "line" | "fix" | "confidence" | "remedies"> & { detail: string };

const ALTERNATIVES = [
  ["+", "-", "*", "/"],
  ["<", "<=", ">", ">="],
  ["==", "!="],
  ["&&", "||"],
];
const MAX_HOPS = 3;

/** Explains a failed assertion by the lines of the function under test that give the value. */
export async function explainMismatch(scene: Scene): Promise<Finding> {
  const { failure, symptom, place } = scene;
  const { expected, received } = failure;
  const inner =
    expected !== undefined && received !== undefined
      ? firstDifference(expected, received, symptom.isSpaced)
      : undefined;
  const sides: Sides = inner?.path.length ? inner : { path: [], expected, received };
  const seen = symptom.missedError ? "The test expects an error, and none was raised." : seenText(sides, scene);
  const category = "expectation_mismatch";
  const invocation = symptom.hint || scene.sites[0]?.inTest === false ? undefined : await functionUnderTest(scene);
  if (!invocation) {
    const statement = scene.sites[0] && statementAt(scene.sites[0]);
    const fix = statement
      ? `The value that ${quote(statement)} checks could not be traced to a function; source_code may help.`
      : "The assertion's source was not found. Pass test_code and source_code to trace the value.";
    const confidence = symptom.hint ? CONFIDENCE.likely : CONFIDENCE.messageOnly;
    return {
      file: place.file ?? "",
      line: place.line ?? 0,
      category,
      issue: seen,
      fix: symptom.hint ?? fix,
      confidence,
    };
  }

  const lead = `${quote(invocation.call ?? invocation.target.name)}: ${seen}`;
  const cap = invocation.direct ? 1 : CONFIDENCE.possible;
  const disguised = unmask(invocation, scene);
  if (disguised) {
    return { ...disguised, issue: `${lead} ${disguised.issue}`, confidence: Math.min(cap, disguised.confidence) };
  }
  const { line, detail, fix, confidence, remedies } = symptom.missedError
    ? missedError(invocation)
    : producer(invocation, sides);
  return {
    file: invocation.file.path,
    line,
    category,
    issue: `${lead} ${detail}`,
    fix: `${fix} If the code is right, the test's expectation is out of date.`,
    confidence: Math.min(cap, confidence),
    remedies,
  };
}

function seenText({ path, expected, received }: Sides, scene: Scene): string {
  if (expected === undefined || received === undefined) return `${scene.symptom.headline.replace(/[.:]$/, "")}.`;
  const where = path.length > 0 ? `First difference at ${quote(pathText(path))}: expected` : "Expected";
  return `${where} ${quote(expected)}, received ${quote(received)}.`;
}

/** The division or subscript behind a value that the language gives in place of an error. */
function unmask(start: Invocation, { symptom }: Scene): Finding | undefined {
  const found: Finding[] = [];
  const queue = symptom.disguises?.length ? [start] : [];
  for (const invocation of queue) {
    for (const node of walk(invocation.target.node)) {
      const called = queue.length < 10 ? localCall(node, invocation) : undefined;
      const finding = zeroDivisor(node, invocation) ?? badIndex(node, invocation);
      if (!(called || finding) || !isReachable(node, invocation)) continue;
      if (called) queue.push(called);
      // Any subscript might be out of range; only one that is shown to be, or a suspect divisor, outranks the return.
      const counts = finding?.category === "division_by_zero" || finding?.confidence === CONFIDENCE.shown;
      if (finding && counts && symptom.disguises?.some((one) => one === finding.category)) found.push(finding);
    }
  }
  return found.sort((a, b) => b.confidence - a.confidence)[0];
}

function missedError(invocation: Invocation): Advice {
  const { target, file, given } = invocation;
  const guards = ownNodes(target.node)
    .filter(({ role }) => role === "throw")
    .flatMap((node) => wayTo(node).around[0] ?? []);
  const [guard] = guards;
  if (!guard) {
    const detail = `${target.name} has no check of its own that throws.`;
    const fix = `Make ${target.name} reject these arguments.`;
    return { line: target.startLine, detail, fix, confidence: CONFIDENCE.possible };
  }
  const isShown = guards.length === 1 && isMet(guard, file.source.dialect, given) === false;
  const tests = guards
    .slice(0, 3)
    .map(({ test, wanted }) => `${quote(test)} is ${wanted}${withValues(test, invocation)}`);
  return {
    line: guard.test.line,
    detail: `${target.name} throws only when ${tests.join(", or ")}.`,
    fix: `Widen ${guards.length === 1 ? quote(guard.test) : "one of these conditions"} to take in these arguments.`,
    confidence: isShown ? CONFIDENCE.likely : CONFIDENCE.possible,
  };
}

function resultsOf({ target: { node } }: Invocation): Node[] {
  const { body } = node.parts;
  if (body && body.role !== "block") return [body];
  return ownNodes(node).flatMap((inner) => (inner.role === "return" ? (inner.parts.value ?? inner) : []));
}

function gives(node: Node, text: string | undefined, { file }: Invocation, given: Given): boolean | undefined {
  const { dialect } = file.source;
  const value = evaluate(node, dialect, given);
  if (!isData(value) || text === undefined) return undefined;
  // Some runners print a text without its quotes.
  return value === text || firstDifference(dialect.print(value), text) === undefined;
}

/** The part of a result that a path leads to, and what is left of the path. */
function narrow(result: Node, path: readonly string[], invocation: Invocation): [Node, string[]] {
  const node = originOf(result);
  const { condition, body, otherwise } = node.parts;
  if (node.role === "if" && condition) {
    const taken = isMet({ test: condition, wanted: true }, invocation.file.source.dialect, invocation.given);
    const arm = taken === undefined ? undefined : taken ? body : otherwise;
    if (arm) return narrow(arm, path, invocation);
  }
  const [key, ...rest] = path;
  const entry = node.children.find((child, index) =>
    node.role === "list" ? key === `[${index}]` : node.role === "object" && (child.parts.name ?? child).text === key,
  );
  if (entry) return narrow(entry.parts.value && entry.role === "pair" ? entry.parts.value : entry, rest, invocation);
  // A list or object that starts empty is filled later, and its variable says more than `[]`.
  const isEmpty = (node.role === "list" || node.role === "object") && node.children.length === 0;
  return [isEmpty ? result : node, [...path]];
}

function producer(invocation: Invocation, sides: Sides, hops = 0): Advice {
  const { target, given } = invocation;
  const results = resultsOf(invocation)
    .filter((result) => isReachable(result, invocation))
    .map((result) => narrow(result, sides.path, invocation));
  const verdict = ([node, path]: [Node, string[]]): boolean | undefined =>
    path.length > 0 ? undefined : gives(node, sides.received, invocation, given);
  const shown = results.filter((result) => verdict(result));
  const open = [...shown, ...results.filter((result) => verdict(result) === undefined).reverse()];
  const wanted = sides.expected === undefined ? "what the test expects" : quote(sides.expected);
  // A constant that equals the received value proves nothing while another return may be the one that ran.
  const sure = shown.find(([node]) => open.length === 1 || isCertain(node, invocation));
  if (sure) return shownAdvice(sure[0], invocation, sides, wanted);

  const [first] = open.length > 0 ? open : results;
  if (!first) {
    const detail = `${target.name} returns no value here, so the test checks its effects or a return is missing.`;
    return {
      line: target.startLine,
      detail,
      fix: `Make ${target.name} give ${wanted}.`,
      confidence: CONFIDENCE.possible,
    };
  }
  const [node, path] = first;
  const called = open.length === 1 && hops < MAX_HOPS ? localCall(node, invocation) : undefined;
  if (called) return producer(called, { ...sides, path }, hops + 1);
  const others = open.flatMap(([{ line }]) => (line === node.line ? [] : line));
  const or = others.length > 0 ? `, or from another return: line ${[...new Set(others)].slice(0, 8).join(", ")}` : "";
  return {
    line: node.line,
    detail: `In ${target.name} the value ${or ? "may come" : "comes"} from ${quote(node)}${withValues(node, invocation)}${or}.${history(node)}`,
    fix: or
      ? `Find which of these lines the call reaches, and why it does not give ${wanted}.`
      : `Check why ${quote(node)} is not ${wanted} for this call; that takes a run to see.`,
    confidence: open.length === 1 ? CONFIDENCE.likely : CONFIDENCE.possible,
  };
}

/** Whether the call's arguments are known to lead to a node. */
function isCertain(node: Node, { file, given }: Invocation): boolean {
  const { around, before } = wayTo(node);
  return [...around, ...before].every((condition) => isMet(condition, file.source.dialect, given));
}

/** The statements that set a variable which is set more than once. */
function history(node: Node): string {
  const binding = node.role === "name" ? bindingOf(node) : undefined;
  if (!binding || binding.isParameter) return "";
  const fills = [...walk(binding.scope)].filter(({ parts }) => parts.callee?.parts.object?.text === node.text);
  const steps = [binding.name.parent ?? binding.name, ...assignmentsTo(binding), ...fills].slice(0, 4);
  return ` It is set by ${steps.map((step) => `${quote(step, 60)} (line ${step.line})`).join(", ")}.`;
}

/** Advice where following the source with the test's arguments gives the very value that was received. */
function shownAdvice(node: Node, invocation: Invocation, sides: Sides, wanted: string): Advice {
  const { target, given } = invocation;
  const detail = `In ${target.name}, ${quote(node)} on line ${node.line} gives that value${withValues(node, invocation)}.`;
  const advice = { line: node.line, detail, confidence: CONFIDENCE.shown };
  const rival = resultsOf(invocation)
    .flatMap((result) =>
      ownNodes(originOf(result)).filter(
        (inner) => inner === originOf(result) || (inner.parent?.role === "if" && armFor(inner)),
      ),
    )
    .find((result) => sides.path.length === 0 && gives(result, sides.expected, invocation, given));
  const way = rival && wayTo(rival);
  const barrier = [...(way?.around ?? []), ...(way?.before ?? [])].find(
    (condition) => isMet(condition, invocation.file.source.dialect, given) === false,
  );
  if (rival && barrier && !barrier.equals) {
    const { test } = barrier;
    const why = `${quote(test)} is ${!barrier.wanted}${withValues(test, invocation)}`;
    const fix = `Line ${rival.line} would give ${wanted}, but ${why}. Check that condition.`;
    return { ...advice, line: test.line, fix, confidence: CONFIDENCE.likely };
  }
  const swap = otherOperator(node, invocation, sides.expected);
  return {
    ...advice,
    fix: swap ? `${swap.words} would give ${wanted} for this call.` : `Change ${quote(node)} to give ${wanted}.`,
    remedies: swap?.edit && [{ path: invocation.file.path, edit: swap.edit, says: `Write ${swap.words}.` }],
  };
}

/** An expression with one operator changed that gives the expected value. */
function otherOperator(
  node: Node,
  invocation: Invocation,
  expected: string | undefined,
): { words: string; edit?: Edit } | undefined {
  const { dialect } = invocation.file.source;
  for (const binary of ownNodes(node).slice(0, 50)) {
    const { left, right } = binary.parts;
    const operators = ALTERNATIVES.find((group) => group.includes(binary.operator ?? ""));
    if (binary.role !== "binary" || !left || !right) continue;
    for (const operator of operators ?? []) {
      const part = (inner: Node | undefined): Known => (inner ? evaluate(inner, dialect, invocation.given) : UNKNOWN);
      const given: Given = (inner) =>
        inner === binary ? dialect.evaluate({ ...binary, operator }, part) : invocation.given(inner);
      if (gives(node, expected, invocation, given)) {
        const own = binary.operator ?? "";
        const at = binary.text.slice(left.end - binary.start, right.start - binary.start).indexOf(own);
        // An operator that the language spells as a word is not found.
        const edit = at < 0 ? undefined : { start: left.end + at, end: left.end + at + own.length, text: operator };
        return { words: `\`${operator}\` in place of \`${own}\` in ${quote(binary)}`, edit };
      }
    }
  }
  return undefined;
}
