// What other folders use of history. Open it with `readHistory` or `writeHistory`, which also close it.
export { type Checkout, checkoutOf, ciRunId, rootOf } from "./checkout.ts";
export {
  type Judged,
  type KnownSuite,
  lastGreenCommit,
  type Past,
  pastOf,
  ranLately,
  recentSuites,
  type SuiteQuery,
} from "./consult.ts";
export { failureTimes } from "./failure-times.ts";
export type { NamedTest } from "./names.ts";
export { type History, historyMode, readHistory, writeHistory } from "./open.ts";
export { type Judges, type Reach, type Recorded, type RunFacts, recordRun } from "./record.ts";
export { type Day, trend } from "./totals.ts";
