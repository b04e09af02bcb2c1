// Reports of one runner spell a test differently: with its file as the suite, or its suites inside its name.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TestId } from "../model/run.ts";
import { forwardSlashes } from "../model/text.ts";
import { storable } from "./database.ts";

/** A test as any report or caller names it. */
export type NamedTest = TestId & { testFile?: string };

/** Empty text means not known. */
export interface Spelling {
  handle: string;
  project: string;
  suite: string;
  name: string;
  file: string;
}

/** Short enough for an index. */
const LONGEST_HANDLE = 300;
const SEPARATOR = / [>›] |::/g;
const FILE_IN_FRONT = /^(\S*\.[cm]?[jt]sx?|[^>›]*\.(?:test|spec)\.[cm]?[jt]sx?)(?: [>›] |$)/;
/** What reporters call the suite of a test that has none. */
const NO_SUITE = new Set(["undefined", "Root Suite", "Mocha Tests"]);

/** Gives the spelling of tests of the repository at `root`. It remembers suites and files, which many tests share. */
export function speller(root: string): (test: NamedTest) => Spelling {
  const files = new Map<string, string>();
  const suites = new Map<string, { suite: string; file: string; words: string }>();
  return (test) => {
    const suite = suites.get(test.suite) ?? readSuite(storable(test.suite));
    suites.set(test.suite, suite);
    const given = test.testFile ?? suite.file;
    const file = files.get(given) ?? placed(storable(given), root);
    files.set(given, file);
    const name = storable(test.name);
    const project = storable(test.project ?? "");
    return { handle: handleOf(suite.words, name), project, suite: suite.suite, name, file };
  };
}

function readSuite(suite: string): { suite: string; file: string; words: string } {
  const [front = "", file = ""] = FILE_IN_FRONT.exec(suite) ?? [];
  // A Go package or a suite may be called `chart.js`.
  const isFile = /[\\/]|\.(?:test|spec)\./.test(file);
  const rest = isFile ? suite.slice(front.length) : suite;
  return { suite, file: isFile ? file : "", words: NO_SUITE.has(rest) ? "" : wordsOf(rest) };
}

function wordsOf(text: string): string {
  return text.replace(SEPARATOR, " ").trim();
}

function handleOf(suite: string, name: string): string {
  let title = `${suite} ${wordsOf(name)}`.trimStart();
  if (title.endsWith("()")) title = title.slice(0, -2);
  title = withoutRepeatedStart(title);
  if (title.length <= LONGEST_HANDLE) return title;
  return storable(title.slice(0, LONGEST_HANDLE)) + createHash("sha256").update(title).digest("hex").slice(0, 16);
}

/** Some reporters give the outer suite, and then a name that starts with it again. */
function withoutRepeatedStart(title: string): string {
  for (let end = title.indexOf(" "); end > 0 && end < LONGEST_HANDLE; end = title.indexOf(" ", end + 1)) {
    if (title.charAt(end + 1) !== title.charAt(0)) continue;
    const start = title.slice(0, end + 1);
    let from = 0;
    while (title.startsWith(start, from + start.length)) from += start.length;
    if (from > 0) return title.slice(from);
  }
  return title;
}

/** Relative to the repository, also where the report comes from a checkout on another machine. */
function placed(given: string, root: string): string {
  const path = forwardSlashes(given).replace(/^\.\//, "");
  const top = `${forwardSlashes(root)}/`;
  if (path.startsWith(top)) return path.slice(top.length);
  if (!/^(?:[a-z]:)?\//i.test(path)) return path;
  const parts = path.split("/").slice(1).slice(-40);
  const ends = parts.includes("..") ? [] : parts.map((_, at) => parts.slice(at).join("/"));
  return ends.find((end) => existsSync(join(root, end))) ?? path;
}

/** Whether `short` may be the file `long`: it is its end, or is not known. */
export function mayBeFile(short: string, long: string): boolean {
  return short === "" || short === long || long.endsWith(`/${short}`);
}
