import { keep } from "../../../model/kept-lines.ts";
import { type Attempt, type Counts, testIdOf } from "../../../model/run.ts";

export const TEST_LINE = /^test (\S.{0,2000}?) \.\.\.(?: (.*))?$/;
export const SECTION = /^---- (.+) stdout ----$/;
export const SUMMARY = /^test result: (ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;
const VERDICT = /^(?:(ok|bench:)|(FAILED)|ignored)(?:$|[ ,])/;
const THREAD = /^thread '(.+?)' (?:\(\d+\) )?(?:panicked|has overflowed)/;
const DOC_TEST = /^(.+?) - (.*\(line (\d+)\))$/;

/** What one run of one test binary has shown so far. */
export class Binary {
  /** What it printed outside any test's section. */
  readonly output: string[] = [];
  planned?: number;
  summary?: Partial<Counts> & { isOk: boolean };
  /** Inside what a failed test printed, where anything may stand. */
  section?: string[];
  /** With one thread, a test is named before it runs. */
  running?: string;
  readonly name: string;
  private readonly outcomes = new Map<string, Attempt["outcome"]>();
  private readonly messages = new Map<string, string[]>();
  private uncaptured?: string[];
  private listing?: string;

  constructor(name: string) {
    this.name = name;
  }

  get hasBegun(): boolean {
    return this.planned !== undefined || this.outcomes.size > 0 || this.messages.size > 0;
  }

  line(text: string): void {
    const section = SECTION.exec(text)?.[1];
    if (section) this.section = this.messageOf(section, true);
    else if (text === "failures:" || text === "successes:") {
      this.listing = text;
      this.section = this.uncaptured = undefined;
    } else if (this.section) keep(this.section, text);
    else if (this.listing === "failures:" && /^ {4}\S/.test(text)) this.listed(text.trim());
    else if (!this.readSummary(text) && !this.readVerdict(text)) this.print(text);
  }

  /** Blames an abort on the test that shows itself guilty. False where none does. */
  blame(reason: string): boolean {
    const name = this.running ?? [...this.messages.keys()].findLast((one) => !this.outcomes.has(one) && one !== "main");
    if (!name) return false;
    this.outcomes.set(name, "failed");
    this.messageOf(name).push(reason);
    return true;
  }

  attempts(): Attempt[] {
    return [...this.outcomes].map(([title, outcome]) => {
      const [, file, item, line] = DOC_TEST.exec(title) ?? [];
      const titles = file && item ? [file, item] : title.split("::");
      const attempt = { ...testIdOf([this.name, ...titles].filter(Boolean)), outcome };
      if (outcome !== "failed") return attempt;
      const message = (this.messages.get(title) ?? []).join("\n");
      if (!file) return { ...attempt, problem: { message } };
      return { ...attempt, problem: { message: inDocTest(message, file), file, line: Number(line) } };
    });
  }

  private messageOf(name: string, isFresh = false): string[] {
    const message = (!isFresh && this.messages.get(name)) || [];
    this.messages.set(name, message);
    return message;
  }

  private listed(name: string): void {
    if (!this.outcomes.has(name) && (this.messages.has(name) || !name.includes(" "))) this.outcomes.set(name, "failed");
  }

  /** A test may print a summary too. The real one adds up to the number that was announced. */
  private readSummary(text: string): boolean {
    const [, word, ...numbers] = SUMMARY.exec(text) ?? [];
    const [passed = 0, failed = 0, skipped = 0, measured = 0] = numbers.map(Number);
    const total = passed + failed + skipped + measured;
    if (!word || this.running || total !== (this.planned ?? total)) return false;
    this.summary = { passed: passed + measured, failed, skipped, isOk: word === "ok" };
    return true;
  }

  private readVerdict(text: string): boolean {
    const [, title, rest = text] = TEST_LINE.exec(text) ?? [];
    const name = title?.replace(/ - (?:should panic|compile fail|compile)$/, "").trimEnd() ?? this.running;
    if (!name) return false;
    // What a test prints with no line end stands before its verdict.
    const verdict = VERDICT.exec(rest) ?? /(ok)$|(FAILED)$/.exec(rest.slice(-6));
    const outcome = verdict?.[1] ? "passed" : verdict?.[2] ? "failed" : "skipped";
    this.running = verdict ? undefined : name;
    if (verdict && this.outcomes.get(name) !== "failed") this.outcomes.set(name, outcome);
    else if (title) this.print(rest);
    if (verdict) this.uncaptured = undefined;
    return verdict !== null || title !== undefined;
  }

  /** With --nocapture a panic is printed as it happens, and its thread bears the test's name. */
  private print(text: string): void {
    const thread = THREAD.exec(text)?.[1];
    if (thread) this.uncaptured = this.messageOf(this.running ?? thread);
    keep(this.uncaptured ?? this.output, text);
  }
}

/** rustdoc wraps an example in code of its own, so the line that it gives for a panic there is none of the file's. */
function inDocTest(message: string, file: string): string {
  const isWrapped = (path: string, column: string): boolean =>
    path.includes("rustdoctest") || (path === file && column === "1");
  const placedAt = (words: string) => (whole: string, path: string, column: string) =>
    isWrapped(path, column) ? words : whole;
  // Before 1.73, the place follows the message.
  return message
    .replace(/panicked at (.{1,400}):\d+:(\d+):$/m, placedAt("panicked in the example:"))
    .replace(/', (.{1,400}):\d+:(\d+)$/m, placedAt("', in the example"));
}
