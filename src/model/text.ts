/** `3 tests`, `1 test`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** The start of `text`, at most `limit` characters long, never ending inside a surrogate pair. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

export function forwardSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}

/** An argument array as a line that a POSIX shell reads back as the same words. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** A share as 0 to 100 with one decimal. Only all rounds to 100, and only none to 0. */
export function percent(part: number, whole: number): number {
  if (part >= whole) return 100;
  return part === 0 ? 0 : Math.min(99.9, Math.max(0.1, Math.round((part / whole) * 1000) / 10));
}

/** A copy of a piece of a larger text. V8 keeps the whole of a text in memory for as long as a slice of it lives. */
export function detached(piece: string): string {
  return piece.length < 13 ? piece : [piece.charAt(0), piece.slice(1)].join("");
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
