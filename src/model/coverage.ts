/** One file's record in a coverage report. */
export interface FileCoverage {
  /** As the report spells it. */
  path: string;
  /** Hits by line, for the lines that hold code. */
  lines: Map<number, number>;
  /** Where the format counts statements, percentages count these and not lines. */
  statements?: Statement[];
  branches: Branch[];
}

export interface Statement {
  startLine: number;
  startColumn: number;
  endLine: number;
  endColumn: number;
  /** How many statements the span stands for. */
  size: number;
  hits: number;
}

/** One way out of a decision. */
export interface Branch {
  line: number;
  /** Tells decisions on one line apart. */
  decision: number;
  arm: number;
  hits: number;
}
