import type { LineReader, LogFormat } from "../../../model/format.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";
import { addLine, CompileErrors } from "./build-log.ts";
import { SurefireRun, TESTS_RUN, VERDICT } from "./surefire-run.ts";

/** A time or a thread's name may come before the level. */
const LEVEL =
  /^(?:[\d:.,]{1,15} )?(?:\[[\w-]{1,30}\] )?\[(INFO|WARNING|WARN|ERROR|DEBUG)\](?: \[std(?:out|err)\])?(?: |$)/;
const BANNER = /^ ?T E S T S$/;
const BUILD_START = /^(?:Scanning for projects|Reactor Build Order|--- \S+:\S+ .*@ \S+ ---$)/;
const GOAL_FAILED =
  /^(?:Failed to execute goal|The build could not read|Could not find the selected project|Plugin \S+ or one of)/;
/** With failures ignored, these are all that shows of a JVM that died, and the build succeeds. */
const FORK_FAILED =
  /The forked VM terminated|There was (?:a timeout|an error).{0,30} in the fork|Error occurred in starting fork/;
const ADVICE = /^(?:-> \[Help|To see the full stack|Re-run Maven|Command was |Please refer to |See .* for |\s*at )/;

function split(line: string): { level?: string; text: string } {
  const found = LEVEL.exec(line);
  return { level: found?.[1], text: line.slice(found?.[0].length ?? 0) };
}

export const mavenLog: LogFormat<RunEvent> = {
  id: "maven",
  cues: [/\[ERROR\]|BUILD FAILURE|T E S T S|Tests run: |<<< /],
  recognise(line) {
    const { level, text } = split(line);
    const isBroken =
      GOAL_FAILED.test(text) ||
      /^(?:COMPILATION ERROR|BUILD FAILURE$|Failures:$|Errors:$)|\.(?:java|kt): ?[[(]\d/.test(text);
    const isOwn = BANNER.test(text) || TESTS_RUN.test(text) || VERDICT.test(text.slice(-100));
    return isOwn || (isBroken && (level === "ERROR" || (level === "INFO" && text === "BUILD FAILURE")))
      ? "sure"
      : undefined;
  },
  open: (emit, earlier) => new MavenReader(emit, earlier),
};

class MavenReader implements LineReader {
  private readonly emit: Emit;
  private readonly compile = new CompileErrors();
  private readonly runs: SurefireRun[] = [];
  private readonly troubles: string[][] = [];
  private trouble?: string[];
  /** Maven's own lines are in the log, so it is whole only with Maven's verdict. `--quiet` prints neither. */
  private awaitsVerdict: boolean;
  private verdict?: string;
  private hasCrashed = false;

  constructor(emit: Emit, earlier: readonly string[]) {
    this.emit = emit;
    const lastOf = (pattern: RegExp): number => earlier.findLastIndex((line) => pattern.test(split(line).text));
    this.awaitsVerdict = lastOf(BUILD_START) > lastOf(/^BUILD SUCCESS$/);
    emit({ type: "start", framework: "junit" });
  }

  line(line: string): boolean {
    const { level, text } = split(line);
    const run = this.runs.at(-1);
    const isOver = this.verdict !== undefined || (!this.awaitsVerdict && run?.isWhole !== false && this.hasRead);
    const isForeign = !level && !/^(?:$|\s|-+$|Caused by: |org\.apache\.maven)/.test(line) && !this.trouble;
    if (isOver && (isForeign || text.startsWith("Scanning for projects") || (this.verdict && BANNER.test(text))))
      return false;
    if (level && BUILD_START.test(text)) this.awaitsVerdict = true;
    if (level === "INFO" && /^BUILD (?:SUCCESS|FAILURE)$/.test(text)) this.verdict = text;
    else if (!this.takeTrouble(level, text)) this.takeTests(level, text);
    return true;
  }

  private get hasRead(): boolean {
    return this.runs.length + this.troubles.length + this.compile.size > 0;
  }

  private takeTrouble(level: string | undefined, text: string): boolean {
    const isInTests = this.runs.at(-1)?.isWhole === false && this.verdict === undefined;
    if (level === "ERROR" && FORK_FAILED.test(text)) {
      if (!this.hasCrashed) this.openTrouble(text);
      else if (this.trouble && /^Failed to execute/.test(text)) this.trouble = undefined;
      this.hasCrashed = true;
    } else if (level === "ERROR" && GOAL_FAILED.test(text)) this.openTrouble(text);
    else if (!isInTests && this.compile.take(text, level === "ERROR")) this.trouble = undefined;
    else if (!this.trouble) return false;
    else if (level !== "ERROR" || /\[Help \d/.test(text) || this.trouble.length > 12) this.trouble = undefined;
    else if (text !== "" && !ADVICE.test(text) && !this.trouble.includes(text)) addLine(this.trouble, text);
    return true;
  }

  private openTrouble(text: string): void {
    this.trouble = [text];
    this.troubles.push(this.trouble);
  }

  private takeTests(level: string | undefined, text: string): void {
    const run = this.runs.at(-1);
    const isOwn =
      TESTS_RUN.test(text) ||
      VERDICT.test(text.slice(-100)) ||
      (level === "ERROR" && /^(?:Failures|Errors):$/.test(text));
    const isNew = BANNER.test(text)
      ? !run?.hasBegun || run.isWhole || level
      : isOwn && (!run || run.isWhole) && !this.verdict;
    if (isNew && run && !run.hasBegun) this.runs.pop();
    if (isNew) this.runs.push(new SurefireRun(BANNER.test(text)));
    this.runs.at(-1)?.line(level, text);
  }

  end(): void {
    const { emit, runs, compile } = this;
    const counts = { passed: 0, failed: 0, skipped: 0, flaky: 0 };
    for (const run of runs) run.report(counts, emit);
    emit({ type: "totals", counts });
    compile.report(emit);
    const hasFailures = runs.some((run) => run.hasFailures);
    const isExplained = (message: string): boolean =>
      (/Compilation (?:failure|error)/.test(message) && compile.size > 0) ||
      (/^Failed to execute goal \S+(?:surefire|failsafe)/.test(message) &&
        (this.hasCrashed || (hasFailures && /test failures|: *$/m.test(message))));
    const messages = this.troubles.map((lines) => lines.join("\n").replace(/ -> \[Help \d+\]/, ""));
    const unexplained = messages.filter((message) => FORK_FAILED.test(message) || !isExplained(message));
    if (this.verdict === "BUILD FAILURE" && !hasFailures && compile.size + unexplained.length === 0) {
      unexplained.push("Maven's build failed, though no test did.");
    }
    for (const message of unexplained) emit({ type: "error", problem: { message } });
    const isWhole = this.verdict !== undefined || !this.awaitsVerdict;
    if (isWhole && (runs.every((run) => run.isWhole) || this.hasCrashed)) emit({ type: "end" });
  }
}
