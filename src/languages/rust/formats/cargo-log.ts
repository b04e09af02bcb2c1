import type { LineReader, LogFormat } from "../../../model/format.ts";
import { keep } from "../../../model/kept-lines.ts";
import type { Attempt, Emit, RunEvent } from "../../../model/run.ts";
import { FRAMEWORK } from "../naming.ts";
import { Binary, SECTION, SUMMARY, TEST_LINE } from "./binary.ts";

const TARGET =
  /^ *(?:Running (?:unittests )?(?:\S.{0,400}\.rs \()?.{0,400}[\\/]([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)?|Doc-tests ([\w-]+))$/;
const CUT_TARGET = /^ +Running (?:unittests\b|(?:tests|benches|examples)[\\/])/;
/** A test that ends its process leaves its line open, and cargo goes on there. */
const GLUED = /^(test \S+ \.\.\..{0,2000}?)( {3,5}(?:Running|Doc-tests) .{1,900})$/;
const PLANNED = /^running (\d+) tests?$/;
const ERROR = /^error(?:\[E\d+\])?: /;
const RERUN = /^error: (?:doctest|test|bench) failed, to rerun pass /;
/** Before 1.65, cargo says so once, after the last binary. */
const LAST_RERUN = /^error: \w+ failed, to rerun pass '/;
const BUILD_FAILED =
  /^error: (?:could not compile `|failed to run custom build command for `|failed to parse manifest)/;
const RECAP = /^error: (?:\d+ targets? failed|aborting due to)/;
const CARGOS_OWN = /^$|^ +(?:Compiling|Finished|Blocking|Download\w+|Updating|Locking) |^all doctests ran in /;
const OPENERS = [TARGET, PLANNED, SUMMARY, SECTION, RERUN, BUILD_FAILED];
const LEAD_IN = 200;

export const cargoLog: LogFormat<RunEvent> = {
  id: FRAMEWORK,
  cues: [/^test /, /^ *--> /, ...OPENERS],
  recognise(line, previous = "") {
    const isVerdict = /^(?:ok|FAILED|ignored)/.test(TEST_LINE.exec(line)?.[2] ?? "");
    const isDiagnostic = ERROR.test(previous) && /^ *--> .*\.rs:\d+:\d+$/.test(line);
    const opens = OPENERS.some((pattern) => pattern.test(line));
    return opens || isVerdict || isDiagnostic ? "sure" : undefined;
  },
  open: (emit, earlier) => new CargoReader(emit, { earlier }),
};

export interface Knowledge {
  /** The lines before the one that showed the runner. */
  earlier?: readonly string[];
  /** Changes a result, or drops it. Given by the one who started the run, who also sees how it exits. */
  review?(attempt: Attempt): Attempt | undefined;
}

/** What `cargo test` prints: the compiler's errors, then each test binary's run. */
export class CargoReader implements LineReader {
  private readonly emit: Emit;
  private readonly known: Knowledge;
  private readonly totals = { passed: 0, failed: 0, skipped: 0 };
  private readonly reported = new Set<string>();
  private binary?: Binary;
  /** The lines of the error that cargo or the compiler is printing. */
  private error?: string[];
  private hasFailedBefore = false;
  private isWarning = false;
  private hasEnded = false;
  private isFirst = true;

  constructor(emit: Emit, known: Knowledge) {
    this.emit = emit;
    this.known = known;
    emit({ type: "start", framework: FRAMEWORK });
  }

  line(text: string): boolean {
    if (this.isFirst) this.readLeadIn(text);
    const { binary } = this;
    const [, open = "", next = ""] = (!binary?.section && GLUED.exec(text)) || [];
    if (TARGET.test(next)) return this.line(open.trimEnd()) && this.line(next);
    if (binary?.section && !RERUN.test(text)) binary.line(text);
    else if (TARGET.test(text)) this.begin(TARGET.exec(text)?.slice(1).join("") ?? "");
    else if (PLANNED.test(text) && (!binary?.hasBegun || this.error)) this.plan(Number(PLANNED.exec(text)?.[1]));
    else if (RERUN.test(text) || (!binary?.hasBegun && ERROR.test(text))) this.openError(text);
    else if (this.error && /^(?:$|\s|\d+ +[|+~-]|\.\.\.|(?:help|note|Caused by):)/.test(text)) keep(this.error, text);
    else return this.other(text);
    return true;
  }

  end(): void {
    this.closeError();
    const { binary } = this;
    // A target with a harness of its own prints what it likes.
    const isCut = binary && (binary.hasBegun || (!this.known.review && !binary.output.some(Boolean)));
    if (binary?.running) this.emit({ type: "enter", what: binary.running });
    this.closeBinary();
    if (!this.known.review) this.emit({ type: "totals", counts: this.totals });
    if (!isCut && (this.hasEnded || binary)) this.emit({ type: "end" });
  }

  private readLeadIn(first: string): void {
    this.isFirst = false;
    const earlier = this.known.earlier?.slice(-LEAD_IN) ?? [];
    const start = earlier.findLastIndex((line) => ERROR.test(line));
    const isBuild = first.includes("--> ") || BUILD_FAILED.test(first);
    if (isBuild && start >= 0) this.error = earlier.slice(start);
  }

  private other(text: string): boolean {
    this.closeError();
    if (!this.binary && [TEST_LINE, SECTION, SUMMARY].some((pattern) => pattern.test(text))) this.begin("");
    if (this.binary) {
      this.binary.line(text);
      if (this.binary.summary) this.closeBinary();
      return true;
    }
    if (CUT_TARGET.test(text)) this.hasEnded = false;
    this.isWarning = text.startsWith("warning") || (this.isWarning && text !== "");
    return this.isWarning || CARGOS_OWN.test(text) || /^(?:For more information|Some errors have)/.test(text);
  }

  private begin(name: string): void {
    this.closeError();
    if (this.binary?.hasBegun) this.abort("Its output ends before its summary.");
    this.binary = new Binary(name);
    this.hasFailedBefore = false;
  }

  private plan(tests: number): void {
    this.closeError();
    if (!this.binary) this.begin("");
    if (this.binary) this.binary.planned = tests;
  }

  private openError(text: string): void {
    this.closeError();
    this.error = [text];
  }

  private closeError(): void {
    const text = this.error?.join("\n").trim();
    this.error = undefined;
    if (text === undefined || (RECAP.test(text) && this.reported.size + this.totals.failed > 0)) return;
    const isRecap = RERUN.test(text)
      ? this.hasFailedBefore || (LAST_RERUN.test(text) && this.totals.failed > 0)
      : text.includes("could not compile") && this.reported.size > 0;
    if (RERUN.test(text) && this.binary) this.abort(text);
    else if (!isRecap) this.report(text);
  }

  private abort(reason: string): void {
    const { binary } = this;
    if (!binary) return;
    const name = `The test binary ${binary.name}`.trim();
    if (binary.blame(reason)) this.emit({ type: "note", note: `${name} aborted, so its later tests did not run.` });
    else
      this.report(
        [`${name} failed before it had reported all its tests.`, ...binary.output.slice(-40), reason].join("\n"),
      );
    this.closeBinary();
  }

  private closeBinary(): void {
    const { binary } = this;
    if (!binary) return;
    const attempts = binary.attempts();
    for (const outcome of ["passed", "failed", "skipped"] as const) {
      const named = attempts.filter((attempt) => attempt.outcome === outcome).length;
      this.totals[outcome] += Math.max(named, binary.summary?.[outcome] ?? 0);
    }
    for (const given of attempts) {
      const attempt = this.known.review ? this.known.review(given) : given;
      if (attempt) this.emit({ type: "attempt", attempt });
    }
    const isNamed = attempts.some(({ outcome }) => outcome === "failed");
    this.hasFailedBefore = isNamed || binary.summary?.isOk === false;
    const isCounted = !this.known.review && binary.summary?.failed;
    if (this.hasFailedBefore && !isNamed && !isCounted) this.report(`${binary.name} failed, and names no test.`.trim());
    this.binary = undefined;
    this.hasEnded = true;
  }

  /** The compiler reports a fault once for the library and once for its tests. */
  private report(message: string): void {
    const key = message.split("\n", 2).join();
    const attempt: Attempt = { suite: "", name: "", outcome: "failed", problem: { message } };
    const problem = this.known.review?.(attempt)?.problem ?? { message };
    if (!this.reported.has(key)) this.emit({ type: "error", problem });
    this.reported.add(key);
    this.hasEnded = true;
  }
}
