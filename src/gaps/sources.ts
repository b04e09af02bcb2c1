import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Context } from "../model/context.ts";
import { type Language, languageOf, type Source } from "../model/language.ts";
import { type Node, type Outline, walk } from "../model/outline.ts";
import { clip, forwardSlashes } from "../model/text.ts";
import { readTextOrNothing, statOrNothing } from "../system/files.ts";
import { isInRoots } from "../system/roots.ts";

/** Larger files are generated or bundled, and nobody tests their functions one by one. */
const MAX_PARSED_CHARACTERS = 1024 * 1024;

export interface SourceFile {
  /** Absolute. */
  path: string;
  language: Language;
  source: Source;
  outline: Outline;
  lines: string[];
  /** The nodes that start on each line, in source order. A block is only a brace, and is left out. */
  starts: Map<number, Node[]>;
  /** The offset of a column, counted from 0, on a line. */
  offsetOf(line: number, column: number): number;
}

/** Reads and parses a file; undefined where it is missing, too large or in no language that we know. */
export async function openSource(path: string, context: Context): Promise<SourceFile | undefined> {
  const language = languageOf(path, context.plugins.languages);
  const text = language && (await readTextOrNothing(path));
  if (!language || text === undefined || text.length > MAX_PARSED_CHARACTERS) return undefined;
  const source = await language.source();
  const outline = await source.outline(path, text);
  const lines = text.split("\n");
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) as number) + line.length + 1);
  const starts = new Map<number, Node[]>();
  for (const node of walk(outline.root)) {
    if (node.role === "block" || node.role === "module") continue;
    if (!starts.has(node.line)) starts.set(node.line, []);
    starts.get(node.line)?.push(node);
  }
  const offsetOf = (line: number, column: number): number =>
    (offsets[line - 1] ?? text.length) + Math.min(column, lines[line - 1]?.length ?? 0);
  return { path, language, source, outline, lines, starts, offsetOf };
}

/** A piece of source on one line, between backticks. */
export function quote(code: Node | string, limit = 100): string {
  const text = typeof code === "string" ? code : code.text;
  return `\`${clip(
    text
      .slice(0, limit * 20)
      .replace(/\s+/g, " ")
      .trim(),
    limit,
  )}\``;
}

export function segmentsOf(path: string): string[] {
  return forwardSlashes(path).split("/").filter(Boolean);
}

/**
 * The file that a report or a stack names, which may have been written in another folder or on another machine.
 * The path's longest ending that exists under one of `bases` wins. At most `spare` leading folders are dropped.
 */
export async function locate(named: string, bases: readonly string[], spare: number): Promise<string | undefined> {
  const path = withoutScheme(named);
  const segments = segmentsOf(path);
  const candidates = isAbsolute(path) ? [resolve(path)] : [];
  for (let dropped = 0; dropped <= Math.min(spare, segments.length - 1); dropped++) {
    const ending = segments.slice(dropped).join("/");
    candidates.push(...bases.map((base) => join(base, ending)));
  }
  for (const candidate of candidates) {
    if ((await statOrNothing(candidate))?.isFile() && (await isInRoots(candidate))) return candidate;
  }
  return undefined;
}

function withoutScheme(path: string): string {
  try {
    return path.startsWith("file:") ? fileURLToPath(path) : path;
  } catch {
    return path;
  }
}
