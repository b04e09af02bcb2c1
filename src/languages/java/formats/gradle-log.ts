import type { LineReader, LogFormat } from "../../../model/format.ts";
import type { Attempt, Counts, Emit, RunEvent, Try } from "../../../model/run.ts";
import { failedTries, SUITE_SEPARATOR } from "../../../model/run.ts";
import { addLine, CompileErrors, eventOf, type Failed, isOfClass } from "./build-log.ts";

const TASK = /^(?:> Task )?(:[\w:.-]+)(?: ([A-Z-]+))?$/;
const TEST_TASK =
  /:(?:test|(?!compile|process|generate|assemble|package|bundle|clean|jacoco|ksp|kapt|checkstyle|pmd|spotbugs|lint)[a-z]\w*Test)$/;
const RESULT = /^(\S.{0,1000}) (PASSED|FAILED|SKIPPED)$/;
const COMPLETED = /^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$/;
const VERDICT = /^BUILD (SUCCESSFUL|FAILED)(?: in .{1,30})?$/;
const FAILURE = /^FAILURE: Build (?:failed|completed) with/;
const MAX_EARLIER = 2000;

export const gradleLog: LogFormat<RunEvent> = {
  id: "gradle",
  cues: [/^(?:> Task|BUILD FAILED)/, /(?:PASSED|FAILED|SKIPPED)$/, COMPLETED, FAILURE],
  recognise(line) {
    const [, task = "", state] = TASK.exec(line) ?? [];
    const isTask = line.startsWith("> Task") && (TEST_TASK.test(task) || state === "FAILED");
    const isResult = RESULT.test(line) && /^[\w.$]+(?: [\w ]+)? > /.test(line);
    return isTask || isResult || COMPLETED.test(line) || FAILURE.test(line) || line.startsWith("BUILD FAILED in ")
      ? "sure"
      : undefined;
  },
  open: (emit, earlier) => new GradleReader(emit, earlier),
};

interface Test extends Failed, Pick<Attempt, "outcome" | "retried"> {
  /** What each of its earlier tries printed. */
  earlier: string[][];
}

/** What one test task has shown. */
interface Task {
  tests: Map<string, Test>;
  /** Gradle counts each attempt of a retried test. */
  repeats: number;
  completed?: Omit<Counts, "flaky">;
  ran: boolean;
}

class GradleReader implements LineReader {
  private readonly emit: Emit;
  private readonly compile = new CompileErrors();
  private readonly tasks = new Map<string, Task>();
  private readonly troubles: string[][] = [];
  private current = "";
  /** The failure or trouble that the next lines belong to. */
  private open?: { lines: string[]; isTrouble: boolean };
  private isOutput = false;
  private hasFailedTask = false;
  private verdict?: string;

  constructor(emit: Emit, earlier: readonly string[]) {
    this.emit = emit;
    emit({ type: "start", framework: "junit" });
    for (const line of earlier.slice(-MAX_EARLIER)) this.compile.take(line, false);
  }

  private get task(): Task {
    const task = this.tasks.get(this.current) ?? { tests: new Map(), repeats: 0, ran: false };
    this.tasks.set(this.current, task);
    return task;
  }

  line(text: string): boolean {
    if (this.verdict) return false;
    const { open } = this;
    const isInner = text === "" || /^\s/.test(text);
    if (!isInner) this.isOutput = / STANDARD_(?:OUT|ERROR)$/.test(text);
    if (open && !open.isTrouble && isInner) addLine(open.lines, text);
    else if (!this.isOutput) {
      this.compile.take(text, false);
      if (open?.isTrouble && !/^\* |^BUILD |^={10}/.test(text)) addLine(open.lines, text);
      else this.statement(text);
    }
    return true;
  }

  private statement(text: string): void {
    this.open = undefined;
    const [, task, state] = TASK.exec(text) ?? [];
    const [, title, word] = RESULT.exec(text) ?? [];
    const [, all, failed = 0, skipped = 0] = COMPLETED.exec(text) ?? [];
    this.verdict = VERDICT.exec(text)?.[1];
    this.hasFailedTask ||= state === "FAILED" || FAILURE.test(text);
    if (task) {
      this.current = task;
      this.task.ran = TEST_TASK.test(task) && !state;
    } else if (title?.includes(SUITE_SEPARATOR)) this.result(title, word?.toLowerCase() as Attempt["outcome"]);
    else if (all)
      this.task.completed = {
        passed: Number(all) - Number(failed) - Number(skipped),
        failed: Number(failed),
        skipped: Number(skipped),
      };
    else if (text === "* What went wrong:") {
      this.open = { lines: [], isTrouble: true };
      this.troubles.push(this.open.lines);
    }
  }

  private result(title: string, outcome: Attempt["outcome"]): void {
    const titles = title.replace(/^(?:Gradle Test (?:Run \S+|Executor \d+) > )+/, "").split(SUITE_SEPARATOR);
    const { task } = this;
    const before = task.tests.get(title);
    const isRetry = before?.outcome === "failed";
    const test = {
      suite: titles.slice(0, -1).join(SUITE_SEPARATOR),
      name: titles.at(-1) ?? "",
      outcome,
      retried: isRetry,
      lines: [],
      earlier: isRetry ? [...before.earlier, before.lines] : [],
    };
    if (isRetry) task.repeats++;
    task.tests.set(isRetry || !task.tests.has(title) ? title : `${title} ${task.tests.size}`, test);
    if (outcome === "failed") this.open = { lines: test.lines, isTrouble: false };
  }

  end(): void {
    const { emit, compile } = this;
    const counts = { passed: 0, failed: 0, skipped: 0 };
    let hasFailures = false;
    for (const { tests, completed, repeats, ran } of this.tasks.values()) {
      const named = { passed: 0, failed: 0, skipped: 0 };
      let extra = repeats;
      for (const test of tests.values()) {
        const { suite, name, outcome, retried } = test;
        const tries = triesOf(test);
        if (outcome === "failed") emit(eventOf(test, tries));
        else emit({ type: "attempt", attempt: { suite, name, outcome, retried, tries } });
        if (outcome === "failed" && isOfClass(test)) extra++;
        else named[outcome]++;
      }
      counts.passed += Math.max(named.passed, completed?.passed ?? 0);
      counts.failed += Math.max(named.failed, (completed?.failed ?? 0) - extra);
      counts.skipped += Math.max(named.skipped, completed?.skipped ?? 0);
      hasFailures ||= counts.failed > 0 || extra > repeats;
      // Gradle counts a task's tests only when one fails.
      if (ran && !completed && tests.size === 0 && this.verdict === "SUCCESSFUL") emit({ type: "uncounted" });
    }
    emit({ type: "totals", counts });
    compile.report(emit);
    const isExplained = (message: string): boolean =>
      (hasFailures && message.includes("There were failing tests")) ||
      (compile.size > 0 && /Compilation (?:failed|error)/.test(message));
    const troubles = this.troubles.map((lines) => lines.join("\n").trim()).filter((message) => !isExplained(message));
    const isBroken = this.hasFailedTask || this.verdict === "FAILED";
    if (isBroken && !hasFailures && compile.size + troubles.length === 0)
      troubles.push("Gradle's build failed, though no test did.");
    for (const message of troubles) emit({ type: "error", problem: { message } });
    if (this.verdict) emit({ type: "end" });
  }
}

function triesOf({ earlier, lines, outcome }: Test): Try[] | undefined {
  if (earlier.length === 0) return undefined;
  const failures = outcome === "failed" ? [...earlier, lines] : earlier;
  const tries = failedTries(failures.map((said) => said.join("\n").trimEnd()));
  return outcome === "failed" ? tries : [...tries, { outcome }];
}
