import type { Edit } from "../../model/repair.ts";

const TOKEN = /[\p{L}\p{N}_$]+|[-+*/%&|^<>=!]+|\S/gu;
const LONGEST_RUN = 5;
/** Characters on each side of an edit that surely hold the tokens of a run. */
const REACH = 120;

export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** The runs of tokens in a file. Code repeats itself, so a fault is often the one place that reads unlike the rest. */
export class Habits {
  private readonly counts = new Map<string, number>();
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
    const tokens = tokensOf(source);
    for (const run of runsOver(tokens, 0, tokens.length)) this.counts.set(run, (this.counts.get(run) ?? 0) + 1);
  }

  /** Whether the file has these tokens, parted by spaces, one after the other. */
  knows(run: string): boolean {
    return this.counts.has(run);
  }

  /** From -1 to 1: how much more the text around an edit reads like the rest of the file once it is made. */
  gain({ start, end, text }: Edit): number {
    const before = this.source.slice(Math.max(0, start - REACH), start);
    const after = this.source.slice(end, end + REACH);
    const old = tokensOf(before + this.source.slice(start, end) + after);
    const made = tokensOf(before + text + after);
    let head = 0;
    let tail = 0;
    const shorter = Math.min(old.length, made.length);
    while (head < shorter && old[head] === made[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === made.at(-1 - tail)) tail++;
    const lost = runsOver(old, head, old.length - tail);
    const share = (runs: string[]): number =>
      runs.filter((run) => (this.counts.get(run) ?? 0) > (lost.includes(run) ? 1 : 0)).length /
      Math.max(1, runs.length);
    return lost.length > 200 ? 0 : share(runsOver(made, head, made.length - tail)) - share(lost);
  }
}

/** The runs of two tokens and more that touch those from `from` up to `to`, or span the gap where there are none. */
function runsOver(tokens: readonly string[], from: number, to: number): string[] {
  const runs: string[] = [];
  for (let first = Math.max(0, from - LONGEST_RUN + 1); first < to; first++) {
    let run = tokens[first] as string;
    for (let last = first + 1; last < Math.min(tokens.length, first + LONGEST_RUN); last++) {
      run += ` ${tokens[last]}`;
      if (last >= from) runs.push(run);
    }
  }
  return runs;
}
