// Locates the fault behind failing tests, and looks for a patch, in disposable copies of their projects.
import { totalmem } from "node:os";
import { type Context, timeLeftMs } from "../model/context.ts";
import { NoTestsError } from "../model/errors.ts";
import { fullName, ranNothing } from "../model/run.ts";
import { withStages } from "../run/stage/index.ts";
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
    const inquiry = await withStages(subject.top, context, (stages) => inquire(subject, where, stages, context));
    inquiries.push(inquiry);
    if (inquiry.failures.length > 0) advice.push(...adviceFrom(inquiry));
    else if (subject.asked && !isElsewhere(subject.asked, inquiries)) await unverified(subject.asked, whyNot(inquiry));
  }
  if (!asked && advice.length === 0 && inquiries.every(({ judge }) => !judge.baseline || ranNothing(judge.baseline))) {
    throw new NoTestsError(`No test ran in ${inquiries[0]?.subject.project.root}.`, "Name the project in source_code.");
  }
  return advice.sort((a, b) => Number(b.patch !== undefined) - Number(a.patch !== undefined));
}

/** A failure that names no file is looked for in every project. */
function isElsewhere(asked: readonly Failure[], inquiries: readonly Inquiry[]): boolean {
  return inquiries.some(
    ({ subject, failures }) => failures.length > 0 && asked.every((one) => subject.asked?.includes(one)),
  );
}

function whyNot({ judge, subject }: Inquiry): string {
  const names = new Set(subject.asked?.map(({ name }) => name));
  const tests = judge.baseline?.tests ?? [];
  const isFound = names.has(undefined) || tests.some((test) => names.has(test.name) || names.has(fullName(test)));
  return isFound && tests.length > 0
    ? "It did not fail when run again in a copy of the project, so no patch can be verified. It is flaky, mended since, or depends on where it ran."
    : `No test of that name ran in ${subject.project.root}. Give test_code: the path of its file.`;
}
