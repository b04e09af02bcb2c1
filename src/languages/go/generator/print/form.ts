import type { Fact } from "../../../../model/case.ts";
import type { PlannedTest } from "../../../../model/generator.ts";
import type { TypeKey } from "../description.ts";

/** A literal that may differ between the rows of a table. Code names it as `slot(cell)`. */
export interface Cell {
  name: string;
  type: TypeKey;
  text: string;
  /** The same, where it must carry its type. */
  typed: string;
  /** It belongs to the call under test or its result, so it is a column even where all rows agree. */
  isCentral: boolean;
}

/** One comparison. `want` is a cell, or code such as `nil` or a variable. */
export interface Check {
  fact: Fact;
  got: string;
  label: string;
  type: TypeKey;
  want: Cell | string;
  approximate?: boolean;
}

/** How the last call is to fail. `is` and `wraps` are named errors. */
export interface Failure {
  panics: boolean;
  message?: string;
  is?: string;
  wraps?: string;
}

/** A test as statements with slots for its literals. Tests whose scripts differ only in those share a table. */
export interface Script {
  test: PlannedTest;
  cells: Cell[];
  setUp: (string | Check)[];
  call: string;
  label: string;
  /** The variable for each of the call's results but its error, `_` where nothing reads it. */
  results: string[];
  canFail: boolean;
  failure?: Failure;
  checks: (string | Check)[];
}

export const slot = (cell: Cell, isTyped = false): string => `\x03${cell.name}${isTyped ? "!" : ""}\x04`;

/** vet objects where the text of one of these is dropped in silence. */
export function discarded(call: string, { name }: { name: string }): string {
  return /^(String|Error)(\(\))?$/.test(name) ? `_ = ${call}` : call;
}
