// The run under judgement: read from reports, or made here.
import { createHash } from "node:crypto";
import { relative } from "node:path";
import type { Context } from "../model/context.ts";
import type { FileCoverage } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import { count, forwardSlashes } from "../model/text.ts";
import { readCoverage } from "../read/coverage.ts";
import { findReports } from "../read/find-reports.ts";
import { openInput } from "../read/input.ts";
import { readResults } from "../read/results.ts";
import { statNamed } from "../system/files.ts";
import { gapsInNames, gapsInShards } from "../verdict/shards.ts";

/** Something that the run lacks, so that it cannot vouch for the change. */
export interface Gap {
  /** Stands where a test's name would. */
  title: string;
  /** A sentence without a full stop. */
  why: string;
  file?: string;
}

export interface Results {
  /** `at` is when it ended, in `Date.now()` milliseconds. */
  shards: (Run & { at: number; roots?: readonly string[] })[];
  /** The files that were read, of results and of coverage. None where the tests were run here. */
  paths: string[];
  coverage: FileCoverage[];
  gaps: Gap[];
  notes: string[];
  /** Equal for the same files, so that judging them again stores nothing twice. */
  digest?: string;
}

export const MISSING_SHARD = "(missing shard)";
/** What a wide glob finds beside the reports. */
const ATTACHMENT = /\.(?:png|jpe?g|gif|svg|webm|mp4|html?|css|js|md)$|(?:^|[\\/])trace[^\\/]*\.zip$|\.last-run\.json$/i;
const NUMBERS_NAMED = 10;

export async function readReports(
  patterns: readonly string[],
  expected: number | undefined,
  folder: string,
  context: Context,
): Promise<Results> {
  const { paths, gaps } = await locateReports(patterns, folder, context);
  const results: Results = { shards: [], paths, coverage: [], gaps, notes: [] };
  const names: string[] = [];
  const hash = createHash("sha256");
  for (const path of paths.filter((one) => !ATTACHMENT.test(one))) {
    const name = forwardSlashes(relative(folder, path));
    context.progress(`Reading ${name}`);
    const { size, mtimeMs } = await statNamed(path);
    hash.update(`${path}\0${size}\0${mtimeMs}\0`);
    try {
      if (await isCoverage(path, context)) {
        results.coverage = results.coverage.concat((await readCoverage({ path }, context)).files);
        continue;
      }
      names.push(name);
      const { log: _, ...run } = await readResults({ path }, context);
      if (run.framework || run.tests.length + run.errors.length > 0) results.shards.push({ ...run, at: mtimeMs });
      else gaps.push({ title: "(unread report)", why: `${name} holds no test run in a format that testloop reads` });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      gaps.push({ title: "(unread report)", why: `${name} could not be read: ${error.message.replace(/\.$/, "")}` });
    }
  }
  if (results.shards.length === 0) {
    const why = gaps.slice(0, 3).map((gap) => `${gap.why}.`);
    throw new UserError(["No report holds a test run.", ...why].join(" "), "Give the runner's JUnit XML, JSON or log.");
  }
  gaps.push(...missingShards(results.shards, names, expected));
  return { ...results, digest: hash.digest("hex").slice(0, 20) };
}

/** One name of several that matches nothing is a shard that did not report. */
async function locateReports(
  patterns: readonly string[],
  folder: string,
  context: Context,
): Promise<{ paths: string[]; gaps: Gap[] }> {
  const paths = new Set<string>();
  const refusals: UserError[] = [];
  for (const pattern of patterns) {
    try {
      for (const path of await findReports([pattern], [folder, context.cwd])) paths.add(path);
    } catch (error) {
      if (!(error instanceof UserError && error.message.startsWith("No report matches"))) throw error;
      refusals.push(error);
    }
  }
  if (paths.size === 0) throw refusals[0];
  const gaps = refusals.map(({ message }) => ({ title: MISSING_SHARD, why: message.replace(/\.$/, "") }));
  return { paths: [...paths], gaps };
}

async function isCoverage(path: string, { plugins, signal }: Context): Promise<boolean> {
  const { head } = await openInput({ path }, signal);
  // Jest's JSON may hold coverage as well as results.
  return !head.includes('"numFailedTests"') && plugins.coverageFormats.some((format) => format.sniff(head));
}

function missingShards(runs: readonly Run[], names: readonly string[], expected = 0): Gap[] {
  if (names.length < expected) {
    return [{ title: MISSING_SHARD, why: `${count(expected, "report")} should be there, and ${names.length} came` }];
  }
  const stated = runs.flatMap(({ shards = [] }) => shards);
  const gaps = stated.length > 0 ? gapsInShards(stated) : expected > 0 ? [] : gapsInNames(names);
  return gaps.map(({ series, missing }) => {
    const numbers = missing.slice(0, NUMBERS_NAMED).join(", ") + (missing.length > NUMBERS_NAMED ? "…" : "");
    return { title: MISSING_SHARD, why: `no report came for shard ${numbers}${series && ` of ${series}`}` };
  });
}

export async function runHere(folder: string, coverage: boolean, context: Context): Promise<Results> {
  const { runPath } = await import("../run/run-path.ts");
  const run = await runPath({ path: folder, coverage }, context);
  const files = run.coverageReport ? (await readCoverage({ path: run.coverageReport }, context)).files : [];
  const { staleBuilds = [] } = run;
  const gaps = staleBuilds.map((note) => ({ title: "(old build)", why: note.replace(/\.$/, "") }));
  const notes = run.notes.filter((note) => !staleBuilds.includes(note));
  return { shards: [{ ...run, notes, at: Date.now() }], paths: [], coverage: files, gaps, notes: [] };
}
