import type { Context } from "../model/context.ts";
import type { Category } from "../model/failure.ts";
import type { Problem } from "../model/run.ts";

/** A failed test, or with no name a fault outside any test. */
export interface Failure extends Problem {
  name?: string;
  suite?: string;
}

/** Absolute paths that help to find the code. */
export interface Whereabouts {
  sourceCode?: string;
  testCode?: string;
  /** The folder that the failures' relative paths start from. */
  root?: string;
}

export interface Suggestion {
  file: string;
  /** 0 where no line is known. */
  line: number;
  category: Category;
  issue: string;
  fix: string;
  /** 0 to 1. */
  confidence: number;
  /** The tests that fail of this one cause. */
  tests: string[];
}

/** Explains failures from their messages and the source. Nothing is run. */
export async function explainFailures(
  failures: readonly Failure[],
  _where: Whereabouts,
  _context: Context,
): Promise<Suggestion[]> {
  return failures.map(({ file = "", line = 0, message, name, expected, received }) => ({
    file,
    line,
    category: expected === undefined ? "unknown" : "expectation_mismatch",
    issue: message.split("\n", 1)[0] ?? "",
    fix: expected === undefined ? `Read ${file}:${line}.` : `The test expects ${expected} and received ${received}.`,
    confidence: 0.2,
    tests: name ? [name] : [],
  }));
}
