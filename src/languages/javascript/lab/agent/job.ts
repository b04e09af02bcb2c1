import { closeSync, existsSync, openSync, readFileSync, realpathSync, unlinkSync, writeSync } from "node:fs";
import { type Entry, JOB_VARIABLE, type Job, nextJobFile, parseEntries } from "../protocol.ts";

// Tests that share our process may replace these.
const [read, write, realPath] = [readFileSync, writeSync, realpathSync.native];
const [close, exists, remove] = [closeSync, existsSync, unlinkSync];
const { stringify } = JSON;
const jobFile = process.env[JOB_VARIABLE] ?? "";
const POLL_MS = 10;
const MOST_POLLS = 60_000;

export const job: Job = JSON.parse(read(jobFile, "utf8"));
let descriptor: number | undefined;

/** Written at once, so that a crash loses nothing that came before it. */
export function log(entry: Entry): void {
  descriptor ??= openSync(job.log, "a");
  write(descriptor, `${stringify(entry)}\n`);
}

/** Blocks until `job` is a new one, so that no timer of a test goes off unguarded. False where none will come. */
export function awaitNextJob(): boolean {
  // An open port or connection could be in the way of another run.
  if (!job.stays || process.getActiveResourcesInfo().some((kind) => /^(?:TCP|UDP|Process)/.test(kind))) return false;
  // No other file will load while this waits.
  for (const file of job.files) log({ type: "served", file });
  const [next, pause] = [nextJobFile(jobFile), new Int32Array(new SharedArrayBuffer(4))];
  for (let polls = 0; !exists(next); polls++) {
    if (polls > MOST_POLLS) return false;
    Atomics.wait(pause, 0, 0, POLL_MS);
  }
  Object.assign(job, JSON.parse(read(next, "utf8")));
  remove(next);
  if (descriptor !== undefined) close(descriptor);
  descriptor = undefined;
  log({ type: "alive" });
  return true;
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
