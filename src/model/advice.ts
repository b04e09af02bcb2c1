import { addTo } from "./lists.ts";
import type { Outline } from "./outline.ts";
import type { Edit } from "./repair.ts";

/** A parsed file, whose `path` is absolute. */
export interface Page {
  path: string;
  /** Split at `\n` alone. */
  lines: readonly string[];
  outline: Outline;
  /** The offset of a column, counted from 0, on a line. */
  offsetOf(line: number, column: number): number;
}

/** An edit of a page, and a sentence that says it. */
export interface Correction {
  edit: Edit;
  says: string;
}

/** What a language knows of how its errors are mended. Each list has the likeliest first. */
export interface Adviser {
  /** The edits that a compiler's message spells out, about a line of a page. */
  corrections?(message: string, page: Page, line: number): Correction[];
  /** The imports that would bring a name into a page from the standard library. */
  standardImports?(name: string, page: Page): Correction[];
  /** The import that would bring it from another of the project's files, if that offers it. */
  importFrom?(name: string, page: Page, module: Page): Promise<Correction | undefined>;
  /** The usual names that need no declaration. */
  globals?: readonly string[];
  /** The usual members of the standard types. */
  members?: readonly string[];
  /** The files of a folder share their names. */
  sharesFolder?: boolean;
}

export function wordsIn(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** The homes of each name, from lines that each give a home and then its names. */
export function homesByName(table: string): Map<string, string[]> {
  const homes = new Map<string, string[]>();
  for (const [home = "", ...names] of table.trim().split("\n").map(wordsIn)) {
    for (const name of names) addTo(homes, name, home);
  }
  return homes;
}

/** Puts new lines in place of `count` of a page's, from the line `first` on. */
export function replaceLines(page: Page, first: number, count: number, lines: readonly string[]): Edit {
  const ending = page.lines[0]?.endsWith("\r") ? "\r\n" : "\n";
  const text = lines.map((line) => line + ending).join("");
  const [start, end] = [page.offsetOf(first, 0), page.offsetOf(first + count, 0)];
  return { start, end, text: first > page.lines.length ? ending + text : text };
}

/** Adds a statement below the line `after`, which is 0 for the top. */
export function addImport(page: Page, after: number, statement: string): Correction {
  return { edit: replaceLines(page, after + 1, 0, [statement]), says: `Add \`${statement}\`.` };
}
