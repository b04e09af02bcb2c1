import type { Edit } from "../../model/repair.ts";

const TOKEN = /[\w$\u00aa-\uffff]+|[-+*/%&|^<>=!]+|\S/g;
const LONGEST_RUN = 5;
/** Characters on each side of an edit that as a rule hold the tokens of a run. */
const REACH = 60;
const MOST_RUNS = 200;

export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** The runs of tokens in a file. Code repeats itself, so a fault is often the one place that reads unlike the rest. */
export class Habits {
  /** By a hash of the run, since thousands of edits are weighed for each failure. */
  private readonly counts = new Map<number, number>();
  private readonly numbers = new Map<string, number>();
  private readonly contexts = new Map<string, { before: number[]; after: number[]; old: number[] }>();
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
    const tokens = this.numbered(source);
    for (const run of runsOver(tokens, 0, tokens.length)) this.counts.set(run, (this.counts.get(run) ?? 0) + 1);
  }

  /** Whether the file has these few tokens one after the other. */
  knows(text: string): boolean {
    return this.counts.has(this.numbered(text).reduce(extended));
  }

  /** From -1 to 1: how much more the text around an edit reads like the rest of the file once it is made. */
  gain(edit: Edit): number {
    const { before, after, old } = this.contextOf(edit);
    const made = [...before, ...this.numbered(edit.text), ...after];
    let head = 0;
    let tail = 0;
    const shorter = Math.min(old.length, made.length);
    while (head < shorter && old[head] === made[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === made.at(-1 - tail)) tail++;
    const lost = runsOver(old, head, old.length - tail);
    const isKnown = (run: number): boolean => (this.counts.get(run) ?? 0) > (lost.includes(run) ? 1 : 0);
    const share = (runs: number[]): number => runs.filter(isKnown).length / Math.max(1, runs.length);
    return lost.length > MOST_RUNS ? 0 : share(runsOver(made, head, made.length - tail)) - share(lost);
  }

  private contextOf({ start, end }: Edit): { before: number[]; after: number[]; old: number[] } {
    const key = `${start} ${end}`;
    const known = this.contexts.get(key);
    if (known) return known;
    const before = this.numbered(this.source.slice(Math.max(0, start - REACH), start)).slice(-LONGEST_RUN);
    const after = this.numbered(this.source.slice(end, end + REACH)).slice(0, LONGEST_RUN);
    const context = { before, after, old: [...before, ...this.numbered(this.source.slice(start, end)), ...after] };
    this.contexts.set(key, context);
    return context;
  }

  private numbered(text: string): number[] {
    return tokensOf(text).map((token) => {
      if (!this.numbers.has(token)) this.numbers.set(token, this.numbers.size + 1);
      return this.numbers.get(token) as number;
    });
  }
}

function extended(run: number, token: number): number {
  return (Math.imul(run, 0x9e3779b1) + token) >> 0;
}

/** The runs of two tokens and more that touch those from `from` up to `to`, or span the gap where there are none. */
function runsOver(tokens: readonly number[], from: number, to: number): number[] {
  const runs: number[] = [];
  for (let first = Math.max(0, from - LONGEST_RUN + 1); first < to; first++) {
    let run = tokens[first] as number;
    for (let last = first + 1; last < Math.min(tokens.length, first + LONGEST_RUN); last++) {
      run = extended(run, tokens[last] as number);
      if (last >= from) runs.push(run);
    }
  }
  return runs;
}
