import { lineage, type Node, statementsOf } from "../../model/outline.ts";
import { outerOf, type Phrase, type Span } from "./phrases.ts";
import type { Site } from "./site.ts";

/** A statement that has its lines to itself, among others in a function. */
export interface Standing extends Span {
  node: Node;
  /** The start of its first line, and the end of its last, which may hold a comment. */
  lineStart: number;
  lineEnd: number;
  indent: string;
  /** What ends a line in its file. */
  newline: string;
}

export function standingOf(site: Site, node: Node | undefined): Standing | undefined {
  const { source } = site.writer;
  const isListed = node && site.phrasing.isStatement(node) && /^(?:block|case)$/.test(node.parent?.role ?? "");
  if (!node || !isListed || !site.functionOf(node)) return undefined;
  const { start } = outerOf(node);
  const last = start + source.slice(start, outerOf(node).end).trimEnd().length;
  const end = source[last] === ";" ? last + 1 : last;
  const lineStart = source.lastIndexOf("\n", start - 1) + 1;
  const indent = source.slice(lineStart, start);
  const lineBreak = source.indexOf("\n", end);
  const rest = source.slice(end, lineBreak < 0 ? undefined : lineBreak).replace(/\r$/, "");
  if (/\S/.test(indent) || !/^\s*(?:$|\/\/|#)/.test(rest)) return undefined;
  return {
    node,
    start,
    end,
    lineStart,
    lineEnd: end + rest.length,
    indent,
    newline: source[lineStart - 2] === "\r" ? "\r\n" : "\n",
  };
}

export function siblingOf(node: Node, step: number): Node | undefined {
  const siblings = statementsOf(node.parent as Node);
  return siblings[siblings.indexOf(node) + step];
}

/** Control never passes on to what follows it. */
export function isExit(site: Site, node: Node): boolean {
  const inner = site.phrasing.formOf(node) === "effect" ? node.children[0] : node;
  return /^(?:return|throw|jump)$/.test(inner?.role ?? "");
}

/** A statement with its semicolon, if the file writes them. */
export function ended(site: Site, text: string): string {
  const { end } = site.phrasing.words;
  const simple = site.neighbours.filter((node) => node.role === "return" || site.phrasing.formOf(node) === "effect");
  const omits = !site.isTyped && simple.length > 0 && !simple.some((node) => node.text.endsWith(end));
  return omits ? text : text + end;
}

/** The lines of `body`, which is indented as the statement is, under a condition. */
export function guarded(site: Site, at: Standing, condition: Phrase, body: string): string {
  const [open, close] = site.phrasing.guard;
  const step = stepOf(site, at);
  const deeper = body.replace(/\n(?=[^\r\n])/g, `\n${step}`);
  const lines = [open.replace("$1", () => condition.text), step + deeper, ...(close ? [close] : [])];
  return lines.join(at.newline + at.indent);
}

/** One level of indentation. */
function stepOf({ file }: Site, { node, indent }: Standing): string {
  for (const { line } of lineage(node.parent)) {
    const outer = /^[ \t]*/.exec(file.lines[line - 1] ?? "")?.[0] ?? "";
    if (outer.length < indent.length) return indent.slice(outer.length);
  }
  return "    ";
}

/** The loop that a jump at a node would leave. */
export function loopAround(node: Node): Node | undefined {
  const found = [...lineage(node.parent)].find(({ role }) => role === "loop" || role === "function");
  return found?.role === "loop" ? found : undefined;
}
