import type { LineReader, LogFormat } from "../../../model/format.ts";
import type { Emit, RunEvent } from "../../../model/run.ts";
import { PLACED } from "../failure.ts";
import { PackageRun } from "./package-run.ts";
import { type Knowledge, Session } from "./session.ts";
import { BETWEEN_RUNS, PACKAGE_END } from "./text.ts";

export interface TestEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
  FailedBuild?: string;
}

const OUTCOMES = new Map(Object.entries({ pass: "passed", fail: "failed", skip: "skipped" } as const));
export const MARKER = /^\s*(?:=== (?:RUN|PAUSE|CONT|NAME|ATTR) |--- (?:PASS|FAIL|SKIP|BENCH): )/;
const EVENT = /^\s*\{ ?"(?:Time|Action|ImportPath)":/;

export const goJson: LogFormat<RunEvent> = {
  id: "go-test-json",
  cues: [EVENT],
  recognise: (line) => (EVENT.test(line) && line.includes('"Action":') ? "sure" : undefined),
  open: (emit) => new JsonReader(emit),
};

export function eventOf(line: string): TestEvent | undefined {
  try {
    const event = EVENT.test(line) ? JSON.parse(line) : {};
    const texts = [event.Action, event.Package ?? "", event.Test ?? "", event.Output ?? ""];
    return texts.every((text) => typeof text === "string") ? event : undefined;
  } catch {
    return undefined;
  }
}

/** The events of `go test -json`, whose packages interleave. Before Go 1.24, builds speak plain text among them. */
export class JsonReader implements LineReader {
  private readonly emit: Emit;
  private readonly session: Session;
  private readonly runs = new Map<string, PackageRun>();
  private readonly unbuilt = new Set<string>();
  private readonly partLines = new Map<PackageRun, string>();
  private hasEnded = false;
  private isDamaged = false;

  constructor(emit: Emit, known?: Knowledge) {
    this.emit = emit;
    this.session = new Session(emit, known);
  }

  line(text: string): boolean {
    const event = eventOf(text);
    if (event) this.take(event);
    else if (text.startsWith("{") && (text.length < 12 || EVENT.test(text) || /"Action"/.test(text)))
      this.isDamaged = true;
    else if (/^FAIL\s+\S+ \[/.test(text)) this.close(text.split(/\s+/)[1] ?? "", "unbuilt");
    else if (/^(?:# |\t)/.test(text) || PLACED.test(text)) this.session.built(text);
    else return this.runs.size > 0 || BETWEEN_RUNS.test(text);
    return true;
  }

  end(): void {
    for (const [name, run] of this.runs) this.session.settle(name, run, "cut");
    if (this.isDamaged && this.runs.size === 0) this.session.error("A line of the report is damaged or cut short.");
    this.session.end(this.hasEnded && this.runs.size === 0);
  }

  private take({ Action: action, Package: name = "", Test: test, Output: output, ...event }: TestEvent): void {
    if (action === "build-output") this.session.built(output?.trimEnd() ?? "");
    if (action === "build-fail") this.hasEnded = false;
    if (action.startsWith("build-")) return;
    const outcome = OUTCOMES.get(action);
    const abandoned = action === "start" && this.runs.has(name);
    if (abandoned) this.close(name, "failed");
    const run = this.runs.get(name) ?? new PackageRun();
    this.runs.set(name, run);
    if (output !== undefined) this.print(name, run, test, output);
    else if (test && action === "run") run.begin(test);
    else if (test && outcome) run.finish(test, outcome, Number(event.Elapsed) || 0);
    else if (outcome === "failed") this.close(name, event.FailedBuild || this.unbuilt.has(name) ? "unbuilt" : "failed");
    else if (outcome) this.close(name, "passed");
  }

  /** A long line comes in several events. */
  private print(name: string, run: PackageRun, test: string | undefined, output: string): void {
    const lines = ((this.partLines.get(run) ?? "") + output).split("\n");
    const rest = lines.pop() ?? "";
    const goesOn = output.length > 500 && rest.length < 100_000;
    this.partLines.set(run, goesOn ? rest : "");
    for (const line of [...lines, ...(rest && !goesOn ? [rest] : [])].map((one) => one.trimEnd())) {
      const ending = test ? null : PACKAGE_END.exec(line);
      if (ending) this.session.summary(line, run);
      else if (!MARKER.test(line)) run.print(test, line);
      if (ending && line.endsWith(" failed]")) this.unbuilt.add(name);
    }
  }

  private close(name: string, ending: "passed" | "failed" | "unbuilt"): void {
    const run = this.runs.get(name) ?? new PackageRun();
    if (ending === "passed" && run.isBusy) this.emit({ type: "note", note: `Some tests of ${name} have no result.` });
    this.session.settle(name, run, ending);
    this.partLines.delete(run);
    this.runs.delete(name);
    this.unbuilt.delete(name);
    this.hasEnded = true;
  }
}
