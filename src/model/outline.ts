/** What a source file holds, as a parser sees it. Lines start at 1. */
export interface Outline {
  functions: FunctionOutline[];
}

export interface FunctionOutline {
  /** `parse`, or `Range.test` for a method. */
  name: string;
  kind: "function" | "method" | "constructor";
  startLine: number;
  endLine: number;
}
