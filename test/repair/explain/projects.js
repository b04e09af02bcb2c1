import { makeProject } from "../../support/project.js";

/** Each test of the sample with planted faults: its title, and its body in words that any assertion library can say. */
const TESTS = {
  adds: "same(shop.add(2, 3), 5)",
  "adds more": "const sum = shop.add(4, 1);\n  same(sum, 5)",
  "ships free from 20": "same(shop.shipping(20), 0)",
  greets: 'same(shop.greet(null), "Hello")',
  "lists names": 'same(shop.names([{ name: "a" }]), ["a"])',
  "takes the last": "same(shop.last([1, 2]), 2)",
  averages: "same(shop.average(5, 0), 0)",
  shares: "same(shop.share(5n, 0n), 0n)",
  labels: 'same(shop.label(2), "2 items")',
  shouts: 'same(shop.shout(7), "7")',
  reserves: "same(shop.reserve(1, 2), 0)",
  "refuses the last one": "throws(() => shop.reserve(2, 2))",
  invoices: 'same(shop.invoice(4, 3), { currency: "EUR", totals: { net: 12 } })',
  "loads a plugin": "same(shop.plugin(), {})",
  totals: "const cart = new shop.Cart();\n  cart.put(2);\n  same(cart.total(), 2)",
};

const expectStyle = (body) =>
  body.replace(/same\((.*?\)|sum), (.*)\)$/, "expect($1).toEqual($2)").replace(/^throws(.*)/, "expect$1.toThrow()");
const assertStyle = (body) => body.replace("same(", "assert.deepStrictEqual(").replace(/^throws/, "assert.throws");
const REQUIRE = 'const shop = require("../src");';
const ASSERT = `const assert = require("node:assert");\n${REQUIRE}`;

const RUNNERS = {
  jest: { head: REQUIRE, style: expectStyle, slow: 'it("waits", () => shop.wait(), 50);' },
  vitest: {
    head: 'import { expect, it } from "vitest";\nimport shop from "../src/index.js";',
    style: expectStyle,
    slow: 'it("waits", () => shop.wait(), 50);',
  },
  mocha: { head: ASSERT, style: assertStyle, slow: 'it("waits", () => shop.wait()).timeout(50);' },
  "node-test": {
    head: `const { it } = require("node:test");\n${ASSERT}`,
    style: assertStyle,
    slow: 'it("waits", { timeout: 50 }, () => shop.wait());',
  },
};

export const FRAMEWORKS = Object.keys(RUNNERS);

export function faultyProject(framework) {
  const { head, style, slow } = RUNNERS[framework];
  const tests = Object.entries(TESTS).map(([title, body]) => `it("${title}", () => {\n  ${style(body)};\n});`);
  const packages = framework === "node-test" ? [] : [framework];
  return makeProject({
    name: "a shop",
    from: "test/fixtures/faults",
    packages,
    files: {
      "package.json": { name: "shop", devDependencies: Object.fromEntries(packages.map((name) => [name, "*"])) },
      "test/shop.test.js": [head, ...tests, slow, ""].join("\n"),
    },
  });
}
