import { dirname, isAbsolute, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { projectFinder } from "../../gaps/reported.ts";
import { locate, openSource, type SourceFile, segmentsOf } from "../../gaps/sources.ts";
import type { Correction } from "../../model/advice.ts";
import type { Context } from "../../model/context.ts";
import type { Category, Symptom } from "../../model/failure.ts";
import { type Language, languageOf } from "../../model/language.ts";
import { argumentsOf, type Node, walk } from "../../model/outline.ts";
import type { Place, Problem } from "../../model/run.ts";
import { forwardSlashes } from "../../model/text.ts";
import { ancestors } from "../../system/files.ts";
import { type Neighbours, neighbours } from "./neighbours.ts";

/** A failed test, or with no name a fault outside any test. */
export interface Failure extends Problem {
  name?: string;
  suite?: string;
}

/** Absolute paths that help to find the code. */
export interface Whereabouts {
  sourceCode?: string;
  testCode?: string;
  /** The folder that the failures' relative paths start from. */
  root?: string;
}

/** A line of the user's code that the failure passed through. */
export interface Site {
  file: SourceFile;
  line: number;
  /** An offset on the line, where the stack gives a column. */
  offset?: number;
  inTest: boolean;
}

/** All that is known of one failure. */
export interface Scene extends Neighbours {
  failure: Failure;
  symptom: Symptom;
  /** Where the report puts it, found or not. */
  place: Place;
  /** Innermost first. Empty where the place's own file cannot be read. */
  sites: Site[];
  /** The failing test's code. */
  test?: { file: SourceFile; node: Node };
  sourceCode?: SourceFile;
  open(path: string): Promise<SourceFile | undefined>;
}

/** Advice as an edit of a file, whose `path` is absolute. Nothing has tried it. */
export interface Remedy extends Correction {
  path: string;
}

/** An explanation. Findings with one place and category have one cause. */
export interface Finding {
  file: string;
  line: number;
  category: Category;
  issue: string;
  fix: string;
  confidence: number;
  /** Likeliest first. None changes a test. */
  remedies?: Remedy[];
}

/** What the source adds to, or changes in, the finding that the message alone gives. */
export type Detail = Partial<Finding> | undefined;

const MAX_REMEDIES = 5;

/** Edits of a file as advice, in the words of the first, and of the second where that differs. */
export function remedied(path: string, corrections: readonly Correction[]): Pick<Partial<Finding>, "fix" | "remedies"> {
  const [first, second] = new Set(corrections.map(({ says }) => says));
  const remedies = corrections.slice(0, MAX_REMEDIES).map((correction) => ({ path, ...correction }));
  return first ? { fix: second ? `${first} Or else: ${second}` : first, remedies } : {};
}

/** The rule is in docs/failures.md. */
export const CONFIDENCE = { shown: 0.9, likely: 0.7, possible: 0.5, messageOnly: 0.3, unknown: 0.1 } as const;

const MAX_FRAMES = 12;
const MAX_MESSAGE = 100_000;

/** Gives the scene of each failure, reading each file once. */
export function sceneReader(where: Whereabouts, context: Context): (failure: Failure) => Promise<Scene> {
  const named = [where.sourceCode, where.testCode].flatMap((path) => path ?? []);
  const open = once((path) => openSource(path, context));
  const around = neighbours(open);
  const finderNear = once(async (folder) => fileFinder(folder, named, where.root, context));
  const isTest = once(async (path) => {
    const language = languageOf(path, context.plugins.languages);
    if (path === where.testCode || !language?.isTestFile(forwardSlashes(path))) return path === where.testCode;
    // The project itself may lie under a folder called `tests`.
    const [project] = await (await language.projects()).find(path).catch(() => []);
    return language.isTestFile(forwardSlashes(relative(project?.root ?? dirname(dirname(path)), path)));
  });
  const siteAt = async ({ file: name, line, column }: Place, find: Finder): Promise<Site | undefined> => {
    const path = name && (await find(name));
    const file = path ? await open(path) : undefined;
    if (!file || !line || line > file.lines.length) return undefined;
    const [first] = file.starts.get(line) ?? [];
    return {
      file,
      line,
      offset: column ? file.offsetOf(line, column - 1) : undefined,
      inTest: (first && file.source.isTestCode?.(first)) || (await isTest(file.path)),
    };
  };

  return async (given) => {
    const message = stripVTControlCharacters(given.message.slice(0, MAX_MESSAGE));
    const language = await languageFor({ ...given, message }, named, context);
    const find = await finderNear(given.file && isAbsolute(given.file) ? dirname(given.file) : "");
    const reading = language.readFailure(message);
    const { expected = reading.expected, received = reading.received } = given;
    const failure = { ...given, message, expected, received };
    const frames: Place[] = reading.frames
      .filter(({ library, line = 0 }) => !library && Number.isSafeInteger(line))
      .slice(0, MAX_FRAMES);
    const stated = given.file && (given.line || !frames[0]) ? given : (frames[0] ?? {});
    const place = { ...stated, file: (stated.file && (await find(stated.file))) || stated.file };
    const sites = await Promise.all([place, ...frames].map((one) => siteAt(one, find)));
    const [first, second] = sites;
    if (first && second && first.file === second.file && first.line === second.line) {
      first.offset ??= second.offset;
      sites.splice(1, 1);
    }
    const found = first ? sites.flatMap((site) => site ?? []) : [];
    const testPath = where.testCode ?? place.file;
    const testFile =
      found.find(({ inTest }) => inTest)?.file ??
      (testPath && (await isTest(testPath)) ? await open(testPath) : undefined);
    return {
      failure,
      symptom: (await language.source()).diagnose(failure),
      place,
      sites: found,
      test: testFile && testNamed(testFile, given.name),
      sourceCode: where.sourceCode ? await open(where.sourceCode) : undefined,
      open,
      ...around,
    };
  };
}

type Finder = (path: string) => Promise<string | undefined>;

/** Finds the files that frames name. `near` is the folder of the failure's own file, where that is known. */
function fileFinder(near: string, named: readonly string[], root: string | undefined, context: Context): Finder {
  const homes = [root ?? [], named.map(dirname), near || []].flat();
  const bases = [...new Set([...homes.flatMap((home) => (home === root ? home : ancestors(home))), context.cwd])];
  const inProjects = [...new Set([...homes, context.cwd])].map((home) => projectFinder(home, context));
  return once(async (path) => {
    // Another machine's path must agree in its last folder too, unless the caller named a file of that name.
    let found = await locate(path, bases, Math.max(0, segmentsOf(path).length - 2));
    for (const find of inProjects) found ??= await find(path);
    return found ?? named.find((given) => segmentsOf(given).at(-1) === segmentsOf(path).at(-1));
  });
}

function once<T>(compute: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const known = new Map<string, Promise<T>>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Promise<T>;
  };
}

/** The language of the failure's file, else of the caller's files, else of its frames, else the first that knows its words. */
async function languageFor(failure: Failure, named: readonly string[], context: Context): Promise<Language> {
  const { languages } = context.plugins;
  const [byFile] = [failure.file ?? "", ...named].flatMap((path) => languageOf(path, languages) ?? []);
  const known = byFile ?? languages.find((language) => language.readFailure(failure.message).frames.length > 0);
  if (known) return known;
  for (const language of languages) {
    if ((await language.source()).diagnose(failure).category !== "unknown") return language;
  }
  return languages[0] as Language;
}

/** A test is a function of its name, or a call whose first argument is its title. */
export function testNamed(file: SourceFile, name: string | undefined): Scene["test"] {
  // A function's name is followed by its parameters' or its subtest's.
  const own = name?.split(/[/([ ]/)[0];
  const isIt = (node: Node): boolean =>
    node.role === "function" ? node.parts.name?.text === own : argumentsOf(node)[0]?.text.slice(1, -1) === name;
  const matches = name ? [...walk(file.outline.root)].filter(isIt) : [];
  return matches.length === 1 && matches[0] ? { file, node: matches[0] } : undefined;
}

/** The nodes on a site's line that pass a test, those nearest its column first. */
export function nodesAt({ file, line, offset }: Site, accept: (node: Node) => boolean): Node[] {
  // A chain that spans lines starts above the line of the link that failed.
  const linked = (node: Node): Node[] =>
    node.parent?.parts.key === node ? [node, node.parent, ...(node.parent.parent ? [node.parent.parent] : [])] : [node];
  const nodes = [...new Set((file.starts.get(line) ?? []).flatMap(linked))].filter(accept);
  const distance = (node: Node): number =>
    offset === undefined ? 0 : Math.abs(((node.parts.callee ?? node).parts.key ?? node).start - offset);
  return nodes.sort((a, b) => distance(a) - distance(b));
}
