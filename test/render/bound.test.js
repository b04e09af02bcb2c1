import fc from "fast-check";
import { expect, test } from "vitest";
import { bound } from "../../src/render/bound.ts";

const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
const numbered = (length) => Array.from({ length }, (_, n) => `entry ${n}`);

test("a small result is left alone", () => {
  const result = { total: 2, list: numbered(2) };
  expect(bound(result, ["list"])).toEqual({ value: result });
});

test("minor fields give way first", () => {
  const { value, omitted } = bound({ failures: numbered(300), log: "x".repeat(9000) }, ["log"]);
  expect(Object.keys(omitted)).toEqual(["log"]);
  expect(bytes(value)).toBeLessThan(8000);
});

test("any result fits, keeps its numbers and the start of each list, and counts what it lost", () => {
  const size = fc.constantFrom(0, 1, 30, 2500);
  fc.assert(
    fc.property(size, size, size, fc.constantFrom("a", "长", "\0", "😀"), (rows, inner, length, character) => {
      const row = { text: character.repeat(length), lines: numbered(inner) };
      const result = { total: rows, rows: Array.from({ length: Math.min(rows, 300) }, (_, id) => ({ id, ...row })) };
      const { value, omitted } = bound(result);
      expect(bytes({ ...value, omitted })).toBeLessThan(16_000);
      expect(value.total).toBe(rows);
      expect(value.rows.map(({ id }) => id)).toEqual([...value.rows.keys()]);
      expect(value.rows.length + (omitted?.rows ?? 0)).toBe(result.rows.length);
      expect(value.rows.every(({ text }) => text.isWellFormed())).toBe(true);
    }),
    { seed: 5, numRuns: 20 },
  );
});
