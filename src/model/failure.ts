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
