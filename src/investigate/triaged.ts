import type { Day, Past } from "../history/index.ts";
import type { Change } from "../impact/index.ts";
import type { Analysis } from "../migrations/analyze.ts";
import type { FileCoverage } from "../model/coverage.ts";
import type { Counts, Problem } from "../model/run.ts";
import type { Finding } from "../verdict/recommend.ts";

/** A failure, or a gap in the run, with all that was gathered on it. */
export interface Case extends Finding {
  problem?: Problem;
  /** The test's own file, relative to the folder where it was found there. */
  testFile?: string;
  past?: Past;
  /** What history, the clock and traces add, as sentences without a full stop. */
  signs: string[];
}

/** All that was gathered on a run. The verdict is a pure function of it. */
export interface Triaged {
  folder: string;
  change: Change;
  branch?: string;
  counts: Counts;
  /** How many reports were read. None where the tests were run here. */
  reports: number;
  cases: Case[];
  /** Absent where they could not be read, and `notes` says why. */
  migrations?: Analysis;
  /** Latest first. */
  trend: Day[];
  /** From coverage reports among the others, or from the run made here. Paths are as the report has them. */
  coverage: FileCoverage[];
  notes: string[];
}
