import { inJobOrder } from "./agent/job.ts";

/** Jest's sequencer, which puts the files of the failing tests first. */
export default class JobOrder {
  sort<T extends { path: string }>(tests: T[]): T[] {
    return inJobOrder(tests, ({ path }) => path);
  }

  shard<T>(tests: T[]): T[] {
    return tests;
  }

  cacheResults(): void {}
}
