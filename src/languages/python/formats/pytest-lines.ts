// The single lines of pytest's terminal report.
import type { TestId } from "../../../model/run.ts";

export const SECTION = /^=+ (.{1,200}?) =+$/;
export const SESSION = /^={3,} test session starts =+$/;
export const PERCENT = / +\[ ?(?: ?(\d+)%| *(\d+) ?\/ ?(\d+))\]$/;
const MAX_LINE = 2000;
const SUMMARY =
  /^(?:=+ )?((?:\d+ [a-z]+(?: [a-z]+)?(?:, | ))+|no tests ran )in [\d.,]+ ?s(?:econds)?(?: \([\w:, ]+\))?(?: =+)?$/;
const OUTCOME = "(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN|SUB[A-Z]+)";
const NODE = String.raw`[^\s:]+\.\w+::`;
const NAME_FIRST = new RegExp(`^(${NODE}.+?)(?: <- \\S+)? ${OUTCOME}(?:$|[ ([])`);
const WORKER_FIRST = new RegExp(String.raw`^\[gw\d+\] (?:\[[ \d%/]+\] )?${OUTCOME}.*? (${NODE}.+)`);
const LISTED = /^(FAILED|ERROR|PASSED|RERUN|SUBFAIL(?:ED)?)(| ?[[(].*?[\])]) ((?:[^\s:][^:]*?\.\w+)(?:::.+| - .*|$))/;

/** The amounts in a last line such as `1 failed, 2 passed in 0.1s`, by their words in the singular. */
export function summaryOf(line: string): Map<string, number> | undefined {
  const listed = line.length > MAX_LINE ? undefined : SUMMARY.exec(line)?.[1];
  if (!listed || !/passed|failed|error|skipped|deselected|warning|no tests/.test(listed)) return undefined;
  const amounts = [...listed.matchAll(/(\d+) ([a-z]+(?: [a-z]+)?)/g)];
  return new Map(amounts.map(([, amount, word = ""]) => [word.replace(/s$/, ""), Number(amount)]));
}

/** The letters of a line of progress, one for each result. */
export function marksOf(line: string): string | undefined {
  if (line.length > MAX_LINE) return undefined;
  const rest = line.replace(PERCENT, "");
  const [, file, marks] = /^(\S+\.\w+ )?([.FEsxXRuy,-]+)$/.exec(rest) ?? [];
  return file || rest !== line || /^[.FEsxR]+$/.test(rest) ? marks : undefined;
}

export interface Result {
  nodeId: string;
  word: string;
}

/** A line of `-v`. */
export function resultOf(line: string): Result | undefined {
  if (line.length > MAX_LINE || !line.includes("::")) return undefined;
  const worker = WORKER_FIRST.exec(line);
  const [, nodeId, word] = worker ? [line, worker[2], worker[1]] : (NAME_FIRST.exec(line) ?? []);
  return nodeId && word ? { nodeId, word } : undefined;
}

export interface Listed extends Result {
  /** A subtest's message and parameters, with a space before them. */
  label: string;
  message: string;
}

/** A line of the short summary. A parameter's id may hold the dash that comes before the message. */
export function listedOf(line: string): Listed | undefined {
  const [, word, label = "", rest] = LISTED.exec(line.slice(0, MAX_LINE)) ?? [];
  if (word === undefined || rest === undefined) return undefined;
  const dash = rest.search(/ - |$/);
  const bracket = rest.indexOf("[");
  const end = bracket >= 0 && bracket < dash ? closingOf(rest, bracket) : dash;
  return { word, label: label && ` ${label.trim()}`, nodeId: rest.slice(0, end), message: rest.slice(end + 3) };
}

function closingOf(text: string, opening: number): number {
  let depth = 0;
  for (let at = opening; at < text.length; at++) {
    depth += text[at] === "[" ? 1 : text[at] === "]" ? -1 : 0;
    if (depth === 0 && (at + 1 === text.length || text.startsWith(" - ", at + 1))) return at + 1;
  }
  return text.includes("] - ") ? text.indexOf("] - ") + 1 : text.length;
}

function titlesOf(nodeId: string): string[] {
  const bracket = nodeId.search(/\[|$/);
  const titles = nodeId.slice(0, bracket).split("::");
  return [...titles.slice(0, -1), titles.at(-1) + nodeId.slice(bracket)];
}

/** The heading of a test's failure. */
export function headingOf(nodeId: string): string {
  return titlesOf(nodeId).slice(1).join(".");
}

/** The suite and name that pytest's own JUnit XML gives a test, so that history knows it as one. */
export function identityOf(nodeId: string): TestId & { testFile?: string } {
  const [file = "", ...titles] = titlesOf(nodeId);
  const suite = [file.replace(/\.py$/, "").replace(/[\\/]/g, "."), ...titles.slice(0, -1)].filter(Boolean);
  return { suite: suite.join("."), name: titles.at(-1) ?? file, testFile: file || undefined };
}
