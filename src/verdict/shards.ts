import type { Shard } from "../model/run.ts";

/** A number that stands as a word of a path, with the total where that follows: `junit-3.xml`, `shard2of4`. */
const NUMBERED = /(?<=^|[-_./ ]|shard|part|chunk|split)(\d{1,4})(?:[-_ ]?of[-_ ]?(\d{1,4}))?(?=$|[-_./ ])/gi;
const MOST_SHARDS = 10_000;

/** A series of shards with some missing. `series` is the paths with `*` for the number, or empty. */
export interface ShardGap {
  series: string;
  missing: number[];
}

/** By the numbers that the reports themselves state. */
export function gapsInShards(shards: readonly Shard[]): ShardGap[] {
  return [...new Set(shards.map(({ total }) => total))].flatMap((total) => {
    const present = shards.filter((shard) => shard.total === total).map(({ current }) => current);
    return gapIn("", new Set(present), total);
  });
}

/** By the numbers in the reports' paths. Without a stated total, the last shard's absence cannot be seen. */
export function gapsInNames(paths: readonly string[]): ShardGap[] {
  const found = new Map<string, { series: string; numbers: Set<number>; total: number }>();
  for (const path of paths) {
    for (const [at, { 1: number, 2: total, index }] of [...path.matchAll(NUMBERED)].entries()) {
      // Shards that each write several files, under names of their own, are a series of folders.
      const series = path.slice(0, path.indexOf("/", index) + 1 || undefined).replace(NUMBERED, "*");
      const known = found.get(`${at} ${series}`) ?? { series, numbers: new Set<number>(), total: Number(total ?? 0) };
      found.set(`${at} ${series}`, known);
      known.numbers.add(Number(number));
    }
  }
  const gaps = [...found.values()].flatMap(({ series, numbers, total }) => {
    if (total > 0) return gapIn(series, numbers, numbers.has(0) ? total - 1 : total);
    const last = Math.max(...numbers);
    // Versions and dates are numbers too, but they do not count up from the start.
    return numbers.size > 1 && last <= numbers.size * 2 ? gapIn(series, numbers, last) : [];
  });
  // A shard's number often stands twice, in the folder and in the file.
  return gaps.filter(({ missing }, at) => gaps.findIndex((gap) => String(gap.missing) === String(missing)) === at);
}

function gapIn(series: string, present: ReadonlySet<number>, last: number): ShardGap[] {
  const all = Array.from({ length: Math.min(last, MOST_SHARDS) }, (_, at) => at + 1);
  const missing = all.filter((number) => !present.has(number));
  return missing.length > 0 ? [{ series, missing }] : [];
}
