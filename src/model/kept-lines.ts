const MAX_LINES = 2000;

/** Adds a line of output. Of a long one, the start is kept, and the latest lines, which hold the failure. */
export function keep(lines: string[], line: string): void {
  if (lines.push(line) > MAX_LINES) lines.splice(MAX_LINES / 2, MAX_LINES / 4);
}
