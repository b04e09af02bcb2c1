// What the current diff did to the files under suspicion.
import { join, relative } from "node:path";
import { structuredPatch } from "diff";
import type { SourceFile } from "../../gaps/sources.ts";
import { findChange } from "../../impact/index.ts";
import type { Context } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Edit } from "../../model/repair.ts";
import type { Problem } from "../../model/run.ts";
import { forwardSlashes } from "../../model/text.ts";
import { Git } from "../../system/git.ts";

export interface Hunk {
  file: SourceFile;
  /** The first of its lines as they are now. Where it only removed some, the line that follows them. */
  line: number;
  added: string[];
  removed: string[];
  /** The revision that it differs from, for a sentence. */
  since: string;
}

export interface Diff {
  /** Absolute paths of the changed files. */
  files: string[];
  hunksIn(files: readonly SourceFile[]): Promise<Hunk[]>;
}

const MOST_EDITS = 2000;
const LEAST_VALUE = 2;

export async function diffIn(folder: string, context: Context): Promise<Diff> {
  const change = await findChange(folder, {}, context).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  const { base, head } = change ?? {};
  if (!change || !base) return { files: [], hunksIn: async () => [] };
  const changed = change.files.map((path) => join(folder, path));
  const revisions = new Map([[base.commit, base.label]]);
  // A branch may have added the very lines that an uncommitted edit then broke.
  if (head && change.isDirty) revisions.set(head, "the last commit");
  return {
    files: changed,
    async hunksIn(files) {
      const touched = files.filter(({ path }) => changed.includes(path));
      const nameOf = ({ path }: SourceFile): string => forwardSlashes(relative(folder, path));
      const hunks = new Map<string, Hunk>();
      for (const [commit, since] of revisions) {
        const texts = await new Git(folder, context).textsAt(commit, touched.map(nameOf));
        for (const hunk of touched.flatMap((file) => hunksOf(file, texts.get(nameOf(file)), since))) {
          hunks.set(JSON.stringify([hunk.file.path, hunk.line, hunk.added, hunk.removed]), hunk);
        }
      }
      return [...hunks.values()];
    },
  };
}

export function hunksOf(file: SourceFile, before: string | undefined, since: string): Hunk[] {
  const plain = (text: string): string => text.replaceAll("\r\n", "\n").replace(/(?<!\n)$/, "\n");
  const options = { context: 0, maxEditLength: MOST_EDITS };
  const old = before === undefined ? "" : plain(before);
  const patch = structuredPatch("", "", old, plain(file.lines.join("\n")), "", "", options);
  return (patch?.hunks ?? []).map(({ newStart, lines }) => {
    const marked = (mark: string): string[] => lines.flatMap((line) => (line.startsWith(mark) ? line.slice(1) : []));
    return { file, line: newStart, added: marked("+"), removed: marked("-"), since };
  });
}

/** A hunk, and where it changed several lines in place, each of them. */
export function partsOf(hunk: Hunk): Hunk[] {
  const { added, removed, line } = hunk;
  if (added.length < 2 || added.length !== removed.length) return [hunk];
  return [
    hunk,
    ...added.map((text, at) => ({ ...hunk, line: line + at, added: [text], removed: [removed[at] ?? ""] })),
  ];
}

export function undoingOf({ file, line, added, removed }: Hunk): Edit {
  const ending = file.lines[0]?.endsWith("\r") ? "\r\n" : "\n";
  const length = file.offsetOf(file.lines.length, Number.POSITIVE_INFINITY);
  const startOf = (at: number): number => (at > file.lines.length ? length : file.offsetOf(at, 0));
  const opening = line > file.lines.length ? ending : "";
  return {
    start: startOf(line),
    end: startOf(line + added.length),
    text: opening + removed.map((text) => text + ending).join(""),
  };
}

export function touches({ line, added }: Hunk, first: number, last: number): boolean {
  return added.length === 0 ? first <= line && line - 1 <= last : first < line + added.length && line <= last;
}

/** The hunk that put the very value that a test received in the place of the one that it expects. */
export function outdatedBy(hunks: readonly Hunk[], { expected, received }: Problem): Hunk | undefined {
  const wordsOf = (text = ""): Set<string> => new Set(text.slice(0, 10_000).match(/[\p{L}\p{N}_.]+/gu));
  const only = (some: Set<string>, others: Set<string>): string[] => [...some].filter((word) => !others.has(word));
  const [wanted, got] = [wordsOf(expected), wordsOf(received)];
  const [lost, gained] = [only(wanted, got), only(got, wanted)];
  // 0 and 1 stand in too many lines to show anything.
  if ([...lost, ...gained].join("").length <= LEAST_VALUE) return undefined;
  return hunks.find(({ added, removed }) => {
    const [now, before] = [wordsOf(added.join(" ")), wordsOf(removed.join(" "))];
    const [brought, took] = [only(now, before), only(before, now)];
    return gained.every((word) => brought.includes(word)) && lost.every((word) => took.includes(word));
  });
}
