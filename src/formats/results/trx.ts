import type { Format } from "../../model/format.ts";
import type { Attempt, Emit, RunEvent } from "../../model/run.ts";
import { CUT_SHORT, readXml, rootOf, type Tag, type XmlHandler } from "../xml.ts";

const PASSED = /^(?:Passed|PassedButRunAborted|Completed|Warning)$/i;
const SKIPPED = /^(?:NotExecuted|Inconclusive|Pending|Skipped)$/i;
const RESULT = /^(?:Unit|Web|Load|Manual|Generic)?TestResult(?:Aggregation)?$/;

/** What Visual Studio and `dotnet test` write. */
export const trx: Format<RunEvent> = {
  id: "trx",
  sniff: (head) => rootOf(head) === "TestRun",
  open: async (emit) => readXml(new TrxReader(emit)),
};

interface Result {
  attempt: Attempt;
  testId: string;
  text: string;
  inner: "none" | "sound" | "failed";
}

class TrxReader implements XmlHandler {
  private readonly emit: Emit;
  private readonly opened: Result[] = [];
  /** Held to the end, since their classes are defined after them. */
  private readonly results: Result[] = [];
  private readonly classes = new Map<string, string>();
  private readonly runErrors: string[] = [];
  private definedId = "";
  private inRunError = false;
  private runOutcome = "";

  constructor(emit: Emit) {
    this.emit = emit;
  }

  open(tag: Tag, parent: string | undefined): boolean {
    const { name } = tag;
    if (RESULT.test(name)) this.opened.push(resultOf(tag));
    else if (name === "UnitTest") this.definedId = tag.get("id") ?? "";
    else if (name === "TestMethod") this.classes.set(this.definedId, tag.get("className")?.split(", ")[0] ?? "");
    else if (name === "RunInfo") this.inRunError = tag.get("outcome") === "Error";
    else if (name === "ResultSummary") this.runOutcome = tag.get("outcome") ?? "";
    if (parent === "RunInfo") return this.inRunError;
    return parent === "ErrorInfo" && this.opened.at(-1)?.attempt.outcome === "failed";
  }

  close(name: string, text: string): void {
    const result = this.opened.at(-1);
    if (result && RESULT.test(name)) this.closeResult(result);
    else if (result && text) result.text += `${text}\n`;
    // xUnit logs each failed test as an error of the run too.
    else if (text && !/\[FAIL\]\s*$/.test(text)) this.runErrors.push(text);
  }

  end(fault: string | undefined): void {
    this.emit({ type: "start", framework: "trx" });
    for (const { attempt, testId, text } of this.results) {
      const suite = this.classes.get(testId) ?? "";
      const name = attempt.name.startsWith(`${suite}.`) ? attempt.name.slice(suite.length + 1) : attempt.name;
      const problem = attempt.outcome === "failed" ? { message: text } : undefined;
      this.emit({ type: "attempt", attempt: { ...attempt, suite, name, problem } });
    }
    for (const message of this.errors(fault)) this.emit({ type: "error", problem: { message } });
    if (fault !== CUT_SHORT) this.emit({ type: "end" });
  }

  private errors(fault: string | undefined): string[] {
    if (fault && fault !== CUT_SHORT) return [`The TRX report ${fault}, so results may be missing.`];
    const hasFailure = this.results.some(({ attempt }) => attempt.outcome === "failed");
    const isRed = /^(?:Aborted|Timeout|Error)$/.test(this.runOutcome) || (this.runOutcome === "Failed" && !hasFailure);
    if (isRed && this.runErrors.length === 0) return [`The report gives the run's outcome as ${this.runOutcome}.`];
    if (isRed) return this.runErrors;
    const others = this.runErrors.filter((text) => !text.startsWith("Exit code indicates failure"));
    return this.runOutcome === "Failed" ? others : [];
  }

  /** A data-driven test holds a result for each row, and counts only where it failed by itself. */
  private closeResult(result: Result): void {
    this.opened.pop();
    const parent = this.opened.at(-1);
    const hasFailed = result.attempt.outcome === "failed";
    if (parent && parent.inner !== "failed") parent.inner = hasFailed ? "failed" : "sound";
    if (result.inner === "none" || (hasFailed && result.inner === "sound")) this.results.push(result);
  }
}

function resultOf(tag: Tag): Result {
  const given = tag.get("outcome") ?? "";
  const outcome = PASSED.test(given) ? "passed" : SKIPPED.test(given) ? "skipped" : "failed";
  const clock = tag.get("duration")?.replace(",", ".").split(":");
  const seconds = clock?.reduce((sum, part) => sum * 60 + Number(part), 0) ?? Number.NaN;
  const durationMs = seconds >= 0 ? Math.round(seconds * 1000) : undefined;
  const attempt: Attempt = { suite: "", name: tag.get("testName") ?? "", outcome, durationMs };
  return { attempt, testId: tag.get("testId") ?? "", text: "", inner: "none" };
}
