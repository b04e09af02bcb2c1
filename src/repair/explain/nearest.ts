const MAX_LENGTH = 100;

/** The candidate that a slip of the fingers would turn into `name`, if there is one. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(1, Math.floor(name.length / 3)) + 1;
  for (const candidate of name.length < 3 || name.length > MAX_LENGTH ? [] : candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= least) continue;
    // A capital often marks another kind of name, so it decides between equals.
    const capital = /^\p{Lu}/u.test(name) === /^\p{Lu}/u.test(candidate) ? 0 : 0.5;
    const distance = edits(name.toLowerCase(), candidate.toLowerCase()) + capital;
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** Insertions, deletions, changes and swaps of neighbours. */
export function edits(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2] : undefined;
      const changed = (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(changed, Math.min(above[j] ?? 0, row[j - 1] ?? 0, swapped ?? changed) + 1));
    }
    [older, above] = [above, row];
  }
  return above[b.length] ?? 0;
}
