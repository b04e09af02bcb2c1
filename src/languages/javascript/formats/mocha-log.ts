import type { LineReader, LogFormat } from "../../../model/format.ts";
import { type Attempt, type Emit, type RunEvent, testIdOf } from "../../../model/run.ts";
import { Block, indentOf, TitleTree } from "./lines.ts";
import { isHook } from "./mocha-json.ts";

const PASSING = /^ {2}(\d+) passing(?: \([^()]*\))? *$/;
const TOTAL = /^ {2}(\d+) (pending|failing) *$/;
const LISTED = /^ {2,}(?:([✔✓√])|(-)|\d+\)) (.*?)(?: \(\d+ms\))?$/;
const PASSED = /^ {2,}[✔✓√] /;
const RESULT_IN_SUITE = /^ {4,}(?:[✔✓√]|1\)) /;
const PASSED_IN_SUITE = /^ {4,}[✔✓√] /;
const CRASH = /^ ?Exception during run: /;

interface Failure {
  titles: string[];
  /** Begins once the titles have ended with a colon. */
  text?: Block;
  hasStack: boolean;
}

class MochaLog implements LineReader {
  private readonly emit: Emit;
  private readonly earlier: readonly string[];
  private readonly tree = new TitleTree();
  private readonly listed: Attempt[] = [];
  private totals?: { passing: number; pending: number; failing: number };
  private readonly failures: Failure[] = [];
  private blanks: number;
  private readonly afterList: boolean;
  /** A real summary stands between blank lines, unless the paste has lost them. One that a test prints seldom does. */
  private readonly keepsBlanks: boolean;
  private readonly hasStart: boolean;
  private isImitation = false;
  private listsFailure = false;

  constructor(emit: Emit, earlier: readonly string[]) {
    this.emit = emit;
    this.earlier = earlier;
    this.keepsBlanks =
      earlier.at(-1)?.trim() === "" || earlier.some((line, at) => line === "" && earlier[at + 1] === "");
    this.hasStart = startOfRun(earlier) > 0;
    const listEnd = earlier.findLastIndex((line) => !isSummary(line)) + 1;
    for (const line of earlier.slice(startOfRun(earlier), listEnd)) this.list(line);
    this.blanks = earlier[listEnd - 1]?.trim() === "" ? 1 : 0;
    this.afterList = indentOf(earlier[listEnd - 1] ?? "") >= 2;
    for (const line of earlier.slice(listEnd)) this.line(line);
  }

  line(text: string): boolean {
    const belongs = this.totals?.failing ? this.detail(text, this.totals.failing) : this.summary(text);
    this.blanks = text.trim() === "" ? this.blanks + 1 : 0;
    return belongs;
  }

  end(): void {
    if (this.isImitation) return;
    this.emit({ type: "start", framework: "mocha" });
    const { passing = Number.POSITIVE_INFINITY, pending = 0, failing = 0 } = this.totals ?? {};
    // What tests print can look like a result, so the summary has the last word.
    for (const [outcome, most] of [
      ["passed", passing],
      ["skipped", pending],
    ] as const) {
      const named = this.listed.filter((attempt) => attempt.outcome === outcome);
      for (const attempt of named.slice(Math.max(0, named.length - most))) this.emit({ type: "attempt", attempt });
    }
    const hooks = this.failures.filter(({ titles }) => isHook(titles.at(-1) ?? ""));
    for (const failure of this.failures) this.report(failure, hooks.includes(failure));
    if (!this.totals) return;
    this.emit({ type: "totals", counts: { passed: passing, skipped: pending, failed: failing - hooks.length } });
    // "passing" comes first, so a log that lists a failure and stops there has lost its "failing".
    // And where the list is there from its start, a closing summary that claims more passes is a test's own output.
    const listed = this.listed.filter(({ outcome }) => outcome === "passed").length;
    const overclaims = this.hasStart && listed > 0 && passing > listed && this.blanks < 1;
    const isCut = this.listsFailure || overclaims || followsCutRun(this.earlier, passing);
    if (failing > 0 || !isCut) this.emit({ type: "end" });
  }

  private list(text: string): void {
    const [, passed, pending, name] = LISTED.exec(text) ?? [];
    const indent = indentOf(text);
    // Only the first failure's number is trusted: others may be a test's own output. `!` is the dot reporter's mark.
    this.listsFailure ||= /^ {2,}1\) |^ {0,2}[.,․]*![.,․!]*$/.test(text);
    if (name === undefined) {
      if (indent >= 2 && !isSummary(text)) this.tree.enter(indent, text.trim());
      return;
    }
    if (!passed && !pending) return;
    const outcome = passed ? "passed" : "skipped";
    this.listed.push({ ...testIdOf([...this.tree.above(indent), name]), outcome });
  }

  private summary(text: string): boolean {
    const passing = PASSING.exec(text)?.[1];
    const [, amount, kind] = TOTAL.exec(text) ?? [];
    if (kind === "pending" || kind === "failing") {
      this.totals = { passing: 0, pending: 0, failing: 0, ...this.totals, [kind]: Number(amount) };
    } else if (!this.totals) {
      const isInList = this.keepsBlanks && this.afterList && this.blanks === 0;
      if (passing === undefined || isInList) this.list(text);
      else this.totals = { passing: Number(passing), pending: 0, failing: 0 };
    } else if (LISTED.test(text) && this.blanks < 2) {
      // The list goes on, so that summary was a test's own output.
      this.totals = undefined;
      this.list(text);
    } else {
      this.isImitation = this.keepsBlanks && this.blanks === 0 && text.trim() !== "";
      return text.trim() === "";
    }
    return true;
  }

  private detail(text: string, failing: number): boolean {
    const failure = this.failures.at(-1);
    const heading = `  ${this.failures.length + 1}) `;
    if (text.startsWith(heading) && this.failures.length < failing) {
      this.failures.push({ titles: [], hasStack: false });
      return this.detail(text.slice(heading.length), failing);
    }
    if (!failure) return text.trim() === "";
    if (!failure.text) {
      failure.titles.push(text.trim().replace(/:$/, ""));
      if (text.trimEnd().endsWith(":") || text.trim() === "") failure.text = new Block();
      return true;
    }
    const isPast = failure.hasStack ? indentOf(text) === 0 || this.blanks >= 2 : this.blanks >= 3;
    if (this.failures.length === failing && (isPast || (failure.hasStack && PASSING.test(text)))) return false;
    failure.hasStack ||= /^\s+at /.test(text);
    failure.text.add(text);
    return true;
  }

  private report({ titles, text = new Block() }: Failure, isOutsideTests: boolean): void {
    const id = testIdOf(titles);
    if (isOutsideTests) this.emit({ type: "error", problem: { message: `${titles.join(" > ")}:\n${text}` } });
    else this.emit({ type: "attempt", attempt: { ...id, outcome: "failed", problem: { message: String(text) } } });
  }
}

/** Mocha stops before any test when a file does not load. */
function openCrash(emit: Emit): LineReader {
  const text = new Block();
  let hasStack = false;
  return {
    line(line) {
      if (hasStack && indentOf(line) <= 0) return false;
      hasStack ||= /^\s+at /.test(line);
      text.add(line.replace(CRASH, ""));
      return true;
    },
    end() {
      emit({ type: "error", problem: { message: String(text) } });
      emit({ type: "end", framework: "mocha" });
    },
  };
}

export const mochaCrash: LogFormat<RunEvent> = {
  id: "mocha-crash",
  cues: [CRASH],
  recognise: (line) => (CRASH.test(line) ? "sure" : undefined),
  open: openCrash,
};

export const mochaLog: LogFormat<RunEvent> = {
  id: "mocha-log",
  cues: [PASSING, TOTAL],
  recognise(line, previous) {
    if (PASSING.test(line)) return previous?.trim() === "" ? "sure" : "hint";
    if (TOTAL.exec(line)?.[2] === "failing") return "sure";
    return PASSED_IN_SUITE.test(line) ? "hint" : undefined;
  },
  holdsCutRun: (lines) => holdsRun(lines, PASSED_IN_SUITE),
  open: (emit, earlier) => new MochaLog(emit, earlier),
};

/** Whether the last suites of a list hold all that its summary counts, and results of another run stand before them. */
function followsCutRun(lines: readonly string[], passing: number): boolean {
  let passes = 0;
  for (let at = lines.length - 1; at > 0 && passes <= passing; at--) {
    const line = lines[at] ?? "";
    if (PASSED.test(line)) passes++;
    if (passes === passing && indentOf(line) === 2 && lines[at - 1]?.trim() === "") {
      return holdsRun(lines.slice(0, at), RESULT_IN_SUITE);
    }
  }
  return false;
}

/** A suite's title after two blank lines, and a result under it. Other tools' ticks seldom stand so. */
function holdsRun(lines: readonly string[], result: RegExp): boolean {
  const start = startOfRun(lines);
  return start > 0 && !LISTED.test(lines[start] ?? "") && lines.slice(start).some((line) => result.test(line));
}

function isSummary(line: string): boolean {
  return PASSING.test(line) || TOTAL.test(line);
}

/** A run begins with two blank lines, and what came before them is some other program's. */
function startOfRun(lines: readonly string[]): number {
  const firstResult = lines.findIndex((line) => PASSED.test(line));
  const before = firstResult < 0 ? lines : lines.slice(0, firstResult);
  const isBlank = (at: number): boolean => lines[at]?.trim() === "";
  return Math.max(
    0,
    before.findLastIndex((line, at) => indentOf(line) === 2 && isBlank(at - 1) && isBlank(at - 2)),
  );
}
