import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openSource } from "../../src/gaps/sources.ts";
import { applyEdit } from "../../src/model/repair.ts";
import { proposeAt } from "../../src/repair/edits/index.ts";
import { makeContext } from "../support/context.js";
import { makeProject, ROOT } from "../support/project.js";

const NO_CLUES = { categories: new Set(), failures: [], testLiterals: new Set() };

/** By sample: its right text, a slip that is made in it, and how far down the list its undoing may come. */
const SLIPS = {
  "stock.py": [
    ["price < 0", "price <= 0", 3],
    ["name not in", "name in", 5],
    ["<= LIMIT", "< LIMIT", 5],
    ["(self.width + 1) * self.height", "self.width + 1 * self.height", 40],
    ["* self.height", "* self.width", 10],
    ["len(prices) - 1", "len(prices)", 10],
    ["chosen[1:]", "chosen[:1]", 60],
    ["rows[first:last]", "rows[first:size]", 15],
    ["min(last", "max(last", 5],
    ["await supplier", "supplier", 40],
    ["\\d*$", "\\d+$", 30],
    ["continue", "break", 3],
    ["rows[first:last]", "rows[first:]", 60],
    ["    if not prices:\n        return None\n", "", 80],
    ["        chosen.append(price)\n", "", 50],
    ["        chosen.append(price)\n", "    chosen.append(price)\n", 40],
  ],
  "stock.ts": [
    ["chosen.every", "chosen.some", 10],
    ["supplier?.address", "supplier.address", 20],
    ["(this.items.get(name) ?? 0)", "this.items.get(name)", 120],
    ["at++", "at--", 10],
    ["!CODE", "CODE", 15],
    ["spent += price", "spent = price", 10],
    ["      break;\n    default", "    default", 3],
    ["size > LIMIT", "size >= LIMIT", 3],
    ["  if (prices.length === 0) {\n    return [];\n  }\n", "", 40],
  ],
  "stock.go": [
    ["chosen[:at-1]", "chosen[:at]", 5],
    ["HasPrefix(name, s.name)", "HasPrefix(s.name, name)", 15],
    ["HasPrefix", "HasSuffix", 10],
    ["* s.height", "* s.width", 10],
    ["price > Limit", "price < Limit", 10],
    ["= budget, -spent", "= -spent, budget", 15],
    ["\t\tchosen = append(chosen, price)\n", "", 50],
  ],
  "stock.rs": [
    ["0..prices", "0..=prices", 3],
    ["checked_sub", "checked_add", 10],
    ["spare - 1", "spare + 1", 10],
    ["spare > 2", "spare > 3", 15],
    ["vec![-spent]", "vec![spent]", 60],
    [".any(", ".all(", 10],
    ["let price = prices[at]", "let price = prices[at + 1]", 3],
    ["        spent += price;\n", "", 120],
  ],
  "Stock.java": [
    ["name != null && ", "", 40],
    ["name.equals(other)", "name == other", 40],
    ["Math.max(prices[at], 0)", "prices[at]", 60],
    ["this(width, 2)", "this(2, width)", 10],
    ["this.height = height", "this.height = width", 3],
    ["0x28", "0x29", 3],
    ["price & 3", "price | 3", 3],
  ],
};

const sample = (name) => readFileSync(join(ROOT, "test/fixtures/edits", name), "utf8");
const withCrlf = (text) => text.replaceAll("\n", "\r\n");

function open(name, text) {
  return openSource(join(makeProject({ files: { [name]: text } }), name), makeContext());
}

async function proposalsFor(name, text, code, clues = {}) {
  const file = await open(name, text);
  const line = file.lines.findIndex((one) => one.includes(code)) + 1;
  const proposals = proposeAt(file, line, { ...NO_CLUES, ...clues });
  return proposals.map((proposal) => ({ ...proposal, result: applyEdit(text, proposal.edit) }));
}

describe.each(Object.keys(SLIPS))("%s", (name) => {
  test.each(SLIPS[name])("%j comes back from %j, to the byte", async (right, wrong, latest) => {
    for (const save of [String, withCrlf]) {
      const text = save(sample(name).replace(right, () => wrong));
      const file = await open(name, text);
      const line = sample(name).split(right)[0].split("\n").length;
      // A statement that is missing is offered at the line before or after it.
      const ranks = (wrong.trim() && !right.includes("\n") ? [line] : [line - 1, line]).map((at) =>
        proposeAt(file, at, NO_CLUES).findIndex(({ edit }) => applyEdit(text, edit) === save(sample(name))),
      );
      expect(Math.min(...ranks.filter((rank) => rank >= 0))).toBeLessThan(latest);
    }
  });

  test("every proposal parses and keeps the line endings, and a line's are distinct and in order", async () => {
    const text = withCrlf(sample(name));
    const file = await open(name, text);
    const byLine = file.lines.map((_, at) => proposeAt(file, at + 1, NO_CLUES));
    for (const proposals of byLine) {
      const costs = proposals.map(({ cost }) => cost);
      expect(costs).toEqual(costs.toSorted((a, b) => a - b));
      expect(new Set([text, ...proposals.map(({ edit }) => applyEdit(text, edit))]).size).toBe(proposals.length + 1);
    }
    // By sort first, or the few sorts with many choices would be all that is drawn.
    const all = byLine.flat();
    const sorts = [...new Set(all.map(({ sort }) => sort))].map((sort) => all.filter((one) => one.sort === sort));
    const parses = fc.asyncProperty(fc.constantFrom(...sorts), fc.nat(), async (proposals, draw) => {
      const { edit, says } = proposals[draw % proposals.length];
      const result = applyEdit(text, edit);
      expect((await file.source.outline(name, result)).broken, says).toBeUndefined();
      expect(result, says).not.toMatch(/(?<!\r)\n|\r(?!\n)/);
    });
    await fc.assert(parses, { seed: 11, numRuns: 150, endOnFailure: true });
  });
});

test("a string is mended by what the test expected", async () => {
  const failures = [{ message: "", expected: "'nails has 3 in stock'", received: "'nails has 3 left'" }];
  const [first] = await proposalsFor("stock.py", sample("stock.py"), 'return f"', { failures });
  expect(first.result).toContain('f"{name} has {self.items[name]} in stock"');
  expect(first.smell).toBeUndefined();
});

test("what deletes behaviour or takes a number from the test is marked, and comes late", async () => {
  const failures = [{ message: "", expected: "737", received: "0" }];
  const proposals = await proposalsFor("stock.py", sample("stock.py"), "spent = 0", { failures });
  const smelly = proposals.filter(({ smell }) => smell);
  expect(smelly).toContainEqual(expect.objectContaining({ says: "Remove `spent = 0`.", smell: "deletes behaviour" }));
  expect(smelly).toContainEqual(
    expect.objectContaining({ says: "Change `0` to `737`.", smell: "special-cases a test" }),
  );
  expect(Math.min(...smelly.map(({ cost }) => cost))).toBeGreaterThan(6);
});

test("a typed language gets no value of another type, and no assignment to a constant", async () => {
  const go = await proposalsFor("stock.go", sample("stock.go"), "spent += price");
  expect(go.map(({ says }) => says)).toContain("Change `price` to `budget`.");
  expect(go.map(({ says }) => says)).not.toContain("Change `price` to `note`.");
  const rust = await proposalsFor("stock.rs", sample("stock.rs"), "spent += price");
  expect(rust.filter(({ result }) => /^ *spent = /m.test(result))).not.toEqual([]);
  expect(rust.filter(({ result }) => /^ *(?:budget|price) [-+]?= /m.test(result))).toEqual([]);
});

test("tests inside a source file are left alone", async () => {
  expect(await proposalsFor("stock.rs", sample("stock.rs"), "assert_eq!")).toEqual([]);
});

test("a long line gives a bounded list, and a generated one none", async () => {
  const sum = (terms) => `def total(a):\n    return ${"a + ".repeat(terms)}1\n`;
  expect(await proposalsFor("long.py", sum(100), "return")).toHaveLength(600);
  expect(await proposalsFor("generated.py", sum(5000), "return")).toEqual([]);
});
