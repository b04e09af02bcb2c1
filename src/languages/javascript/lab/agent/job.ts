import { openSync, readFileSync, realpathSync, writeSync } from "node:fs";
import { type Entry, JOB_VARIABLE, type Job, parseEntries } from "../protocol.ts";

// Tests that share our process may replace these.
const [read, write, realPath] = [readFileSync, writeSync, realpathSync.native];
const { stringify } = JSON;

export const job: Job = JSON.parse(read(process.env[JOB_VARIABLE] ?? "", "utf8"));
let descriptor: number | undefined;

/** Written at once, so that a crash loses nothing that came before it. */
export function log(entry: Entry): void {
  descriptor ??= openSync(job.log, "a");
  write(descriptor, `${stringify(entry)}\n`);
}

export function logged(): Entry[] {
  return parseEntries(read(job.log, "utf8"));
}

export function plainPath(file: string): string {
  return realPath(file);
}

/** In the job's order. Files that it does not name go last. */
export function inJobOrder<T>(items: readonly T[], fileOf: (item: T) => string): T[] {
  const rank = (item: T): number => job.files.indexOf(plainPath(fileOf(item))) >>> 0;
  return [...items].sort((one, other) => rank(one) - rank(other));
}
