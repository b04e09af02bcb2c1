/** Marks up text for people: with colour on a terminal, and not at all elsewhere. */
export type Paint = Record<"good" | "bad" | "warn" | "strong" | "faint", (text: string) => string>;

const same = (text: string): string => text;
const code =
  (on: number, off: number) =>
  (text: string): string =>
    `\x1b[${on}m${text}\x1b[${off}m`;

export const PLAIN: Paint = { good: same, bad: same, warn: same, strong: same, faint: same };
export const COLOUR: Paint = {
  good: code(32, 39),
  bad: code(31, 39),
  warn: code(33, 39),
  strong: code(1, 22),
  faint: code(2, 22),
};
