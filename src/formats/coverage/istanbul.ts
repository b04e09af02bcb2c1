import type { FileCoverage, FunctionHits, Statement } from "../../model/coverage.ts";
import { UserError } from "../../model/errors.ts";
import type { Format } from "../../model/format.ts";
import { type Branch, BranchHits, LineHits } from "../../model/hits.ts";
import { clip } from "../../model/text.ts";
import { readMembers } from "./json-members.ts";

type Fields = Record<string, unknown>;

/** Stands for a column of `null`, by which Istanbul means the end of the line. */
const LINE_END = Number.MAX_SAFE_INTEGER;

export const istanbul: Format<FileCoverage> = {
  id: "istanbul",
  sniff: (head) => /^\s*\{/.test(head) && head.includes('"statementMap"'),
  open: async (emit) => readMembers("Istanbul", (key, value) => readMember(key, value).forEach(emit)),
};

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function readMember(key: string, value: unknown): FileCoverage[] {
  // `jest --json --coverage` writes the same map as one member of its results.
  const members = key === "coverageMap" ? Object.entries(fieldsOf(value)) : [[key, value] as const];
  return members.flatMap(([path, member]) => {
    const record = fieldsOf(fieldsOf(member).data ?? member);
    return "statementMap" in record ? [readFile(typeof record.path === "string" ? record.path : path, record)] : [];
  });
}

function readFile(path: string, record: Fields): FileCoverage {
  const counts = fieldsOf(record.s);
  const statements = Object.entries(fieldsOf(record.statementMap)).map(([id, location]) => {
    const statement = spanOf(location, counts[id]);
    if (statement) return statement;
    throw new UserError(
      `The Istanbul report is damaged: statement ${clip(id, 20)} of ${clip(path, 200)} has no place or no count.`,
      "Write the report again.",
    );
  });
  const lines = new Map<number, number>();
  for (const { startLine, hits } of statements) lines.set(startLine, Math.max(hits, lines.get(startLine) ?? 0));
  return { path, lines: LineHits.from(lines), statements, functions: readFunctions(record), ...readBranches(record) };
}

function spanOf(location: unknown, hits: unknown): Statement | undefined {
  const start = fieldsOf(fieldsOf(location).start);
  const end = fieldsOf(fieldsOf(location).end);
  // A count of NaN is written as null.
  if (!isIndex(start.line) || (typeof hits !== "number" && hits !== null)) return undefined;
  return {
    startLine: start.line,
    startColumn: isIndex(start.column) ? start.column : 0,
    endLine: isIndex(end.line) ? end.line : start.line,
    endColumn: isIndex(end.column) ? end.column : LINE_END,
    size: 1,
    hits: Math.max(0, hits ?? 0),
  };
}

function isIndex(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function readFunctions(record: Fields): FunctionHits[] {
  return Object.entries(fieldsOf(record.fnMap)).flatMap(([id, entry]) => {
    const { name, decl, loc } = fieldsOf(entry);
    const hits = fieldsOf(record.f)[id];
    const body = spanOf(loc, hits);
    if (!body) return [];
    const line = spanOf(decl, hits)?.startLine ?? body.startLine;
    return [{ name: typeof name === "string" ? name : "", line, endLine: body.endLine, hits: body.hits }];
  });
}

function readBranches(record: Fields): Pick<FileCoverage, "branches" | "regions"> {
  const branches: Branch[] = [];
  const regions: Statement[] = [];
  Object.entries(fieldsOf(record.branchMap)).forEach(([id, entry], decision) => {
    const { type, loc, line } = fieldsOf(entry);
    const counts = fieldsOf(record.b)[id];
    if (!Array.isArray(counts)) return;
    const span = spanOf(loc, counts[0]);
    const start = span?.startLine ?? line;
    // c8 and Jest's V8 provider call each of V8's blocks a branch with one arm.
    if (type === "branch" && span) regions.push(span);
    else if (isIndex(start)) {
      for (const [arm, hits] of counts.entries()) branches.push({ line: start, decision, arm, hits: Number(hits) });
    }
  });
  return { branches: BranchHits.from(branches), regions: regions.length > 0 ? regions : undefined };
}
