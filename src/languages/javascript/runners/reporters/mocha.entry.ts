import { basename, resolve } from "node:path";
import { type Attempt, afterTries, fullName, type Try, testIdOf } from "../../../../model/run.ts";
import { emit, focusNote, isDeselected, isSelectedFile, problemOf, settings } from "./shared.ts";

interface Runnable {
  type?: string;
  title: string;
  file?: string;
  duration?: number;
  titlePath(): string[];
  currentRetry?(): number;
}

interface Suite {
  eachTest?(visit: (test: Runnable) => void): void;
}

interface Runner {
  suite: Suite;
  isParallelMode?(): boolean;
  on(event: string, listener: (test: Runnable, error?: unknown) => void): void;
}

interface Mocha {
  files: string[];
  options: { file?: string[] };
  loadFilesAsync(...args: unknown[]): unknown;
}

const loaded = require(settings.mocha ?? "mocha");
const MochaClass: { prototype: Mocha; reporters: { Spec: new (...args: unknown[]) => unknown } } =
  loaded.default ?? loaded;
const SET_UP_FILE = /^_?(?:test[._-]?)?(?:setup|bootstrap|hooks)\.[cm]?[jt]s$/i;

// Mocha adds the files on its command line to the `spec` of its settings, and no flag undoes that.
const { loadFilesAsync } = MochaClass.prototype;
MochaClass.prototype.loadFilesAsync = function (this: Mocha, ...args: unknown[]): unknown {
  const always = (this.options.file ?? []).map((file) => resolve(file));
  const isSetUp = (file: string): boolean => always.includes(file) || SET_UP_FILE.test(basename(file));
  const kept = this.files.filter((file) => isSetUp(file) || isSelectedFile(file));
  this.files = [...new Set(kept.every(isSetUp) ? [...kept, ...(settings.spareFiles ?? [])] : kept)];
  return loadFilesAsync.apply(this, args);
};

/** Workers send the values of a failed assertion as text. */
let isParallel = false;

/** Mocha takes one reporter, so this one also prints the usual log. */
export default class MochaReporter {
  constructor(runner: Runner, options: unknown) {
    isParallel = runner.isParallelMode?.() ?? false;
    const declared = testsIn(runner.suite);
    emit({ type: "start", framework: "mocha" });
    runner.on("start", () => reportFocus(declared, testsIn(runner.suite)));
    runner.on("test", (test) => emit({ type: "enter", what: labelOf(test) }));
    runner.on("test end", (test) => emit({ type: "leave", what: labelOf(test) }));
    runner.on("pass", (test) => report(test, "passed"));
    runner.on("retry", noteRetry);
    runner.on("pending", (test) => report(test, "skipped"));
    runner.on("fail", (test, error) =>
      test.type === "hook" ? reportHook(test, error) : report(test, "failed", error),
    );
    runner.on("end", () => emit({ type: "end" }));
    // Last, because it turns the values of a failed assertion into text.
    new MochaClass.reporters.Spec(runner, options);
  }
}

function testsIn(suite: Suite): Set<Runnable> {
  const tests = new Set<Runnable>();
  suite.eachTest?.((test) => tests.add(test));
  return tests;
}

/** Mocha drops the tests that a `.only` leaves out without a word. */
function reportFocus(declared: Set<Runnable>, kept: Set<Runnable>): void {
  const dropped = [...declared].filter((test) => !kept.has(test) && !isDeselected(test.titlePath()));
  if (dropped.length === 0) return;
  for (const file of new Set([...kept].map((test) => test.file))) emit(focusNote(file ?? "a test file"));
  for (const test of dropped) report(test, "skipped");
}

function labelOf(test: Runnable): string {
  return fullName(testIdOf(test.titlePath()));
}

/** Each try is a copy of the test, so its failed tries go by its file and titles. */
const failures = new Map<string, Try[]>();

function failuresBefore(test: Runnable): Try[] {
  const retries = test.currentRetry?.() ?? 0;
  return retries > 0 ? (failures.get(`${test.file} ${labelOf(test)}`)?.slice(0, retries) ?? []) : [];
}

function noteRetry(test: Runnable, error: unknown): void {
  const failure: Try = { outcome: "failed", durationMs: test.duration, problem: problemOf(error, isParallel) };
  failures.set(`${test.file} ${labelOf(test)}`, [...failuresBefore(test), failure]);
}

/** A test that has passed can still fail, as by calling `done` twice. It counts once. */
const keys = new Map<Runnable, string>();

function report(test: Runnable, outcome: Attempt["outcome"], error?: unknown): void {
  if (outcome === "failed" && !test.file) {
    reportHook(test, error);
    return;
  }
  const attempt: Attempt = {
    ...testIdOf(test.titlePath()),
    outcome,
    testFile: test.file,
    durationMs: test.duration,
    retried: (test.currentRetry?.() ?? 0) > 0,
    problem: outcome === "failed" ? problemOf(error, isParallel) : undefined,
  };
  const key = keys.get(test) ?? String(keys.size);
  keys.set(test, key);
  emit({ type: "attempt", attempt: afterTries(failuresBefore(test), attempt), key });
}

function reportHook(hook: Runnable, error: unknown): void {
  const problem = problemOf(error, isParallel);
  emit({ type: "error", problem: { ...problem, message: `${labelOf(hook)}: ${problem.message}`, file: hook.file } });
}
