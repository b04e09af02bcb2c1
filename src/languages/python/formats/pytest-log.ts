import type { LineReader, LogFormat } from "../../../model/format.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";
import { listedOf, marksOf, PERCENT, resultOf, SECTION, SESSION, summaryOf } from "./pytest-lines.ts";
import { countsOf, Session } from "./pytest-session.ts";

type Part = "progress" | "failures" | "listing" | "reruns" | "other";

const PARTS = new Map<string, Part>([
  ["ERRORS", "failures"],
  ["FAILURES", "failures"],
  ["short test summary info", "listing"],
  ["rerun test summary info", "reruns"],
  ...["PASSES", "XFAILURES", "XPASSES", "RERUNS", "warnings summary", "tests coverage"].map((title): [string, Part] => [
    title,
    "other",
  ]),
]);
const HEADING = /^_+ (.*[^_ ].*) _+$/;
const CAPTURED = /^-+ Captured .* -+$/;
const NO_START = /^(?:\w+ while loading conftest '|(?:\S*pytest\S*|__main__\.py): error: )/;
const STOPPED = /^!{3,} (.+) !{3,}$/;
const BELOW_THRESHOLD = /^(?:FAIL|ERROR:) (?:Required test coverage|Coverage failure)/;
const MAX_BLOCK_LINES = 2000;

export const pytestLog: LogFormat<RunEvent> = {
  id: "pytest",
  cues: [/^(?:=|INTERNALERROR>|\d+ [a-z]|no tests ran)/, /[\d%]\]$/, /\.py::/, NO_START],
  recognise(line) {
    const part = PARTS.get(SECTION.exec(line)?.[1] ?? "");
    const isProgress = PERCENT.test(line.slice(-100)) && marksOf(line) !== undefined;
    const isOwn = SESSION.test(line) || NO_START.test(line) || line.startsWith("INTERNALERROR>");
    const namesTest = line.includes(".py::") && (resultOf(line) ?? listedOf(line));
    return isOwn || part === "failures" || part === "listing" || isProgress || namesTest || summaryOf(line)
      ? "sure"
      : undefined;
  },
  open: (emit) => new PytestReader(emit),
};

class PytestReader implements LineReader {
  private readonly emit: Emit;
  private readonly session = new Session();
  private readonly crash: string[] = [];
  private part: Part = "progress";
  private hasBegun = false;
  private hasHeader = false;
  private isCaptured = false;
  /** A test runs pytest itself, and that run's report is in its captured output. */
  private isNested = false;
  private selected?: number;
  private isWhole?: boolean;
  private rerun?: string[];
  private running?: string;
  private summary?: Map<string, number>;
  /** A summary among a test's output. It is the run's own only if no more of the report follows. */
  private doubtful?: Map<string, number>;
  private stop?: string;
  private shortfall?: string;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: "pytest" });
  }

  line(text: string): boolean {
    if (this.summary) return false;
    if (this.crash.length > 0 && NO_START.test(this.crash[0] ?? "")) return this.crashLine(text);
    const isFirst = !this.hasBegun;
    this.hasBegun = true;
    const summary = summaryOf(text);
    if (SESSION.test(text)) {
      this.hasHeader ||= isFirst;
      this.isNested = this.isCaptured && !this.doubtful;
      return isFirst || this.isNested;
    }
    if (this.isNested) this.isNested = !summary;
    else if (summary) this.weigh(summary);
    else if (isFirst && NO_START.test(text)) this.crash.push(text);
    else if (isFirst && listedOf(text)) this.listing(text);
    else if (!this.heading(text)) this.body(text);
    return true;
  }

  /** What pytest prints when it cannot start ends with the marked lines of an exception. */
  private crashLine(text: string): boolean {
    const isOver = text === "" || (this.crash.at(-1)?.startsWith("E ") && !text.startsWith("E "));
    if (!isOver && this.crash.length < MAX_BLOCK_LINES) this.crash.push(text);
    return !isOver;
  }

  /** A test may print a summary too. The real one agrees with what came before it. */
  private weigh(summary: Map<string, number>): void {
    const { passed, failed, skipped } = countsOf(summary);
    const { selected = passed + skipped, session } = this;
    const isAll = this.isWhole ?? (passed <= selected && passed + skipped >= selected);
    const showedFailure = session.hasFailures || (this.isWhole !== undefined && /[FE]/.test(session.marks));
    const fits = failed > 0 || (!showedFailure && (isAll || passed === 0 || this.stop !== undefined));
    if (!fits || (this.part === "progress" && this.selected !== undefined && passed > this.selected && !this.isWhole))
      return;
    if (this.isCaptured && (failed > 0 || passed !== this.selected)) this.doubtful = summary;
    else this.summary = summary;
  }

  private heading(text: string): boolean {
    const title = SECTION.exec(text)?.[1] ?? "";
    const part = PARTS.get(title) ?? (/^slowest .*durations$/.test(title) ? "other" : undefined);
    const heading = this.part === "progress" || text.length < 20 ? undefined : HEADING.exec(text.slice(0, 2000))?.[1];
    // A test's own rule of underscores is seldom as wide as a terminal.
    if (!part && (!heading || (this.isCaptured && text.length < 60))) return false;
    if (part) this.part = part;
    else if (this.part === "failures") this.session.blocks.push({ heading: heading as string, lines: [] });
    this.isCaptured = false;
    this.doubtful = undefined;
    return true;
  }

  private body(text: string): void {
    const total = /^TOTAL {2,}\d[\d ]* (\d+(?:\.\d+)?)%$/.exec(text)?.[1];
    if (/^-+ (?:coverage: platform|generated \w+ file)/.test(text)) [this.part, this.isCaptured] = ["other", false];
    if (CAPTURED.test(text)) this.isCaptured = true;
    if (this.isCaptured) return;
    if (total) this.emit({ type: "coverage", percent: Number(total) });
    else if (STOPPED.test(text)) this.stop ??= STOPPED.exec(text)?.[1];
    else if (BELOW_THRESHOLD.test(text)) this.shortfall = text;
    else if (text.startsWith("INTERNALERROR>")) this.crash.push(text.slice("INTERNALERROR> ".length));
    else if (this.part === "progress") this.progress(text);
    else if (this.part === "listing") this.listing(text);
    else if (this.part === "reruns") this.reruns(text);
    else if (this.part === "failures") this.failure(text);
  }

  private reruns(text: string): void {
    const entry = listedOf(text);
    if (entry) this.rerun = entry.word === "RERUN" ? this.session.rerun(entry.nodeId) : undefined;
    else if (this.rerun && this.rerun.length < MAX_BLOCK_LINES) this.rerun.push(text);
    if (entry?.word === "PASSED") this.session.note(entry);
  }

  private failure(text: string): void {
    if (/^\[gw\d+\] /.test(text)) return;
    const lines = this.session.blocks.at(-1)?.lines;
    // The cause is at a traceback's end, so a long one loses its middle.
    if (lines && lines.push(text) > 2 * MAX_BLOCK_LINES) lines.splice(MAX_BLOCK_LINES / 2, MAX_BLOCK_LINES);
    if (/^\S.{0,500}\.py:\d+: (?!in \S+$)\S+ /.test(text) || (!lines && /\.py:\d+: /.test(text)))
      this.session.placed.push(text);
  }

  private listing(text: string): void {
    this.part = "listing";
    const entry = listedOf(text);
    if (entry) this.session.list(entry);
  }

  private progress(text: string): void {
    const line = text.slice(0, 2000);
    const collected =
      /^(?:collecting \.\.\. )?collected (\d+) items?(?:.* (\d+) selected)?|^\d+ workers? \[(\d+) items?\]/.exec(line);
    if (collected) this.selected = Number(collected[3] ?? collected[2] ?? collected[1]);
    const shown = PERCENT.exec(line) ?? /^\[gw\d+\] \[ *(\d+)%\]/.exec(line);
    if (shown) this.isWhole = shown[1] === "100" || (shown[2] !== undefined && shown[2] === shown[3]);
    // What a test prints or logs comes between its name and its result.
    const result =
      resultOf(line) ??
      (this.running && /^[A-Z]{5,9}(?: +[[(].*)?$/.test(line) ? resultOf(`${this.running} ${line}`) : undefined);
    this.running = result ? undefined : (/^\S+\.py::[\w:]+(?:\[.*?\](?= |$))?/.exec(line)?.[0] ?? this.running);
    if (result) this.session.note(result);
    else this.session.marks += marksOf(line) ?? "";
  }

  end(): void {
    const { emit, stop, shortfall } = this;
    const summary = this.summary ?? this.doubtful;
    this.session.report(summary, emit);
    if (this.crash.length > 0) emit({ type: "error", problem: { message: this.crash.join("\n") } });
    if (shortfall) emit({ type: "error", problem: { message: shortfall } });
    if (stop?.includes("stopping after"))
      emit({ type: "note", note: `pytest was ${stop}, so some tests did not run.` });
    else if (stop && !(/during collection/.test(stop) && this.session.hasFailures)) {
      emit({ type: "error", problem: { message: `pytest stopped before its last test: ${stop}` } });
    }
    // With -qq there is no summary, and the progress is all that shows the run whole.
    const isQuietlyWhole = !this.hasHeader && this.isWhole && this.session.marks !== "";
    if (summary || isQuietlyWhole || this.crash.length > 0) emit({ type: "end" });
  }
}
