import type { LineReader, LogFormat } from "../../../model/format.ts";
import { type Attempt, afterTries, type Emit, failedTries, type RunEvent, testIdOf } from "../../../model/run.ts";
import { coverageEvent } from "./coverage-table.ts";
import { amountOf, Block, indentOf, TitleTree } from "./lines.ts";

const FILE = /^ ?(?:PASS|FAIL) (?!.* [>[] )(.{1,500}\.[cm]?[jt]sx?)(?: \([^()]*\))? *$/;
const SUITES = /^Test Suites: .*\d+ total/;
const LISTED = /^ +(?:([✓√])|[✕×]|(○ skipped|✎ todo)) (.*?)(?: \([\d.]+ ?m?s\))?$/;
const OUTSIDE_TESTS = /^(?:Test suite failed to run| Cannot log after tests are done| process\.exit called)/;
const RETRIED = /^ ?LOGGING RETRY ERRORS +(.+)$/;
const RETRY = /^ ?RETRY \d+ ?$/;
const AFTER_SUMMARY = /^(?:\s*$|Snapshots:|Seed:|Time:|Ran all test suites|Test results written|\{"num)/;

class JestLog implements LineReader {
  private readonly emit: Emit;
  private file?: string;
  /** The verbose reporter's tree, which ends at the first blank line under a file's heading. */
  private tree?: TitleTree;
  private failure?: { title: string; text: Block };
  /** The errors that `logErrorsBeforeRetry` prints above a file's heading, by the test's titles joined with spaces. */
  private coming = new Map<string, Block[]>();
  private retried = new Map<string, Block[]>();
  private retries?: Block[];
  private sawFailure = false;
  private isRepeating = false;
  private suites?: string;
  private tests?: string;
  private isOver = false;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: "jest" });
  }

  line(text: string): boolean {
    if (this.isOver) return AFTER_SUMMARY.test(text);
    const retry = this.retries?.at(-1);
    if (this.retries && RETRY.test(text)) this.retries.push(new Block());
    else if (retry && (indentOf(text) < 0 || indentOf(text) >= 2)) retry.add(text);
    else if (this.failure && (indentOf(text) < 0 || indentOf(text) >= 4)) this.failure.text.add(text);
    else if (text.startsWith("  ● ")) this.beginFailure(text.slice(4).trimEnd());
    else if (this.tree && indentOf(text) >= 2) this.listed(text, this.tree);
    else this.heading(text);
    return true;
  }

  end(): void {
    this.endFailure();
    if (this.suites === undefined || this.tests === undefined) return;
    this.endFile();
    const [passed, failed] = [amountOf(this.tests, "passed"), amountOf(this.tests, "failed")];
    this.emit({ type: "totals", counts: { passed, failed, skipped: amountOf(this.tests, "skipped", "todo") } });
    if (amountOf(this.suites, "failed") > 0 && failed === 0 && !this.sawFailure) {
      this.emit({
        type: "error",
        problem: { message: `A test file failed, and the log does not show why. ${this.suites}` },
      });
    }
    this.emit({ type: "end" });
  }

  private heading(text: string): void {
    this.endFailure();
    this.tree = undefined;
    const file = FILE.exec(text)?.[1];
    const coverage = coverageEvent(text);
    const retried = RETRIED.exec(text)?.[1];
    this.retries = retried ? [] : undefined;
    if (retried && this.retries) this.coming.set(retried, this.retries);
    else if (file) {
      this.endFile();
      // A summary that more files follow was a test's own output.
      this.suites = this.tests = undefined;
      this.file = file.trim().replace(/^[^/\\]+ +(?=[^ ]+[/\\])/, "");
      this.tree = new TitleTree();
    } else if (coverage) this.emit(coverage);
    else if (text.startsWith("Summary of all failing tests")) {
      this.endFile();
      this.isRepeating = true;
    } else if (SUITES.test(text)) this.suites = isFinal(text) ? text : undefined;
    else if (this.suites && /^Tests: .*\d+ total/.test(text)) this.tests = text;
    else if (this.tests && text.startsWith("Time:")) this.isOver = true;
  }

  private listed(text: string, tree: TitleTree): void {
    const [, passed, skipped, name] = LISTED.exec(text) ?? [];
    if (name === undefined) tree.enter(indentOf(text), text.trim());
    else if (passed || skipped) {
      this.report([...tree.above(indentOf(text)), name], { outcome: passed ? "passed" : "skipped" });
    }
  }

  private report(titles: string[], result: Pick<Attempt, "outcome" | "problem">): void {
    const attempt: Attempt = { ...testIdOf(titles), ...result, testFile: this.file };
    const errors = this.retried.size > 0 ? this.retried.get(titles.join(" ")) : undefined;
    if (errors) attempt.retried = this.retried.delete(titles.join(" "));
    this.emit({ type: "attempt", attempt: afterTries(errors && failedTries(errors.map(String)), attempt) });
  }

  /** A retried test that the file's failures do not name has passed. */
  private endFile(): void {
    for (const name of this.isRepeating ? [] : this.retried.keys()) this.report([name], { outcome: "passed" });
    [this.retried, this.coming] = [this.coming, new Map()];
  }

  /** A test with several errors has a heading for each. */
  private beginFailure(title: string): void {
    if (title === this.failure?.title) return;
    this.endFailure();
    this.tree = undefined;
    this.failure = { title, text: new Block() };
  }

  private endFailure(): void {
    const { title = "Console", text } = this.failure ?? {};
    this.failure = undefined;
    if (title === "Console" || this.isRepeating) return;
    this.sawFailure = true;
    if (OUTSIDE_TESTS.test(title)) {
      const message = title.startsWith(" ") ? `${title.trim()}\n${text}` : String(text);
      this.emit({ type: "error", problem: { message, file: this.file } });
      return;
    }
    this.report(title.split(" › "), { outcome: "failed", problem: { message: String(text) } });
  }
}

/** On a terminal Jest redraws its summary as it goes. */
function isFinal(suites: string): boolean {
  return amountOf(suites, "failed") > 0 || amountOf(suites, "passed", "skipped") >= amountOf(suites, "total");
}

export const jestLog: LogFormat<RunEvent> = {
  id: "jest-log",
  cues: [FILE, SUITES],
  recognise: (line) => (FILE.test(line) || SUITES.test(line) ? "sure" : undefined),
  open(emit, earlier) {
    const reader = new JestLog(emit);
    // A paste may begin inside a file's failures.
    const first = earlier.findIndex((line) => /^ {2}● (?! )/.test(line) || RETRIED.test(line));
    for (const line of first < 0 ? earlier.filter(coverageEvent) : earlier.slice(first)) reader.line(line);
    return reader;
  },
};
