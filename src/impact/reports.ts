// Tells the reports that a test run left in the tree from new files of the user's.
import { join, posix } from "node:path";
import type { Context } from "../model/context.ts";
import { nothingIfRefused } from "../model/errors.ts";
import { isOwnPage } from "../model/own-page.ts";
import { openInput } from "../read/input.ts";
import { isUnder, servesTests } from "./kinds.ts";

const MAY_BE_REPORT = /\.(?:xml|jsonl?|info|lcov|out|cov|tap|trx|log|txt)$/i;
const PAGE = /\.html?$/i;
/** Raw coverage data, which is no text. */
const RAW_COVERAGE = /(?:^|\/)(?:\.coverage|jacoco\.exec)$|\.profraw$/;
/** Beside a report, such a folder holds the pages and scripts that show it. */
const REPORT_FOLDER = /(?:^|\/)coverage$/;
const MOST_OPENED = 200;

/** Those of some untracked files that are reports by their content. One among the tests may be their input, and is not. */
export async function reportsAmong(untracked: readonly string[], top: string, context: Context): Promise<Set<string>> {
  const outside = untracked.filter((path) => !servesTests(path));
  const reports = new Set(outside.filter((path) => RAW_COVERAGE.test(path)));
  // A coverage tool writes a page for each source, so pages come last.
  const candidates = [MAY_BE_REPORT, PAGE].flatMap((kind) => outside.filter((path) => kind.test(path)));
  for (const path of candidates.slice(0, MOST_OPENED)) {
    if (reports.has(path) || !(await isReport(join(top, path), context).catch(nothingIfRefused))) continue;
    const folder = posix.dirname(path);
    for (const one of REPORT_FOLDER.test(folder) ? untracked.filter((other) => isUnder(other, folder)) : [path]) {
      reports.add(one);
    }
  }
  return reports;
}

async function isReport(path: string, context: Context): Promise<boolean> {
  const { head } = await openInput({ path }, context.signal);
  if (PAGE.test(path)) return isOwnPage(head);
  if (context.plugins.coverageFormats.some((format) => format.sniff(head))) return true;
  const { readResults } = await import("../read/results.ts");
  const { passed, failed, skipped } = (await readResults({ text: head }, context)).counts;
  return passed + failed + skipped > 0;
}
