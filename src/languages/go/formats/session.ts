import { keep } from "../../../model/kept-lines.ts";
import { type Attempt, afterTries, type Emit, type Try } from "../../../model/run.ts";
import { PLACED } from "../failure.ts";
import { FRAMEWORK } from "../naming.ts";
import { isFailed, type PackageRun, type Test } from "./package-run.ts";

/** What the one who started the run knows, and its log does not say. */
export interface Knowledge {
  /** The path of a file that a package's test names without its folder. */
  pathOf?(importPath: string, file: string): string;
  /** Go passes a test that ran only for the sake of subtests which do not exist. */
  wasAskedFor?(name: string): boolean;
}

export type Ending = "passed" | "failed" | "unbuilt" | "cut";

const FRAME = /^(?:PASS|FAIL|exit status \d+|coverage: .*|FAIL\s+\S+\s+[\d.]+s)$/;

/** Turns the packages of one `go test`, and of its reruns, into events. */
export class Session {
  hasFailed = false;
  private readonly emit: Emit;
  private readonly known: Knowledge;
  private readonly percents: number[] = [];
  /** The last attempt of each test of the packages whose latest run failed. A later run retries those. */
  private readonly retriable = new Map<string, Map<string, { key: string; failed: boolean; failures?: Try[] }>>();
  private readonly diagnostics: string[][] = [];
  private attempts = 0;

  constructor(emit: Emit, known: Knowledge = {}) {
    this.emit = emit;
    this.known = known;
    emit({ type: "start", framework: FRAMEWORK });
  }

  error(message: string): void {
    this.hasFailed = true;
    this.emit({ type: "error", problem: { message } });
  }

  /** A line of the compiler's, of vet's, or of the go command's. Each placed one opens a diagnostic. */
  built(line: string): void {
    if (line.startsWith("# ")) this.diagnostics.push([]);
    else if (PLACED.test(line) && !/^\s/.test(line)) this.diagnostics.push([line]);
    else if (this.diagnostics.length === 0) this.diagnostics.push([line]);
    else keep(this.diagnostics.at(-1) ?? [], line);
  }

  /** Reports what the build has said, now that it has failed. What a build says that works is a warning. */
  buildFailed(name: string): void {
    const texts = new Set(this.diagnostics.splice(0).map((lines) => lines.join("\n").trim()));
    for (const text of texts) if (text && !text.endsWith("too many errors")) this.error(text);
    if (!this.hasFailed) this.error(`${name} could not be built.`);
    else this.emit({ type: "note", note: `The tests of ${name} did not run: it could not be built.` });
  }

  /** A package's closing line, for what it says of coverage and of tests that it does not name. */
  summary(line: string, run: PackageRun): void {
    const percent = /coverage: (\d+(?:\.\d+)?)% of statements/.exec(line)?.[1];
    if (percent) this.percents.push(Number(percent));
    const isSilent = line.startsWith("ok") && !run.tests.some(({ outcome }) => outcome);
    if (isSilent && !line.includes("[no tests to run]") && !this.known.pathOf) this.emit({ type: "uncounted" });
  }

  settle(name: string, run: PackageRun, ending: Ending): void {
    if (ending === "unbuilt") {
      this.buildFailed(name);
      return;
    }
    if (ending === "passed") run.survived();
    const isBroken = ending === "failed" && (run.crash !== undefined || run.isBusy);
    const isBlamed = isBroken && blame(run);
    const leaves = run.tests.filter(isCounted).filter((test) => isFailed(test) || this.isAskedFor(test));
    this.record(name, leaves, ending === "failed" && !isBroken);
    if (isBroken) this.emit({ type: "note", note: `${name} crashed, so its later tests did not run.` });
    if (ending === "failed" && !isBlamed && (run.crash || !leaves.some(isFailed))) {
      const said = (run.crash ?? run.output).filter((line) => !/^(?:PASS|FAIL|coverage: .*)$/.test(line));
      const how = run.crash ? "crashed" : "failed, though no test of it did";
      this.error([`${name} ${how}.`, ...this.placed(name, said)].join("\n"));
    }
    if (ending !== "cut") return;
    for (const test of run.tests) if (!test.outcome) this.emit({ type: "enter", what: `${name} ${test.name}`.trim() });
  }

  end(isWhole: boolean): void {
    if (this.diagnostics.some(([first]) => PLACED.test(first ?? ""))) this.buildFailed("a package");
    const [percent, another] = this.percents;
    if (percent !== undefined && another === undefined) this.emit({ type: "coverage", percent });
    if (isWhole) this.emit({ type: "end" });
  }

  private isAskedFor({ name }: Test): boolean {
    return this.known.wasAskedFor?.(name) ?? true;
  }

  /** No rerun hides a crash, since the tests that it cut off were never tried. */
  private record(suite: string, leaves: readonly Test[], mayBeRetried: boolean): void {
    const earlier = this.retriable.get(suite) ?? new Map();
    const next = new Map(earlier);
    for (const { name, outcome = "failed", durationMs, output } of leaves) {
      const before = earlier.get(name);
      if (before?.failed && outcome === "skipped") continue;
      earlier.delete(name);
      const failed = outcome === "failed";
      const attempt: Attempt = { suite, name, outcome, durationMs, retried: before?.failed };
      const said = this.placed(suite, output).filter((line) => !FRAME.test(line));
      if (failed) attempt.problem = { message: said.join("\n") };
      const key = before?.key ?? String(this.attempts++);
      const failures = failed
        ? [...(before?.failures ?? []), { outcome, durationMs, problem: attempt.problem }]
        : undefined;
      if (before || !next.get(name)?.failed) next.set(name, { key, failed, failures });
      this.hasFailed ||= failed;
      this.emit({ type: "attempt", attempt: afterTries(before?.failures, attempt), key });
    }
    const isOwed = [...next.values()].some(({ failed }) => failed);
    if (isOwed && (mayBeRetried || !leaves.some(isFailed))) this.retriable.set(suite, next);
    else this.retriable.delete(suite);
  }

  private placed(importPath: string, lines: readonly string[]): string[] {
    const { pathOf } = this.known;
    const place = (_: string, indent: string, file: string): string => indent + (pathOf?.(importPath, file) ?? file);
    return lines.map((line) => line.replace(/^( +)([^\s/\\:]{1,255}\.go)(?=:\d+:)/, place));
  }
}

/** A leaf, or a parent that failed by itself. */
function isCounted(test: Test): boolean {
  if (!test.outcome) return false;
  return isFailed(test) ? !test.children.some(isFailed) : !test.children.some(({ outcome }) => outcome);
}

/** Gives a crash to the test that recovered it, else to those that it cut off. False where there is none. */
function blame(run: PackageRun): boolean {
  const crash = run.crash ?? ["The test binary exited while this test was running.", ...run.output];
  const isRecovered = crash.some((line) => line.includes("[recovered"));
  const recovered = isRecovered ? run.tests.findLast((test) => isFailed(test) && isCounted(test)) : undefined;
  const unfinished = run.tests.filter(({ name, outcome }) => !outcome && run.isRunning(name));
  const cutOff = unfinished.filter(({ children }) => children.every(({ outcome }) => outcome));
  const isNamed = ({ name }: Test): boolean => crash.some((line) => line.trim().startsWith(`${name} (`));
  const named = cutOff.filter(isNamed);
  const guilty = recovered ? [recovered] : named.length > 0 ? named : cutOff;
  for (const test of unfinished) test.outcome = "failed";
  for (const test of cutOff) if (!guilty.includes(test)) test.output = ["Cut off: another test ended the test binary."];
  for (const test of guilty) test.output = [...test.output.map((line) => line.replace(/^ {4}/, " ")), ...crash];
  return guilty.length > 0;
}
