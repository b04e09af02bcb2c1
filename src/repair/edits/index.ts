import { quote, type SourceFile } from "../../gaps/sources.ts";
import type { Category } from "../../model/failure.ts";
import type { Edit } from "../../model/repair.ts";
import { editArithmetic } from "./arithmetic.ts";
import { editCalls } from "./calls.ts";
import { editConditions } from "./conditions.ts";
import { editConstants } from "./constants.ts";
import type { Sort } from "./costs.ts";
import { tokensOf } from "./habits.ts";
import { editNames } from "./names.ts";
import { editOperators } from "./operators.ts";
import { type Clues, type Draft, Site } from "./site.ts";
import { editStatements } from "./statements.ts";
import { LONGEST_LINE } from "./variables.ts";

export type { Clues };

export interface Proposal {
  edit: Edit;
  /** The line that changes. */
  line: number;
  says: string;
  /** About -ln(how often such an edit is the real fix): 1 for the likeliest, 10 and more for long shots. */
  cost: number;
  smell?: "deletes behaviour" | "special-cases a test";
  /** The rule that it comes from. */
  sort?: Sort;
}

const RULES = [editOperators, editConstants, editNames, editCalls, editArithmetic, editConditions, editStatements];
const MOST_PROPOSALS = 600;
const HABIT_WEIGHT = 1.5;

const SMELLS: Partial<Record<Sort, Proposal["smell"]>> = {
  dropStatement: "deletes behaviour",
  forcedCondition: "deletes behaviour",
  constantForValue: "deletes behaviour",
  expected: "special-cases a test",
};

/** The sorts of edit that a sort of failure calls for. */
const CALLED_FOR: Partial<Record<Category, readonly Sort[]>> = {
  null_access: ["tolerance", "earlyExit", "guard", "clause"],
  index_out_of_range: ["offByOne", "boundary", "tolerance", "earlyExit", "clause"],
  division_by_zero: ["earlyExit", "guard"],
  type_mismatch: ["wrap", "unwrap", "addArgument", "swapArguments"],
};

/** Small edits of the statement, condition or arm that begins on a line. Cheapest first, no two with one result. */
export function proposeAt(file: SourceFile, line: number, clues: Clues): Proposal[] {
  if ((file.lines[line - 1]?.length ?? 0) > LONGEST_LINE) return [];
  const site = new Site(file, line, clues);
  for (const rule of RULES) rule(site);
  const drafts = distinct(site, site.drafts)
    .slice(0, MOST_PROPOSALS * 2)
    .filter(({ edit }) => isLegal(site, edit));
  const calledFor = [...clues.categories].flatMap((category) => CALLED_FOR[category] ?? []);
  return drafts
    .map((draft) => {
      const fit = usageCost(site, draft.edit) - HABIT_WEIGHT * site.survey.habits.gain(draft.edit);
      return { ...draft, cost: draft.cost + fit - (calledFor.includes(draft.sort) ? 0.7 : 0) };
    })
    .filter(({ cost }) => cost < Infinity)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MOST_PROPOSALS)
    .map((draft) => finish(site, draft, line));
}

/** The cheapest of the drafts that give each text, cheapest first. */
function distinct({ writer: { source } }: Site, drafts: readonly Draft[]): Draft[] {
  const start = drafts.reduce((least, { edit }) => Math.min(least, edit.start), source.length);
  const end = drafts.reduce((most, { edit }) => Math.max(most, edit.end), 0);
  const seen = new Set([source.slice(start, end)]);
  return drafts
    .toSorted((a, b) => a.cost - b.cost)
    .filter(({ edit }) => {
      const result = source.slice(start, edit.start) + edit.text + source.slice(edit.end, end);
      return !seen.has(result) && seen.add(result);
    });
}

function isLegal({ writer: { source }, phrasing: { illegal } }: Site, { start, end, text }: Edit): boolean {
  const before =
    source
      .slice(Math.max(0, start - 60), start)
      .split("\n")
      .at(-1) ?? "";
  const after = source.slice(end, end + 60).split("\n", 1)[0] ?? "";
  // Two tokens must not run together into a third.
  const joins = (left: string, right: string): boolean =>
    /^(?:--|\+\+|\/[/*]|<-|&&|\w\w)$/.test(left.slice(-1) + right.slice(0, 1));
  if (text ? joins(before, text) || joins(text, after) : joins(before, after)) return false;
  return (
    !illegal?.test(before + text.slice(0, 400) + after) ||
    illegal.test(before + source.slice(start, end).slice(0, 400) + after)
  );
}

/** A variable that nothing reads is a sign of a fault: an edit gains by using one, and loses by leaving one. */
function usageCost(site: Site, { start, end, text }: Edit): number {
  const { survey, nodes, phrasing, neighbours } = site;
  const written = new Set(tokensOf(text));
  let cost = 0;
  for (const node of end > start ? neighbours : []) {
    if (node.start < start || node.end > end || node.role !== "name" || written.has(node.text)) continue;
    const variable = survey.variables.meant(node);
    const isLeft =
      variable?.isLocal &&
      (variable.node.start < start || variable.node.start >= end) &&
      variable.uses.every((use) => use.start >= start && use.end <= end);
    if (isLeft)
      cost = phrasing.refusesUnused && variable.declaration.role !== "parameter" ? Infinity : Math.max(cost, 2.5);
  }
  const place = nodes.findLast((node) => node.start <= start && node.end >= end) ?? nodes[0];
  const revives = place && [...written].some((name) => !name.startsWith("_") && survey.variables.isUnused(name, place));
  return cost - (revives ? 1.5 : 0);
}

function finish({ writer, file }: Site, { sort, edit, cost, says }: Draft, from: number): Proposal {
  const old = writer.textOf(edit);
  let same = 0;
  while (same < old.length && old[same] === edit.text[same]) same++;
  const lead = /^\r?\n/.exec(old.slice(same) || edit.text.slice(same))?.[0].length ?? 0;
  const offset = edit.start + same + (old.length > same ? lead : 0);
  let line = from;
  while (line > 1 && file.offsetOf(line, 0) > offset) line--;
  while (line < file.lines.length && file.offsetOf(line + 1, 0) <= offset) line++;
  const told = edit.text
    ? `Change ${quote(old, 60)} to ${quote(edit.text, 80)}.`
    : `Remove ${quote(old.replace(/^\s*,|,\s*$/g, ""), 60)}.`;
  return {
    edit,
    line,
    says: says ?? told,
    cost: Math.max(0.5, Math.round(cost * 100) / 100),
    sort,
    ...(SMELLS[sort] && { smell: SMELLS[sort] }),
  };
}
