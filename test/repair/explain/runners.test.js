import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { explainFailures } from "../../../src/repair/explain/index.ts";
import { runProject } from "../../../src/run/execute.ts";
import { makeContext } from "../../support/context.js";
import { FRAMEWORKS, faultyProject } from "./projects.js";

/** By test: the category, the line at fault, and words of the explanation that only this source could give. */
const CAUSES = {
  adds: ["expectation_mismatch", "return a - b", /`a = 2`, `b = 3`.*`\+` in place of `-`/],
  "ships free from 20": ["expectation_mismatch", "weight > 20", /Line 9 would give `0`.*`weight = 20`/],
  greets: ["null_access", "user.name", /`user` is null.*shop\.greet\(null\)/],
  "lists names": ["index_out_of_range", "i <= people.length", /has 1 item.*to `i < people\.length`/],
  "takes the last": ["index_out_of_range", "items[items.length]", /`items\[items\.length - 1\]`/],
  averages: ["division_by_zero", "total / count", /Infinity.*`count`, which is 0/],
  shares: ["division_by_zero", "cents / people", /`people`, which is 0/],
  labels: ["undefined_name", "quantitiy", /Write `quantity`/],
  shouts: ["type_mismatch", "text.toUpperCase()", /`text` is `7`/],
  reserves: ["thrown_error", "throw new RangeError", /`wanted > stock` is true \(`wanted = 2`, `stock = 1`\)/],
  "refuses the last one": ["expectation_mismatch", "wanted > stock", /none was raised.*`wanted = 2`, `stock = 2`/],
  invoices: ["expectation_mismatch", "net: price + count", /`totals\.net`: expected `12`, received `7`/],
  "loads a plugin": ["missing_module", 'require("./pricing")', /`\.\/pricing`.*prices\.js/],
  totals: ["expectation_mismatch", "return sum", /Cart\.total.*`sum = 1`/],
  waits: ["timeout", "new Promise", /50 ?ms.*shop\.wait\(\)/],
};

test.each(FRAMEWORKS)("ties each failure of a real %s run to its line", async (framework) => {
  const root = faultyProject(framework);
  const context = makeContext();
  const [project] = await (await context.plugins.languages[0].projects()).find(root);
  const run = await runProject(project, { paths: [] }, {}, context);
  const failures = run.tests.flatMap(({ name, problem }) => (problem ? { name, ...problem } : []));
  const suggestions = await explainFailures(failures, { root }, context);

  const source = join(root, "src", "shop.js");
  const lines = readFileSync(source, "utf8").split("\n");
  expect(suggestions).toHaveLength(Object.keys(CAUSES).length);
  expect(suggestions[0].tests).toEqual(["adds", "adds more"]);
  for (const [name, [category, code, words]] of Object.entries(CAUSES)) {
    const found = suggestions.find(({ tests }) => tests[0] === name);
    expect.soft(found, name).toMatchObject({ category, file: source });
    expect.soft(lines[found.line - 1], name).toContain(code);
    expect.soft(`${found.issue} ${found.fix}`, name).toMatch(words);
  }
});
