import { type Context, timeLeftMs } from "../model/context.ts";
import type { PlannedTest, Printed, TestFile } from "../model/generator.ts";
import { fullName, type Run } from "../model/run.ts";
import { clip } from "../model/text.ts";
import { outageIn } from "./outage.ts";
import type { Workbench } from "./workbench.ts";

const MOST_ROUNDS = 4;

export interface Verdict {
  /** The file's text, in which every test of `tests` has passed twice. Absent when none has. */
  text?: string;
  tests: PlannedTest[];
  /** The source's points that the file reaches. */
  reached: Set<number>;
  /** Why each other test was dropped. */
  dropped: Map<PlannedTest, string>;
}

/** Faults of single tests, or one of the whole file. */
type Faults = Map<PlannedTest, string> | string;

/** What one text of the file came to: faults of single tests, or one of the whole file. */
type Trial = { fault: string } | { text: string; faults: Map<PlannedTest, string>; reached: Set<number> };

/**
 * Prints the tests into the copy and puts them to the project's formatter, type checker and runner. Tests that fail
 * are dropped and the rest tried again, so the text that is returned is exactly one that passed.
 */
export async function verify(
  bench: Workbench,
  planned: readonly PlannedTest[],
  file: TestFile,
  before: Run | undefined,
  context: Context,
): Promise<Verdict> {
  const dropped = new Map<PlannedTest, string>();
  let tests = [...planned];
  let dialect = 0;
  let reason: string | undefined;
  for (let round = 0; round < MOST_ROUNDS + dialect && tests.length > 0; round++) {
    const printed = (await bench.subject.print(tests, file))[dialect];
    if (!printed) break;
    context.progress(`Running ${tests.length} new tests with ${bench.project.framework}`);
    const trial = await tryText(bench, printed, tests, file, before, context);
    if (timeLeftMs(context) === 0 && ("fault" in trial || trial.faults.size > 0)) {
      reason = "its tests could not be verified within the time limit; call again with a larger time_limit_s";
      break;
    }
    if ("fault" in trial) {
      reason ??= `its test file ${outageIn(trial.fault) ?? "does not work in this project"}: ${trial.fault}`;
      dialect++;
    } else if (trial.faults.size === 0) {
      return { text: trial.text, tests, reached: trial.reached, dropped };
    } else {
      for (const [test, fault] of trial.faults) dropped.set(test, `its test ${fault}`);
      tests = tests.filter((test) => !dropped.has(test));
    }
  }
  for (const test of tests) dropped.set(test, reason ?? "its tests did not pass steadily");
  return { tests: [], reached: new Set(), dropped };
}

async function tryText(
  bench: Workbench,
  printed: Printed,
  tests: readonly PlannedTest[],
  file: TestFile,
  before: Run | undefined,
  context: Context,
): Promise<Trial> {
  const text = await formatted(bench, printed.text, file);
  const judge = (run: Run): Faults => faultsOf(run, printed, tests, before, bench);
  if (bench.subject.quickTrace?.([bench.stage.locate(file.path)])) {
    const both = await runSideBySide(bench, file, judge, tests.length, context);
    if (both) return { text, ...both };
  }
  const [run, typeFaults] = await Promise.all([
    bench.run([file.path], context),
    checkTypes(bench, printed, text, file),
  ]);
  const first = judge(run);
  if (typeof typeFaults === "string") return { fault: typeFaults };
  // A runner that checks types refuses the whole file over one test.
  if (typeFaults.size > 0)
    return { text, faults: new Map([...(typeof first === "string" ? [] : first), ...typeFaults]), reached: new Set() };
  if (typeof first === "string") return { fault: first };
  if (first.size > 0) return { text, faults: first, reached: new Set() };

  const { run: again, reached } = await bench.trace([file.path], context);
  const second = judge(again);
  if (typeof second !== "string" && second.size === 0) return { text, faults: second, reached };
  // The tracing may be what failed, so the plain source decides.
  const third = judge(await bench.run([file.path], context));
  return typeof third === "string" ? { fault: third } : { text, faults: third, reached };
}

/**
 * Where the runner is slow to start, the quick traced run goes beside it, and cuts it short on finding a few bad tests.
 * Undefined where either fails as a whole, which takes the usual steps to explain.
 */
async function runSideBySide(
  bench: Workbench,
  file: TestFile,
  judge: (run: Run) => Faults,
  size: number,
  context: Context,
): Promise<{ faults: Map<PlannedTest, string>; reached: Set<number> } | undefined> {
  const stop = new AbortController();
  const real = bench.run([file.path], { ...context, signal: AbortSignal.any([context.signal, stop.signal]) });
  const ended = real.catch(() => {});
  try {
    const { run, reached } = await bench.trace([file.path], context);
    const early = judge(run);
    if (typeof early === "string" || early.size > size / 2) return undefined;
    const faults = early.size > 0 ? early : judge(await real);
    return typeof faults === "string" ? undefined : { faults, reached };
  } finally {
    stop.abort();
    await ended;
  }
}

/** Writes the text to the copy. A new file is then formatted; one that exists keeps every byte that it has. */
async function formatted(bench: Workbench, text: string, file: TestFile): Promise<string> {
  await bench.stage.write(file.path, text);
  const command = file.existing === undefined ? await bench.subject.format(file.path) : undefined;
  if (command) await bench.stage.capture(command);
  return bench.read(file.path);
}

async function checkTypes(bench: Workbench, printed: Printed, text: string, file: TestFile): Promise<Faults> {
  const { subject } = bench;
  const faults = new Map<PlannedTest, string>();
  const check = await subject.typeCheck(file.path);
  if (!check) return faults;
  const { stdout, stderr, timedOut } = await bench.stage.capture(check.command);
  if (timedOut) return "the type check did not finish";
  const oldLines = new Set(file.existing?.split(/\r?\n/));
  for (const { line, message } of check.read(`${stdout}\n${stderr}`)) {
    const test = printed.testAt(text, line);
    const isNew = !oldLines.has(text.split(/\r?\n/)[line - 1] ?? "");
    // Where the project checks no tests, it may lack the runner's types, which is no fault of ours.
    if (!check.isRequired && check.isMissingTypes(message)) continue;
    if (test) faults.set(test, `does not pass the type check: ${clip(message, 200)}`);
    else if (isNew && check.isRequired)
      return `it does not pass the type check: ${clip(bench.stage.original(message), 300)}`;
  }
  return faults;
}

/** Each of our tests must be seen to pass. One that the report does not name has not. */
function faultsOf(
  run: Run,
  printed: Printed,
  tests: readonly PlannedTest[],
  before: Run | undefined,
  bench: Workbench,
): Faults {
  const gist = (message: string | undefined): string =>
    clip(
      bench.stage
        .original(message ?? "")
        .trim()
        .replace(/\s*\n\s*/g, " "),
      400,
    );
  const faults = new Map<PlannedTest, string>();
  let someFailed = false;
  for (const test of tests) {
    const attempt = run.tests.find((result) => printed.isResultOf(test, result));
    someFailed ||= attempt?.outcome === "failed";
    const said = attempt?.problem?.message ?? "";
    if (attempt?.outcome === "failed")
      faults.set(test, `${outageIn(said) ?? `fails under ${run.framework}`}: ${gist(said)}`);
    else if (attempt?.outcome !== "passed" || attempt.retried)
      faults.set(test, `was not run to a pass by ${run.framework}, whose settings may leave its file out`);
  }
  const [error] = run.errors;
  if (error && !someFailed) return gist(error.message);
  const passed = new Set(before?.tests.filter((seen) => seen.outcome === "passed").map(fullName));
  const broken = run.tests.find((seen) => seen.outcome === "failed" && passed.has(fullName(seen)));
  return broken ? `the new tests make "${fullName(broken)}" fail` : faults;
}
