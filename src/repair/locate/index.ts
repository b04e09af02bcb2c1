// Ranks the lines at which the fault may lie. The weights are in docs/repair.md.
import { quote, type SourceFile } from "../../gaps/sources.ts";
import { addTo } from "../../model/lists.ts";
import { enclosing, holds, type Node, walk } from "../../model/outline.ts";
import { count } from "../../model/text.ts";
import { type Hunk, touches } from "./change.ts";
import type { Spectrum } from "./spectrum.ts";

export interface Suspect {
  file: SourceFile;
  line: number;
  score: number;
  reasons: string[];
}

/** A line that a failure's stack or its explanation names. */
export interface Pointer {
  path: string;
  line: number;
  kind: "raised" | "stack" | "explained";
}

export interface Signs {
  files: readonly SourceFile[];
  spectrum?: Spectrum;
  pointers: readonly Pointer[];
  hunks: readonly Hunk[];
  /** The file that the caller takes for the code under test. */
  named?: string;
}

const POINTERS = {
  raised: { weight: 0.2, reason: "the error is raised here" },
  stack: { weight: 0.05, reason: "it is on the error's stack" },
  explained: { weight: 0.1, reason: "the failure leads back to it" },
} as const;
const CHANGED = 0.4;
const NAMED = 0.1;
/** The share of a line's score that goes to what it takes from outside its function's body. */
const INHERITED = { declared: 0.9, parameter: 0.7 };
/** For a line that runs before the one that raises, in its function. A decision gets it twice. */
const LEADS_UP = 0.04;
/** What each line of a function gets for being near a pointer, where no test could be traced. */
const NEARBY = 0.1;

export function rankLines(signs: Signs): Suspect[] {
  const uses = usesIn(signs);
  return signs.files.flatMap((file) => suspectsIn(file, signs, uses)).sort((a, b) => b.score - a.score);
}

function suspectsIn(file: SourceFile, signs: Signs, uses: Uses): Suspect[] {
  const { spectrum, named } = signs;
  const suspects = new Map<number, Suspect>();
  const raise = (line: number, weight: number, reason: string): void => {
    const suspect = suspects.get(line) ?? { file, line, score: file.path === named ? NAMED : 0, reasons: [] };
    if (suspect.reasons.includes(reason) || !isCode(file, line)) return;
    suspects.set(line, { ...suspect, score: suspect.score + weight, reasons: [...suspect.reasons, reason] });
  };
  const pointers = signs.pointers.filter(({ path }) => path === file.path);
  if (spectrum) {
    for (const line of spectrum.suspectLines(file.path))
      raise(line, spectrum.ochiai(file.path, line), ranBy(spectrum, file, line));
    const others = [...inherited(uses, spectrum, file)].sort((a, b) => b.score - a.score);
    for (const { line, score, reason } of others) if (!suspects.has(line)) raise(line, score, reason);
  } else {
    for (const line of pointers.flatMap((one) => linesAround(file, one.line)))
      raise(line, NEARBY, "the failure passes through its function");
  }
  const known = [...suspects.keys()].sort((a, b) => a - b);
  // A frame may name the middle of a statement.
  const homeOf = (line: number): number => known.findLast((one) => one <= line && line <= lastLine(file, one)) ?? line;
  for (const { line, kind } of pointers) raise(homeOf(line), POINTERS[kind].weight, POINTERS[kind].reason);
  for (const { line: raised } of pointers.filter(({ kind }) => kind === "raised")) {
    for (const line of linesAround(file, raised).filter((one) => one < homeOf(raised) && suspects.has(one))) {
      const decides = file.starts.get(line)?.some(({ parts }) => parts.condition);
      raise(line, decides ? 2 * LEADS_UP : LEADS_UP, "it leads up to the error");
    }
  }
  for (const hunk of signs.hunks.filter((one) => one.file === file)) {
    // Lines that no failing test runs count only where the change is all that there is to go by.
    const lines = spectrum ? known : [...file.starts.keys()];
    const changed = lines.filter((line) => touches(hunk, line, lastLine(file, line)));
    for (const line of changed) raise(line, CHANGED, "the current diff changes it");
  }
  return [...suspects.values()].sort((a, b) => a.line - b.line);
}

function ranBy(spectrum: Spectrum, { path }: SourceFile, line: number): string {
  const { failing, passing } = spectrum.at(path, line);
  const [bad, good] = [count(spectrum.failing.length, "failing test"), spectrum.passing.length];
  return `run by ${failing.length} of ${bad} and ${passing.length} of ${good} passing`;
}

function isCode({ starts, source }: SourceFile, line: number): boolean {
  const [first] = starts.get(line) ?? [];
  return first !== undefined && !source.isTestCode?.(first);
}

/** The last line of a statement's own text, before any block that it holds. */
function lastLine({ starts }: SourceFile, line: number): number {
  const [first] = starts.get(line) ?? [];
  if (!first) return line;
  for (const node of walk(first))
    if (node.role === "block") return Math.max(line, node.line - Number(startsItsLine(node, starts)));
  return first.role === "case" ? line : first.endLine;
}

function startsItsLine(block: Node, starts: SourceFile["starts"]): boolean {
  return starts.get(block.line)?.[0]?.start === block.start;
}

/** The statements of the function that holds a line. An example in a comment stands for the function below it. */
function linesAround({ starts, outline }: SourceFile, line: number): number[] {
  const [first] = starts.get(line) ?? [];
  const below = first ? undefined : outline.functions.find(({ endLine }) => endLine >= line)?.node;
  const home = first?.role === "function" ? first : ((first && enclosing(first, "function")) ?? below);
  return home ? [...walk(home)].filter(({ parent }) => parent?.role === "block").map((node) => node.line) : [];
}

/** Constants, fields and parameters' defaults have no trace of their own, and are as suspect as the lines that use them. */
function* inherited(
  uses: Uses,
  spectrum: Spectrum,
  file: SourceFile,
): Generator<{ line: number; score: number; reason: string }> {
  for (const node of walk(file.outline.root, ({ role, parent }) => role !== "block" || parent?.role !== "function")) {
    const isDeclared = node.role === "variable" || node.role === "assignment" || node.role === "parameter";
    const name = isDeclared && (node.parts.value ?? node.parts.right) && (node.parts.name ?? node.parts.left);
    if (!name || spectrum.ochiai(file.path, node.line) > 0) continue;
    const home = node.role === "parameter" ? enclosing(node, "function") : undefined;
    const own = (uses.get(name.text) ?? []).filter((use) => !home || (use.file === file && holds(home, use.node)));
    const score = own.reduce((most, use) => Math.max(most, use.file === file ? use.score : use.score / 2), 0);
    if (score > 0)
      yield {
        line: node.line,
        score: score * (home ? INHERITED.parameter : INHERITED.declared),
        reason: `the failing tests run lines that use ${quote(name)}`,
      };
  }
}

type Uses = Map<string, { file: SourceFile; node: Node; score: number }[]>;

function usesIn({ files, spectrum }: Signs): Uses {
  const uses: Uses = new Map();
  if (!spectrum) return uses;
  for (const file of files) {
    for (const line of spectrum.suspectLines(file.path)) {
      const score = spectrum.ochiai(file.path, line);
      for (let at = line, last = lastLine(file, line); at <= last; at++) {
        const names = (file.starts.get(at) ?? []).filter(({ children }) => children.length === 0);
        for (const node of names) addTo(uses, node.text, { file, node, score });
      }
    }
  }
  return uses;
}
