import { type Attempt, afterTries, type Counts, type Emit, failedTries, type Try } from "../../../model/run.ts";
import { headingOf, identityOf, type Listed, type Result } from "./pytest-lines.ts";

/** One failure's part of the report. */
export interface Block {
  heading: string;
  lines: string[];
}

interface Fault {
  nodeId: string;
  label: string;
  message: string;
  isTeardown: boolean;
}

const FIXTURE = /^ERROR at (setup|teardown|call) of /;
const BY_SUBTESTS = /^contains \d+ failed subtest/;
const OUTCOMES: Readonly<Record<string, Attempt["outcome"]>> = {
  PASSED: "passed",
  XPASS: "passed",
  SKIPPED: "skipped",
  XFAIL: "skipped",
};

/** What the parts of one pytest run's report have said, and the results that follow from them all. */
export class Session {
  readonly blocks: Block[] = [];
  /** The lines of `--tb=line`, one for each failure. */
  readonly placed: string[] = [];
  marks = "";
  private readonly listed: Listed[] = [];
  private readonly results = new Map<string, string>();
  /** How many reruns of each test the progress shows. */
  private readonly retried = new Map<string, number>();
  /** The reruns that a summary lists, each with its traceback if that is shown. */
  private readonly reruns = new Map<string, string[][]>();
  private readonly parents = new Set<string>();

  get hasFailures(): boolean {
    const isBad = (word: string): boolean => word === "FAILED" || word === "ERROR";
    return this.blocks.length + this.listed.length > 0 || [...this.results.values()].some(isBad);
  }

  note({ nodeId, word }: Result): void {
    if (word === "RERUN") this.retried.set(nodeId, (this.retried.get(nodeId) ?? 0) + 1);
    else if (word.startsWith("SUB")) this.parents.add(nodeId);
    else if (this.results.get(nodeId) !== "FAILED") this.results.set(nodeId, word);
  }

  list(entry: Listed): void {
    if (entry.word === "PASSED") this.note(entry);
    else if (entry.word === "RERUN") this.rerun(entry.nodeId);
    else this.listed.push(entry);
  }

  /** Notes a listed rerun, and gives the list for its traceback's lines. */
  rerun(nodeId: string): string[] {
    const [all, lines] = [this.reruns.get(nodeId) ?? [], []];
    all.push(lines);
    this.reruns.set(nodeId, all);
    return lines;
  }

  private earlierTries(nodeId: string): Try[] | undefined {
    const [listed, count] = [this.reruns.get(nodeId), this.retried.get(nodeId)];
    return listed || count ? failedTries(listed?.map((lines) => lines.join("\n").trim()) ?? [], count) : undefined;
  }

  /** Emits each test and error that the report names, then its totals. */
  report(summary: Map<string, number> | undefined, emit: Emit): void {
    const all = this.faults();
    const broken = all.filter(({ nodeId }) => !nodeId.includes("::"));
    for (const { nodeId, message } of broken) emit({ type: "error", problem: { message, file: nodeId } });
    const failed = new Map<string, Fault>();
    const throughSubtests = new Set(all.filter(({ message }) => BY_SUBTESTS.test(message)).map(({ nodeId }) => nodeId));
    for (const [at, fault] of all.entries()) {
      // Without the short summary, tests of one name in two files cannot be told apart.
      const key = fault.nodeId + fault.label + (fault.nodeId.startsWith("::") && !fault.isTeardown ? at : "");
      const isLeaf = fault.nodeId.includes("::") && !BY_SUBTESTS.test(fault.message);
      if (isLeaf && (failed.get(key)?.isTeardown ?? true)) failed.set(key, fault);
    }
    for (const { nodeId, label, message } of failed.values()) {
      const test = identityOf(nodeId);
      const attempt = { ...test, name: test.name + label, outcome: "failed", problem: { message } } as const;
      emit({ type: "attempt", attempt: afterTries(label ? undefined : this.earlierTries(nodeId), attempt) });
    }
    const faulty = new Set(all.map(({ nodeId }) => nodeId));
    for (const [nodeId, word] of this.results) {
      if (faulty.has(nodeId) || this.parents.has(nodeId)) continue;
      const outcome = OUTCOMES[word] ?? "failed";
      const earlier = this.earlierTries(nodeId);
      const attempt = { ...identityOf(nodeId), outcome, retried: earlier !== undefined };
      emit({ type: "attempt", attempt: afterTries(earlier, attempt) });
    }

    const counts = summary ? countsOf(summary) : this.countMarks();
    // pytest counts a test again for its teardown, a parent beside its subtests, and a broken file as a test.
    const parents = new Set([...this.parents, ...all.filter(({ label }) => label).map(({ nodeId }) => nodeId)]);
    const passedParents = [...parents].filter((nodeId) => !throughSubtests.has(nodeId) && !failed.has(nodeId));
    counts.passed -= [...failed.values()].filter(({ isTeardown }) => isTeardown).length + passedParents.length;
    if (this.parents.size > 0) counts.passed += summary?.get("subtests passed") ?? 0;
    counts.failed -= all.length - failed.size;
    emit({ type: "totals", counts: { ...counts, flaky: this.marks.match(/R[.X]/g)?.length } });
  }

  private countMarks(): Omit<Counts, "flaky"> {
    const amount = (marks: RegExp): number => this.marks.match(marks)?.length ?? 0;
    return { passed: amount(/[.X]/g), failed: amount(/[FEu]/g), skipped: amount(/[sx]/g) };
  }

  /** Joins each block, which has the message, to its line of the short summary, which has the file. */
  private faults(): Fault[] {
    const waiting = new Map<string, Listed[]>();
    const keyOf = (isError: boolean, heading: string): string => `${isError} ${heading}`;
    for (const entry of this.listed) {
      const key = keyOf(entry.word === "ERROR", (headingOf(entry.nodeId) || entry.nodeId) + entry.label);
      waiting
        .set(key, waiting.get(key) ?? [])
        .get(key)
        ?.push(entry);
    }
    const verbose = new Map<string, string>();
    for (const [nodeId, word] of this.results) if (!OUTCOMES[word]) verbose.set(headingOf(nodeId), nodeId);
    const joined = new Set<Listed | undefined>();
    const faults = this.blocks.map(({ heading, lines }): Fault => {
      const collected = /^ERROR collecting (.*)/.exec(heading)?.[1];
      const title = collected ?? heading.replace(FIXTURE, "").replace(/^\[doctest\] /, "");
      const entry = waiting.get(keyOf(heading.startsWith("ERROR "), title))?.shift();
      joined.add(entry);
      const nodeId = entry?.nodeId ?? collected ?? verbose.get(title) ?? `::${title.replace(/^(\w+)\./, "$1::")}`;
      const isTeardown = heading.startsWith("ERROR at teardown");
      return { nodeId, label: entry?.label ?? "", message: lines.join("\n").trim(), isTeardown };
    });
    // A block whose heading fits no line stands for one of them all the same.
    const strays = faults.filter(({ nodeId }) => nodeId.startsWith("::") || nodeId === "test session").length;
    const rest = this.listed.filter((entry) => !joined.has(entry)).slice(strays);
    const failures = rest.filter(({ word }) => word !== "ERROR");
    const places = new Map(
      this.placed.length === failures.length ? failures.map((one, at) => [one, this.placed[at]]) : [],
    );
    const short = (entry: Listed): string =>
      (BY_SUBTESTS.test(entry.message) ? undefined : places.get(entry)) ?? entry.message;
    return [...faults, ...rest.map((entry) => ({ ...entry, message: short(entry), isTeardown: false }))];
  }
}

export function countsOf(summary: Map<string, number>): Omit<Counts, "flaky"> {
  const sum = (...words: string[]): number => words.reduce((all, word) => all + (summary.get(word) ?? 0), 0);
  return {
    passed: sum("passed", "xpassed"),
    failed: sum("failed", "error", "subtests failed"),
    skipped: sum("skipped", "xfailed"),
  };
}
