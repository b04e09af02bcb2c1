import type { FailureReading, Frame } from "../../model/failure.ts";
import { comparedValues } from "./compared.ts";

const STACK_LINE = /^\s*(?:at|❯) /;
const QUOTED_SOURCE = /^\s*(?:> *)?(?:\d+ ?)?\|(?: |$)/;
const LIBRARY = /^(?:node:|internal[\\/]|<)|(?:^|[\\/])(?:node_modules|\.yarn)[\\/]/;
const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$|^node:/;
export const FRAME_CUE = /\.(?:[cm]?[jt]s|vue|svelte|coffee)|node:|file:/;
/** How Node.js, Babel, TypeScript and esbuild name the place of code that does not compile. */
const COMPILE_PLACES = [
  /^((?:file:\/\/|\/|[A-Za-z]:\\).*):(\d+)()$/,
  /^SyntaxError: (.+?): .*\((\d+):(\d+)\):?$/,
  /^(.+?):(\d+):(\d+)(?: - error |: ERROR: )/,
  /^(.+?)\((\d+),(\d+)\): error /,
  /^╭─\[ ?(.+):(\d+):(\d+) ?\]$/,
];
const MAX_PLACE_LENGTH = 1000;
const MAX_BRIEF_FRAMES = 4;

export function readFailure(text: string): FailureReading {
  const frames: Frame[] = [];
  const brief: string[] = [];
  const shown = new Set<string>();
  const lines = withoutAdvice(text).split("\n");
  for (const line of lines) {
    const frame = frameOf(line);
    if (frame) frames.push(frame);
    if (!STACK_LINE.test(line) || !(frame || /^\s+at /.test(line))) {
      if (!QUOTED_SOURCE.test(line) && !/^Node\.js v\d/.test(line)) brief.push(line.trimEnd());
    } else if (frame && !frame.library && shown.size < MAX_BRIEF_FRAMES && !shown.has(line.trim())) {
      shown.add(line.trim());
      brief.push(`    ${line.trim().replace(/^❯/, "at").replace(/ \{$/, "")}`);
    }
  }
  const tidy = withoutProperties(brief, lines)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
  return { frames, brief: tidy.replace(/\n\n(?= {4}at )/g, "\n").trim(), ...comparedValues(lines) };
}

/** Jest puts a page of general advice before a syntax error, and Node.js the line of its own that threw. */
function withoutAdvice(text: string): string {
  const details = text.includes("Jest encountered an unexpected token") ? text.indexOf("Details:") : -1;
  return details < 0 ? text.replace(/^node:\S+\n.*\n *\^+\n/m, "") : text.slice(details + "Details:".length);
}

/** Node.js prints an error's properties after its stack. */
function withoutProperties(brief: string[], lines: string[]): string[] {
  const opening = lines.findIndex((line) => STACK_LINE.test(line) && line.endsWith(" {"));
  const first = lines[opening + 1]?.trimEnd();
  if (opening < 0 || first === undefined || lines.some((line) => line.includes("[cause]"))) return brief;
  const at = brief.lastIndexOf(first);
  return at > 0 ? brief.slice(0, at) : brief;
}

function frameOf(line: string): Frame | undefined {
  if (line.length > MAX_PLACE_LENGTH) return undefined;
  const text = line.trim();
  const place = STACK_LINE.test(line) ? stackPlace(text) : COMPILE_PLACES.map((one) => one.exec(text)).find(Boolean);
  const [, name, row, column] = place ?? [];
  if (name === undefined) return undefined;
  const file = pathOf(name);
  if (!SCRIPT.test(file)) return undefined;
  return { file, line: Number(row), column: column ? Number(column) : undefined, library: LIBRARY.test(file) };
}

/** `at name (place)`, `at place`, or Vitest's `❯ name place`. A place may hold spaces and brackets. */
function stackPlace(text: string): RegExpExecArray | null {
  let place = text.replace(/^(?:at|❯) (?:async )?| \{$/g, "");
  if (place.endsWith(")")) place = place.slice(place.indexOf(" (") + 2, -1);
  else if (text.startsWith("❯")) place = place.replace(/^(?:new )?[^\s/\\]+ (?=\S)/, "");
  return /^(.+):(\d+):(\d+)$/.exec(place);
}

function pathOf(name: string): string {
  if (!name.startsWith("file://")) return name;
  const path = name
    .slice("file://".length)
    .replace(/\?.*/, "")
    .replace(/^\/(?=[A-Za-z]:)/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
