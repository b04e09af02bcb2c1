import { posix } from "node:path";
import { escapeRegex, forwardSlashes } from "../model/text.ts";

/** Paths are compared by their last folders and their name, so that the work for one is bounded. */
const MOST_PARTS = 24;
/** A search for more names than this at once is no quicker than taking the text apart. */
const MOST_NAMES_SEARCHED = 200;
/** Parentheses next to a slash belong to a folder's name, as in `app/(shop)/page.tsx`. */
const BETWEEN_PATHS = /[\s"'`<>|,;:=?#*{}]+|(?<!\/)\(|\)(?!\/)/;
/** Most paths need no tidying: plain names, of which none starts with a dot, between single slashes. */
const TIDY = /^(?!.*\/(?:[./]|$))\w[\w./-]*$/;
const IN_A_PATH = /[./]\P{P}/u;
const IN_A_LIBRARY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|\.cargo\/registry|pkg\/mod)\//;

/** With forward slashes, and without a drive, a URL's scheme, a line number or the `/`, `./` and `../` in front. */
export function tidyPath(path: string): string {
  if (TIDY.test(path)) return path;
  const plain = forwardSlashes(unquoted(path.trim()))
    .normalize()
    .replace(/^(?:file:\/+)?(?:[a-z]:(?=\/))?/i, "")
    .replace(/(?::\d{1,9}){1,2}$/, "");
  return posix.normalize(`/${plain}`).slice(1);
}

/** Git prints a path that is not plain ASCII in quotes, with its bytes in octal. */
function unquoted(path: string): string {
  if (!path.startsWith('"') || !path.endsWith('"')) return path;
  const decoded = (run: string): string =>
    Buffer.from(
      run
        .split("\\")
        .slice(1)
        .map((octal) => Number.parseInt(octal, 8)),
    ).toString();
  return path
    .slice(1, -1)
    .replace(/(?:\\[0-3][0-7]{2})+|\\(["\\])/g, (run, escaped?: string) => escaped ?? decoded(run));
}

/** Finds the entry that is a folder above a file. Git names a new folder or a submodule whole, as do `go test` lists. */
export function indexFolders(paths: readonly string[]): (file: string) => string | undefined {
  const folders = paths.filter((path) => posix.extname(path).length <= 1 && /[\\/]/.test(path));
  if (folders.length === 0) return () => undefined;
  const byPath = new Map(folders.map((path) => [endsOf(path.replace(/\.{3}$/, ""))[0], path]));
  return (file) => {
    const parts = (endsOf(file)[0] ?? "").split("/");
    const above = parts.flatMap((_, at) => endsOf(parts.slice(0, at).join("/")));
    return byPath.get(above.find((folder) => byPath.has(folder)) ?? "");
  };
}

/** The words of a text that may be paths of the user's own files. */
export function pathsIn(text: string): string[] {
  if (!/[./\\][^\s\d]|[/\\]\d/.test(text)) return [];
  const words = new Set<string>();
  for (const word of forwardSlashes(text).split(BETWEEN_PATHS)) {
    if (IN_A_PATH.test(word) && !IN_A_LIBRARY.test(word)) words.add(word.replace(/^\[(?!.*\]\/)|[.\]!]{1,3}$/g, ""));
  }
  return [...words];
}

/** Tells whether a text may name one of the paths, far sooner than `pathsIn` would. It errs towards yes. */
export function mayMention(paths: readonly string[]): (text: string) => boolean {
  const names = [...new Set(paths.map((path) => endsOf(path).at(-1) ?? ""))];
  if (names.length > MOST_NAMES_SEARCHED) return () => true;
  const anyName = new RegExp(names.map(escapeRegex).join("|"), "i");
  // Beyond ASCII one name has several spellings.
  return (text) => anyName.test(text) || /[^\0-\x7f]/.test(text);
}

/** What `pathsIn` would find of a path that holds a space or the like: the part after the last. */
export function lastWordOf(path: string): string {
  return tidyPath(path).split(BETWEEN_PATHS).at(-1) ?? path;
}

/**
 * Finds the value kept for a file, though the two sides spell its path from different folders: a path matches any
 * that it ends with or that ends with it, part for part. Letter case is ignored, as Windows does.
 */
export function indexPaths<T>(entries: Iterable<readonly [path: string, value: T]>): (path: string) => T | undefined {
  const whole = new Map<string, T>();
  const ends = new Map<string, T>();
  for (const [path, value] of entries) {
    endsOf(path).forEach((end, at) => {
      const kept = at === 0 ? whole : ends;
      if (!kept.has(end)) kept.set(end, value);
    });
  }
  const names = new Set([...whole.keys()].map(lastPartOf));
  return (path) => {
    if (names.size === 0 || (TIDY.test(path) && !names.has(lastPartOf(path).toLowerCase()))) return undefined;
    const own = endsOf(path);
    const same = own.find((end) => whole.has(end));
    return same === undefined ? ends.get(own[0] ?? "") : whole.get(same);
  };
}

export function lastPartOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `a/b/c`, `b/c` and `c`. */
function endsOf(path: string): string[] {
  const parts = tidyPath(path).toLowerCase().split("/").filter(Boolean).slice(-MOST_PARTS);
  return parts.map((_, at) => parts.slice(at).join("/"));
}
