// What Maven's and Gradle's logs have in common.
import type { Emit, RunEvent, Try } from "../../../model/run.ts";

const MAX_LINES = 2000;
const MAX_COMPILE_ERRORS = 200;
/** The names under which JUnit reports a class whose set-up failed. */
const NO_TEST = /^(?:initializationError|classMethod|executionError|)$/;
/** Gradle ends a task's line late, so in a log of both its streams the compiler's first line may follow on it. */
const TORN_TASK = /^> Task :[\w:.-]+?(?: [A-Z-]+?)?(?=\/|[A-Za-z]:\\|e: )/;

export interface Failed {
  suite: string;
  name: string;
  lines: string[];
}

export function addLine(lines: string[], line: string): void {
  if (lines.length < MAX_LINES) lines.push(line);
}

export function isOfClass({ name }: Failed): boolean {
  return NO_TEST.test(name);
}

/** A class's own failure is marked, since a report beside the log has it too. */
export function eventOf(failed: Failed, tries?: Try[]): RunEvent & { ofClass?: true } {
  const { suite, name, lines } = failed;
  const problem = { message: lines.join("\n").trimEnd() || `${suite} ${name} failed.` };
  if (isOfClass(failed)) return { type: "error", problem, ofClass: true };
  return { type: "attempt", attempt: { suite, name, outcome: "failed", problem, tries } };
}

/** The errors of javac and kotlinc, each once, though a build repeats them in its summary. */
export class CompileErrors {
  private readonly errors = new Map<string, string[]>();
  private open?: { lines: string[]; room: number };

  get size(): number {
    return this.errors.size;
  }

  /** `isError` says that the build tool marked the line as one. Returns whether the line opens an error. */
  take(line: string, isError: boolean): boolean {
    const text = line.trim().replace(TORN_TASK, "").slice(0, 2000);
    const opens =
      /^e: .*\.kts?:/.test(text) ||
      /\.java:(?:\d+|\[[\d,]+\]):? error: /.test(text) ||
      (isError && /\.(?:java|kt): ?[[(]\d/.test(text));
    if (opens) {
      // javac quotes the line and points into it before it gives the details.
      this.open = { lines: this.errors.get(text) ?? [text], room: 6 };
      if (this.size < MAX_COMPILE_ERRORS) this.errors.set(text, this.open.lines);
    } else if (this.open && this.open.room-- > 0 && /^(?:symbol|location|required|found|reason) ?:/.test(text)) {
      // The other stream's lines may have parted an error from its details, which its repeat then brings.
      const { lines } = this.open;
      const label = `  ${text.slice(0, text.indexOf(":"))}`;
      if (!lines.some((known) => known.startsWith(label))) lines.push(`  ${text}`);
    }
    return opens;
  }

  report(emit: Emit): void {
    for (const lines of this.errors.values()) emit({ type: "error", problem: { message: lines.join("\n") } });
  }
}
