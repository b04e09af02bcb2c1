import type { Statement } from "../model/coverage.ts";
import type { Node } from "../model/outline.ts";
import type { SourceFile } from "./sources.ts";

/** The offset of a column that counts the bytes of UTF-8. */
function offsetAt(file: SourceFile, line: number, bytes: number): number {
  return file.offsetOf(line, Buffer.from(file.lines[line - 1] ?? "").toString("utf8", 0, bytes).length);
}

/** The statements that start in a stretch of code that runs as a whole. */
export function statementsIn(span: Statement, file: SourceFile): Node[] {
  const start = offsetAt(file, span.startLine, span.startColumn);
  const end = offsetAt(file, span.endLine, span.endColumn);
  const found: Node[] = [];
  for (let line = span.startLine; line <= Math.min(span.endLine, file.lines.length); line++) {
    for (const node of file.starts.get(line) ?? []) {
      if (node.start >= start && node.start < end && isStatement(node)) found.push(node);
    }
  }
  return found;
}

function isStatement(node: Node): boolean {
  const { role, parts } = node.parent ?? node;
  if (node.role === "case") return false;
  return role === "block" || (role === "case" && parts.value !== node) || parts.otherwise === node;
}
