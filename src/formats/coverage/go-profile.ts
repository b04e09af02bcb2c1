import type { FileCoverage, Statement } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Format, Reader } from "../../model/format.ts";
import { BranchHits, LineHits } from "../../model/hits.ts";
import { LineSplitter } from "../../model/lines.ts";
import { clip, detached } from "../../model/text.ts";

const BLOCK = /^(\d{1,9})\.(\d{1,9}),(\d{1,9})\.(\d{1,9}) (\d{1,9}) (\d+)$/;
const MAX_BLOCK_LINES = 100_000;

export const goProfile: Format<FileCoverage> = {
  id: "go-profile",
  sniff: (head) => /^\s*mode: (?:set|count|atomic)(?:\s|$)/.test(head),
  open: async (emit) => openProfile(emit),
};

/** With -coverpkg, and in joined profiles, each block comes once for every test binary. */
function openProfile(emit: (file: FileCoverage) => void): Reader {
  const files = new Map<string, Map<string, Statement>>();
  const splitter = new LineSplitter();
  const take = (raw: string): void => {
    const line = raw.trim();
    if (line === "" || line.startsWith("mode: ")) return;
    const colon = line.lastIndexOf(":");
    const block = blockOf(line.slice(colon + 1));
    if (!block || colon < 1) {
      throw new UserError(
        `The Go cover profile is damaged or cut short at: ${clip(line, 200)}`,
        "Write it again with go test -coverprofile.",
      );
    }
    const path = line.slice(0, colon);
    const blocks = files.get(path) ?? new Map<string, Statement>();
    if (blocks.size === 0) files.set(detached(path), blocks);
    const key = [block.startLine, block.startColumn, block.endLine, block.endColumn].join();
    block.hits += blocks.get(key)?.hits ?? 0;
    blocks.set(key, block);
  };
  return {
    write: (chunk) => splitter.split(chunk.replaceAll("\r", "\n")).forEach(take),
    end() {
      take(splitter.rest);
      for (const [path, blocks] of files) emit(fileOf(path, [...blocks.values()]));
    },
  };
}

function blockOf(text: string): Statement | undefined {
  const numbers = BLOCK.exec(text)?.slice(1).map(Number);
  const [startLine = 0, start = 0, endLine = 0, end = 0, size = 0, hits = 0] = numbers ?? [];
  if (!numbers || endLine - startLine > MAX_BLOCK_LINES) return undefined;
  return { startLine, startColumn: Math.max(0, start - 1), endLine, endColumn: Math.max(0, end - 1), size, hits };
}

function fileOf(path: string, blocks: Statement[]): FileCoverage {
  const statements = blocks.filter(({ size }) => size > 0);
  const lines = new Map<number, number>();
  for (const { startLine, endLine, hits } of statements) {
    for (let line = startLine; line <= endLine; line++) lines.set(line, Math.max(hits, lines.get(line) ?? 0));
  }
  return {
    path,
    lines: LineHits.from(lines),
    statements,
    areBlocks: true,
    branches: BranchHits.from([]),
    functions: [],
  };
}
