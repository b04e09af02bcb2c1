import { posix } from "node:path";
import type { Context } from "../model/context.ts";
import { isFixture } from "../model/fixtures.ts";
import { languageOf } from "../model/language.ts";
import { count } from "../model/text.ts";
import type { Change } from "./change.ts";
import { isInert, isUnder } from "./kinds.ts";
import { openRepository, shown } from "./repository.ts";
import { editedInTypesAlone, type Question, type Subject, subjectOf } from "./subject.ts";
import { Walk } from "./walk.ts";
import { buildWeb, type Web } from "./web.ts";

export type { Question };

export interface AffectedTest {
  file: string;
  /** From the test to a changed file. The test alone where the change is not known. */
  chain: string[];
  /** Only types link it to the change, so it can fail only where the runner checks them. */
  typesOnly?: boolean;
  /** Why it is selected, where the chain is not made of imports alone. */
  reason?: string;
  /** Tests with the same key have the same project and runner. */
  runnerKey: string;
}

/** Paths start from the folder that was asked about. */
export interface Affected {
  /** Nearest the change first. Under `runAll`, every test file that is known. */
  tests: AffectedTest[];
  /** The graph cannot rule out any test, listed or not. */
  runAll: boolean;
  /** Whole sentences: what was compared, what was selected, and what widened that. */
  reason: string;
  changed: string[];
  /** Changed files that exist and that no test reaches, sources first. */
  untested: string[];
  /** Every file under the folder that holds tests. */
  testFiles: string[];
  /** Absent where the caller listed the files. */
  change?: Change;
}

/** A changed file for which nothing says what it affects. */
interface Doubt {
  file: string;
  reason: string;
}

const NAMED_CAUSES = 3;
const NAMED_FILES = 5;

export async function affectedTests(question: Question, context: Context): Promise<Affected> {
  const repository = await openRepository(question.folder, context);
  const subject = await subjectOf(question, repository, context);
  const web = await buildWeb(subject, context);
  const { changed, change } = subject;
  const own = [...web.tests.keys()].filter((test) => isUnder(test, repository.inner));
  const walk = new Walk(web, changed, await editedInTypesAlone(subject, web, repository));
  const reached = [...walk.tests()].filter((test) => isUnder(test, repository.inner));
  const doubts = changed.flatMap((file) => doubtAbout(file, subject, web) ?? []);
  const widened = new Set(walk.widened.flatMap(({ tests }) => tests));
  const runAll = Boolean(change?.unknown) || doubts.length > 0 || (own.length > 0 && own.every((t) => widened.has(t)));
  const show = (paths: readonly string[]): string[] => paths.map((path) => shown(repository, path));
  const entry = (test: string): AffectedTest => {
    const step = walk.steps.get(test);
    const part = web.tests.get(test);
    return {
      file: shown(repository, test),
      chain: show(step ? walk.chain(test) : [test, ...doubts.slice(0, 1).map(({ file }) => file)]),
      typesOnly: runAll ? undefined : step?.typesOnly,
      reason: step?.reason,
      runnerKey: `${part?.language.id} ${part?.graph.runnerKey?.(test) ?? posix.dirname(test)}`,
    };
  };
  const tests = [...reached, ...(runAll ? own.filter((test) => !walk.steps.has(test)) : [])].map(entry);
  const doubted = new Set(doubts.map(({ file }) => file));
  const candidates = changed.filter((file) => isUnder(file, repository.inner) && !doubted.has(file));
  const found = { tests, runAll, changed: show(changed), testFiles: show(own), change };
  const causes = [
    ...doubts.map(({ file, reason }) => `${shown(repository, file)} ${reason}`),
    ...walk.widened.flatMap(({ file, reason, tests }) => (tests.length > 0 ? [`${file} ${reason}`] : [])),
    ...(runAll ? [] : tests.flatMap(({ reason }) => reason ?? [])),
  ];
  const untested = show(untestedAmong(candidates, subject, web, context));
  return { ...found, untested, reason: reasonOf(found, [...new Set(causes)]) };
}

function doubtAbout(file: string, { deleted, oldTexts, change }: Subject, web: Web): Doubt | undefined {
  if (isUnder(file, "..")) return { file, reason: "is outside the files that were read" };
  const isWidened = web.parts.some(({ graph }) => {
    const widening = graph.widen(file, true);
    return widening && !isFixture(widening.folder);
  });
  if (isWidened || isInert(file) || web.tests.has(file)) return undefined;
  if (isFixture(posix.dirname(file))) return { file, reason: "is a fixture, which any test may read" };
  if (web.users.has(file)) return undefined;
  if (!web.parts.some(({ scanned }) => scanned.has(file))) return { file, reason: "has no place in the import graph" };
  const isUnheardOf = !change && deleted.has(file) && !oldTexts.has(file);
  return isUnheardOf ? { file, reason: "does not exist, and nothing imports it (check the path)" } : undefined;
}

/** A sentence on changed files that no test reaches, if there are any. */
export function untestedNotes(files: readonly string[]): string[] {
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return files.length > 0 ? [`No test reaches ${files.slice(0, NAMED_FILES).join(", ")}${more}.`] : [];
}

function untestedAmong(files: string[], { deleted }: Subject, web: Web, { plugins }: Context): string[] {
  const rank = (file: string): number => (languageOf(file, plugins.languages) ? 0 : 1);
  return files
    .filter((file) => !deleted.has(file) && new Walk(web, [file]).tests().next().done)
    .sort((a, b) => rank(a) - rank(b));
}

function reasonOf(found: Omit<Affected, "reason" | "untested">, causes: string[]): string {
  const { tests, runAll, changed, testFiles, change } = found;
  if (change?.unknown) return `Run every test: the change is not known. ${change.unknown}`;
  const what = `${count(changed.length, "changed file")}${change?.base ? ` since ${change.base.label}` : ""}`;
  const more = causes.length > NAMED_CAUSES ? [`and ${causes.length - NAMED_CAUSES} more`] : [];
  const why = [...causes.slice(0, NAMED_CAUSES), ...more].join("; ");
  if (runAll) return `Run every test for ${what}: ${why}.`;
  const typed = tests.filter(({ typesOnly }) => typesOnly).length;
  return [
    `${tests.length} of ${count(testFiles.length, "test file")} ${tests.length === 1 ? "is" : "are"} affected by ${what}`,
    typed > 0 ? `, ${typed} through types alone.` : ".",
    why && ` Beyond imports: ${why}.`,
  ].join("");
}
