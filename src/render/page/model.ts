// What the HTML report shows. All its texts are plain and may be hostile: the page escapes, cleans and cuts them.

/** The kinds of failure, gravest first. */
export const KINDS = {
  regression: { label: "Regression", plural: "Regressions" },
  unknown: { label: "Unexplained", plural: "Unexplained" },
  pre_existing: { label: "Pre-existing", plural: "Pre-existing" },
  infra: { label: "Infrastructure", plural: "Infrastructure" },
  flaky: { label: "Flaky", plural: "Flaky" },
} as const;
export type Kind = keyof typeof KINDS;

export interface Page {
  project: string;
  /** What was judged: the branch, the commit, the base. */
  facts: { label: string; value: string }[];
  verdict: "GO" | "CONDITIONAL_GO" | "INVESTIGATE" | "NO_GO";
  confidence: number;
  action: string;
  summary: string;
  counts: { passed: number; failed: number; skipped: number };
  causes: Cause[];
  /** Latest first. */
  trend: TrendDay[];
  rollback: Rollback;
  coverage: ChangeCoverage;
  notes: readonly string[];
}

/** Failures of one kind that say the same. */
export interface Cause {
  kind: Kind;
  title: string;
  /** One of its failures forbids the release. */
  isCritical?: boolean;
  failures: Failure[];
}

export interface Failure {
  name: string;
  suite: string;
  /** `src/cart.js:12` */
  place?: string;
  message: string;
  expected?: string;
  received?: string;
  evidence: readonly string[];
  culprit?: string;
  /** Oldest first, without this run. */
  recent: readonly PastRun[];
}

export interface PastRun {
  outcome: "passed" | "failed" | "flaky";
  at: number;
  commit: string;
  branch: string;
}

export interface TrendDay {
  date: string;
  runs: number;
  passed: number;
  flaky: number;
  failed: number;
}

export interface Rollback {
  state: "clear" | "blocked" | "unsure" | "unchecked";
  summary: string;
  findings: { place: string; operation: string; reason: string; blocks: boolean }[];
}

export interface ChangeCoverage {
  summary: string;
  /** Changed lines of code that the coverage speaks of. Absent where there are none. */
  lines?: { covered: number; total: number };
  files: { path: string; uncovered: { line: number; text: string }[] }[];
  /** Changed source files of which nothing can be said, and why. */
  unmeasured: { path: string; why: string }[];
}
