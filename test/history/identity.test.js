import { expect, test } from "vitest";
import { finder, keyOf } from "../../src/history/identity.ts";

const RERUN = [
  { suite: "cart > total", name: "adds", testFile: "/repo/test/cart.test.js" },
  { suite: "cart > total", name: "adds", testFile: "/repo/test/old/cart.test.js" },
  { suite: "cart > total", name: "never adds", testFile: "/repo/test/cart.test.js" },
  { suite: "tests.test_tax.TestRate", name: "test_rounds[1.5]", testFile: "/repo/tests/test_tax.py" },
  { suite: "example.com/shop/tax", name: "TestRate/zero" },
  { suite: "example.com/shop/fee", name: "TestRate/zero" },
  { suite: "shop.CartTest", name: "clears" },
  { suite: "shop.ListTest", name: "clears" },
  { suite: "shop.CartTest", name: "holds(int)[2]" },
  { suite: "cart::tests", name: "sums" },
  { suite: "fee::tests", name: "sums" },
  { project: "chromium", suite: "login", name: "works" },
];

test.each([
  ["Vitest's JUnit", { suite: "test/cart.test.js", name: "cart > total > adds" }, ["test/cart.test.js"], [0]],
  ["jest-junit", { suite: "cart", name: "cart total adds" }, ["test/cart.test.js"], [0]],
  ["a report with no file", { suite: "cart > total", name: "adds" }, [], [0, 1]],
  ["pytest from another folder", { suite: "api.tests.test_tax.TestRate", name: "test_rounds[1.5]" }, [], [3]],
  ["a Go package", { suite: "example.com/shop/fee", name: "TestRate/zero" }, [], [5]],
  ["Gradle's log", { suite: "CartTest", name: "clears()" }, [], [6]],
  ["a method without its types", { suite: "shop.CartTest", name: "holds[2]" }, [], [8]],
  ["nextest", { suite: "shop::lib", name: "fee::tests::sums" }, [], [10]],
  ["another class", { suite: "shop.BagTest", name: "clears" }, [], []],
  ["another browser", { project: "firefox", suite: "login", name: "works" }, [], []],
])("%s", (_, failure, testFiles, places) => {
  const found = finder(RERUN, "/repo")({ failure, testFiles });
  expect(found.map((one) => RERUN.indexOf(one))).toEqual(places);
});

test("an example in Rust's documentation stays itself when its line moves", () => {
  const at = (line) => keyOf({ suite: "src/lib.rs", name: `total (line ${line})` });
  expect(at(3)).toBe(at(9));
});
