import type { LineReader, LogFormat } from "../../model/format.ts";
import { type Attempt, type Emit, type Problem, type RunEvent, SUITE_SEPARATOR } from "../../model/run.ts";
import { count } from "../../model/text.ts";
import { fieldsOf, problemOf } from "./tap-diagnostics.ts";

const VERSION = /^TAP version \d+\s*$/;
const PLAN = /^1\.\.(\d+)(?:\s*$|\s+#)/;
const POINT = /^(not )?ok(?: +(\d+))?(?: +(?:- )?(.*))?$/s;
const DIRECTIVE = /(?:^|\s)# ?(?:(skip|todo)|time=)/i;
const SURE = /^(?:TAP version \d+\s*$|1\.\.\d+(?:\s*$|\s+#)|ok 1(?: |$)|not ok \d|# Subtest\b)/;
const SUBTEST_INDENT = 4;
const MAX_DEPTH = 200;
const MAX_KEPT_LINES = 2000;

/** The top of the stream, or one test's subtests. */
interface Level {
  planned?: number;
  seen: number;
  attempts: Attempt[];
}

/** A test point, whose diagnostics may still follow. */
interface Point {
  depth: number;
  name: string;
  failed: boolean;
  skipped: boolean;
  yaml: string[];
  before: string[];
  after: string[];
}

class Tap implements LineReader {
  private readonly emit: Emit;
  private readonly levels: Level[] = [];
  private point?: Point;
  /** Test points that stand before their subtests, which follow in braces. */
  private readonly braced: string[] = [];
  private yamlIndent?: number;
  private comments: string[] = [];
  private endsWithPlan = false;
  private hasFault = false;
  private bailedOut = false;
  private framework = "tap";
  private earlier: readonly string[];

  constructor(emit: Emit, earlier: readonly string[]) {
    this.emit = emit;
    this.earlier = earlier;
    emit({ type: "start", framework: "tap" });
  }

  line(text: string): boolean {
    const earlier = this.earlier;
    this.earlier = [];
    // Test points need no numbers, and then only the closing plan shows that they were TAP.
    if (!VERSION.test(text)) for (const line of earlier) if (POINT.test(line.trim())) this.take(line);
    if (this.inYaml(text)) return true;
    if (this.isPast(text)) return false;
    this.take(text);
    return true;
  }

  end(): void {
    this.settle();
    const top = this.close(0);
    for (const attempt of top.attempts) this.emit({ type: "attempt", attempt });
    if (top.planned !== undefined || this.bailedOut) this.emit({ type: "end", framework: this.framework });
  }

  private isPast(text: string): boolean {
    const { planned, seen = 0 } = this.levels[0] ?? {};
    if (this.bailedOut) return true;
    if (VERSION.test(text)) return this.levels.length > 0;
    if (planned === undefined) return false;
    if (PLAN.test(text) || (this.endsWithPlan && /^# Subtest|^(?:not )?ok\b/.test(text))) return true;
    return (this.endsWithPlan || seen >= planned) && !/^(?:\s|$|#|(?:not )?ok\b|Bail out!)/.test(text);
  }

  private inYaml(text: string): boolean {
    const indent = text.search(/\S/);
    if (this.yamlIndent === undefined) {
      if (this.point && indent > 0 && text.trim() === "---") this.yamlIndent = indent;
      return this.yamlIndent !== undefined;
    }
    const isOutside = indent >= 0 && indent < this.yamlIndent;
    if (isOutside || (indent === this.yamlIndent && text.trim() === "...")) this.yamlIndent = undefined;
    else if (this.point && this.point.yaml.length < MAX_KEPT_LINES) this.point.yaml.push(text);
    return !isOutside;
  }

  private take(text: string): void {
    const line = text.trim();
    const depth = text.search(/\S/) / SUBTEST_INDENT;
    const planned = PLAN.exec(line)?.[1];
    if (line.startsWith("#")) this.comment(line.replace(/^# ?/, ""));
    else if (/^Bail out!/i.test(line)) this.bailOut(line);
    else if (depth > 0 && this.point?.failed && !POINT.test(line) && planned === undefined && line !== "}")
      this.comment(text);
    else if (!Number.isInteger(depth) || depth > MAX_DEPTH) return;
    else if (line === "}" && this.braced.length > 0) this.testPoint(depth, this.braced.pop() ?? "");
    else if (POINT.test(line) && line.endsWith(" {") && line.includes("# time=")) this.braced.push(line.slice(0, -2));
    else if (POINT.test(line)) this.testPoint(depth, line);
    else if (planned !== undefined) this.plan(depth, Number(planned));
  }

  private comment(text: string): void {
    if (/^duration_ms \d/.test(text)) this.framework = "node-test";
    if (/^(?:fail|cancelled) +[1-9]/.test(text) && this.endsWithPlan) this.checkSummary(text);
    if (text.startsWith("Subtest")) this.settle();
    else if (this.point?.yaml.length === 0 && this.point.after.length < MAX_KEPT_LINES) this.point.after.push(text);
    else if (this.comments.length < MAX_KEPT_LINES) this.comments.push(text);
  }

  private checkSummary(text: string): void {
    if (this.hasFault || this.level(0).attempts.some(({ outcome }) => outcome !== "passed")) return;
    this.fault({ message: `The summary says "${text}", and no test point failed.` });
  }

  private bailOut(message: string): void {
    this.fault({ message });
    this.bailedOut = true;
  }

  private plan(depth: number, planned: number): void {
    this.settle();
    const level = this.level(depth);
    level.planned = planned;
    if (depth === 0) this.endsWithPlan = level.seen > 0;
  }

  private testPoint(depth: number, line: string): void {
    this.settle();
    const [, not, number, rest = ""] = POINT.exec(line) ?? [];
    const directive = DIRECTIVE.exec(rest);
    const title = rest
      .slice(0, directive?.index)
      .trim()
      .replace(/\\([\\#])/g, "$1");
    const seen = ++this.level(depth).seen;
    const name = title === "" || title === "-" ? `test ${number ?? seen}` : title;
    const [failed, skipped] = [not !== undefined, directive?.[1] !== undefined];
    this.point = { depth, name, failed, skipped, yaml: [], before: this.comments, after: [] };
    this.comments = [];
  }

  /** Counts the last test point, now that its diagnostics are known. */
  private settle(): void {
    if (!this.point) return;
    const { depth, name, failed, skipped, yaml, before, after } = this.point;
    this.point = undefined;
    const inner = this.close(depth + 1).attempts;
    const { attempts } = this.level(depth);
    for (const attempt of inner) {
      const suite = attempt.suite ? `${name}${SUITE_SEPARATOR}${attempt.suite}` : name;
      attempts.push({
        ...attempt,
        suite,
        outcome: skipped && attempt.outcome === "failed" ? "skipped" : attempt.outcome,
      });
    }
    const fields = fieldsOf(yaml);
    const isSuite = fields.get("type") === "'suite'";
    if (!failed || skipped) {
      if (inner.length === 0 && !isSuite) attempts.push({ suite: "", name, outcome: skipped ? "skipped" : "passed" });
      return;
    }
    const kind = fields.get("failureType") ?? "subtestsFailed";
    const isExplained =
      inner.some(({ outcome }) => outcome === "failed") || (this.hasFault && fields.has("failureType"));
    if (kind.includes("subtestsFailed") && isExplained) return;
    const problem = problemOf(fields, after);
    // node --test shows a file whose process failed as a test, after what it printed.
    if (fields.has("exitCode")) this.fault({ message: before.join("\n") || problem.message, file: name });
    else if (isSuite) this.fault(problem);
    else
      attempts.push({ suite: "", name, outcome: "failed", problem: { ...problem, message: problem.message || name } });
  }

  private level(depth: number): Level {
    for (let at = this.levels.length; at <= depth; at++) this.levels.push({ seen: 0, attempts: [] });
    return this.levels[depth] as Level;
  }

  /** Ends the levels from `depth` down, checks their plans, and gives their tests together. */
  private close(depth: number): Level {
    const closed = this.levels.splice(depth);
    for (const { planned, seen } of closed) {
      if (planned === undefined || planned === seen || this.bailedOut) continue;
      this.fault({ message: `The TAP plan is for ${count(planned, "test")}, but ${seen} reported.` });
    }
    return { seen: 0, ...closed[0], attempts: closed.flatMap(({ attempts }) => attempts) };
  }

  private fault(problem: Problem): void {
    this.hasFault = true;
    this.emit({ type: "error", problem });
  }
}

/** The Test Anything Protocol, versions 12 to 14. */
export const tap: LogFormat<RunEvent> = {
  id: "tap",
  cues: [SURE],
  recognise: (line) => (SURE.test(line) ? "sure" : undefined),
  open: (emit, earlier) => new Tap(emit, earlier),
};
