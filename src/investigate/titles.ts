// Some logs name neither a test's file nor a frame of it. Its title then stands in one of the test files.
import { join } from "node:path";
import { readTextOrNothing } from "../system/files.ts";
import type { FailedTest } from "../verdict/failed-test.ts";

const MOST_FAILURES = 200;
const MOST_FILES = 10_000;

/** Adds its file to each failure whose title one test file alone spells out. */
export async function placeByTitles(
  failures: readonly FailedTest[],
  folder: string,
  testFiles: readonly string[],
): Promise<void> {
  if (failures.length === 0 || failures.length > MOST_FAILURES || testFiles.length > MOST_FILES) return;
  const searches = failures.map((failure) => ({ failure, files: [] as string[] }));
  for (const file of testFiles) {
    const text = (await readTextOrNothing(join(folder, file))) ?? "";
    const holds = (title: string): boolean => [...`"'\``].some((quote) => text.includes(quote + title + quote));
    for (const { failure, files } of searches) {
      if (holds(failure.name)) files.push(file);
    }
  }
  for (const { failure, files } of searches) {
    if (files.length === 1) failure.files = [...files, ...failure.files];
  }
}
