import fc from "fast-check";
import { expect, test } from "vitest";
import { isTestOf } from "../../src/languages/javascript/naming.ts";
import { relater } from "../../src/verdict/relatedness.ts";
import { indexTestedFiles, isNamedAfter } from "../../src/verdict/tested-files.ts";

const either = (one, source) => isTestOf(one, source) || isNamedAfter(one, source);
const relation = ({ changed = [], affected = [], file, ...failure }) =>
  relater(
    { files: changed, affectedTests: affected },
    either,
  )({ suite: "Totals", name: "adds up", message: "", files: file ? [file] : [], ...failure });

test.each([
  { changed: ["src/cart.js"], file: "/ci/shop/src/cart.js" },
  { changed: ["packages/shop/src/cart.js"], file: "./src/cart.js" },
  { changed: ["src/cart.js"], file: "C:\\CI\\Src\\cart.js" },
  { changed: ["src\\cart.js"], file: "test\\cart.test.js" },
  { changed: ["src/cart/index.ts"], file: "test/cart.spec.ts" },
  { changed: ["src/购物车.js"], file: "test/购物车.test.js" },
  { changed: ["app/tax_rules.py"], file: "tests/test_tax_rules.py" },
  { changed: ["src/main/java/a/HttpPool.java"], file: "src/test/java/a/HttpPoolIT.java" },
  { changed: ["src/main/java/a/Pool.java"], suite: "a.PoolTest" },
  { changed: ["tests/test_tax.py"], suite: "tests.test_tax" },
  { changed: ["src/menu.ts"], suite: "webkit > menu.spec.ts" },
  { changed: ["src/tax.js"], message: "at rate (D:\\a\\shop\\src\\tax.js:4:1)" },
  { changed: ["src/tax.js"], message: "at file:///ci/src/tax.js:4:1" },
  { changed: ["app/tax.py"], message: 'File "/ci/app/tax.py", line 4' },
  { changed: ["src/main/java/a/Tax.java"], message: "at a.Tax.rate(Tax.java:4)" },
  { changed: ["my docs/tax rules.json"], message: "cannot parse /ci/my docs/tax rules.json." },
  { changed: ["app/(shop)/[id]/page.tsx"], message: "at Page (/ci/app/(shop)/[id]/page.tsx:4:1)" },
  { changed: ['"src/caf\\303\\251.js"'], file: "test/café.test.js" },
  { changed: ["src/cart.js"], file: "test/cart.test.js:12:5" },
  { changed: ["libs/pay/"], file: "/ci/libs/pay/test/a.test.js" },
  { changed: ["src/lexer.rs"], suite: "lexer::tests" },
  { changed: ["src/lexer/mod.rs"], suite: "demo > lexer::tests" },
  { changed: ["pay/capture.go"], message: "capture_test.go:47: no" },
  { changed: ["src/main/java/a/Pool.java"], suite: "a.PoolTest", file: "src/test/java/a/Db.java" },
  { affected: ["./internal/pay/..."], file: "internal/pay/a_test.go" },
  { affected: ["tests/test_a.py::test_sum"], file: "/ci/tests/test_a.py", name: "test_sum" },
  { affected: ["tests/test_a.py::test_sum"], suite: "tests.test_a", name: "test_sum" },
  { affected: ["adds up"] },
  { affected: ["Totals::adds up"] },
  { affected: ["Totals > adds up"] },
  { affected: ["test/a.js"], file: "/ci/test/a.js" },
  { affected: ["tests/test_a.py::test_sum"], file: "tests/test_a.py", name: "test_sum[1-2]" },
  {
    affected: ["tests/test_a.py::TestK::test_sum"],
    file: "tests/test_a.py",
    suite: "tests.test_a.TestK",
    name: "test_sum",
  },
  { affected: ["TestSum"], name: "TestSum/negative" },
])("related: %j", (given) => {
  expect(relation(given)).toBeTypeOf("string");
});

test.each([
  { changed: ["src/cart.js"], file: "src/minicart.test.js" },
  { changed: ["src/a/util.js"], file: "src/b/util.js" },
  { changed: ["user.go"], file: "superuser_test.go", message: "superuser_test.go:3: no" },
  { changed: ["index.js"], message: "at /ci/node_modules/pg/index.js:1:1" },
  { changed: ["app/(shop)/page.tsx"], message: "at Page (/ci/app/(blog)/page.tsx:4:1)" },
  { changed: ["test"], message: "the test failed" },
  { changed: ["src/Totals.js"] },
  { changed: [""], affected: [""], suite: "", file: "a.js" },
  { affected: ["Other::adds up"] },
  { affected: ["adds"] },
  { changed: ["libs/pay/"], file: "libs/payroll/a.test.js" },
  { affected: ["tests/test_a.py::test_sum"], file: "tests/test_b.py", name: "test_sum" },
])("not related: %j", (given) => {
  expect(relation(given)).toBeUndefined();
});

test("the index finds a tested file whenever trying every pair would", () => {
  const folder = fc.array(fc.constantFrom("src", "test", "cart", "lib", "__tests__", "tax"), { maxLength: 3 });
  const name = fc.constantFrom("cart", "index", "tax-rules", "taxRules", "tax", "v2");
  const path = (...ends) =>
    fc.tuple(folder, name, fc.constantFrom(...ends)).map(([f, n, e]) => [...f, n + e].join("/"));
  fc.assert(
    fc.property(
      fc.array(path(".js", ".ts", ".go")),
      path(".test.js", ".js", "_test.go", ".e2e.spec.ts"),
      (changed, one) => {
        expect(indexTestedFiles(changed, either)(one) !== undefined).toBe(
          changed.some((source) => either(one, source)),
        );
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("the questions put to a plug-in do not grow with the change, though every file has one name", () => {
  const questionsFor = (size) => {
    let asked = 0;
    const changed = Array.from({ length: size }, (_, n) => `src/part${n}/index.js`);
    const find = indexTestedFiles(changed, (one, source) => ++asked && isTestOf(one, source));
    expect(find(`src/part${size - 1}/index.test.js`)).toBe(changed.at(-1));
    expect(find("src/other/index.test.js")).toBeUndefined();
    return asked;
  };
  expect(questionsFor(5000)).toBe(questionsFor(50));
});
