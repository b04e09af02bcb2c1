/** A set of ids as sorted, inclusive ranges. Stored as text such as `1-40,42`. */
export type Ranges = [first: number, last: number][];

export function parseRanges(text: string): Ranges {
  if (text === "") return [];
  return text.split(",").map((range) => {
    const dash = range.indexOf("-");
    return dash < 0 ? [Number(range), Number(range)] : [Number(range.slice(0, dash)), Number(range.slice(dash + 1))];
  });
}

export function withIds(text: string, ids: Iterable<number>): string {
  const all = parseRanges(text);
  for (const id of ids) all.push([id, id]);
  const merged: Ranges = [];
  for (const range of all.sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && range[0] <= previous[1] + 1) previous[1] = Math.max(previous[1], range[1]);
    else merged.push(range);
  }
  return merged.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/** The positions in the sorted `ids` of those that the ranges hold. */
export function positionsIn(ranges: Ranges, ids: readonly number[]): number[] {
  const positions: number[] = [];
  let at = 0;
  for (const [first, last] of ranges) {
    for (; at < ids.length && (ids[at] as number) <= last; at++) if ((ids[at] as number) >= first) positions.push(at);
  }
  return positions;
}
