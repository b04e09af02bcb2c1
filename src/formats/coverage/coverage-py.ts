import type { FileCoverage } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Format } from "../../model/format.ts";
import { type Branch, BranchHits, LineHits } from "../../model/hits.ts";
import { clip } from "../../model/text.ts";
import { readMembers } from "./json-members.ts";

type Fields = Record<string, unknown>;

/** What `coverage json` and pytest-cov's `--cov-report=json` write. */
export const coveragePy: Format<FileCoverage> = {
  id: "coverage.py",
  sniff: (head) => /^\s*\{/.test(head) && /"(?:executed_lines|branch_coverage)"\s*:/.test(head),
  open: async (emit) =>
    readMembers("coverage.py", (key, files) => {
      for (const [path, record] of key === "files" ? Object.entries(Object(files)) : [])
        emit(readFile(path, Object(record)));
    }),
};

function readFile(path: string, record: Fields): FileCoverage {
  const { executed_lines: executed, missing_lines: missing, excluded_lines: excluded = [] } = record;
  if (!isLines(executed) || !isLines(missing) || !isLines(excluded)) {
    throw new UserError(
      `The coverage.py report is damaged: ${clip(path, 200)} has no lists of lines.`,
      "Write the report again.",
    );
  }
  const left = new Set(excluded);
  const ran = executed.filter((line) => line > 0 && !left.has(line));
  // Some versions list a module's docstring, or an empty file's first line, as executed though it is no statement.
  const surplus = ran.length - Number(Object(record.summary).covered_lines ?? ran.length);
  const hits = ran.slice(Math.max(0, surplus)).map((line) => [line, 1] as const);
  return {
    path,
    lines: LineHits.from([...hits, ...missing.map((line) => [line, 0] as const)]),
    branches: BranchHits.from([...arcs(record.executed_branches, 1), ...arcs(record.missing_branches, 0)]),
    functions: [],
  };
}

function isLines(value: unknown): value is number[] {
  return Array.isArray(value) && value.every(Number.isSafeInteger);
}

/** An arc leads from a line to a line, or with a negative number out of its function. Its end tells it from the others. */
function arcs(listed: unknown, hits: number): Branch[] {
  const pairs = Array.isArray(listed) ? listed.filter(isLines) : [];
  return pairs.map(([line = 0, to = 0]) => ({ line, decision: 0, arm: Math.max(0, to), hits }));
}
