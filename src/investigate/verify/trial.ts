import type { Change } from "../../impact/index.ts";
import type { Finding } from "../../verdict/recommend.ts";

/** A failure to run again. One whose `evidence.gap` is "broken" stands for an error outside any test. */
export interface Suspect extends Finding {
  /** The test files that may hold it, relative to the folder. None where the report does not show it. */
  testFiles: string[];
}

export interface Trial {
  /** Absolute. */
  folder: string;
  /** Without a base, there is only the code that is here to run. */
  change: Change;
  /** Every test file under the folder, relative to it. */
  testFiles: string[];
  suspects: Suspect[];
  bisect: boolean;
  /** Told of the files, relative to the folder, in which a rerun found a suspect that had none. It may mend `evidence`. */
  onPlaced?(suspect: Suspect, testFiles: string[]): void;
}
