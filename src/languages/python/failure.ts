import type { FailureReading, Frame } from "../../model/failure.ts";
import { comparedValues } from "./compared.ts";

const NATIVE_FRAME = /^(?:E {1,12}|[ |+]*)File "(.+)", line (\d+)(?:, in (.+))?$/;
const PYTEST_FRAME = /^((?:[A-Za-z]:)?[^\s:"'][^:"']*\.py|<[^<>]+>):(\d+)(?::$|: (.*)|$)/;
export const FRAME_CUE = /File "|(?:\.py|>):\d/;
const LIBRARY =
  /^<|(?:^|[\\/])(?:site-packages|dist-packages|_pytest)[\\/]|[\\/]lib(?:64)?[\\/](?:python|pypy)[\d.]+t?[\\/]|[\\/]Python[\w.\\/-]{0,30}[\\/]Lib[\\/]|\\(?:cpython-[\w.+-]{1,60}|\w{0,10}(?:conda|forge)3?|envs\\[^\\]{1,60}|pyenv-win\\versions\\[\w.-]{1,20})\\[Ll]ib\\/;
const MARKED = /^E(?: {3}|$)/;
const CAPTURED = /^-+ Captured .* -+$/;
const CHAIN = /^(?:During handling of the above exception|The above exception was the direct cause)/;
const NOISE = /^(?:[ |+]*(?:Exception Group )?Traceback(?: \(most recent call last\))?:|[_ ]{20,}|\s*[~^]+)$/;
const MAX_PLACE_LENGTH = 1000;
const MAX_BRIEF_FRAMES = 5;

type Named = Frame & { name?: string };

/** Reads the interpreter's tracebacks and each of pytest's styles. Both put the innermost frame last. */
export function readFailure(text: string): FailureReading {
  if (!/\.py\b|\bassert |AssertionError/.test(text)) return { frames: [] };
  const all = realigned(text.split("\n").map((line) => line.trimEnd()));
  const captured = all.findIndex((line) => CAPTURED.test(line));
  const lines = captured < 0 ? all : all.slice(0, captured);
  const frames = lines.flatMap((line) => frameOf(line) ?? []);
  const [said = [], ...causes] = exceptionsIn(lines).map(statementOf).reverse();
  const own = frames.filter(({ library }) => !library).map(spell);
  const brief = [
    ...said,
    ...causes.flatMap(([first]) => (first ? `Caused by: ${first}` : [])).slice(0, 3),
    ...own.filter((frame, at) => own[at + 1] !== frame).slice(-MAX_BRIEF_FRAMES),
  ];
  return {
    frames: frames.reverse().map(({ file, line, library }) => ({ file, line, library })),
    brief: said.length > 0 ? brief.join("\n") : undefined,
    ...comparedValues(said, failedSource(lines)),
  };
}

/** pytest's frames start their lines, unless a tool that formats XML or prefixes a title has indented them. */
function realigned(lines: string[]): string[] {
  if (lines.some(frameOf)) return lines;
  const flush = lines.map((line) => line.trimStart().replace(/^E (?! {2})/, "E   "));
  return flush.some(frameOf) ? flush : lines;
}

function frameOf(line: string): Named | undefined {
  if (line.length > MAX_PLACE_LENGTH) return undefined;
  const native = NATIVE_FRAME.exec(line);
  // Under pytest's mark, only a syntax error's place is a frame. Any other is quoted by the message.
  if (line.startsWith("E ") && (!native || native[3])) return undefined;
  const [, file, row, rest] = native ?? PYTEST_FRAME.exec(line) ?? [];
  if (file === undefined || line.startsWith(">")) return undefined;
  const name = native ? rest : /^in (\S+)$/.exec(rest ?? "")?.[1];
  return { file, line: Number(row), library: LIBRARY.test(file), name };
}

function spell({ file, line, name }: Named): string {
  return `  File "${file}", line ${line}${name ? `, in ${name}` : ""}`;
}

/** The lines of each exception in a chain, the first cause first. */
function exceptionsIn(lines: readonly string[]): string[][] {
  const exceptions: string[][] = [[]];
  for (const line of lines) {
    if (CHAIN.test(line)) exceptions.push([]);
    else exceptions.at(-1)?.push(line);
  }
  return exceptions;
}

/** What an exception says, without frames and quoted source. */
function statementOf(lines: readonly string[]): string[] {
  const marked = lines.filter((line) => MARKED.test(line)).map((line) => line.slice(1));
  const indent = marked.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), MAX_PLACE_LENGTH);
  const said: string[] = [];
  let isSource = false;
  for (const line of marked.length > 0 ? marked.map((one) => one.slice(indent)) : lines) {
    const frame = frameOf(line);
    // `--tb=line` puts the message after the place.
    const rest = frame && !frame.name ? PYTEST_FRAME.exec(line)?.[3] : undefined;
    if (rest?.includes(" ") && said.length === 0) said.push(rest);
    isSource = frame !== undefined || (isSource && /^[ |]{4}/.test(line) && !/^ *\| \S/.test(line));
    if (!isSource && !NOISE.test(line) && line !== "" && !/^\s*Use -v+ to get more diff$/.test(line)) said.push(line);
  }
  return said;
}

/** The last assertion that the traceback quotes. */
function failedSource(lines: readonly string[]): string {
  const isAssertion = (line: string): boolean => /^(?:> +| {4})(?:assert |self\.assert)/.test(line);
  const marked = lines.findLast((line) => line.startsWith(">") && isAssertion(line));
  return (marked ?? lines.findLast(isAssertion) ?? "").slice(1).trim();
}
