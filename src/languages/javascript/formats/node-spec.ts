import type { LineReader, LogFormat } from "../../../model/format.ts";
import { type Emit, type RunEvent, testIdOf } from "../../../model/run.ts";
import { amountOf, Block, indentOf, TitleTree } from "./lines.ts";

const RESULT = /^((?: {2})*)([✔✖﹣⚠▶]) (.*)$/;
const TIME = / \(\d+(?:\.\d+)?ms\)(?= # |$)/;
const SURE = /^(?: *[✔✖﹣] .* \(\d+\.\d+ms\)(?: # |$)|ℹ tests \d+$|✖ failing tests:$)/;
const TEST_FILE = /\.[cm]?[jt]sx?$/;
const MAX_PRINTED_LINES = 60;

interface Result {
  titles: string[];
  outcome: "passed" | "failed" | "skipped";
  isParent: boolean;
  /** The heading as printed, by which the closing list of failures repeats it. */
  heading: string;
  text: Block;
  /** What was printed just before it. */
  printed: string[];
  file?: string;
  line?: number;
}

class NodeSpec implements LineReader {
  private readonly emit: Emit;
  private readonly tree = new TitleTree();
  private readonly results: Result[] = [];
  private readonly awaitingRepeat = new Map<string, Result[]>();
  private readonly openParents = new Map<number, string>();
  private detail?: { text: Block; indent: number };
  private printed: string[] = [];
  private place: Pick<Result, "file" | "line"> = {};
  private totals = "";
  private stage: "tests" | "summary" | "repeats" = "tests";

  constructor(emit: Emit, earlier: readonly string[]) {
    this.emit = emit;
    emit({ type: "start", framework: "node-test" });
    for (const line of earlier) if (indentOf(line) >= 0 && !/^ *[✔✖﹣⚠]/.test(line)) this.inTests(line);
  }

  line(text: string): boolean {
    const { detail } = this;
    const indent = indentOf(text);
    if (detail && (indent < 0 || (indent > detail.indent && !RESULT.test(text)))) {
      detail.text.add(text);
      return true;
    }
    this.detail = undefined;
    if (text === "✖ failing tests:") this.stage = "repeats";
    else if (this.stage === "tests") this.inTests(text);
    else return indent < 0 || this.afterTests(text);
    return true;
  }

  end(): void {
    let passes = this.totals.includes(" pass,") ? amountOf(this.totals, "pass") : Number.POSITIVE_INFINITY;
    for (const result of this.results) {
      // An empty suite looks like a test that passed, and only the summary tells.
      const counts = result.outcome !== "passed" || result.isParent || passes-- > 0;
      if (counts) this.report(result);
    }
    if (this.results.length === 0) this.emit({ type: "totals", counts: { passed: amountOf(this.totals, "pass") } });
    if (!this.results.some(({ outcome }) => outcome === "failed")) {
      this.emit({ type: "totals", counts: { failed: amountOf(this.totals, "fail", "cancelled") } });
    }
    if (this.totals.includes(" cancelled,")) this.emit({ type: "end" });
  }

  private inTests(text: string): void {
    const [, amountName, amount] = /^ℹ (tests|pass|fail|cancelled|duration_ms) (\d+)/.exec(text) ?? [];
    const [, spaces = "", mark, rest = ""] = RESULT.exec(text) ?? [];
    if (amountName) {
      this.totals = `${amountName === "tests" ? "" : this.totals}${amount} ${amountName},`;
      if (amountName === "duration_ms") this.stage = "summary";
    } else if (mark === "▶" && !TIME.test(rest)) {
      this.tree.enter(spaces.length, rest);
      this.openParents.set(spaces.length, rest);
    } else if (mark && (mark !== "✔" || TIME.test(rest))) {
      this.totals = "";
      this.result(spaces.length, mark, rest);
    } else {
      this.printed = [...this.printed.slice(-MAX_PRINTED_LINES), text];
    }
  }

  private result(indent: number, mark: string, heading: string): void {
    const [name = "", directive] = heading.split(TIME);
    const isParent = this.openParents.get(indent) === name;
    this.openParents.delete(indent);
    const skipped = mark === "﹣" || mark === "⚠" || Boolean(directive);
    const outcome = skipped ? "skipped" : mark === "✖" ? "failed" : "passed";
    const titles = [...this.tree.above(indent), name];
    const result: Result = { titles, outcome, isParent, heading, text: new Block(), printed: this.printed };
    this.printed = [];
    this.results.push(result);
    if (mark === "✔" || mark === "﹣") return;
    // What follows a parent may be the next file's output, so its own cause is taken from the closing list.
    this.detail = { text: isParent ? new Block() : result.text, indent };
    const waiting = this.awaitingRepeat.get(heading) ?? [];
    waiting.push(result);
    this.awaitingRepeat.set(heading, waiting);
  }

  /** Newer versions give a failure's cause only in the closing list. */
  private afterTests(text: string): boolean {
    const [, file, line] = /^test at (.+):(\d+):\d+$/.exec(text) ?? [];
    const [, percent] = /^ℹ all files +\| +([\d.]+)/.exec(text) ?? [];
    const heading = this.stage === "repeats" ? /^[✖⚠] (.*)/.exec(text)?.[1] : undefined;
    if (percent) this.emit({ type: "coverage", percent: Number(percent) });
    if (file) this.place = { file, line: Number(line) };
    if (heading === undefined) return file !== undefined || /^ℹ (?!tests \d)/.test(text);
    if (!this.awaitingRepeat.get(heading)?.length) this.result(0, text.charAt(0), heading);
    const result = this.awaitingRepeat.get(heading)?.shift();
    if (result) this.detail = { text: Object.assign(result, this.place, { text: new Block() }).text, indent: 0 };
    return true;
  }

  private report({ titles, outcome, isParent, text, printed, file, line }: Result): void {
    const message = String(text);
    const id = testIdOf(titles);
    const failsItself = message.trim() !== "" && !/^\s*'\d+ subtests? failed'/.test(message) && outcome !== "skipped";
    if (outcome === "failed" && titles.length === 1 && TEST_FILE.test(id.name) && /^\s*(?:'test |$)/.test(message)) {
      const cause = message.includes("'test failed'") ? printed.join("\n") : "";
      this.emit({ type: "error", problem: { message: cause || message, file: id.name } });
    } else if (isParent && failsItself && message.includes("SuiteContext")) {
      this.emit({ type: "error", problem: { message, file, line } });
    } else if (!isParent) {
      this.emit({ type: "attempt", attempt: { ...id, outcome, testFile: file, problem: { message, line } } });
    } else if (failsItself || (outcome === "failed" && !this.hasFailedLeaf())) {
      this.emit({ type: "attempt", attempt: { ...id, outcome: "failed", testFile: file, problem: { message, line } } });
    }
  }

  private hasFailedLeaf(): boolean {
    return this.results.some(({ outcome, isParent }) => outcome === "failed" && !isParent);
  }
}

/** The `spec` reporter of `node --test`. */
export const nodeSpec: LogFormat<RunEvent> = {
  id: "node-spec",
  cues: [SURE],
  recognise: (line) => (SURE.test(line) ? "sure" : undefined),
  open: (emit, earlier) => new NodeSpec(emit, earlier),
};
