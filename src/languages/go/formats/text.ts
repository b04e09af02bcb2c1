import type { LineReader, LogFormat } from "../../../model/format.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";
import { PackageRun } from "./package-run.ts";
import { Session } from "./session.ts";

/** A terminal turns the tabs into spaces. */
export const PACKAGE_END =
  /^(ok(?=\s\s|\t)|FAIL|\?)\s+(\S+)\s+(?:\d+\.\d+s(?:\s|$)|\(cached\)|\[(?:(?:build|setup) failed|no test files)\])/;
/** What a shell and the go command print between two runs. */
export const BETWEEN_RUNS = /^$|^[$+] |^go: (?:downloading|warning)/;
const MARKER = /=== (RUN|PAUSE|CONT|NAME) +(\S*)$/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \((\d+\.\d+)(?:s| seconds)\)$|^--- (FAIL): (Benchmark\S*)$/;
const UNTESTED = /^\s+\S+\s+coverage: 0\.0% of statements$/;
/** The first line of a package's output, where the log ends before that line or that build does. */
const BEGUN = /^(?:--- FAIL|FAIL\t|=== RUN|# \S+\/\S+(?: \[\S+\])?$)/;
const OUTCOMES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;
const LEAD_IN = 20;

export const goText: LogFormat<RunEvent> = {
  id: "go-test",
  cues: [/\.go:\d/, /^=== RUN /, /^\s*--- /, PACKAGE_END],
  recognise(line, previous = "") {
    const isBuildError = /^# \S+(?: \[\S+\])?$/.test(previous) && /^\S+\.go:\d+:\d+: /.test(line);
    const isTest = /^=== RUN +\S/.test(line) || (line.trimStart().startsWith("--- ") && RESULT.test(line));
    return isBuildError || isTest || PACKAGE_END.test(line) ? "sure" : undefined;
  },
  open: (emit, earlier) => new TextReader(emit, earlier),
};

/** What `go test` prints, with or without -v. A package is named only by its last line. */
class TextReader implements LineReader {
  private readonly session: Session;
  private run = new PackageRun();
  private speaker?: string;
  private isVerbose = false;
  private earlier?: readonly string[];
  private isBuilding = false;
  private hasBegun = false;
  /** A package has failed, and the FAIL that closes the whole run is still to come. */
  private isClosing = false;
  /** A package's end amid a test: a crash, unless that test goes on to finish. */
  private doubted?: string;

  constructor(emit: Emit, earlier: readonly string[]) {
    this.session = new Session(emit);
    this.earlier = earlier;
  }

  line(text: string): boolean {
    if (this.earlier) this.readLeadIn(this.earlier, text);
    // What a test prints may lack its line end.
    const [, marker, marked = ""] = MARKER.exec(text.slice(-2000)) ?? [];
    const result = RESULT.exec(text.slice(-2000));
    const [, word, name = "", seconds] = result?.[4] ? ["", result[4], result[5]] : (result ?? []);
    const parent = marked.split("/")[0] ?? "";
    if (this.run.isRunning(name) || this.run.isRunning(parent)) this.doubted = undefined;
    else if (this.doubted && (marker || text === "FAIL" || PACKAGE_END.test(text))) this.close(this.doubted);

    if (marker) this.mark(marker, marked);
    else if (word && (!this.isVerbose || !this.run.isBusy || this.run.isRunning(name) || result?.[4])) {
      this.run.finish(name, OUTCOMES[word as keyof typeof OUTCOMES], seconds ? Number(seconds) : undefined);
      this.speaker = name;
    } else if (!PACKAGE_END.test(text)) return this.other(text);
    else if (!this.run.isBusy || this.run.crash) this.close(text);
    else if (text.startsWith("FAIL")) this.doubted = text;
    return true;
  }

  end(): void {
    if (this.doubted) this.close(this.doubted);
    const isCut = this.hasBegun || this.run.tests.length > 0 || this.run.crash !== undefined;
    if (isCut) this.session.settle("", this.run, "cut");
    this.session.end(!isCut);
  }

  /** Without -v, a crash or a failed link comes before any line that shows the runner. */
  private readLeadIn(earlier: readonly string[], first: string): void {
    this.earlier = undefined;
    if (!first.startsWith("FAIL") && !/^\S+\.go:/.test(first)) return;
    const opens = (line: string): boolean => /^(?:panic: |fatal error: )/.test(line);
    const start = /\]$|^\S+\.go:/.test(first)
      ? earlier.findLastIndex((line) => line.startsWith("# "))
      : earlier.findLastIndex(opens);
    this.isClosing = true;
    for (const line of earlier.slice(start < 0 ? -LEAD_IN : start)) if (line !== "FAIL") this.other(line);
    this.isClosing = true;
  }

  private mark(marker: string, name: string): void {
    this.isVerbose = true;
    this.isBuilding = false;
    if (marker === "RUN") this.run.begin(name);
    this.speaker = marker === "PAUSE" ? undefined : name;
  }

  private other(text: string): boolean {
    const isIdle = this.run.tests.length === 0 && !this.run.crash;
    this.hasBegun = isIdle && (BEGUN.test(text) || (this.hasBegun && text === ""));
    if (isIdle && UNTESTED.test(text)) this.session.summary(text, this.run);
    else if (isIdle && text === "FAIL" && this.run.output.length === 0) this.closeAll();
    else if (isIdle && (this.isBuilding || /^# \S+(?: \[\S+\])?$/.test(text))) {
      this.isBuilding = true;
      this.session.built(text);
    } else if (isIdle && BETWEEN_RUNS.test(text)) this.isClosing &&= !/^[$+] /.test(text);
    else if (isIdle && !this.isClosing && !/^(?:PASS$|panic: )/.test(text)) return false;
    else {
      if (!this.run.isBusy && (text === "PASS" || text === "FAIL")) this.speaker = undefined;
      this.run.print(this.speaker, text);
    }
    return true;
  }

  private close(line: string): void {
    const [, word, name = ""] = PACKAGE_END.exec(line) ?? [];
    const ending = word !== "FAIL" ? "passed" : line.endsWith("failed]") ? "unbuilt" : "failed";
    // In a package's own folder, go test prints the exit status and no closing FAIL.
    const isAlone = (this.run.crash ?? this.run.output).at(-1)?.startsWith("exit status ");
    this.session.summary(line, this.run);
    this.session.settle(name, this.run, ending);
    this.isClosing = (this.isClosing || ending !== "passed") && !isAlone;
    this.run = new PackageRun();
    this.speaker = this.doubted = undefined;
    this.isBuilding = this.isVerbose = this.hasBegun = false;
  }

  private closeAll(): void {
    if (!this.session.hasFailed) this.session.error("go test ended with FAIL, and the text does not show what failed.");
    this.isClosing = this.isBuilding = false;
  }
}
