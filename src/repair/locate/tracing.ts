// Opens a language's lab on a copy of its own, and squares what it traces with what the real runner shows.
import type { SourceFile } from "../../gaps/sources.ts";
import { type Context, timeLeftMs, within } from "../../model/context.ts";
import { UserError } from "../../model/errors.ts";
import type { Lab, TracedTest, Workshop } from "../../model/repair.ts";
import type { Attempt, TestId } from "../../model/run.ts";
import type { Facilities, Stages } from "../../run/stage/index.ts";
import { testFinder } from "../breach.ts";
import type { Judge } from "../judge.ts";
import { textOf } from "../search/options.ts";
import type { Subject } from "../subjects.ts";
import { Spectrum } from "./spectrum.ts";

export interface Tracing {
  lab?: Lab;
  tests: TracedTest[];
  /** Why there is no lab, as a sentence. */
  refusal?: string;
}

interface Order {
  subject: Subject;
  stages: Stages;
  judge: Judge;
  files: readonly SourceFile[];
  testFiles: readonly string[];
  /** Gives true once the real runner has shown that tracing can tell nothing. */
  needless: Promise<boolean>;
}

/** The share of the time left that tracing may take. */
const TRACING = 0.4;

export async function withTracing<T>(
  order: Order,
  context: Context,
  work: (tracing: Tracing) => Promise<T>,
): Promise<T> {
  const { subject, stages, judge, files, testFiles } = order;
  const open = await subject.language.lab?.();
  if (!open || files.length === 0)
    return work({ tests: [], refusal: "No source file was found among what the tests import." });
  const stop = new AbortController();
  order.needless.then(
    (isNeedless) => isNeedless && stop.abort(),
    () => stop.abort(),
  );
  const own = { ...context, signal: AbortSignal.any([context.signal, stop.signal]) };
  return stages.visit(undefined, async (stage) => {
    let facilities: Facilities | undefined;
    const trace = async (): Promise<Tracing> => {
      facilities = await stage.equip(subject.project, own);
      const workshop: Workshop = {
        ...facilities,
        original: subject.project,
        patients: files.map((file) => ({ path: file.path, text: textOf(file), outline: file.outline })),
        testFiles,
        get failing() {
          return judge.goal.tests;
        },
      };
      const lab = await open(workshop, own);
      context.progress("Tracing the lines that each test runs");
      return { lab, tests: await lab.trace(within(own, timeLeftMs(own) * TRACING)) };
    };
    try {
      const tracing = await trace().catch((error: unknown): Tracing => {
        context.signal.throwIfAborted();
        if (!stop.signal.aborted && !(error instanceof UserError)) throw error;
        return { tests: [], refusal: error instanceof UserError ? error.message : undefined };
      });
      return await work(stop.signal.aborted ? { tests: [] } : tracing);
    } finally {
      await facilities?.close();
    }
  });
}

/**
 * The spectrum of the tests that are to pass. One that fails in the lab alone is left out. Those that the runner did not
 * get to the end of join the judge's goal.
 */
export function spectrumOf(
  traced: readonly TracedTest[],
  { asked, project }: Subject,
  judge: Judge,
): Spectrum | undefined {
  const { baseline, goal } = judge;
  const failed = traced.filter(({ passed }) => !passed);
  const isAmong = (tests: readonly TestId[]): ((test: TracedTest) => boolean) => {
    const find = testFinder(tests as Attempt[], project.root);
    return (test) => find(test).length > 0;
  };
  const [isMeant, wasSeen] = [
    isAmong(goal.tests),
    isAmong(baseline?.tests.filter(({ outcome }) => outcome !== "skipped") ?? []),
  ];
  const isCut = !baseline || baseline.timedOut || goal.errors.length > 0;
  const unseen = isCut ? failed.filter((test) => !wasSeen(test) && (test.isEndless || goal.tests.length === 0)) : [];
  const named = unseen.filter(isAmong(asked?.flatMap(({ name, suite = "" }) => (name ? { name, suite } : [])) ?? []));
  goal.unseen = named.length > 0 || (asked && goal.tests.length > 0) ? named : unseen;
  if (goal.unseen.length > 0 && judge.runsAll) goal.kept = traced.filter(({ passed }) => passed);
  const meant = failed.filter((test) => isMeant(test) || goal.unseen.includes(test));
  // A lab may name tests in a way of its own.
  const failing = meant.length > 0 || goal.tests.length === 0 ? meant : failed.filter((test) => !wasSeen(test));
  const spectrum = new Spectrum(
    failing,
    traced.filter(({ passed }) => passed),
  );
  return failing.length > 0 ? spectrum : undefined;
}
