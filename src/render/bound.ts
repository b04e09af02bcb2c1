import { clip } from "../model/text.ts";

/** What a usual answer fits. */
const USUAL_BYTES = 8000;
/** What no answer passes. At two bytes a token, the worst that text gets, this is 8,000 tokens. */
const MOST_BYTES = 16_000;
/** Left free for `omitted` and `full_result`. */
const RESERVE_BYTES = 500;
/** Two brackets and a comma. */
const BRACKET_BYTES = 3;
/** Printable ASCII with no quote or backslash. */
const WRITTEN_AS_IS = /^[ !#-[\]-~]*$/;

/** The least that is left of a text, of a list inside a list and of any other list, from gentle to harsh. */
const ROUNDS = [
  { text: 800, inner: 10, outer: 200 },
  { text: 400, inner: 5, outer: 3 },
  { text: 150, inner: 1, outer: 1 },
] as const;
const FIRST_CAPS = { text: MOST_BYTES, inner: 2000, outer: 2000 } as const;

type Part = keyof typeof FIRST_CAPS;

interface Cut {
  name: string;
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
  const fields = Object.entries(result).filter(([, value]) => value !== undefined);
  const cuts = fields.map((field) => cutField(field, caps));
  const bytes = (): number => cuts.reduce((sum, cut) => sum + cut.bytes, BRACKET_BYTES);
  const shrink = (mayCut: (path: string) => boolean, rounds: readonly Record<Part, number>[]): void => {
    for (const floors of rounds) {
      while (bytes() > USUAL_BYTES - RESERVE_BYTES) {
        const [heaviest] = cuts
          .flatMap((cut) => [...cut.parts])
          .filter(([path, { part, longest }]) => mayCut(path) && longest > floors[part])
          .sort(([, a], [, b]) => b.bytes - a.bytes);
        if (!heaviest) break;
        const [path, { part, longest }] = heaviest;
        const share = bytes() > 4 * MOST_BYTES ? 0.3 : 0.8;
        caps.set(path, Math.max(floors[part], Math.floor(longest * share)));
        for (const [at, field] of fields.entries()) if (cuts[at]?.parts.has(path)) cuts[at] = cutField(field, caps);
      }
    }
  };
  const isMinor = (path: string): boolean => minor.includes(path.replace(/[.[].*/, ""));
  shrink(isMinor, ROUNDS.slice(0, 2));
  const mainBytes = cuts.reduce((sum, cut) => sum + (isMinor(cut.name) ? 0 : cut.bytes), 0);
  // Where the minor fields alone make it too large, they alone are cut further.
  if (bytes() > MOST_BYTES - RESERVE_BYTES && mainBytes < USUAL_BYTES) shrink(isMinor, ROUNDS);
  if (bytes() > MOST_BYTES - RESERVE_BYTES) shrink(() => true, ROUNDS);
  const omitted: Record<string, number> = Object.assign({}, ...cuts.map((cut) => cut.omitted));
  if (Object.keys(omitted).length === 0) return { value: result };
  return { value: Object.fromEntries(cuts.map(({ name, value }) => [name, value])) as T, omitted };
}

/** What a value takes in JSON, with the comma or colon after it. */
function bytesOf(value: unknown): number {
  if (typeof value === "string" && WRITTEN_AS_IS.test(value)) return value.length + 3;
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}

/** One top-level field under the caps. Each is measured apart, so that cutting one leaves the others' figures good. */
function cutField([name, whole]: [string, unknown], caps: ReadonlyMap<string, number>): Cut {
  const cut: Cut = { name, value: undefined, parts: new Map(), omitted: {}, bytes: bytesOf(name) };
  const record = (path: string, part: Part, length: number, left: number, bytes: number): void => {
    if (length > left) cut.omitted[path] = (cut.omitted[path] ?? 0) + length - left;
    const seen = cut.parts.get(path) ?? { part, longest: 0, bytes: 0 };
    seen.longest = Math.max(seen.longest, left);
    seen.bytes += bytes;
    cut.parts.set(path, seen);
  };
  const cutText = (text: string, path: string): string => {
    const cap = caps.get(path) ?? FIRST_CAPS.text;
    const kept = clip(text, cap);
    const bytes = bytesOf(kept);
    cut.bytes += bytes;
    record(path, "text", text.length, Math.min(text.length, cap), bytes);
    return kept;
  };
  const cutList = (list: readonly unknown[], path: string): unknown[] => {
    const part = path.includes("[]") ? "inner" : "outer";
    const most = Math.min(list.length, caps.get(path) ?? FIRST_CAPS[part]);
    const [start, inside] = [cut.bytes, `${path}[]`];
    const kept: unknown[] = [];
    // A list that alone passes the limit will be cut again, so the rest of it is not worth measuring.
    while (kept.length < most && cut.bytes <= start + MOST_BYTES) kept.push(visit(list[kept.length], inside));
    record(path, part, list.length, kept.length, cut.bytes - start);
    return kept;
  };
  const visit = (value: unknown, path: string): unknown => {
    if (typeof value === "string") return cutText(value, path);
    if (typeof value !== "object" || value === null) {
      cut.bytes += bytesOf(value ?? null);
      return value ?? null;
    }
    cut.bytes += BRACKET_BYTES;
    if (Array.isArray(value)) return cutList(value, path);
    const kept: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(value)) {
      if (inner === undefined) continue;
      cut.bytes += bytesOf(key);
      kept.push([key, visit(inner, `${path}.${key}`)]);
    }
    return Object.fromEntries(kept);
  };
  cut.value = visit(whole, name);
  return cut;
}
