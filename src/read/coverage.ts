import { posix } from "node:path";
import type { Context } from "../model/context.ts";
import { type FileCoverage, mergeCoverage, tally } from "../model/coverage.ts";
import { UserError } from "../model/errors.ts";
import { forwardSlashes, percent } from "../model/text.ts";
import { type Input, openInput } from "./input.ts";

export interface CoverageReport {
  /** A `Format.id`. */
  format: string;
  /** Each file once, in the report's order. Never empty. */
  files: FileCoverage[];
}

/** Reads a coverage report of any known format, as a stream. */
export async function readCoverage(
  input: Input,
  context: Pick<Context, "signal" | "plugins">,
): Promise<CoverageReport> {
  const name = "path" in input ? input.path : "The data";
  const { head, chunks } = await openInput(input, context.signal);
  const formats = context.plugins.coverageFormats;
  const format = formats.find((candidate) => candidate.sniff(head));
  if (!format) {
    if (/^\s*(?:\{\s*\}\s*)?$/.test(head)) throw noFiles(name);
    throw new UserError(
      `${name} is not a coverage report in a format that testloop reads (${formats.map(({ id }) => id).join(", ")}).`,
      "Give a report with each line's hits, such as coverage-final.json or lcov.info, and not a summary or a page.",
    );
  }
  const files = new Map<string, FileCoverage>();
  const reader = await format.open((file) => {
    const key = /\\|[./]\//.test(file.path) ? posix.normalize(forwardSlashes(file.path)) : file.path;
    const seen = files.get(key);
    files.set(key, seen ? mergeCoverage(seen, file) : file);
  });
  for await (const chunk of chunks()) reader.write(chunk);
  reader.end();
  if (files.size === 0) throw noFiles(name);
  return { format: format.id, files: [...files.values()] };
}

function noFiles(name: string): UserError {
  return new UserError(
    `${name} is an empty coverage report: it names no files.`,
    "Check that the tests ran, and that the coverage tool's include patterns match the sources.",
  );
}

/** 0 to 100 with one decimal, of statements where the format counts them and else of lines. */
export function totalPercent(files: readonly FileCoverage[]): number {
  const { covered, total } = tally(files);
  return percent(covered, total);
}
