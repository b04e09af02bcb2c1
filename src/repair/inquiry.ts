// One project's inquiry: what fails, where the fault may lie, and which edit mends it.
import { setTimeout as sleep } from "node:timers/promises";
import type { SourceFile } from "../gaps/sources.ts";
import { type Context, timeLeftMs, within } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { lineage, walk } from "../model/outline.ts";
import type { TracedTest } from "../model/repair.ts";
import { fullName } from "../model/run.ts";
import type { Stages } from "../run/stage/index.ts";
import { SAYS_FULL } from "../system/disk.ts";
import { readTextOrNothing } from "../system/files.ts";
import { loadSettings } from "../system/settings.ts";
import type { Clues } from "./edits/index.ts";
import { explainFailures, type Suggestion } from "./explain/index.ts";
import { type Failure, sceneReader, testNamed, type Whereabouts } from "./explain/scene.ts";
import { Judge } from "./judge.ts";
import { type Diff, diffIn, type Hunk } from "./locate/change.ts";
import { type Pointer, rankLines, type Suspect } from "./locate/index.ts";
import type { Spectrum } from "./locate/spectrum.ts";
import { spectrumOf, type Tracing, withTracing } from "./locate/tracing.ts";
import { Originals } from "./patch.ts";
import { type Outcome, search } from "./search/index.ts";
import { memoryOf } from "./search/memory.ts";
import { type Material, textOf } from "./search/options.ts";
import { Queue } from "./search/queue.ts";
import { isTestSide, openPatients, patientsOf, type Subject, testsNear, withGrace } from "./subjects.ts";

export interface Inquiry {
  subject: Subject;
  judge: Judge;
  originals: Originals;
  /** As the runner has just shown them, else as the caller gave them. Empty where nothing fails. */
  failures: Failure[];
  explanations: Suggestion[];
  diff: Diff;
  hunks: Hunk[];
  spectrum?: Spectrum;
  suspects: Suspect[];
  outcome?: Outcome;
  /** No edit is run: there is no sandbox, and no consent to do without one. */
  isUnconfined?: boolean;
  sharesServices?: boolean;
  notes: string[];
}

/** A project with more test files is not run or traced as a whole. */
const MOST_TEST_FILES = 40;
/** The share of the time that the first run may take: while the lab has nothing, and while other work waits for it. */
const FIRST_RUN = { most: 0.85, inTheWay: 0.5 };
/** Once the lab has run every test, a runner that takes this many times as long is taken to hang. */
const PATIENCE = { times: 2.5, leastMs: 8000, endlessMs: 1500 };
const MOST_READ_FAILURES = 30;

export async function inquire(
  subject: Subject,
  where: Whereabouts,
  stages: Stages,
  context: Context,
): Promise<Inquiry> {
  const began = Date.now();
  const isLarge = subject.reach.tests.filter((path) => isTestSide(subject, path)).length > MOST_TEST_FILES;
  const scope = isLarge && subject.runs.language ? subject.testFiles : [];
  const isUnconfined = !stages.isolated && !(await loadSettings(subject.top)).allowSideEffects;
  const originals = new Originals();
  const judge = new Judge(await stages.here(), subject, scope, originals, context);
  // Two runs at once would meet at a service that they share.
  const goesFirst = (isLarge && scope.length === 0) || stages.sharesServices;
  const budgetMs = timeLeftMs(context);
  const giveUp = new AbortController();
  const first = {
    ...within(context, budgetMs * (goesFirst ? FIRST_RUN.inTheWay : FIRST_RUN.most)),
    signal: AbortSignal.any([context.signal, giveUp.signal]),
  };
  const observed = judge.observe(first).then(
    () => {
      requireRoom(judge);
      return judge.settleGoal();
    },
    (error: unknown) => (giveUp.signal.aborted ? undefined : Promise.reject(error)),
  );
  observed.catch(() => {});
  try {
    const diff = await diffIn(subject.top, withGrace(context));
    const empty = {
      subject,
      judge,
      originals,
      diff,
      failures: [],
      explanations: [],
      hunks: [],
      suspects: [],
      notes: [],
    };
    if (goesFirst) await observed;
    if (isSettled(judge)) return empty;
    const failing = [...new Set([...subject.testFiles, ...judge.goal.tests.flatMap(({ testFile }) => testFile ?? [])])];
    const testFiles = isLarge ? testsNear(subject, failing, MOST_TEST_FILES / 2) : [];
    const favoured = [
      ...diff.files,
      ...(subject.asked ?? []).flatMap(({ file }) => file ?? []),
      where.sourceCode ?? "",
    ];
    const files = await patientsOf(subject, failing.length > 0 ? failing : subject.reach.tests, favoured, context);
    const needless = observed.then(() => isSettled(judge) || !hasRunTests(judge));
    needless.catch(() => {});
    return await withTracing({ subject, stages, files, testFiles, judge, needless }, context, async (tracing) => {
      const tracedMs = Date.now() - began;
      if (tracing.tests.some(({ passed }) => !passed)) {
        const patience = Math.min(Math.max(PATIENCE.leastMs, PATIENCE.times * tracedMs), budgetMs * FIRST_RUN.inTheWay);
        const left = tracing.tests.some(({ isEndless }) => isEndless) ? PATIENCE.endlessMs : patience - tracedMs;
        await Promise.race([observed, sleep(Math.max(0, left), undefined, { ref: false })]);
        giveUp.abort();
      }
      await observed;
      if (!judge.baseline || judge.baseline.timedOut) judge.runMs = tracedMs / 2;
      return isSettled(judge)
        ? empty
        : pursue(
            { ...empty, notes: [], isUnconfined, sharesServices: stages.sharesServices },
            files,
            tracing,
            where,
            context,
          );
    });
  } finally {
    giveUp.abort();
    await observed.catch(() => {});
  }
}

/** No edit mends a build that has no room. */
function requireRoom({ baseline }: Judge): void {
  const unbuilt = baseline?.tests.length === 0 && baseline.errors.find(({ message }) => SAYS_FULL.test(message));
  if (unbuilt) throw new UserError(`The tests could not run in a copy.\n${unbuilt.message}`);
}

/** The runner has shown that nothing is to be mended. */
function isSettled({ baseline, goal }: Judge): boolean {
  return baseline !== undefined && !baseline.timedOut && goal.tests.length + goal.errors.length === 0;
}

/** Code that does not build has no tests to trace. */
function hasRunTests({ baseline }: Judge): boolean {
  return !baseline || baseline.timedOut || baseline.tests.length > 0 || baseline.errors.every(({ file }) => !file);
}

async function pursue(
  inquiry: Inquiry,
  known: readonly SourceFile[],
  tracing: Tracing,
  given: Whereabouts,
  context: Context,
): Promise<Inquiry> {
  const { subject, judge, originals, diff, notes } = inquiry;
  const where = { ...given, root: given.root ?? subject.project.root };
  const spectrum = spectrumOf(tracing.tests, subject, judge);
  const failures = failuresOf(inquiry);
  const explanations = await explainFailures(failures, where, context);
  const { pointers, clues } = await readFailures(failures, explanations, where, context);
  const remedies = explanations.flatMap((one) => one.remedies ?? []);
  const files = await withPointedFiles(subject, known, pointers, context);
  const hunks = await diff.hunksIn(files);
  const suspects = rankLines({ files, spectrum, pointers, hunks, named: where.sourceCode });
  const found = { ...inquiry, failures, explanations, hunks, spectrum, suspects };
  const built = pointers.find(({ path }) => subject.reach.isBuilt(path));
  if (built && suspects.length === 0) {
    notes.push(
      `${built.path} is a build's output, so it is not patched. For its sources to be tried, let the test script build first.`,
    );
  }
  if (inquiry.isUnconfined || (!spectrum && judge.goal.tests.length + judge.goal.errors.length === 0)) return found;
  if (!spectrum && judge.goal.tests.length > 0) {
    notes.push(
      `No line could be traced, so each edit takes a whole run. ${tracing.refusal ?? "The trace did not get to the failing tests, or they passed there."}`,
    );
  }
  for (const file of files) {
    const isSuspect = suspects.slice(0, 10).some((suspect) => suspect.file === file);
    if (!(await originals.add(file)) && isSuspect)
      notes.push(`${file.path} is not UTF-8, so no patch of it was tried.`);
  }
  const material = {
    files: files.filter(({ path }) => originals.has(path)),
    suspects,
    hunks,
    remedies,
    clues,
    spectrum,
    tests: testsAmong(files, subject, failures),
  };
  const testFiles = new Set(judge.goal.tests.flatMap(({ testFile }) => testFile ?? []));
  const tests = await Promise.all([...testFiles].map(async (path) => (await readTextOrNothing(path)) ?? ""));
  const memory = await memoryOf([
    subject.project.root,
    ...files.map(textOf),
    ...tests,
    ...failures.map(({ name = "" }) => name).sort(),
  ]);
  const quick = spectrum && tracing.lab && { lab: tracing.lab, spectrum };
  return {
    ...found,
    outcome: await search(
      new Queue(material, memory),
      { judge, memory, quick, mayOverlap: !inquiry.sharesServices },
      context,
    ),
  };
}

function failuresOf({ judge, subject }: Inquiry): Failure[] {
  const { tests, errors, unseen } = judge.goal;
  const seen = tests.map(({ name, suite, problem = { message: "" } }) => ({ ...problem, name, suite }));
  const given = (name: string): Failure | undefined => subject.asked?.find((one) => one.name === name);
  const hung = unseen.map(
    (test) =>
      given(test.name) ?? {
        ...test,
        message: `${fullName(test)} ${(test as TracedTest).isEndless ? "timed out" : "failed when traced, before its runner had finished"}`,
      },
  );
  const all = [...errors, ...seen, ...hung];
  return all.length > 0 ? all : (subject.asked ?? judge.baseline?.errors ?? []);
}

async function readFailures(
  failures: readonly Failure[],
  explanations: readonly Suggestion[],
  where: Whereabouts,
  context: Context,
): Promise<{ pointers: Pointer[]; clues: Clues }> {
  const sceneOf = sceneReader(where, context);
  const scenes = await Promise.all(failures.slice(0, MOST_READ_FAILURES).map(sceneOf));
  const pointers = scenes.flatMap(({ sites }) =>
    sites.map(({ file, line }, at): Pointer => ({ path: file.path, line, kind: at === 0 ? "raised" : "stack" })),
  );
  for (const { file, line } of explanations) pointers.push({ path: file, line, kind: "explained" });
  const literals = scenes.flatMap(({ test }) =>
    test ? [...walk(test.node)].filter(({ role }) => role === "literal") : [],
  );
  const clues = {
    categories: new Set(explanations.map(({ category }) => category)),
    failures: scenes.map(({ failure }) => failure),
    testLiterals: new Set(literals.map(({ text }) => text)),
  };
  return { pointers, clues };
}

/** Each test's whole top-level statement, which may hold its helpers too. */
function testsAmong(files: readonly SourceFile[], { reach }: Subject, failures: readonly Failure[]): Material["tests"] {
  const mixed = files.filter(({ path, source }) => reach.tests.includes(path) && !source.isTestCode);
  const tests = mixed.flatMap((file) => failures.flatMap(({ name }) => testNamed(file, name) ?? []));
  return tests.map(({ file, node }) => ({ file, node: [...lineage(node)].at(-2) ?? node }));
}

/** A build error may lie in a file that no test imports. */
async function withPointedFiles(
  subject: Subject,
  known: readonly SourceFile[],
  pointers: readonly Pointer[],
  context: Context,
): Promise<SourceFile[]> {
  const paths = new Set(pointers.map(({ path }) => path).filter((path) => !known.some((file) => file.path === path)));
  return [...known, ...(await openPatients(subject, [...paths], context))];
}
