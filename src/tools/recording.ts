import type { Checkout, Recorded, RunFacts } from "../history/index.ts";
import { checkoutOf, ciRunId, historyMode, recordRun, rootOf, writeHistory } from "../history/index.ts";
import { judgesFor } from "../investigate/judges.ts";
import type { Context } from "../model/context.ts";
import { messageOf, UserError } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import { Git } from "../system/git.ts";
import { isInside, real } from "../system/roots.ts";
import { signatureOf } from "../verdict/signature.ts";

/** The longest that history may hold up a test run, before it or after. */
const PATIENCE_MS = 15_000;

export function notRecorded(): Recorded & { notes: string[] } {
  return { recorded: 0, duplicates: 0, notes: [`Nothing was recorded, as TESTLOOP_HISTORY is ${historyMode()}.`] };
}

type Labels = Pick<RunFacts, "commit" | "branch" | "runId" | "environment">;

export async function recordReports(
  path: string,
  patterns: readonly string[],
  given: Labels,
  context: Context,
): Promise<Recorded & { notes?: string[] }> {
  const root = await rootOf(path);
  const { findReports } = await import("../read/find-reports.ts");
  const reports = await findReports(patterns, [path, context.cwd]);
  const { shards, notes } = await readShards(reports, context);
  const here = await checkoutOf(root, context, reports);
  // A commit that this clone lacks is stored as it was given.
  const commit =
    given.commit && here ? await new Git(root, context).commit(given.commit).catch(() => given.commit) : given.commit;
  const isHere = here !== undefined && (commit ?? here.commit) === here.commit;
  const facts: RunFacts = {
    ...(isHere ? here : { commit, dirty: false }),
    branch: given.branch?.replace(/^refs\/heads\//, "") ?? here?.branch,
    runId: given.runId ?? ciRunId(),
    environment: given.environment,
  };
  const judges = isHere ? judgesFor(root, context) : { sign: signatureOf };
  const stored = await writeHistory(root, context, (history) => recordRun(history, shards, facts, judges));
  if (!facts.commit) notes.push("The commit is not known, so few signs of flakiness can be seen. Give commit.");
  return stored ? { ...stored, notes: notes.length > 0 ? notes : undefined } : notRecorded();
}

async function readShards(reports: readonly string[], context: Context): Promise<{ shards: Run[]; notes: string[] }> {
  const { readResults } = await import("../read/results.ts");
  const shards: Run[] = [];
  const notes: string[] = [];
  for (const path of reports) {
    context.progress(`Reading ${path}`);
    const { log: _, ...run } = await readResults({ path }, context);
    const { passed, failed, skipped } = run.counts;
    if (run.tests.length + run.errors.length + failed === 0) {
      notes.push(`${path} names no test, in a format that testloop reads.`);
      continue;
    }
    shards.push(run);
    if (run.errors[0]) notes.push(`${path} has an error outside its tests: ${signatureOf(run.errors[0].message)}`);
    if (run.hasUncounted || passed + failed + skipped > run.tests.length) {
      notes.push(`${path} does not name every test, and only those named were stored. JUnit XML and JSON name all.`);
    }
  }
  if (shards.length === 0) throw new UserError(notes.slice(0, 3).join(" "), "Give the runner's JUnit XML or JSON.");
  return { shards, notes };
}

/** A run of testloop's own. `roots` are the folders of its projects. */
type OwnRun = Run & { roots?: readonly string[]; timedOut?: boolean };

/** Runs tests and records them. A failure to record becomes a note of the run. */
export async function recorded<R extends OwnRun>(
  { path, partial }: { path: string; partial: boolean },
  context: Context,
  runTests: () => Promise<R>,
): Promise<R> {
  const briefly = (): Context => ({ ...context, deadline: Date.now() + PATIENCE_MS });
  const isOn = (process.env.TESTLOOP_HISTORY || "on") === "on";
  const before = isOn ? await checkoutOf(path, briefly()).catch(() => undefined) : undefined;
  const run = await runTests();
  try {
    if (historyMode() !== "on" || run.tests.length + run.errors.length === 0) return run;
    const start = await real(path);
    const root = await rootOf(run.roots?.find((folder) => isInside(start, folder)) ?? start);
    const after = before && (await checkoutOf(root, briefly()));
    const facts = { ...steady(before, after), partial: partial || start !== root || run.timedOut };
    await writeHistory(root, briefly(), (history) => recordRun(history, [run], facts, judgesFor(root, briefly())));
    return run;
  } catch (error) {
    context.signal.throwIfAborted();
    return { ...run, notes: [...run.notes, `This run was not recorded in the history. ${messageOf(error)}`] };
  }
}

/** Outside git, or where the tree changed during the run, there is no telling which code ran. */
function steady(before: Checkout | undefined, after: Checkout | undefined): Checkout {
  if (before && JSON.stringify(before) === JSON.stringify(after)) return before;
  return { commit: before?.commit, branch: before?.branch, dirty: true };
}
