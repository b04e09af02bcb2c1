// The lines that a change added or edited, set against the coverage of the run.
import { posix, relative } from "node:path";
import { parsePatch } from "diff";
import { hasDrifted, listsEveryLine } from "../gaps/drift.ts";
import { sourceFinder } from "../gaps/reported.ts";
import { openSource } from "../gaps/sources.ts";
import type { Context } from "../model/context.ts";
import { type FileCoverage, mergeCoverage, uncoveredLines } from "../model/coverage.ts";
import { languageOf } from "../model/language.ts";
import { forwardSlashes } from "../model/text.ts";
import { Git } from "../system/git.ts";
import type { Triaged } from "./triaged.ts";

export interface ChangedFile {
  /** From the folder. */
  path: string;
  /** How many of its changed lines hold code that the coverage speaks of. */
  measured: number;
  uncovered: { line: number; text: string }[];
  /** Why nothing is known of it: the coverage leaves it out, is of another version of it, or it cannot be read. */
  gap?: "absent" | "stale" | "unread";
}

/** Each changed source file that is not a test, those with most uncovered lines first. None where no base is known. */
export async function uncoveredChanges(
  { folder, change, coverage }: Pick<Triaged, "folder" | "change" | "coverage">,
  context: Context,
): Promise<ChangedFile[]> {
  const deleted = new Set(change.deleted);
  const sources = change.files.filter(
    (path) => !deleted.has(path) && languageOf(path, context.plugins.languages)?.isTestFile(path) === false,
  );
  if (!change.base || sources.length === 0) return [];
  const edits = await editedLines(folder, change.base.commit, context);
  const records = await recordsOf(sources, coverage, { ...context, cwd: folder });
  const files: ChangedFile[] = [];
  for (const path of sources) {
    context.signal.throwIfAborted();
    // git's diff leaves out an untracked file, all of whose lines are new.
    const edited = edits.get(path);
    if (edited?.size === 0) continue;
    const found = await judge(records.get(path), (line) => edited?.has(line) ?? true, context);
    files.push({ path, measured: 0, uncovered: [], ...found });
  }
  return files.sort((a, b) => b.uncovered.length - a.uncovered.length);
}

/** The new and edited lines of each tracked source file that differs. Moving a file changes none. */
async function editedLines(folder: string, base: string, context: Context): Promise<Map<string, Set<number>>> {
  const git = new Git(folder, context);
  const prefix = (await git.ask("rev-parse", "--show-prefix")) ?? "";
  const kinds = context.plugins.languages.flatMap(({ extensions }) => extensions.map((end) => `:(top,icase)*${end}`));
  // Unlike `git diff`, this never refreshes the index, and reads none of the user's settings for diffs.
  const patch = await git.run("diff-index", "--patch", "--unified=0", "--find-renames", "--text", base, "--", ...kinds);
  const edits = new Map<string, Set<number>>();
  for (const { newFileName, hunks } of parsePatch(patch)) {
    if (!newFileName?.startsWith("b/")) continue;
    const lines = hunks.flatMap(({ newStart, newLines }) => Array.from({ length: newLines }, (_, at) => newStart + at));
    edits.set(posix.relative(`/${prefix}`, newFileName.slice(1)), new Set(lines));
  }
  return edits;
}

/** The coverage of each source, with all shards' records as one, under the file's absolute path. */
async function recordsOf(
  sources: readonly string[],
  coverage: readonly FileCoverage[],
  context: Context,
): Promise<Map<string, FileCoverage>> {
  const nameOf = (path: string): string => posix.basename(forwardSlashes(path));
  const names = new Set(sources.map(nameOf));
  const find = await sourceFinder(coverage, undefined, context);
  const places = new Map<string, string | undefined>();
  const records = new Map<string, FileCoverage>();
  for (const record of coverage.filter(({ path }) => names.has(nameOf(path)))) {
    if (!places.has(record.path)) places.set(record.path, await find(record.path));
    const path = places.get(record.path);
    if (!path) continue;
    const source = forwardSlashes(relative(context.cwd, path));
    const known = records.get(source);
    records.set(source, known ? mergeCoverage(known, record) : { ...record, path });
  }
  return records;
}

async function judge(
  record: FileCoverage | undefined,
  isChanged: (line: number) => boolean,
  context: Context,
): Promise<Partial<ChangedFile>> {
  if (!record) return { gap: "absent" };
  const file = await openSource(record.path, context);
  if (!file) return { gap: "unread" };
  if (hasDrifted(record, file)) return { gap: "stale" };
  const textOf = (line: number): string => file.lines[line - 1]?.trimEnd() ?? "";
  // Some formats also list the comments, blank lines and braces within what they measure.
  const listsAll = record.areBlocks || listsEveryLine(record, file);
  const counts = (line: number): boolean => isChanged(line) && (!listsAll || file.starts.has(line));
  // A block starts at its brace, on the line of a condition that may well have run.
  const blocks = record.areBlocks ? (record.statements ?? []) : [];
  const ranUpTo = new Set(blocks.filter(({ hits }) => hits > 0).map(({ endLine }) => endLine));
  const uncovered = uncoveredLines(record).filter((line) => counts(line) && !ranUpTo.has(line));
  const measured = new Set([...[...record.lines].map(([line]) => line).filter(counts), ...uncovered]);
  return { measured: measured.size, uncovered: uncovered.map((line) => ({ line, text: textOf(line) })) };
}
