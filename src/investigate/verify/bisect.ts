// Finds the commit that broke each of several tests. A commit is only ever named for failing where its parent passes.
import { type Context, timeLeftMs } from "../../model/context.ts";
import { clip, count } from "../../model/text.ts";
import type { Stage, Stages } from "../../run/stage/index.ts";
import { Git } from "../../system/git.ts";

/** A commit that shows nothing, such as one that does not build, is skipped, with the reason where it is known. */
export type Judgement = "good" | "bad" | { skipped?: string };
/** Answers for each test, in their order. */
export type Judge<T> = (stage: Stage, tests: T[]) => Promise<Judgement[]>;

/** The tests pass at `base`, and fail in the work tree. Both commits are full ids. */
export interface Span {
  stages: Pick<Stages, "visit">;
  folder: string;
  base: string;
  head: string;
  isDirty: boolean;
}

export interface Culprit {
  /** Absent where the uncommitted edits are to blame, or a range is left. */
  commit?: string;
  evidence: string;
}

/** Stands at the end of a line of commits, for the uncommitted edits. */
const EDITS = "edits";
const LONGEST_SUBJECT = 80;
const LONGEST_REASON = 200;

export async function bisect<T>(
  span: Span,
  tests: readonly T[],
  judge: Judge<T>,
  context: Context,
): Promise<Map<T, Culprit>> {
  const search = new Search(span, judge, context);
  await search.start([...tests]);
  return search.found;
}

class Search<T> {
  readonly found = new Map<T, Culprit>();
  readonly #span: Span;
  readonly #judge: Judge<T>;
  readonly #context: Context;
  readonly #git: Git;
  readonly #known = new Map<string, Map<T, Judgement>>();

  constructor(span: Span, judge: Judge<T>, context: Context) {
    this.#span = span;
    this.#judge = judge;
    this.#context = context;
    // What is left must still be named once the time is up.
    this.#git = new Git(span.folder, { signal: context.signal, deadline: Number.POSITIVE_INFINITY });
  }

  async start(tests: T[]): Promise<void> {
    const { base, head, isDirty } = this.#span;
    this.#known.set(base, new Map(tests.map((test) => [test, "good"])));
    const fork = await this.#git.ask("merge-base", base, head);
    const { good, bad, skip } = fork ? await this.#sort(fork, tests) : { good: [], bad: tests, skip: [] };
    this.#conclude([...bad, ...skip], {
      evidence: `not bisected: it was not seen to pass at a commit that ${short(base)} and ${short(head)} share`,
    });
    if (!fork || good.length === 0) return;
    await this.#narrow([...(await this.#lineOf(fork, head)), ...(isDirty ? [EDITS] : [])], good);
  }

  /** The commits from `from` to its descendant `to`, each a parent of the next, by first parents where they lead there. */
  async #lineOf(from: string, to: string): Promise<string[]> {
    const rows = (await this.#git.run("rev-list", "--ancestry-path", "--parents", `${from}..${to}`)).split("\n");
    const parents = new Map(rows.map((row) => row.split(" ")).map(([commit, ...rest]) => [commit, rest]));
    const line = [to];
    for (const commit of line) {
      const next = parents.get(commit)?.find((parent) => parent === from || parents.has(parent));
      if (next) line.push(next);
    }
    return line.reverse();
  }

  /** The tests pass at the line's first commit and fail at its last. */
  async #narrow(line: string[], tests: T[], skipped: ReadonlySet<string> = new Set()): Promise<void> {
    if (tests.length === 0) return;
    const at = nextTry(line, skipped);
    const commit = line[at];
    if (commit === undefined && line.length <= 2) return this.#blame(line, tests);
    if (commit === undefined) {
      for (const test of tests) this.#leave(line, [test], this.#whyUntested(line.slice(1, -1), test));
      return;
    }
    if (timeLeftMs(this.#context) === 0) return this.#leave(line, tests, "time ran out");
    const { good, bad, skip } = await this.#sort(commit, tests);
    await this.#narrow(line.slice(0, at + 1), bad, skipped);
    await this.#narrow(line.slice(at), good, skipped);
    await this.#narrow(line, skip, timeLeftMs(this.#context) === 0 ? skipped : new Set([...skipped, commit]));
  }

  /** A merge is to blame unless a branch that it brought in passed where it began, and failed at its end. */
  async #blame([parent = "", commit]: string[], tests: T[]): Promise<void> {
    if (!commit) return this.#conclude(tests, { evidence: "not bisected: no commit or edit lies after the base" });
    if (commit === EDITS) {
      return this.#conclude(tests, { evidence: `only the uncommitted edits break it: it passes at ${short(parent)}` });
    }
    const shown = await this.#git.run("log", "-1", "--no-show-signature", "--format=%P%n%s", commit, "--");
    const [parents = "", subject = ""] = shown.split("\n");
    const others = parents.split(" ").filter((other) => other !== parent);
    let left = tests;
    for (const other of others) {
      const fork = await this.#git.ask("merge-base", parent, other);
      if (!fork) continue;
      const { good } = await this.#sort(fork, (await this.#sort(other, left)).bad);
      await this.#narrow(await this.#lineOf(fork, other), good);
      left = left.filter((test) => !good.includes(test));
    }
    const named = `${short(commit)} (${clip(subject, LONGEST_SUBJECT)})`;
    for (const test of left) {
      const isClash = others.every((other) => this.#known.get(other)?.get(test) === "good");
      const how = isClash ? "though it passes on each side" : "whose branch could not be searched";
      this.found.set(test, {
        commit,
        evidence: `first fails at ${others.length > 0 ? `the merge ${named}, ${how}` : named}`,
      });
    }
  }

  #leave(line: string[], tests: T[], why: string): void {
    const commits = line.filter((commit) => commit !== EDITS);
    const range = `the ${count(commits.length - 1, "commit")} of ${short(commits[0])}..${short(commits.at(-1))}`;
    const edits = line.includes(EDITS) ? "the uncommitted edits" : "";
    const left = [commits.length > 1 ? range : "", edits].filter(Boolean).join(" or ");
    this.#conclude(tests, { evidence: `broken within ${left}: ${why}` });
  }

  #whyUntested(commits: string[], test: T): string {
    const reasons = commits.flatMap((commit) => {
      const judgement = this.#known.get(commit)?.get(test);
      const why = typeof judgement === "object" && judgement.skipped;
      return why ? ` (at ${short(commit)}: ${clip(why, LONGEST_REASON)})` : [];
    });
    return `the commits between could not be tested${reasons[0] ?? ""}`;
  }

  #conclude(tests: T[], culprit: Culprit): void {
    for (const test of tests) this.found.set(test, culprit);
  }

  async #sort(commit: string, tests: T[]): Promise<Record<"good" | "bad" | "skip", T[]>> {
    const known = this.#known.get(commit) ?? new Map<T, Judgement>();
    this.#known.set(commit, known);
    const open = tests.filter((test) => !known.has(test));
    if (open.length > 0 && timeLeftMs(this.#context) > 0) {
      this.#context.progress(`Bisecting: trying ${short(commit)}`);
      const answers = await this.#span.stages.visit(commit, (stage) => this.#judge(stage, open));
      // A run that was cut short may look like a failure.
      const isCut = timeLeftMs(this.#context) === 0;
      for (const [at, test] of open.entries())
        known.set(test, isCut && answers[at] === "bad" ? {} : (answers[at] ?? {}));
    }
    const those = (judgement: Judgement): T[] => tests.filter((test) => known.get(test) === judgement);
    return {
      good: those("good"),
      bad: those("bad"),
      skip: tests.filter((test) => typeof known.get(test) !== "string"),
    };
  }
}

/** The place of the commit to try, or -1. HEAD comes first, since the edits are the likeliest cause. */
function nextTry(line: readonly string[], skipped: ReadonlySet<string>): number {
  const aim = line.at(-1) === EDITS && skipped.size === 0 ? line.length : (line.length - 1) / 2;
  let best = -1;
  for (let at = 1; at < line.length - 1; at++) {
    if (!skipped.has(line[at] ?? "") && (best < 0 || Math.abs(at - aim) < Math.abs(best - aim))) best = at;
  }
  return best;
}

function short(commit = ""): string {
  return commit.slice(0, 7);
}
