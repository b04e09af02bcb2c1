import type { FileCoverage } from "../model/coverage.ts";
import { addTo } from "../model/lists.ts";
import { type Node, walk } from "../model/outline.ts";
import type { SourceFile } from "./sources.ts";
import { statementsIn } from "./spans.ts";

/** V8 knows ranges and no statements, so its reports list every line, braces and often comments too. */
export function listsEveryLine(coverage: FileCoverage, file: SourceFile): boolean {
  const { statements, branches, lines } = coverage;
  if (statements?.some(({ startLine, endLine, startColumn }) => startLine !== endLine || startColumn > 0)) return false;
  for (const { arm } of branches) if (arm > 0) return false;
  const closing = file.lines.flatMap((text, index) => (/^\s*[})\]][})\];,]*\s*$/.test(text) ? index + 1 : []));
  if (closing.length === 0) return lines.size >= file.lines.length - 1;
  return closing.filter((line) => lines.get(line) !== undefined).length > closing.length * 0.7;
}

/** Whether the source is no longer the one that was measured. An edit that moves no line goes unseen. */
export function hasDrifted(coverage: FileCoverage, file: SourceFile): boolean {
  if (coverage.areBlocks) {
    const blocks = coverage.statements ?? [];
    return blocks.filter((block) => statementsIn(block, file).length !== block.size).length > blocks.length * 0.15;
  }
  const listed = [...coverage.lines].map(([line]) => line);
  const last = listed.at(-1) ?? 0;
  if (last > file.lines.length || functionsMoved(coverage, file)) return true;
  if (listsEveryLine(coverage, file)) {
    return last === listed.length && file.lines.slice(last).some((_, index) => file.starts.has(last + index + 1));
  }
  // A source map may put a statement of the compiler's own on a line without code.
  // Compilers that count regions or bytecode also list the brace that closes one.
  const isBrace = (line: number): boolean => /^\s*[{})\]]/.test(file.lines[line - 1] ?? "");
  const isStray = (line: number): boolean => !file.starts.has(line) && !(file.source.listsBraces && isBrace(line));
  return listed.filter(isStray).length > listed.length * 0.15;
}

function functionsMoved(coverage: FileCoverage, file: SourceFile): boolean {
  const byName = new Map<string, Node[]>();
  for (const node of walk(file.outline.root)) {
    const name = (node.parts.name ?? node.parent?.parts.name)?.text;
    if (node.role === "function" && name) addTo(byName, name, node);
  }
  const reported = new Map<string, number[]>();
  for (const { name, line } of coverage.functions) addTo(reported, name, line);
  const isHeadedAt = (node: Node, line: number): boolean =>
    line >= (node.parts.name ? node : (node.parent ?? node)).line && line <= (node.parts.body ?? node).line;
  // A compiler's helpers may share a name with the user's function, so one match is enough.
  return [...reported].some(
    ([name, lines]) => byName.get(name)?.every((node) => !lines.some((line) => isHeadedAt(node, line))) ?? false,
  );
}
