/** What reruns showed of one failure. It outranks every other sign. */
export interface Proof {
  /** Absent where the reruns settle nothing, and leave the failure to the other signs. */
  classification?: "regression" | "flaky" | "pre_existing" | "unknown";
  /** Plain sentences without a full stop, the deciding one first: "failed 3 of 3 here, passed 3 of 3 at 4f2a9c1". */
  evidence: string[];
  /** The commit that broke it, where that was looked for and found. */
  culprit?: string;
}
