// What `repo_path` supplies to the triage tools.

import { failureTimes, type NamedTest, pastOf, readHistory } from "../history/index.ts";
import { type Affected, affectedTests } from "../impact/index.ts";
import { graphRelater } from "../investigate/reach.ts";
import { Inquiry } from "../investigate/repository.ts";
import type { Context } from "../model/context.ts";
import { UserError } from "../model/errors.ts";
import { languageOf } from "../model/language.ts";
import type { FailedTest } from "../verdict/failed-test.ts";
import { suiteOf } from "./run-result.ts";
import type { Sources, TriageArguments } from "./triage-evidence.ts";

export async function completed(
  given: Sources,
  folder: string,
  args: TriageArguments,
  context: Context,
): Promise<Sources> {
  const inquiry = await Inquiry.open(folder, {}, context);
  const { base, unknown } = inquiry.change;
  const lookUp = (): Promise<Affected | undefined> => {
    if (args.changedFiles) return affectedTests({ folder, changedFiles: args.changedFiles }, context);
    inquiry.notes.add(base ? `The change is what differs from ${base.label}.` : `The change is not known. ${unknown}`);
    return inquiry.affected();
  };
  return {
    notes: inquiry.notes,
    async change() {
      const own = await given.change();
      const affected = args.changedFiles && args.affectedTests ? undefined : await lookUp();
      if (!affected) return own;
      const relate = graphRelater(affected, context);
      return { change: "tests", relate: (failure) => own.relate(failure) ?? relate(failure) };
    },
    async history(failures) {
      if (args.flakinessHistory) return given.history(failures);
      const judged = await inquiry.judged();
      const tests = failures.map((failure) => namedTest(failure, context));
      const pasts = await inquiry.consult((history) => pastOf(history, tests, judged));
      const byFailure = new Map(failures.map((failure, at) => [failure, pasts?.[at]]));
      return (failure) => (byFailure.get(failure)?.runs ? byFailure.get(failure) : undefined);
    },
  };
}

/** run_tests puts a test's project in front of its suite. */
function namedTest({ suite, name, files }: FailedTest, { plugins }: Context): NamedTest {
  const [front = "", project] = /^\[([^\]]+)\] ?/.exec(suite) ?? [];
  const testFile = files.find((file) => languageOf(file, plugins.languages)?.isTestFile(file));
  return { project, suite: suite.slice(front.length), name, testFile };
}

/** When each test failed in the recorded runs. */
export async function recordedFailures(
  folder: string,
  context: Context,
): Promise<{ testName: string; suiteName: string; timestamp: string }[]> {
  const tests = await readHistory(folder, context, failureTimes);
  if (!tests) throw new UserError(`${folder} has no test history.`, "Record runs with run_tests or record_results.");
  return tests.flatMap((test) =>
    test.times.map((time) => ({
      testName: test.name,
      suiteName: suiteOf(test),
      timestamp: new Date(time).toISOString(),
    })),
  );
}
