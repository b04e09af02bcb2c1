import type { FileCoverage } from "../model/coverage.ts";

export interface Block {
  startLine: number;
  endLine: number;
  hits: number;
}

/**
 * A file's statements, or else its runs of adjacent lines with equal hits; those that never ran come first.
 * With `coarse`, a run ends only where covered meets uncovered, and has its least count.
 */
export function blocksOf(file: FileCoverage, coarse: boolean): Block[] {
  const blocks: Block[] = coarse ? [] : [...(file.statements ?? [])];
  if (blocks.length === 0) {
    for (const [line, hits] of file.lines) {
      const last = blocks.at(-1);
      if (last && (coarse ? last.hits > 0 === hits > 0 : last.hits === hits && last.endLine === line - 1)) {
        last.endLine = line;
        last.hits = Math.min(last.hits, hits);
      } else blocks.push({ startLine: line, endLine: line, hits });
    }
  }
  return blocks.sort((a, b) => Math.sign(a.hits) - Math.sign(b.hits) || a.startLine - b.startLine);
}
