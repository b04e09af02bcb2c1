import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { firstDifference, pathText } from "../../../src/repair/explain/difference.ts";
import { nearestName } from "../../../src/repair/explain/nearest.ts";

test.each([
  ['{"a": [1, {"b": 2}]}', '{"a": [1, {"b": 3}]}', "a[1].b", "2", "3"],
  ['Object {\n  "a b": Array [\n 1,\n ],\n}', 'Object {\n  "a b": Array [],\n}', '["a b"][0]', "1", "nothing"],
  ["{ b: 1, a: 'x, y' }", "{ a: 'x, z', b: 1 }", "a", '"x, y"', '"x, z"'],
  ["Map(1) { 'k' => 1 }", "Map(1) { 'k' => 2 }", "k", "1", "2"],
  ["[Line(name='a', at=(1, 2))]", "[Line(name='a', at=(1, 3))]", "[0].at[1]", "2", "3"],
  ["Line[name=blue pen, at=10:30]", "Line[name=blue pen, at=10:45]", "at", "10:30", "10:45"],
  ["{pen=1, ink=2}", "{ink=3, pen=1}", "ink", "2", "3"],
  ["Line { size: Ok(1) }", "Line { size: Err(1) }", "size", "Ok(1)", "Err(1)"],
  ["[]shop.Line{shop.Line{Sizes:[]int{1, 2}}}", "[]shop.Line{shop.Line{Sizes:[]int{1, 3}}}", "[0].Sizes[1]", "2", "3"],
  ["Total: 1", "Total: 2", "", "Total: 1", "Total: 2"],
])("finds where %j and %j part", (expected, received, path, left, right) => {
  const found = firstDifference(expected, received);
  expect([pathText(found.path), found.expected, found.received]).toEqual([path, left, right]);
});

test("spaces part items only in a language that prints so", () => {
  const pathOf = (...sides) => pathText(firstDifference(...sides).path);
  expect(pathOf("&{Name:blue pen Tags:map[a:[1 2]]}", "&{Name:blue pen Tags:map[a:[1 3]]}", true)).toBe("Tags.a[1]");
  expect(pathOf("[{pen [1 2]}]", "[{pen [1 3]}]", true)).toBe("[0][1][1]");
  expect(pathOf("[blue pen]", "[blue ink]")).toBe("[0]");
});

test("a value printed as JSON and by Node.js is the same value", () => {
  const word = fc.stringMatching(/^[a-z ,:{}]{0,6}$/);
  const value = fc.dictionary(word, fc.oneof(word, fc.integer(), fc.array(fc.boolean())), { noNullPrototype: true });
  const agrees = (one) => firstDifference(JSON.stringify(one), inspect(one)) === undefined;
  fc.assert(fc.property(value, agrees), { seed: 1 });
});

test("any text equals itself, however its brackets stand", () => {
  const text = fc.string({ unit: fc.constantFrom(..."{}[]()=,:'\"\\ a", "=>") });
  fc.assert(
    fc.property(text, (one) => firstDifference(one, one) === undefined),
    { seed: 1, numRuns: 500 },
  );
  expect(firstDifference("[".repeat(100_000), "1")).toBeDefined();
});

test("the nearest name is a slip away, or there is none", () => {
  expect(nearestName("lenght", ["width", "length"])).toBe("length");
  expect(nearestName("userid", ["user", "userId"])).toBe("userId");
  expect(nearestName("total", ["price", "count"])).toBeUndefined();
});
