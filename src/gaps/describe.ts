import { ALTERNATIVES } from "../model/cases.ts";
import { type FileCoverage, uncoveredLines } from "../model/coverage.ts";
import type { Dialect } from "../model/dialect.ts";
import type { Source } from "../model/language.ts";
import { argumentsOf, type FunctionOutline, type Node, ownNodes, statementsOf } from "../model/outline.ts";
import type { Arm, Condition } from "./conditions.ts";
import { findHoles, type Hole } from "./find.ts";
import { inputsFor } from "./inputs.ts";
import { quote, type SourceFile } from "./sources.ts";

export interface Gap {
  /** The named function or method that holds it; empty where there is none, or none is known. */
  target: string;
  kind: FunctionOutline["kind"] | "module" | "unknown";
  exported: boolean;
  /** No test calls the target at all. */
  uncalled: boolean;
  type: "branch" | "error_path" | "return_path";
  startLine: number;
  endLine: number;
  lines: number[];
  /** Conditions that were never met, and which way. */
  missing: string[];
  inputs: string[];
  reason: string;
  /** What a test must bring about, to follow "when". Empty where it only has to call the target. */
  situation: string;
  /** What a test should check. */
  focus: string[];
  confidence: number;
}

const CONFIDENCE = { uncalled: 0.95, arm: 0.9, after: 0.7, unclear: 0.5, noSource: 0.3 } as const;

/** The gaps of a file whose source matches the report. */
export function gapsInSource(coverage: FileCoverage, file: SourceFile, format: string): Gap[] {
  const uncovered = uncoveredLines(coverage).filter((line) => file.starts.has(line));
  return findHoles(coverage, file, format)
    .filter((hole) => !file.source.isTestCode?.(hole.holder?.node ?? hole.code[0] ?? file.outline.root))
    .map((hole) => describe(hole, uncovered, file.source))
    .sort((a, b) => a.startLine - b.startLine);
}

function describe(hole: Hole, uncovered: readonly number[], { dialect, admits }: Source): Gap {
  const { cause, holder, code } = hole;
  const decision = cause.type === "arm" ? cause.arm.decision : cause.type === "unclear" ? cause.decision : undefined;
  const statements = code.flatMap((node) => (node.role === "block" && node.children[0] ? node.children : node));
  const shown = statements.length > 0 ? statements : [decision?.parts.condition ?? decision];
  const startLine = shown[0]?.line ?? 0;
  const endLine = shown.at(-1)?.endLine ?? 0;
  const uncalled = cause.type === "uncalled" && cause.node === holder?.node;
  const { missing, situation, reason } = explain(hole, uncalled);
  return {
    target: holder?.name ?? "",
    kind: holder?.kind ?? "module",
    exported: holder?.exported ?? false,
    uncalled,
    type: uncalled ? "return_path" : typeOf(decision, statements, dialect),
    startLine,
    endLine,
    lines: code.length > 0 ? uncovered.filter((line) => line >= startLine && line <= endLine) : [],
    missing,
    inputs: cause.type === "arm" && holder ? inputsFor(cause.arm, holder.node, dialect, admits) : [],
    reason,
    situation,
    focus: focusOf(statements, dialect),
    confidence: CONFIDENCE[cause.type],
  };
}

function typeOf(decision: Node | undefined, statements: readonly Node[], dialect: Dialect): Gap["type"] {
  const flat = statements.flatMap(statementsOf).flatMap(statementsOf);
  const last = flat.findLast(({ role }) => role !== "jump");
  const direct = flat.filter((node) => ownNodes(node).every((inner) => inner.role !== "block" && inner.role !== "if"));
  const signals = direct.flatMap(ownNodes).some((node) => dialect.signalsError(node));
  if (decision?.role === "catch" || last?.role === "throw" || signals) return "error_path";
  return last?.role === "return" ? "return_path" : "branch";
}

interface Wording {
  missing: string[];
  situation: string;
  reason: string;
}

function explain({ cause, holder }: Hole, uncalled: boolean): Wording {
  if (uncalled) return { missing: [], situation: "", reason: `No test calls ${holder?.name}.` };
  const worded = (missing: string, situation: string): Wording => ({
    missing: [missing],
    situation,
    reason: `${missing[0]?.toUpperCase()}${missing.slice(1)}.`,
  });
  switch (cause.type) {
    case "uncalled": {
      const what = nestedName(cause.node);
      return worded(`${what} was never called`, `${what} is called`);
    }
    case "unclear": {
      const test = quote(cause.decision.parts.condition ?? cause.decision.text.split("\n", 1)[0] ?? "");
      const missing = `a branch on the line of ${test} was never taken; the report does not say which`;
      return worded(missing, `${test} goes each way`);
    }
    case "after": {
      if (!cause.statement) return { missing: [], situation: "", reason: "No test reaches these lines." };
      const statement = `${quote(cause.statement.text.split("\n", 1)[0] ?? "", 60)} (line ${cause.statement.line})`;
      return worded(`no run got past ${statement}`, `the run gets past ${statement}`);
    }
    default:
      return worded(...armWords(cause.arm));
  }
}

function nestedName(node: Node): string {
  const name = node.parts.name ?? node.parent?.parts.name;
  if (name) return quote(name);
  const call = node.parent?.parent;
  const callee = call && argumentsOf(call).includes(node) ? call.parts.callee : undefined;
  return callee ? `the callback of ${quote(callee.parts.key ?? callee)}` : `the function on line ${node.line}`;
}

function armWords({ decision, conditions }: Arm): [missing: string, situation: string] {
  const [first] = conditions;
  const { name, right } = decision.parts;
  if (first) return conditionWords(first, conditions);
  if (decision.role === "parameter") {
    const parameter = quote(name ?? decision);
    return [`${parameter} never took its default value`, `${parameter} is left out`];
  }
  if (decision.role === "catch") {
    const block = `the try block on line ${decision.parent?.line}`;
    return [`${block} never threw`, `${block} throws`];
  }
  if (!right) return [`the body of line ${decision.line} never ran`, `the body of line ${decision.line} runs`];
  return [`${quote(right)} was always empty`, `${quote(right)} is not empty`];
}

const MAX_OPTIONS = 6;

function conditionWords(first: Condition, all: readonly Condition[]): [missing: string, situation: string] {
  const test = quote(first.test);
  if (first.equals && !first.wanted) {
    const cases = quote(all.map(({ equals }) => equals?.text).join(", "));
    return [`${test} was always one of ${cases}`, `${test} is none of ${cases}`];
  }
  const options = first.equals?.operator === ALTERNATIVES ? first.equals.children : [first.equals ?? ""];
  const state = first.equals
    ? options
        .slice(0, MAX_OPTIONS)
        .map((option) => quote(option))
        .join(" or ")
    : first.isMissing
      ? "missing"
      : String(first.wanted);
  return [`${test} was never ${state}`, `${test} is ${state}`];
}

const MAX_FOCUS = 3;

/** What the code that never ran would do that a test can see. */
function focusOf(statements: readonly Node[], dialect: Dialect): string[] {
  const focus = statements.flatMap((statement) => {
    const body = statement.role === "function" ? (statement.parts.body ?? statement) : statement;
    const isExpression = body.role !== "block" && (body !== statement || body.parent?.parent?.role === "return");
    if (isExpression) return [`returns ${quote(body, 70)}`];
    return ownNodes(body).flatMap((node) => {
      const { value, name } = node.parts;
      if (node.role === "throw") return `throws ${quote(value ?? node, 70)}`;
      if (node.role === "return") return value ? `returns ${quote(value, 70)}` : "returns early";
      if (node.role === "assignment" && name) return `sets ${quote(name.role === "member" ? name : node, 70)}`;
      const isEffect = node.role === "call" && node.parent?.role === "other" && node.parent.parent?.role === "block";
      return isEffect ? `${dialect.signalsError(node) ? "reports" : "calls"} ${quote(node, 70)}` : [];
    });
  });
  const [first] = statements;
  if (focus.length === 0 && first && isOperand(first)) return [`the effect of ${quote(first, 70)} on the result`];
  const rank = (text: string): number => (/^(?:throws|returns|reports)/.test(text) ? 0 : 1);
  return [...new Set(focus)].sort((a, b) => rank(a) - rank(b)).slice(0, MAX_FOCUS);
}

function isOperand({ parent }: Node): boolean {
  return parent?.role === "if" || parent?.role === "binary" || parent?.role === "parameter";
}

/** With no source to read, a gap is a run of uncovered lines, named as far as the report's own functions tell. */
export function gapsInReport(coverage: FileCoverage, why: string): Gap[] {
  const uncovered = new Set(uncoveredLines(coverage));
  const functions = [...coverage.functions].filter(({ name }) => /^[\p{L}_$]/u.test(name) && !/^anonymous/.test(name));
  const runs: number[][] = [];
  let open = false;
  for (const [line] of coverage.lines) {
    if (uncovered.has(line) && open) runs.at(-1)?.push(line);
    else if (uncovered.has(line)) runs.push([line]);
    open = uncovered.has(line);
  }
  const partial = new Set<number>();
  for (const { line, hits } of coverage.branches) if (hits === 0 && coverage.lines.get(line)) partial.add(line);
  const explainedBy = (line: number): boolean => uncovered.has(line) || uncovered.has(line + 1);

  const gap = (startLine: number, lines: number[], reason: string): Gap => ({
    target: functions.find(({ line, endLine = line }) => line <= startLine && startLine <= endLine)?.name ?? "",
    kind: "unknown",
    exported: false,
    uncalled: false,
    type: "branch",
    startLine,
    endLine: lines.at(-1) ?? startLine,
    lines,
    missing: [],
    inputs: [],
    reason: `${reason} ${why}`,
    situation: "",
    focus: [],
    confidence: CONFIDENCE.noSource,
  });
  return [
    ...runs.map((lines) => gap(lines[0] ?? 0, lines, "No test reaches these lines.")),
    ...[...partial].filter((line) => !explainedBy(line)).map((line) => gap(line, [], "A branch here was never taken.")),
  ].sort((a, b) => a.startLine - b.startLine);
}
