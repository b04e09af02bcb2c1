import type { LineReader, LogFormat } from "../../../model/format.ts";
import { type Attempt, type Emit, failedTries, type RunEvent, type Try, testIdOf } from "../../../model/run.ts";
import { Block, indentOf } from "./lines.ts";

const RUNNING = /^Running (\d+) tests? using \d+ workers?/;
/** `[project] › file:line:column › suite › title` */
const TEST = /^(?:\[(.{1,200}?)\] › )?([^›]{1,500}):(\d+):\d+ › (.*)$/;
const LISTED = /^ {2}(✓|✘|-|ok|x) +(?:\d+ )?(.* › .*)$/;
const HEADING = /^ {2}\d+\) (.* › .*)$/;
const TOTAL = /^ {2}(\d+) (failed|interrupted|flaky|skipped|did not run|passed)(?: \([\d.]+(?:ms|[smhd])\))?$/;
const RUN_ERRORS = /^ {2}\d+ errors? w(?:as|ere) not a part of any test/;
const SHARD = /, shard (\d+) of (\d+)$/;
const TRACE = /^ {4}attachment #\d+: trace \(application\/zip\)/;
const RETRY = /^ {4}Retry #\d/;
const TOOK = / \(([\d.]+)(ms|[smh])\)$/;
const UNITS_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const NOISE = /^ {4}(?:attachment #\d|Retry #\d|Error Context: )/;

class PlaywrightLog implements LineReader {
  private readonly emit: Emit;
  private planned?: number;
  /** Each test's last mark, by its heading. */
  private readonly marks = new Map<string, string>();
  private readonly details = new Map<string, Block>();
  private detail?: Block;
  /** The traces under each failure's heading, by the first block of its details. */
  private readonly traces = new Map<Block | undefined, string[]>();
  private latestTraces: string[] = [];
  /** The details of the retries under each failure's heading, kept as its traces are. */
  private readonly retries = new Map<Block | undefined, Block[]>();
  private latestRetries: Block[] = [];
  /** How long each try took, from a test's first failure on. */
  private readonly durations = new Map<string, (number | undefined)[]>();
  private isTraceNext = false;
  private totals = new Map<string, number>();
  /** Under which total the summary names each test. */
  private readonly named = new Map<string, string>();
  private kind = "";
  /** What was printed outside any test's failure. */
  private loose = new Block();
  private runErrors?: string;

  constructor(emit: Emit) {
    this.emit = emit;
    emit({ type: "start", framework: "playwright" });
  }

  line(text: string): boolean {
    const [, amount, kind] = TOTAL.exec(text) ?? [];
    const planned = RUNNING.exec(text)?.[1];
    if (planned && (this.planned !== undefined || this.totals.size > 0)) return false;
    if (planned) this.begin(Number(planned), text);
    else if (kind) {
      this.totals.set(kind, Number(amount));
      this.kind = kind;
      this.detail = undefined;
    } else if (RUN_ERRORS.test(text)) this.runErrors = text.trim();
    else if (this.kind && text.startsWith("    ") && TEST.test(text.trim())) this.named.set(keyOf(text), this.kind);
    else if (this.isWhole() && !LISTED.test(text)) return text === "";
    else this.beforeSummary(text);
    return true;
  }

  end(): void {
    const total = (...kinds: string[]): number => kinds.reduce((sum, kind) => sum + (this.totals.get(kind) ?? 0), 0);
    this.dropSteps();
    const keys = new Set([...this.marks.keys(), ...this.details.keys(), ...this.named.keys()]);
    const attempts = [...keys].map((key) => this.attemptOf(key));
    for (const attempt of attempts) this.emit({ type: "attempt", attempt });
    if (this.runErrors) {
      this.emit({ type: "error", problem: { message: String(this.loose).trim() || this.runErrors } });
    }
    if (!this.isWhole()) return;
    // The summary counts an expected failure as a pass.
    const expected = [...keys].filter((key, at) => attempts[at]?.outcome === "skipped" && this.isCrossed(key)).length;
    const passed = total("passed", "flaky") - expected;
    const skipped = total("skipped", "did not run") + expected;
    const failed = total("failed", "interrupted");
    this.emit({ type: "totals", counts: { passed, skipped, failed, flaky: total("flaky") } });
    this.emit({ type: "end" });
  }

  private begin(planned: number, text: string): void {
    this.planned = planned;
    const [, current, total] = SHARD.exec(text) ?? [];
    if (total) this.emit({ type: "shard", shard: { current: Number(current), total: Number(total) } });
  }

  /** The summary adds up to the number that the run began with, which one that a test prints does not. */
  private isWhole(): boolean {
    if (this.totals.size === 0) return false;
    if (this.planned === undefined) return this.totals.has("passed") || this.totals.has("failed");
    return [...this.totals.values()].reduce((sum, amount) => sum + amount) === this.planned;
  }

  private beforeSummary(text: string): void {
    const [, mark, listed] = LISTED.exec(text) ?? [];
    const heading = HEADING.exec(text)?.[1];
    if (this.isTraceNext) this.latestTraces.unshift(text.trim());
    this.isTraceNext = TRACE.test(text);
    if (mark && listed) {
      this.mark(listed, mark);
      this.totals = new Map();
      this.loose = new Block();
      this.kind = "";
    } else if (heading) {
      this.detail = new Block();
      this.details.set(keyOf(heading), this.detail);
      this.latestTraces = [];
      this.traces.set(this.detail, this.latestTraces);
      this.latestRetries = [];
      this.retries.set(this.detail, this.latestRetries);
    } else if (NOISE.test(text)) {
      this.detail = new Block();
      if (RETRY.test(text)) this.latestRetries.push(this.detail);
    } else if (this.detail && (text === "" || indentOf(text) >= 4)) this.detail.add(text);
    else {
      this.detail = undefined;
      if (!/^\[\d+\/\d+\] /.test(text)) this.loose.add(text);
    }
  }

  private mark(listed: string, mark: string): void {
    const [, amount, unit = ""] = TOOK.exec(listed) ?? [];
    const key = keyOf(listed.replace(TOOK, ""));
    this.marks.set(key, mark);
    if (this.isCrossed(key) && !this.durations.has(key)) this.durations.set(key, []);
    if (mark !== "-") this.durations.get(key)?.push(amount ? Number(amount) * (UNITS_MS[unit] as number) : undefined);
  }

  private triesOf(key: string, hasPassed: boolean): Try[] | undefined {
    const first = this.details.get(key);
    const tries = failedTries(first ? [first, ...(this.retries.get(first) ?? [])].map(String) : []);
    if (hasPassed) tries.push({ outcome: "passed" });
    const durations = this.durations.get(key);
    return tries.length > 1 ? tries.map((one, at) => ({ ...one, durationMs: durations?.[at] })) : undefined;
  }

  /** A failure's heading may go on to name the step that failed, which the list of tests does not. */
  private dropSteps(): void {
    for (const headings of [this.named, this.details] as Map<string, unknown>[]) {
      for (const [key, value] of [...headings]) {
        const parts = key.split(" › ").slice(0, 20);
        const starts = parts.map((_, at) => parts.slice(0, at + 1).join(" › "));
        const test = starts.find((start) => this.marks.has(start) || this.named.has(start));
        if (test && headings.delete(key)) headings.set(test, value);
      }
    }
  }

  private isCrossed(key: string): boolean {
    return /^[✘x]$/.test(this.marks.get(key) ?? "");
  }

  private attemptOf(key: string): Attempt {
    const [, project, testFile, line, titles = key] = TEST.exec(key) ?? [];
    const test = { ...testIdOf(titles.split(" › ")), project, testFile };
    const kind = this.named.get(key);
    const isSettled = this.isWhole() && !this.details.has(key);
    if (kind === "flaky") return { ...test, outcome: "passed", retried: true, tries: this.triesOf(key, true) };
    if (kind || this.details.has(key) || (this.isCrossed(key) && !isSettled)) {
      const message = String(this.details.get(key) ?? "");
      const traces = this.traces.get(this.details.get(key));
      const problem = { message, line: Number(line) || undefined };
      const tries = this.triesOf(key, false);
      return { ...test, outcome: "failed", problem, tries, traces: traces?.length ? traces : undefined };
    }
    return { ...test, outcome: this.isCrossed(key) || this.marks.get(key) === "-" ? "skipped" : "passed" };
  }
}

function keyOf(heading: string): string {
  const ruled = heading.indexOf(" ─");
  return (ruled < 0 ? heading : heading.slice(0, ruled)).trim().replace(/ \(retry #\d+\)$/, "");
}

/** The `list`, `line` and `dot` reporters. */
export const playwrightLog: LogFormat<RunEvent> = {
  id: "playwright-log",
  cues: [RUNNING, LISTED, HEADING],
  recognise(line) {
    if (!line.startsWith("  ")) return RUNNING.test(line) ? "sure" : undefined;
    const named = LISTED.exec(line)?.[2] ?? HEADING.exec(line)?.[1];
    if (named) return TEST.test(named) ? "sure" : undefined;
    const kind = TOTAL.exec(line)?.[2];
    return kind === "passed" && line.endsWith(")") ? "hint" : undefined;
  },
  open(emit, earlier) {
    const reader = new PlaywrightLog(emit);
    // A paste may hold the summary alone.
    const from = earlier.findLastIndex((line) => !TOTAL.test(line) && !/^ {4}.* › /.test(line)) + 1;
    for (const line of earlier.slice(from)) reader.line(line);
    return reader;
  },
};
