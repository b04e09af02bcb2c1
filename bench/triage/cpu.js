import { readdirSync, readFileSync } from "node:fs";

/** The processor time that a process's threads have used, in ms. Only Linux tells it. */
export function cpuMsOf(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const nanoseconds = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}
