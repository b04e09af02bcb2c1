// What the languages' `Links` have in common. Paths are as there: relative, with forward slashes, "" for the top.
import { posix } from "node:path";
import type { Edge } from "./links.ts";
import { groupBy } from "./lists.ts";

/** Documents, which select no test unless a source names them. */
export const PROSE = /^(?:docs?\/.*|[^/]+)\.(?:md|rst|adoc)$|(?:^|\/)README\.(?:md|rst)$/;
/** By convention, tests in such a folder call a running application. */
export const END_TO_END = /(?:^|\/)(?:e2e|end[-_]?to[-_]?end|acceptance|smoke)(?:[-_]?tests?)?\//i;

const FILE_NAME = /^[\w./-]*\w\.[A-Za-z]\w{0,9}$/;
const LONGEST_NAME = 200;

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function pathFrom(folder: string, relative: string): string {
  return posix.join(folder, relative).replace(/^\.\/?$|\/$/, "");
}

/** What follows `folder` in a path that lies in it. */
export function pathWithin(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

/** The folders that hold a path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders = [folderOf(path)];
  for (let last = folders[0]; last; last = folders.at(-1)) folders.push(folderOf(last));
  return folders;
}

export function nearestOf(folders: { has(folder: string): boolean }, path: string): string | undefined {
  return foldersAbove(path).find((folder) => folders.has(folder));
}

export function addEdges(edges: Edge[], from: string, targets: Iterable<string> | undefined): void {
  for (const to of targets ?? []) if (to !== from) edges.push({ from, to });
}

/** The distinct texts of a global pattern's first group. */
export function captures(text: string, pattern: RegExp): string[] {
  const found = new Set<string>();
  for (const [, first] of text.matchAll(pattern)) if (first !== undefined) found.add(first);
  return [...found];
}

export interface Lexed {
  /** Without comments. Each string is its index in `strings`, in double quotes. */
  code: string;
  strings: string[];
}

/** `pieces` matches every comment and literal. `contentOf` gives a string's text, and nothing for the rest. */
export function lex(text: string, pieces: RegExp, contentOf: (piece: string) => string | undefined): Lexed {
  const strings: string[] = [];
  const code = text.replace(pieces, (piece) => {
    const content = contentOf(piece);
    return content === undefined ? " " : `"${strings.push(content) - 1}"`;
  });
  return { code, strings };
}

/** The distinct strings that are short enough to be names, and have the form of `pattern`. */
export function namesAmong(strings: readonly string[], pattern: RegExp): string[] {
  return [...new Set(strings.filter((text) => text.length <= LONGEST_NAME && pattern.test(text)))];
}

/** The names, without folders, of the files that strings may stand for. */
export function fileNamesAmong(strings: readonly string[]): string[] {
  return namesAmong(strings, FILE_NAME).map(nameOf);
}

/**
 * Links each source to the files that its strings name. Pass only files that would not select every test anyway: a
 * mention does not show that nobody else reads a file, by a pattern or a computed name.
 */
export function addMentions(
  edges: Edge[],
  sources: Iterable<readonly [string, { fileNames: readonly string[] }]>,
  files: Iterable<string>,
): void {
  const byName = groupBy(files, nameOf);
  for (const [from, { fileNames }] of sources) for (const name of fileNames) addEdges(edges, from, byName.get(name));
}
