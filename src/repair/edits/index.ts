import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Category } from "../../model/failure.ts";
import { ARITHMETIC, BITWISE, COMPARISONS, operatorBetween, twinOf } from "../../model/operators.ts";
import type { Edit } from "../../model/repair.ts";
import type { Problem } from "../../model/run.ts";

export interface Proposal {
  edit: Edit;
  /** The line that changes. */
  line: number;
  says: string;
  /** About -ln(how often such an edit is the real fix): 1 for the likeliest, 10 and more for long shots. */
  cost: number;
  smell?: "deletes behaviour" | "special-cases a test";
}

export interface Clues {
  categories: ReadonlySet<Category>;
  failures: readonly Problem[];
  /** The literals of the failing tests, as written. */
  testLiterals: ReadonlySet<string>;
  /** The lines of this file that the failing tests ran. */
  ranLines?: ReadonlySet<number>;
}

/** Small edits of the statement, condition or arm that begins on a line. Cheapest first, no two with one result. */
export function proposeAt(file: SourceFile, line: number, _clues: Clues): Proposal[] {
  const source = file.lines.join("\n");
  const proposals: Proposal[] = [];
  const offer = (old: Edit, text: string, cost: number): void => {
    proposals.push({ edit: { ...old, text }, line, says: `Change ${quote(old.text)} to ${quote(text)}.`, cost });
  };
  for (const { role, parts, start, end, text } of file.starts.get(line) ?? []) {
    const operator = role === "binary" && parts.left && parts.right && operatorBetween(parts.left, parts.right, source);
    const token = operator || (role === "literal" && { start, end, text });
    if (!token) continue;
    const twin = twinOf(token.text);
    if (twin) offer(token, twin, 1);
    for (const other of [COMPARISONS, ARITHMETIC, BITWISE].find((family) => family.includes(token.text)) ?? []) {
      if (other !== twin && other !== token.text) offer(token, other, 3);
    }
    if (/^\d{1,9}$/.test(token.text)) for (const step of [1, -1]) offer(token, String(Number(token.text) + step), 2);
  }
  return proposals.sort((a, b) => a.cost - b.cost);
}
