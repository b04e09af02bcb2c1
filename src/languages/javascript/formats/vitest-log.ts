import type { LineReader, LogFormat } from "../../../model/format.ts";
import { type Emit, type RunEvent, type TestId, testIdOf } from "../../../model/run.ts";
import { amountOf, Block } from "./lines.ts";

const BANNER = /^ ?(?:RUN|DEV) +v\d+\.\d+\.\d+/;
const FILE_LINE = /^ [✓❯↓] .{1,500} \(\d+ tests?[ )]/;
const SECTION = /^⎯+ ((?:Failed|Unhandled|Uncaught|Startup|Source|Type|Collect|Unknown) [A-Za-z ]+?)(?: \d+)? ⎯/;
const FILES = /^ ?Test Files {2}\S/;
const LISTED = /^ +([✓↓□]) (.*)$/;
const DETAILS = / (?:\d+(?:\.\d+)?m?s|\((?:retry|repeat) x\d+\)|\d+ MB heap used)(?= |$)/g;

class VitestLog implements LineReader {
  private readonly emit: Emit;
  private section = "";
  /** Tests that fail with the same error share it, under one heading each. */
  private headings: string[] = [];
  private text?: Block;
  private readonly reported = new Set<string>();
  private faults = 0;
  private flaky = 0;
  private hasLines = false;
  private inTestOutput = false;
  private summary: Record<string, string> = {};
  private isOver = false;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: "vitest" });
  }

  line(text: string): boolean {
    if (/^std(?:out|err) \| /.test(text) || text.trim() === "") this.inTestOutput = text.trim() !== "";
    if (this.isOver || (this.hasLines && !this.inTestOutput && !this.text && BANNER.test(text))) return false;
    this.hasLines = true;
    if (this.inTestOutput) return true;
    const [, label, figures = ""] = /^ *(Test Files|Tests|Errors|Duration) {2}(\S.*)/.exec(text) ?? [];
    const failed = this.section.startsWith("Failed") ? /^ ?FAIL {2}(.*)/.exec(text)?.[1] : undefined;
    if (text.startsWith("⎯")) this.rule(text);
    else if (failed) this.heading(failed.trim());
    else if (this.text) this.text.add(text);
    else if (label) this.total(label, figures);
    else if (text.startsWith("No test files found")) this.isOver = true;
    else this.listed(text);
    return true;
  }

  end(): void {
    this.flush();
    const { Tests: tests, "Test Files": files = "", Errors: errors = "" } = this.summary;
    if (this.isOver || this.section === "Startup Error" || tests) this.emit({ type: "end" });
    if (tests === undefined) return;
    const [passed, failed] = [amountOf(tests, "passed"), amountOf(tests, "failed")];
    const skipped = amountOf(tests, "skipped", "todo", "expected");
    const total = /\((\d+)\)/.exec(tests)?.[1];
    this.emit({ type: "totals", counts: { passed, failed, skipped, flaky: this.flaky } });
    const isShort = total === undefined ? !tests.startsWith("no tests") : passed + failed + skipped < Number(total);
    const isBroken = amountOf(files, "failed") + amountOf(errors, "error", "errors") > 0;
    if ((isShort || isBroken) && failed + this.faults === 0) {
      const message = `The run did not succeed, and the log does not show why. Test Files ${files}; Tests ${tests}`;
      this.emit({ type: "error", problem: { message } });
    }
  }

  private total(label: string, figures: string): void {
    if (label === "Test Files") this.summary = {};
    else if (!this.summary["Test Files"]) return;
    this.summary[label] = figures;
    this.isOver = label === "Duration";
  }

  private listed(text: string): void {
    const [, mark, rest = ""] = LISTED.exec(text) ?? [];
    // A summary that more results follow was a test's own output.
    if (mark || FILE_LINE.test(text)) this.summary = {};
    if (mark === "✓" && rest.includes(" (retry x")) this.flaky++;
    if (!mark || !rest.includes(" > ") || text.startsWith("  ")) return;
    this.emit({
      type: "attempt",
      attempt: { ...identify(rest.replace(DETAILS, "")), outcome: mark === "✓" ? "passed" : "skipped" },
    });
  }

  private rule(text: string): void {
    this.flush();
    const section = SECTION.exec(text)?.[1];
    this.section = section ?? this.section;
    if (section && !/^Failed| Errors$/.test(section)) this.text = new Block();
  }

  private heading(heading: string): void {
    if (String(this.text ?? "").trim() !== "") this.flush();
    this.headings.push(heading);
    this.text = new Block();
  }

  private flush(): void {
    const message = String(this.text ?? "").split("\nThis error originated in")[0] ?? "";
    if (this.text && this.headings.length === 0) this.fault(message);
    for (const heading of this.headings.filter((one) => !this.reported.has(one))) {
      this.reported.add(heading);
      const test = identify(heading.replace(/ \[ .* \]$/, ""));
      if (this.section === "Failed Suites") this.fault(message, test.testFile);
      else this.emit({ type: "attempt", attempt: { ...test, outcome: "failed", problem: { message } } });
    }
    this.headings = [];
    this.text = undefined;
  }

  private fault(message: string, file?: string): void {
    this.faults++;
    this.emit({ type: "error", problem: { message, file } });
  }
}

/** `|project| file > suite > name`. In colour the project stands between spaces. */
function identify(heading: string): TestId & { testFile: string } {
  const [first = "", ...titles] = heading.split(" > ");
  const [, piped, spaced, file = ""] = /^(?:\|([^|]+)\| | ?(\S+) {2})?(.*)$/s.exec(first) ?? [];
  return { ...testIdOf(titles), project: piped ?? spaced, testFile: file.replace(/:\d+(?::\d+)?$/, "") };
}

export const vitestLog: LogFormat<RunEvent> = {
  id: "vitest-log",
  cues: [BANNER, FILE_LINE, SECTION, FILES],
  recognise: (line) => ([BANNER, FILE_LINE, SECTION, FILES].some((one) => one.test(line)) ? "sure" : undefined),
  open: (emit) => new VitestLog(emit),
};
