import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyEdit } from "../../../src/model/repair.ts";
import { explainFailures } from "../../../src/repair/explain/index.ts";
import { runProject } from "../../../src/run/execute.ts";
import { makeContext } from "../../support/context.js";
import { makeProject } from "../../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "../../support/toolchain.js";

const context = makeContext();
const sample = (name, more) => makeProject({ from: `test/fixtures/explain/${name}`, ...more });
const mendedBy = ({ path, edit }) => applyEdit(readFileSync(path, "utf8"), edit);

/** Runs a project. `mended` is code that a first remedy writes, and `said` are words of an explanation. */
async function expectAdvice(root, mended, said = []) {
  const found = await Promise.all(context.plugins.languages.map(async (one) => (await one.projects()).find(root)));
  const run = await runProject(found.flat()[0], { paths: [] }, {}, context);
  const failures = [...run.errors, ...run.tests.flatMap(({ name, problem }) => (problem ? { name, ...problem } : []))];
  const suggestions = await explainFailures(failures, { root }, context);
  const texts = suggestions.flatMap(({ remedies = [] }) => remedies.slice(0, 1).map(mendedBy));
  const words = suggestions.map(({ issue, fix }) => `${issue} ${fix}`).join("\n");
  for (const code of mended)
    expect
      .soft(
        texts.some((text) => text.includes(code)),
        `${code} in ${words}`,
      )
      .toBe(true);
  for (const phrase of said) expect.soft(words).toContain(phrase);
}

testWith(PYTHON)("Python's errors come with the edit that mends them", async () => {
  const [faults, broken] = [sample("python"), sample("python-build")];
  for (const root of [faults, broken]) symlinkSync(PYTHON_ENVIRONMENT, join(root, ".venv"), "junction");
  const imports = ["import math", "from collections import Counter", "from shop.prices import with_tax"];
  await expectAdvice(
    faults,
    [
      ...["a + b", "range(len(items)):", "items[len(items) - 1]", "str(quantity)", "return len(items)", "text.upper()"],
      ...imports.map((line) => `import dataclass\n${line}\n`),
    ],
    ["`[1].sizes[1]`: expected `4`, received `5`", "`totals.net`", "`user` is None", "`people`, which is 0"],
  );
  await expectAdvice(broken, [
    "if a > 1:",
    "if a == 1:",
    "max(a, 1)",
    "import with_tax\n",
    "shop.prices import with_tax\n",
  ]);
});

testWith("go", ["version"])("Go's errors come with the edit that mends them", async () => {
  const said = ["`[1].Sizes[1]`: expected `4`, received `5`", "`ink`: expected `2`", "`user` is nil"];
  await expectAdvice(sample("go"), ["a + b", "i < len(items)"], said);
  await expectAdvice(sample("go-build"), [
    ...[
      '"fmt"\n)',
      '"os"\n\t"strings"\n)',
      '\t"example.com/shop/prices"\n',
      "Sprint(quantity)",
      "WithTax(cents)",
      "2,\n",
    ],
    "Greet(user User) string {\n\treturn user.Name",
    "Call(user User) string {\n\treturn user.Name",
  ]);
});

testWith("cargo")("each drawing of rustc's help becomes an edit", { timeout: 120_000 }, () =>
  expectAdvice(sample("rust-build"), [
    ...[
      "cents + 1;\n",
      "    quantity.to_string()\n",
      "use std::collections::HashMap;\n",
      "use crate::prices::with_tax;\n",
    ],
    ...["user.name", "to_uppercase()", '"shop".to_string()', "shout(&text)", "cents * 2\n", "let mut cents"],
  ]),
);

testWith("mvn")("javac's errors come with the edit that mends them", { timeout: 300_000 }, () =>
  expectAdvice(sample("java-build"), [
    ...["return quantity;", "package shop;\nimport java.util.ArrayList;\n", "import shop.tax.Prices;"],
    ...["label(cents)", "cart.count()", "text.length()"],
  ]),
);

test("JavaScript's errors come with the edit that mends them", () =>
  expectAdvice(sample("js-build", { packages: ["vitest"] }), [
    ...["Math.max(a, 1);", "String(quantity)", "toUpperCase()"],
    ...['import { withTax } from "./prices.js";', 'import { join } from "node:path";'],
  ]));

test("a compiler's own suggestion is taken, one import is one cause, and a test is never edited", async () => {
  const source = "export const a = (cart) => cart.sum;\r\nexport const b = join(1);\r\nexport const c = join(2);\r\n";
  const root = makeProject({ files: { "package.json": {}, "a.ts": source, "a.test.ts": "expect(join(1));\n" } });
  const messages = [
    "a.ts(1,33): error TS2551: Property 'sum' does not exist on type 'Cart'. Did you mean 'summary'?",
    ...["a.ts(2,18)", "a.ts(3,18)", "a.test.ts(1,8)"].map((at) => `${at}: error TS2304: Cannot find name 'join'.`),
  ];
  const [meant, imported, inTest, ...rest] = await explainFailures(
    messages.map((message) => ({ message })),
    { root },
    context,
  );
  expect(mendedBy(meant.remedies[0])).toContain("cart.summary;");
  expect(mendedBy(imported.remedies[0])).toBe(`import { join } from "node:path";\r\n${source}`);
  expect([inTest.fix, inTest.remedies, rest]).toEqual([imported.fix, undefined, []]);
});
