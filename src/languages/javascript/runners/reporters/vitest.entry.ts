import { type Attempt, fullName, type Problem, type Try, testIdOf } from "../../../../model/run.ts";
import { emit, isDeselected, isSelectedFile, noteFocus } from "./shared.ts";

interface TaskError {
  name?: string;
  message?: string;
  stack?: string;
  stacks?: { file: string; line: number; column: number }[];
  expected?: unknown;
  actual?: unknown;
  VITEST_TEST_PATH?: string;
}

interface Task {
  id: string;
  name: string;
  mode: string;
  fails?: boolean;
  filepath?: string;
  projectName?: string;
  file?: Task;
  suite?: Task;
  tasks?: Task[];
  result?: { state: string; duration?: number; retryCount?: number; errors?: TaskError[] };
}

type Specification = { moduleId?: string; 1?: string };

interface Vitest {
  state: { idMap: Map<string, Task>; getFiles(): Task[] };
  cache?: { results?: { cachePath?: string | null } };
  coverageProvider?: { options?: { thresholds?: unknown } } | null;
  runFiles?(specifications: Specification[], ...rest: unknown[]): unknown;
}

/** Uses only what Vitest has offered since version 1: raw task updates and the state behind them. */
export default class VitestReporter {
  private vitest?: Vitest;
  private ended = false;

  onInit(vitest: Vitest): void {
    this.vitest = vitest;
    if (vitest.cache?.results) vitest.cache.results.cachePath = null;
    // No flag switches thresholds off, and with `autoUpdate` they rewrite the user's settings.
    if (vitest.coverageProvider?.options) vitest.coverageProvider.options.thresholds = undefined;
    // Vitest's filters match parts of paths: `a.test.ts` also selects `data.test.ts`.
    const runFiles = vitest.runFiles?.bind(vitest);
    const isWanted = (one: Specification): boolean => isSelectedFile(one.moduleId ?? one[1] ?? "");
    if (runFiles) vitest.runFiles = (all, ...rest) => runFiles(all.filter(isWanted), ...rest);
    emit({ type: "start", framework: "vitest" });
  }

  onTaskUpdate(packs: [id: string, ...unknown[]][]): void {
    for (const [id] of packs) {
      const task = this.vitest?.state.idMap.get(id);
      if (!task || (task.tasks && !task.filepath)) continue;
      const state = task.result?.state;
      emit({ type: state === "run" ? "enter" : "leave", what: task.filepath ?? fullName(testIdOf(titlesOf(task))) });
      if (!task.tasks && (state === "pass" || state === "fail")) reportTest(task);
    }
  }

  onTestRunEnd(_: unknown, errors: TaskError[] = []): void {
    this.onFinished(_, errors);
  }

  onFinished(_: unknown, errors: TaskError[] = []): void {
    if (this.ended) return;
    this.ended = true;
    for (const file of this.vitest?.state.getFiles() ?? []) {
      if (reportSuite(file).includes("skipped") && file.filepath) noteFocus(file.filepath);
    }
    for (const error of errors) emit({ type: "error", problem: problemOf([error], error?.VITEST_TEST_PATH) });
    emit({ type: "end" });
  }
}

function titlesOf(task: Task | undefined): string[] {
  return !task || task.filepath ? [] : [...titlesOf(task.suite), task.name].filter(Boolean);
}

function reportSuite(suite: Task): (Attempt["outcome"] | undefined)[] {
  const errors = suite.result?.errors ?? [];
  const isEmpty = errors.length === 1 && errors[0]?.message?.startsWith("No test");
  if (errors.length > 0 && !(isEmpty && suite.result?.state !== "fail")) {
    emit({ type: "error", problem: problemOf(errors, suite.filepath ?? suite.file?.filepath) });
  }
  return (suite.tasks ?? []).flatMap((task) => (task.tasks ? reportSuite(task) : [reportTest(task)]));
}

function reportTest(task: Task): Attempt["outcome"] | undefined {
  const { state, duration, retryCount = 0, errors = [] } = task.result ?? {};
  const titles = titlesOf(task);
  const outcome =
    state === "fail" || state === "run" ? "failed" : state === "pass" && !task.fails ? "passed" : "skipped";
  if (outcome === "skipped" && isDeselected(titles)) return undefined;
  const testFile = task.file?.filepath;
  const attempt: Attempt = {
    ...testIdOf(titles),
    project: task.file?.projectName || undefined,
    outcome,
    testFile,
    durationMs: duration,
    retried: retryCount > 0,
    problem: outcome === "failed" ? problemOf(errors, testFile) : undefined,
    tries: retryCount > 0 ? triesOf(errors, retryCount, outcome) : undefined,
  };
  emit({ type: "attempt", attempt, key: task.id });
  return outcome;
}

/** Vitest keeps the errors of all tries in one list, and times them as one. */
function triesOf(errors: TaskError[], retries: number, last: Attempt["outcome"]): Try[] {
  const failures = retries + Number(last === "failed");
  const each = errors.length / failures;
  const tries = Array.from({ length: failures }, (_, at): Try => {
    // Where the tries had unequal numbers of errors, only the first error's try is known.
    const own = Number.isInteger(each) ? errors.slice(at * each, (at + 1) * each) : errors.slice(0, at === 0 ? 1 : 0);
    return { outcome: "failed", problem: own.length > 0 ? problemOf(own, undefined) : undefined };
  });
  return last === "failed" ? tries : [...tries, { outcome: last }];
}

function problemOf(errors: TaskError[], file: string | undefined): Problem {
  const message = [...new Set(errors.map(describe))].join("\n\n") || "The test never finished.";
  const { expected, actual } = errors[0] ?? {};
  const compares = typeof expected === "string" && typeof actual === "string" && expected !== actual;
  return compares ? { message, file, expected, received: actual } : { message, file };
}

function describe(error: TaskError): string {
  if (typeof error?.message !== "string") return JSON.stringify(error) ?? "undefined";
  const mapped = error.stacks?.map(({ file, line, column }) => `    at ${file}:${line}:${column}`);
  const frames = mapped?.length ? mapped : (error.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line));
  return [`${error.name ?? "Error"}: ${error.message}`, ...frames].join("\n");
}
