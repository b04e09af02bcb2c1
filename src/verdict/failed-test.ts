import type { TestId } from "../model/run.ts";

/** A failure as triage sees it. */
export interface FailedTest extends TestId {
  message: string;
  /** The files known to take part: the test's own, and the one nearest the failure. */
  files: readonly string[];
  /** The runner reported an expected or a received value, whatever the message says. */
  compared?: boolean;
}

/** Tells tests apart, namesakes in two suites included. */
export function keyOf({ project = "", suite, name }: TestId): string {
  return `${project}\0${suite}\0${name}`;
}
