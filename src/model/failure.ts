export interface Frame {
  file: string;
  line: number;
  column?: number;
  /** In a dependency, the runner or the runtime. */
  library: boolean;
}

/** What a language reads out of a failure's message and stack. */
export interface FailureReading {
  /** Innermost first. */
  frames: Frame[];
  /** The text without quoted source and without libraries' frames. */
  brief?: string;
  expected?: string;
  received?: string;
}

export const CATEGORIES = [
  "expectation_mismatch",
  "null_access",
  "index_out_of_range",
  "division_by_zero",
  "undefined_name",
  "type_mismatch",
  "timeout",
  "missing_module",
  "syntax_error",
  "thrown_error",
  "unknown",
] as const;
export type Category = (typeof CATEGORIES)[number];

/** What a language makes of a failure's words, before any source is read. */
export interface Symptom {
  category: Category;
  /** The line of the message that states the failure. */
  headline: string;
  /** The property, name, expression or module that the message is about. */
  subject?: string;
  /** What the message itself suggests in the subject's place. */
  meant?: string;
  /** The type or module that lacks the subject. */
  holder?: string;
  /** The compared values may be printed with spaces between their items. */
  isSpaced?: boolean;
  /** The null that was met, in the language's word for it. */
  nothing?: string;
  /** A fault that raises no error in this language and would look like this. The source tells whether it is that. */
  disguises?: readonly ("index_out_of_range" | "division_by_zero")[];
  /** The subscript that failed is a map's key, and `subject` is that key as printed. */
  missingKey?: boolean;
  /** The test expected an error and none came. */
  missedError?: boolean;
  /** Advice that follows from the message alone, as a sentence. */
  hint?: string;
}

/** What a line's words mean. The first pattern that fits decides, and its groups are the arguments. */
export type Rules = readonly [RegExp, (...groups: string[]) => Omit<Symptom, "headline">][];

export function readingBy(rules: Rules, line: string): Omit<Symptom, "headline"> | undefined {
  for (const [pattern, read] of rules) {
    const match = pattern.exec(line);
    if (match) return read(...match.slice(1));
  }
  return undefined;
}
