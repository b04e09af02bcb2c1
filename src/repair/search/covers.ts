// Puts edits together until every failing test is mended.
import type { TracedTest } from "../../model/repair.ts";
import type { Option } from "./options.ts";
import type { Mender } from "./sieve.ts";

const MOST_EDITS = 3;
/** Two faults at once are rarer than two separate ones would suggest. */
const JOINING_COST = 2;

export function rankOf(options: readonly Option[]): number {
  return options.reduce((sum, { rank }) => sum + rank, JOINING_COST * (options.length - 1));
}

/** The sets of edits that mend all these tests, the likeliest first. */
export function coversOf(menders: readonly Mender[], failing: readonly TracedTest[]): Option[][] {
  const ranked = menders.toSorted((a, b) => a.option.rank - b.option.rank);
  const whole = ranked.filter(({ mends }) => failing.every((test) => mends.includes(test)));
  const parts = ranked.filter((mender) => !whole.includes(mender));
  const joined = new Map<string, Option[]>();
  for (const first of parts.slice(0, 10)) {
    const cover = completed(first, parts, failing)?.sort((a, b) => a.rank - b.rank);
    if (cover) joined.set(cover.map(({ id }) => id).join(), cover);
  }
  return [...whole.map(({ option }) => [option]), ...joined.values()].sort((a, b) => rankOf(a) - rankOf(b));
}

function completed(first: Mender, parts: readonly Mender[], failing: readonly TracedTest[]): Option[] | undefined {
  const cover = [first.option];
  let left = failing.filter((test) => !first.mends.includes(test));
  while (left.length > 0 && cover.length < MOST_EDITS) {
    const gain = ({ option, mends }: Mender): number =>
      cover.some((one) => overlap(one, option)) ? 0 : left.filter((test) => mends.includes(test)).length;
    const best = parts.reduce((most, next) => (gain(next) > gain(most) ? next : most));
    if (gain(best) === 0) return undefined;
    cover.push(best.option);
    left = left.filter((test) => !best.mends.includes(test));
  }
  return left.length === 0 ? cover : undefined;
}

function overlap(a: Option, b: Option): boolean {
  return a.path === b.path && a.edit.start <= b.edit.end && b.edit.start <= a.edit.end;
}
