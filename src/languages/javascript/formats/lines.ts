/** The titles above a line, in a tree that is drawn by indentation. */
export class TitleTree {
  private readonly open: { indent: number; title: string }[] = [];

  above(indent: number): string[] {
    while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
    return this.open.map(({ title }) => title);
  }

  enter(indent: number, title: string): void {
    this.above(indent);
    this.open.push({ indent, title });
  }
}

/** -1 for a blank line. */
export function indentOf(line: string): number {
  return line.search(/\S/);
}

/** The sum of the numbers before `words` in a summary such as `1 failed, 3 passed`. */
export function amountOf(summary: string, ...words: string[]): number {
  const counts = [...summary.slice(0, 200).matchAll(/(\d+) ([a-z]+)/g)];
  return counts.reduce((sum, [, amount, word = ""]) => sum + (words.includes(word) ? Number(amount) : 0), 0);
}

/** The lines of one failure. What passes the limit is dropped, so that a log of any size takes little memory. */
export class Block {
  private readonly lines: string[] = [];

  add(line: string): void {
    if (this.lines.length < 2000) this.lines.push(line);
  }

  toString(): string {
    return this.lines.join("\n");
  }
}
