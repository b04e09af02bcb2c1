import { execSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { surveyGaps } from "../../src/gaps/survey.ts";
import { readCoverage } from "../../src/read/coverage.ts";
import { makeContext } from "../support/context.js";
import { measuredProject } from "./projects.js";

const TERNARY = ["label", "branch", "`count === 1` was never true", "count = 1"];
const GAPS = [
  ["price", "error_path", "`quantity <= 0` was never true", "quantity = 0"],
  ["price", "return_path", "`quantity > BULK` was never true", "quantity = 101"],
  ["zone", "return_path", '`country` was never `"JP"`', 'country = "JP"'],
  ["zone", "return_path", '`country` was always one of `"FR", "JP"`', 'country = "other"'],
  ["parse", "error_path", "the try block on line 24 never threw", ""],
  TERNARY,
  ["first", "return_path", "`items.length === 0` was never false", "items = [1]"],
  ["unused", "return_path", "", ""],
  ["Basket.constructor", "error_path", '`typeof limit !== "number"` was never true', 'limit = "a"'],
  ["Basket.total", "branch", "the callback of `reduce` was never called", ""],
];
/** LCOV keeps only the line of a block of V8's, which cannot tell two arms on one line apart. */
const BY_LINE = GAPS.map((gap) =>
  gap === TERNARY ? ["label", "branch", expect.stringContaining("does not say"), ""] : gap,
);

test.each([
  ["jest", { "coverage-final.json": GAPS, "lcov.info": GAPS }],
  ["vitest", { "coverage-final.json": GAPS, "lcov.info": GAPS }],
  ["c8", { "coverage-final.json": GAPS, "lcov.info": BY_LINE }],
  ["node", { "lcov.info": BY_LINE }],
])("the reports of %s show the same gaps, with a command that runs", async (tool, reports) => {
  const root = measuredProject(tool, "my 订单");
  const context = makeContext();
  let command;
  for (const [name, expected] of Object.entries(reports)) {
    const report = join(root, "coverage", name);
    const { files, format } = await readCoverage({ path: report }, context);
    const bundled = { ...files[0], path: join(root, "node_modules/library/index.js") };
    const { gaps } = await surveyGaps([...files, bundled], { report, format }, context);
    expect(gaps[0]).toMatchObject({
      file: join(root, "src", "order.js"),
      testFile: join(root, "test", "order.test.js"),
    });
    const inOrder = gaps.toSorted((a, b) => a.startLine - b.startLine);
    expect(inOrder.map((gap) => [gap.target, gap.type, gap.missing.join(), gap.inputs.join()])).toEqual(expected);
    // V8 also counts the comment and the brace around this line.
    expect(inOrder[0].lines).toEqual([6]);
    command = gaps[0].command;
  }
  expect(execSync(`${command} 2>&1`, { encoding: "utf8" })).toMatch(/pass/);
});
