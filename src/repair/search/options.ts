// The edits worth trying, in the order in which they are tried.
import type { SourceFile } from "../../gaps/sources.ts";
import { type Node, walk } from "../../model/outline.ts";
import { applyEdit, type Candidate, type Edit } from "../../model/repair.ts";
import { count } from "../../model/text.ts";
import { type Clues, type Proposal, proposeAt } from "../edits/index.ts";
import type { Remedy } from "../explain/scene.ts";
import { type Hunk, partsOf, touches, undoingOf } from "../locate/change.ts";
import type { Suspect } from "../locate/index.ts";
import type { Spectrum } from "../locate/spectrum.ts";

export interface Option extends Candidate, Omit<Proposal, "cost"> {
  file: SourceFile;
  /** The suspect line that it was made for. */
  from: number;
  /** Its own cost and its line's together. Lower is likelier. */
  rank: number;
  /** The part of the diff that it takes back. */
  undoes?: Hunk;
}

export interface Material {
  files: readonly SourceFile[];
  suspects: readonly Suspect[];
  hunks: readonly Hunk[];
  remedies: readonly Remedy[];
  clues: Clues;
  /** The code around failing tests that stand among the sources. */
  tests: readonly { file: SourceFile; node: Node }[];
  spectrum?: Spectrum;
}

const MOST_LINES = 250;
const MOST_HUNK_LINES = 60;
/** What halving a line's score adds to the rank of its edits is this times ln 2. */
const SCORE_WEIGHT = 3;
const PLACE_WEIGHT = 0.5;
const UNDO_COST = 0.5;
/** For a change in lines that no failing test is known to run. */
const UNSEEN_COST = 4;
const REMOVAL_COST = 4;

export type Draft = Omit<Option, "id" | "path">;

/** A suspect line whose edits have yet to be made. */
export interface Lead {
  /** What the line adds to the cost of each of its edits. */
  cost: number;
  drafts(): Draft[];
}

/** The edits that the diff and the explanation call for, and the lines at which to look for more, the likeliest first. */
export function leadsFrom(material: Material): { first: Draft[]; leads: Lead[] } {
  const { files, suspects, spectrum, clues } = material;
  const top = suspects[0]?.score ?? 1;
  const costOf = ({ score }: Suspect): number =>
    SCORE_WEIGHT * Math.log(top / score) +
    PLACE_WEIGHT * Math.log1p(suspects.findIndex((one) => one.score === score) / 3);
  const isAllowed = (draft: Draft): boolean =>
    files.includes(draft.file) &&
    !touchesTests(draft) &&
    !material.tests.some(
      ({ file, node }) => file === draft.file && node.start <= draft.edit.end && draft.edit.start <= node.end,
    );
  const ran = new Map(files.map((file) => [file, spectrum && new Set(spectrum.suspectLines(file.path))]));
  const leads = suspects.slice(0, MOST_LINES).map((suspect): Lead => {
    const { file, line: from } = suspect;
    const place = costOf(suspect);
    const drafts = (): Draft[] =>
      proposeAt(file, from, { ...clues, ranLines: ran.get(file) })
        .map(({ cost, ...proposal }) => ({ ...proposal, file, from, rank: cost + place }))
        .filter(isAllowed);
    return { cost: place, drafts };
  });
  return { first: [...undone(material, costOf), ...remedied(material)].filter(isAllowed), leads };
}

function remedied({ remedies, files }: Material): Draft[] {
  return remedies.flatMap(({ path, edit, says }, at) => {
    const file = files.find((one) => one.path === path);
    const line = file ? lineAt(file, edit.start) : 0;
    return file ? { file, edit, says, line, from: line, rank: 1 + Math.log1p(at) } : [];
  });
}

function undone({ hunks, suspects }: Material, costOf: (suspect: Suspect) => number): Draft[] {
  return hunks.flatMap(partsOf).flatMap((hunk): Draft[] => {
    const { file, line, added, removed, since } = hunk;
    const size = Math.max(added.length, removed.length);
    if (size > MOST_HUNK_LINES || added.length >= file.lines.length - 1) return [];
    // Comments outside functions may hold examples that are run as tests.
    if (added.some((text, at) => text.trim() && isAside(file, line + at))) return [];
    const near = suspects.find((suspect) => suspect.file === file && touches(hunk, suspect.line, suspect.line));
    const smell = added.length > removed.length + 1 || removed.length === 0 ? "deletes behaviour" : undefined;
    const rank = UNDO_COST + 2 * Math.log(size) + (near ? costOf(near) : UNSEEN_COST) + (smell ? REMOVAL_COST : 0);
    const says = `Undo the change of ${count(size, "line")} here since ${since}.`;
    return [{ file, edit: undoingOf(hunk), says, line, from: near?.line ?? line, rank, smell, undoes: hunk }];
  });
}

function isAside({ outline }: SourceFile, line: number): boolean {
  const spans = (node: Node): boolean => node.line <= line && line <= node.endLine;
  const holders = [...walk(outline.root, spans)].filter((node) => spans(node) && node !== outline.root);
  return holders.every(
    ({ role, line: first, endLine }) => (role === "class" || role === "block") && first < line && line < endLine,
  );
}

function lineAt(file: SourceFile, offset: number): number {
  return file.lines.findLastIndex((_, index) => file.offsetOf(index + 1, 0) <= offset) + 1;
}

const texts = new WeakMap<SourceFile, string>();

export function textOf(file: SourceFile): string {
  const text = texts.get(file) ?? file.lines.join("\n");
  texts.set(file, text);
  return text;
}

/** The same for two edits with one result. */
export function identityOf({ file, edit }: Pick<Option, "file" | "edit">): string {
  const old = textOf(file).slice(edit.start, edit.end);
  const most = Math.min(old.length, edit.text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === edit.text[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === edit.text.at(-1 - tail)) tail++;
  return [file.path, edit.start + head, edit.end - tail, edit.text.slice(head, edit.text.length - tail)].join("\0");
}

const testSpans = new WeakMap<SourceFile, Omit<Edit, "text">[]>();

/** A text that stands as a statement is documentation, whose examples may be run as tests. */
function touchesTests({ file, edit }: Draft): boolean {
  const isTest = (node: Node): boolean =>
    file.source.isTestCode?.(node) === true ||
    (node.role === "literal" && node.line < node.endLine && isStatement(node));
  const spans = testSpans.get(file) ?? [...walk(file.outline.root, (node) => !isTest(node))].filter(isTest);
  testSpans.set(file, spans);
  return spans.some(({ start, end }) => edit.start < end && start < edit.end);
}

function isStatement({ parent, text }: Node): boolean {
  return parent?.role === "block" || parent?.role === "module" || (parent?.role === "other" && parent.text === text);
}

/** The texts of the files that some edits change, by path. The edits must not overlap. */
export function applied(options: readonly Option[]): Map<string, string> {
  const changed = new Map<string, string>();
  for (const { file, edit } of options.toSorted((a, b) => b.edit.start - a.edit.start)) {
    changed.set(file.path, applyEdit(changed.get(file.path) ?? textOf(file), edit));
  }
  return changed;
}
