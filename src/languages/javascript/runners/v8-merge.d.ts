// The package ships no types.
declare module "@bcoe/v8-coverage" {
  export type ScriptCov = import("node:inspector").Profiler.ScriptCoverage;
  export function mergeProcessCovs(processes: { result: ScriptCov[] }[]): { result: ScriptCov[] };
}
