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
  expected?: string;
  received?: string;
}
