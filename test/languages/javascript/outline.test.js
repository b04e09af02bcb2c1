import { expect, test } from "vitest";
import { source } from "../../../src/languages/javascript/source/index.ts";

test.each([
  ["a.js", "export function a() { function inner() {} }\nconst b = () => 1;", ["a function +", "b function"]],
  [
    "a.ts",
    "export class A { constructor() {} get b() {} c = () => 1; private d() {} #e() {} }",
    ["A.constructor constructor +", "A.b method +", "A.c method +", "A.d method", "A.#e method"],
  ],
  ["a.js", "function A() {}\nA.prototype.b = function c() {};\nmodule.exports = A;", ["A function +", "A.b method +"]],
  ["a.js", "exports.a = () => 1;\nmodule.exports.b = function () {};", ["a function +", "b function +"]],
  ["a.js", "module.exports = { a() {}, b: () => 1 };", ["a function +", "b function +"]],
  ["a.js", "module.exports = function parse() {};", ["parse function +"]],
  ["a.js", "export default function () {}", ["default function +"]],
  ["a.js", "(function () { function a() {} })();", ["a function"]],
  ["a.tsx", "export const A = memo(({ b }: Props) => <p>{b}</p>);", ["A function +"]],
])("names the functions of %s: %s", async (path, text, expected) => {
  const { functions, broken } = await source.outline(path, text);
  expect(functions.map(({ name, kind, exported }) => `${name} ${kind}${exported ? " +" : ""}`)).toEqual(expected);
  expect(broken).toBeUndefined();
});

test("reads an empty file, and one nested deeper than the stack", async () => {
  expect((await source.outline("a.js", "")).functions).toEqual([]);
  const { functions } = await source.outline("a.js", `const f = () => ${"1 + ".repeat(20_000)}1;`);
  expect(functions).toHaveLength(1);
});
