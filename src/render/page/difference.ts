import { type ChangeObject, diffLines, diffWordsWithSpace } from "diff";

/** A line of the expected value (-), of the received one (+) or of both. Every second piece is what differs. */
export type Row = [sign: "-" | "+" | " ", ...pieces: string[]];

/** Values that differ in more places than this are shown whole, as finding the fewest edits is quadratic. */
const EFFORT = { maxEditLength: 60 };

/** How two values differ: by lines, and within lines that were replaced, by words. */
export function differenceOf(expected: string | undefined, received: string | undefined): Row[] {
  if (expected === undefined || received === undefined || expected === received) {
    return [...whole("-", expected), ...whole("+", received)];
  }
  const changes = diffLines(`${expected}\n`, `${received}\n`, EFFORT);
  if (!changes) return [...whole("-", expected), ...whole("+", received)];
  return changes.flatMap((change, at) => {
    const next = changes[at + 1];
    if (change.removed && next?.added) return replaced(textOf(change), textOf(next));
    if (change.added && changes[at - 1]?.removed) return [];
    return whole(change.added ? "+" : change.removed ? "-" : " ", textOf(change));
  });
}

function textOf({ value }: ChangeObject<string>): string {
  return value.slice(0, -1);
}

function whole(sign: Row[0], text: string | undefined): Row[] {
  return text?.split("\n").map((line) => [sign, line]) ?? [];
}

function replaced(before: string, after: string): Row[] {
  const words = diffWordsWithSpace(before, after, EFFORT);
  if (!words) return [...whole("-", before), ...whole("+", after)];
  return [...marked("-", words), ...marked("+", words)];
}

function marked(sign: "-" | "+", words: readonly ChangeObject<string>[]): Row[] {
  let row: Row = [sign];
  const rows = [row];
  for (const { value, added, removed } of words) {
    if (sign === "-" ? added : removed) continue;
    for (const [at, piece] of value.split("\n").entries()) {
      if (at > 0) {
        row = [sign];
        rows.push(row);
      }
      const nextIsMarked = row.length % 2 === 0;
      if (nextIsMarked !== (added || removed)) row.push("");
      row.push(piece);
    }
  }
  return rows;
}
