import { clip } from "../model/text.ts";

/** What a usual answer fits. */
const USUAL_BYTES = 8000;
/** What no answer passes. At two bytes a token, the worst that text gets, this is 8,000 tokens. */
const MOST_BYTES = 16_000;
/** Left free for `omitted` and `full_result`. */
const RESERVE_BYTES = 500;

/** The least that is left of a text, of a list inside a list and of any other list, from gentle to harsh. */
const ROUNDS = [
  { text: 800, inner: 10, outer: 200 },
  { text: 400, inner: 5, outer: 3 },
  { text: 150, inner: 1, outer: 1 },
] as const;
const FIRST_CAPS = { text: MOST_BYTES, inner: 2000, outer: 2000 } as const;

type Part = keyof typeof FIRST_CAPS;

interface Cut {
  value: unknown;
  /** By path, such as `failures` or `failures[].error`. */
  parts: Map<string, { part: Part; longest: number; bytes: number }>;
  omitted: Record<string, number>;
  bytes: number;
}

export interface Bounded<T> {
  value: T;
  /** Entries that each list lost, and characters that each text lost. Absent when nothing was cut. */
  omitted?: Record<string, number>;
}

/**
 * Cuts a result's lists and texts, from their ends, until it fits an agent's budget. Numbers are never touched.
 * The top-level fields named in `minor` give way to reach the usual size; the rest only when the answer is too large.
 */
export function bound<T extends object>(result: T, minor: readonly string[] = []): Bounded<T> {
  const caps = new Map<string, number>();
  let cut = apply(result, caps);
  const shrink = (mayCut: (path: string) => boolean, rounds: readonly Record<Part, number>[]): void => {
    for (const floors of rounds) {
      while (cut.bytes > USUAL_BYTES - RESERVE_BYTES) {
        const [heaviest] = [...cut.parts]
          .filter(([path, { part, longest }]) => mayCut(path) && longest > floors[part])
          .sort(([, a], [, b]) => b.bytes - a.bytes);
        if (!heaviest) break;
        const [path, { part, longest }] = heaviest;
        const share = cut.bytes > 4 * MOST_BYTES ? 0.3 : 0.8;
        caps.set(path, Math.max(floors[part], Math.floor(longest * share)));
        cut = apply(result, caps);
      }
    }
  };
  shrink((path) => minor.includes(path.replace(/[.[].*/, "")), ROUNDS.slice(0, 2));
  if (cut.bytes > MOST_BYTES - RESERVE_BYTES) shrink(() => true, ROUNDS);
  return Object.keys(cut.omitted).length === 0 ? { value: result } : { value: cut.value as T, omitted: cut.omitted };
}

function apply(result: object, caps: ReadonlyMap<string, number>): Cut {
  const cut: Cut = { value: undefined, parts: new Map(), omitted: {}, bytes: 0 };
  const limit = <V>(path: string, part: Part, length: number, keep: (cap: number) => V): V => {
    const cap = caps.get(path) ?? FIRST_CAPS[part];
    const start = cut.bytes;
    const kept = keep(cap);
    const left = Array.isArray(kept) ? kept.length : Math.min(length, cap);
    if (length > left) cut.omitted[path] = (cut.omitted[path] ?? 0) + length - left;
    const seen = cut.parts.get(path) ?? { part, longest: 0, bytes: 0 };
    seen.longest = Math.max(seen.longest, left);
    seen.bytes += cut.bytes - start;
    cut.parts.set(path, seen);
    return kept;
  };
  const leaf = <V>(value: V): V => {
    cut.bytes += Buffer.byteLength(JSON.stringify(value)) + 1;
    return value;
  };
  // A list that alone passes the limit will be cut again, so the rest of it is not worth measuring.
  const entriesOf = (list: readonly unknown[], cap: number, path: string): unknown[] => {
    const kept: unknown[] = [];
    const end = cut.bytes + MOST_BYTES;
    while (kept.length < Math.min(list.length, cap) && cut.bytes <= end) kept.push(visit(list[kept.length], path));
    return kept;
  };
  const visit = (value: unknown, path: string): unknown => {
    if (typeof value === "string") return limit(path, "text", value.length, (cap) => leaf(clip(value, cap)));
    if (typeof value !== "object" || value === null) return leaf(value ?? null);
    cut.bytes += 3;
    if (Array.isArray(value)) {
      return limit(path, path.includes("[]") ? "inner" : "outer", value.length, (cap) =>
        entriesOf(value, cap, `${path}[]`),
      );
    }
    return Object.fromEntries(
      Object.entries(value)
        .filter(([, inner]) => inner !== undefined)
        .map(([key, inner]) => [leaf(key), visit(inner, path ? `${path}.${key}` : key)]),
    );
  };
  cut.value = visit(result, "");
  return cut;
}
