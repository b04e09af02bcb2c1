import type { FailureReading, Frame } from "../../model/failure.ts";
import { comparedValues } from "./compared.ts";

/** What `t.Error`, `t.Log` and the compiler put before a message. */
export const PLACED = /^\s*(?:vet: )?((?:[A-Za-z]:)?[^\s:][^:]{0,400}\.go):(\d+)(?::(\d+))?:(?: |$)/;
const STACK_PLACE = /^\s+(?:Error Trace:\s+)?((?:[A-Za-z]:)?[^\s:][^:]{0,400}\.(?:go|s)):(\d+)(?: \+0x.*| fp=.*)?$/;
const GOROUTINE = /^\s*goroutine \d+ .{0,200}\]:$/;
const COMPLAINT = /\b(?:got|want|wanted|expected|unexpected|actual|error|fail\w*|mismatch|should|race detected)\b|!=/i;
const STANDARD =
  /^(?:archive|bufio|bytes|compress|container|context|crypto|database|encoding|errors|fmt|html|internal|io|iter|log|maps|math|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time|unicode)\//;
const MAX_BRIEF_FRAMES = 4;

interface Call extends Frame {
  name: string;
}

export function readFailure(text: string): FailureReading {
  if (!text.includes(".go:") && !/^got:$/m.test(text)) return { frames: [] };
  const lines = text.split("\n");
  const dump = lines.findIndex((line) => GOROUTINE.test(line));
  const said = dump < 0 ? lines : lines.slice(0, dump);
  const calls = dump < 0 ? [] : guiltyStack(lines.slice(dump));
  const shown = calls.filter(({ library }) => !library).slice(0, MAX_BRIEF_FRAMES);
  const stack = shown.flatMap(({ name, file, line }) => [name, `\t${file}:${line}`]);
  const complaint = complaintIn(said);
  const logged = PLACED.exec(said[complaint] ?? "");
  const traced = said.flatMap((line) => frameOf(STACK_PLACE.exec(line)));
  const hasPanicked = said.some((line) => /^\s*(?:panic|fatal error): /.test(line));
  const own = hasPanicked ? [...traced, ...frameOf(logged)] : [...frameOf(logged), ...traced];
  return {
    frames: [...calls, ...own],
    brief: [said.join("\n").trimEnd(), ...stack].join("\n").trim(),
    ...(hasPanicked ? {} : comparedValues(said.slice(Math.max(0, complaint)))),
  };
}

/** Go prints what a test logs and what fails it alike. The first line that complains is taken, else the last. */
export function complaintIn(lines: readonly string[]): number {
  const complains = (line: string): boolean => {
    const place = PLACED.exec(line);
    const words = place && line.slice(place[0].length, 2000);
    return words !== null && (words.trim() === "" || place?.[3] !== undefined || COMPLAINT.test(words));
  };
  const first = lines.findIndex(complains);
  return first >= 0 ? first : lines.findLastIndex((line) => PLACED.test(line));
}

function frameOf(place: RegExpExecArray | null, goroot?: string): Frame[] {
  const [, file, line, column] = place ?? [];
  if (!file) return [];
  return [{ file, line: Number(line), column: column ? Number(column) : undefined, library: isLibrary(file, goroot) }];
}

function isLibrary(file: string, goroot: string | undefined): boolean {
  if (/(?:^|\/)vendor\/|@v\d[^/]*\/|^_testmain\.go$|^testing\.go$/.test(file)) return true;
  if (goroot) return file.startsWith(goroot);
  const inRoot = /\/(?:go[\w.-]*|libexec|x64|arm64)\/src\/(.*)/.exec(file)?.[1];
  // -trimpath leaves the standard library's paths with no root.
  return STANDARD.test(inRoot ?? (goroot === "" ? file : ""));
}

/** A time-out prints every goroutine. The one that matters is the first in the user's code, or else in a test. */
function guiltyStack(dump: readonly string[]): Call[] {
  const goroot = dump.map((line) => /^\s+(.{0,400})(?:testing\/testing|runtime\/(?:panic|proc))\.go:/.exec(line));
  const root = goroot.find(Boolean)?.[1];
  const stacks: Call[][] = [];
  dump.forEach((line, index) => {
    if (GOROUTINE.test(line)) stacks.push([]);
    const name = (dump[index - 1] ?? "").trim().replace(/\([^()]*\)$/, "(...)");
    for (const frame of frameOf(STACK_PLACE.exec(line), root)) stacks.at(-1)?.push({ ...frame, name });
  });
  const own = stacks.filter((stack) => stack.some(({ library }) => !library));
  const inTest = (stack: Call[]): boolean => stack.some(({ name }) => name.startsWith("testing.tRunner"));
  const waits = (stack: Call[]): boolean => stack.some(({ name }) => /^testing\.\(\*T\)\.(?:Run|Parallel)/.test(name));
  if (own[0] === stacks[0]) return own[0] ?? [];
  return own.find((stack) => inTest(stack) && !waits(stack)) ?? own[0] ?? [];
}
