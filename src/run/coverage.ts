import { resolve } from "node:path";
import type { Context } from "../model/context.ts";
import type { FileCoverage } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import { readCoverage, totalPercent } from "../read/coverage.ts";
import { keepFile } from "../system/scratch.ts";

export interface Measured {
  coveragePercent?: number;
  coverageReport?: string;
  notes: string[];
}

/** The total of the projects' coverage reports, and one report that holds them all. */
export async function measure(reports: readonly { root: string; path: string }[], context: Context): Promise<Measured> {
  const notes: string[] = [];
  const read: { path: string; files: FileCoverage[] }[] = [];
  for (const { root, path } of reports) {
    try {
      const { files } = await readCoverage({ path }, context);
      read.push({ path, files: files.map((file) => ({ ...file, path: resolve(root, file.path) })) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      notes.push(`No coverage for ${root}: ${error.message}`);
    }
  }
  const [first] = read;
  if (!first) return { notes };
  if (read.length === 1) return { coveragePercent: totalPercent(first.files), coverageReport: first.path, notes };
  const path = await keepFile("lcov.info", read.flatMap(({ files }) => files.map(lcovRecord)).join(""));
  return { coveragePercent: totalPercent((await readCoverage({ path }, context)).files), coverageReport: path, notes };
}

/** LCOV is the one format that every language's coverage fits. */
function lcovRecord({ path, lines, branches }: FileCoverage): string {
  return [
    `SF:${path}`,
    ...[...lines].map(([line, hits]) => `DA:${line},${hits}`),
    ...[...branches].map(({ line, decision, arm, hits }) => `BRDA:${line},${decision},${arm},${hits}`),
    "end_of_record\n",
  ].join("\n");
}
