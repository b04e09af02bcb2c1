// Locates the fault behind failing tests, and looks for a patch, in disposable copies of their projects.
import { totalmem } from "node:os";
import { type Context, timeLeftMs } from "../model/context.ts";
import { NoTestsError, UserError } from "../model/errors.ts";
import { type Attempt, ranNothing } from "../model/run.ts";
import { type Stage, withStages } from "../run/stage/index.ts";
import { testFinder } from "./breach.ts";
import { explainFailures, type Failure, type Whereabouts } from "./explain/index.ts";
import { type Inquiry, inquire } from "./inquiry.ts";
import { type Advice, adviceFrom } from "./report.ts";
import { subjectsOf } from "./subjects.ts";

export { applyPatch } from "./patch.ts";
export type { Advice };

const GIB = 2 ** 30;

/** With no `asked` failures, it takes whatever fails. Verified patches come first. */
export async function repair(
  asked: readonly Failure[] | undefined,
  where: Whereabouts,
  given: Context,
): Promise<Advice[]> {
  const context = { ...given, memoryBytes: Math.min(totalmem() / 2, Math.max(2 * GIB, totalmem() / 4)) };
  const advice: Advice[] = [];
  const inquiries: Inquiry[] = [];
  const unverified = async (failures: readonly Failure[], why: string): Promise<void> => {
    const explained = await explainFailures(failures, where, { ...context, deadline: Number.POSITIVE_INFINITY });
    advice.push(...explained.map((one) => ({ ...one, evidence: [why] })));
  };
  for (const subject of await subjectsOf(asked, where, context)) {
    const { root } = subject.project;
    if (timeLeftMs(context) === 0) {
      const message = `The tests of ${root} were not run: the time limit (time_limit_s) had passed.`;
      await unverified(
        subject.asked ?? [{ message }],
        `No time was left for ${root}. Call again with its failures alone.`,
      );
      continue;
    }
    const inquiry = await withStages(subject.top, context, async (stages) => {
      const uncopied = await whyNotCopied(await stages.here());
      if (!uncopied) return inquire(subject, where, stages, context);
      if (!subject.asked && advice.length === 0) throw uncopied;
      const message = `The tests of ${root} were not run.`;
      await unverified(subject.asked ?? [{ message }], `No patch was sought. ${uncopied.message}`);
      return undefined;
    });
    if (!inquiry) continue;
    inquiries.push(inquiry);
    if (inquiry.failures.length > 0) advice.push(...adviceFrom(inquiry));
    await unverified(
      inquiry.judge.asides,
      "No patch was sought for this error, since tests fail too. Call again once they pass.",
    );
    await unverified(
      inquiry.judge.walledOff.map(({ name, suite, problem = { message: "" } }) => ({ ...problem, name, suite })),
      "No patch was sought for this, since the sandbox seems to cause it. It may well pass under run_tests.",
    );
  }
  for (const failure of asked ?? []) {
    const homes = inquiries.filter(({ subject }) => subject.asked?.includes(failure));
    if (homes[0] && !homes.some((home) => isPursued(failure, home)))
      await unverified([failure], whyNot(failure, homes));
  }
  if (!asked && advice.length === 0 && inquiries.every(({ judge }) => !judge.baseline || ranNothing(judge.baseline))) {
    throw new NoTestsError(`No test ran in ${inquiries[0]?.subject.project.root}.`, "Name the project in source_code.");
  }
  return advice.sort((a, b) => Number(b.patch !== undefined) - Number(a.patch !== undefined));
}

async function whyNotCopied(stage: Stage): Promise<UserError | undefined> {
  try {
    await stage.made();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

function isPursued(failure: Failure, { failures, judge, subject }: Inquiry): boolean {
  const { name, suite = "" } = failure;
  if (failures.includes(failure)) return true;
  // With no name it may be an error, or any test.
  if (!name) return failures.length > 0;
  const pursued = [...judge.goal.tests, ...judge.walledOff, ...(judge.goal.unseen as Attempt[])];
  return judge.goal.errors.length > 0 || testFinder(pursued, subject.project.root)({ name, suite }).length > 0;
}

function whyNot({ name, suite = "" }: Failure, homes: readonly Inquiry[]): string {
  const tests = homes.flatMap(({ judge }) => judge.baseline?.tests ?? []);
  const root = homes[0]?.subject.project.root ?? "";
  const found = name ? testFinder(tests, root)({ name, suite }) : tests;
  return found.some(({ outcome }) => outcome === "passed")
    ? "It did not fail when run again in a copy of the project, so no patch can be verified. It is flaky, mended since, or depends on where it ran."
    : `No test of that name ran in ${root}. Give test_code: the path of its file.`;
}
