import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { armsOf } from "../../src/gaps/conditions.ts";
import { inputsFor } from "../../src/gaps/inputs.ts";
import { source } from "../../src/languages/javascript/source/index.ts";
import { walk } from "../../src/model/outline.ts";

/** Inputs that make the last `if` of a function true. */
async function inputs(parameters, body) {
  const { functions } = await source.outline("a.ts", `const MAX = 8; function f(${parameters}) { ${body} }`);
  const { node } = functions[0];
  const decision = [...walk(node)].findLast(({ role }) => role === "if");
  return inputsFor(armsOf(decision)[0], node, source.dialect);
}

test.each([
  ["n", "if (n > MAX * 2) hit();", ["n = 17"]],
  ["n", "if (n === 5) return; if (n >= 5) hit();", ["n = 6"]],
  ["a, b", "if (a < b) hit();", ["a = 0", "b = 1"]],
  ["n, flag", "if (n > 3) { if (flag) hit(); }", ["flag = true", "n = 4"]],
  ["user", "if (!user) hit(); use(user.name);", ["user = null"]],
  ["user", "if (user.role === 'admin') hit();", ['user.role = "admin"']],
  ["name: string", "const size = name.length; if (size > 2) hit();", ['name = "aaa"']],
  ["name", "if (name.startsWith('#')) hit();", ['name = "#"']],
  ["{ mode }", "if (['a', 'b'].includes(mode)) hit();", ['mode = "a"']],
  ["n", "if (!Number.isInteger(n)) hit();", ["n = 1.5"]],
  ["n", "if (n == null) hit();", ["n = null"]],
  ["n", "if (lookup(n)) hit();", []],
  ["n", "n = clamp(n); if (n > 3) hit();", []],
  ["n", "if (n > 0) return; if (n > 3) hit();", []],
  ["n", "list.map((n) => { if (n > 3) hit(); });", []],
  ["n", "const seen = []; fill(seen); if (seen.length === n) hit();", []],
])("f(%s) { %s } needs %j", async (parameters, body, expected) => {
  expect(await inputs(parameters, body)).toEqual(expected);
});

test("inputs that are given do meet the condition when the code is run", async () => {
  const operator = fc.constantFrom("<", "<=", ">", ">=", "===", "!==");
  const operand = fc.oneof(fc.constantFrom("a", "b", "a + 1", "b % 2"), fc.integer({ min: -3, max: 3 }));
  const comparison = fc.tuple(fc.constantFrom("a", "b"), operator, operand).map((words) => words.join(" "));
  const condition = fc.tuple(comparison, fc.constantFrom("&&", "||"), comparison).map((words) => words.join(" "));
  let solved = 0;
  const holds = async (text) => {
    const found = await inputs("a, b", `if (${text}) hit();`);
    if (found.length === 0) return;
    solved++;
    expect(runInNewContext(`let a, b; ${found.join(";")}; ${text}`), `${text} with ${found}`).toBe(true);
  };
  await fc.assert(fc.asyncProperty(condition, holds), { seed: 1, numRuns: 200 });
  expect(solved).toBeGreaterThan(140);
});
