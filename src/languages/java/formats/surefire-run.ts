import { type Counts, type Emit, failedTries, type Try } from "../../../model/run.ts";
import { addLine, eventOf, type Failed, isOfClass } from "./build-log.ts";

export const TESTS_RUN =
  /^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: (\d+))?(, Time elapsed.*)?$/;
export const VERDICT = /Time elapsed: [\d.,]+ s(?:ec)? +<<< (?:FAILURE|ERROR)!$/;
const LIST_HEADING = /^(Failures|Errors|Flakes|Failed tests|Tests in error|Flaked tests):(.*)/;

/** What Surefire or Failsafe prints for one module, from its banner to its summary. */
export class SurefireRun {
  hasBegun = false;
  private readonly failures = new Map<string, Failed>();
  /** Every failed try of each of the failures. */
  private readonly tries = new Map<Failed, { lines: string[]; durationMs: number }[]>();
  /** The closing lists, which stand in where the failures' own blocks are not in the text. */
  private readonly listed: Failed[] = [];
  private readonly flakes: string[] = [];
  private readonly classes: Counts = { passed: 0, failed: 0, skipped: 0, flaky: 0 };
  private summary?: Counts;
  /** A line that looks like the summary is one only after `Results:`, since a test may print the like. */
  private isClosing: boolean;
  private list?: string;
  private suite = "";
  private open?: Failed;

  constructor(hasBanner: boolean) {
    this.isClosing = !hasBanner;
  }

  get isWhole(): boolean {
    return this.summary !== undefined;
  }

  get hasFailures(): boolean {
    return this.failures.size + this.listed.length + (this.summary?.failed ?? 0) > 0;
  }

  line(level: string | undefined, text: string): void {
    if (this.summary) return;
    const counted = TESTS_RUN.exec(text);
    const heading = this.isClosing ? LIST_HEADING.exec(text) : null;
    const running = /^Running (\S+)$/.exec(text)?.[1];
    const isVerdict = VERDICT.test(text.slice(-100));
    const closes = /^Results ?:$/.test(text);
    if (counted || running || isVerdict || closes) [this.open, this.hasBegun] = [undefined, true];
    if (counted) this.count(counted);
    else if (running) [this.suite, this.isClosing] = [running, false];
    else if (isVerdict) this.fail(text);
    else if (closes) this.isClosing = true;
    else if (heading) {
      this.list = heading[1];
      this.entry(heading[2] ?? "");
    } else if (this.list) this.entry(text);
    else if (level || (text === "" && /^\s+(?:at |\.\.\. )/.test(this.open?.lines.at(-1) ?? ""))) this.open = undefined;
    else if (this.open) addLine(this.open.lines, text);
  }

  private count([, run, failures, errors, skips, flakes = "0", timed]: RegExpExecArray): void {
    const [failed, skipped] = [Number(failures) + Number(errors), Number(skips)];
    const counts = { passed: Number(run) - failed - skipped, failed, skipped, flaky: Number(flakes) };
    if (timed) add(this.classes, counts);
    else if (this.isClosing) this.summary = counts;
    this.suite = / -+ in (\S+)$/.exec(timed ?? "")?.[1] ?? this.suite;
  }

  /** A rerun prints the same title again. */
  private fail(verdict: string): void {
    const at = verdict.lastIndexOf("Time elapsed");
    const title = verdict.slice(0, at).replace(/ -- $/, "").trim();
    const seconds = /[\d.,]+/
      .exec(verdict.slice(at))?.[0]
      .replace(/,(?=.*\.)/g, "")
      .replace(",", ".");
    const failed = { ...identify(title, this.suite), lines: [] };
    const key = `${failed.suite} ${failed.name}`;
    const first = this.failures.get(key) ?? failed;
    this.open = failed;
    this.failures.set(key, first);
    const tries = this.tries.get(first) ?? [];
    tries.push({ lines: failed.lines, durationMs: Number(seconds) * 1000 });
    this.tries.set(first, tries);
  }

  private triesOf(failed: Failed, hasPassed: boolean): Try[] | undefined {
    const tries = (this.tries.get(failed) ?? []).map(({ lines, durationMs }) => ({
      ...(failedTries([lines.join("\n").trimEnd()])[0] as Try),
      durationMs,
    }));
    const all: Try[] = hasPassed ? [...tries, { outcome: "passed" }] : tries;
    return all.length > 1 ? all : undefined;
  }

  private entry(text: string): void {
    const last = this.listed.at(-1);
    if (/^ +Run \d+: /.test(text)) {
      if (!this.list?.startsWith("Flake") && last?.lines.length === 0)
        last.lines.push(text.replace(/^ +Run \d+: /, ""));
    } else if (this.list?.startsWith("Flake")) this.flakes.push(text.trim());
    else {
      const found = listedFailure(text);
      if (found) this.listed.push(found);
      else if (last && text !== "") addLine(last.lines, text);
    }
  }

  /** Emits the failures, and adds this module's counts to the build's. */
  report(total: Counts, emit: Emit): void {
    const counts = { ...(this.summary ?? this.classes) };
    const flakes = new Set(this.flakes.map((title) => identify(title, "")).map(keyOf));
    for (const failed of this.failures.size > 0 ? this.failures.values() : this.listed) {
      const { suite, name } = failed;
      const isFlake = flakes.has(keyOf(failed));
      const tries = this.triesOf(failed, isFlake);
      if (isFlake) emit({ type: "attempt", attempt: { suite, name, outcome: "passed", retried: true, tries } });
      else emit(eventOf(failed, tries));
      if (isOfClass(failed)) counts.failed = Math.max(0, counts.failed - 1);
    }
    add(total, counts);
  }
}

function keyOf({ suite, name }: Omit<Failed, "lines">): string {
  return `${suite} ${name.replace(/[({].*/, "")}`;
}

function add(total: Counts, counts: Counts): void {
  for (const name of ["passed", "failed", "skipped", "flaky"] as const) total[name] += counts[name];
}

/** By version, a title is `adds(shop.CartTest)`, `adds`, `shop.CartTest.adds(int)[1]`, or for a class its name. */
function identify(title: string, running: string): Omit<Failed, "lines"> {
  const [, method, owner = ""] = /^([^.(]+|\w+\[.*\])\(([\w.$]+)\)$/.exec(title) ?? [];
  if (method && (owner === running || /\.[A-Z]/.test(owner))) return { suite: owner, name: method };
  if (title === running) return { suite: title, name: "" };
  const [, suite, name = ""] = /^((?:[a-z_]\w*\.)*[A-Z][\w$]*)(?:\.(.+))?$/.exec(title) ?? [];
  return suite && (name || suite.includes(".")) ? { suite, name } : { suite: running, name: title };
}

/** `CartTest.adds:14->Helper.check:48 message`, or the old `adds(shop.CartTest): message`. */
function listedFailure(text: string): Failed | undefined {
  const [, title, trail = "", message = ""] =
    /^(?: {2,3}|(?=\S+\.\w))([\w.$>]+(?:\([\w.$, ]*\))?(?:\[\d+\])?)((?::\d+(?:->[\w.$<>]+)?)*)(?::? (.*))?$/.exec(
      text.slice(0, 2000),
    ) ?? [];
  if (!title || !/[.(]/.test(title)) return undefined;
  const test = identify(title.replace(/>[\w$]+/, ""), "");
  const steps = [...`${title}${trail}`.matchAll(/(?:(?:^|>)([A-Z]\w*)[\w$]*\.)?[\w$<>]+:(\d+)/g)];
  const file = steps.findLast(([, owner]) => owner)?.[1];
  const place = file ? [`\tat ${file}.${test.name}(${file}.java:${steps.at(-1)?.[2]})`] : [];
  return { ...test, lines: message || place.length > 0 ? [message.replace(/^» /, ""), ...place] : [] };
}
