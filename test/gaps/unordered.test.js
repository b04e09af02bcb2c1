import { expect, test } from "vitest";
import { surveyGaps } from "../../src/gaps/survey.ts";
import { BranchHits, LineHits } from "../../src/model/hits.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

const SOURCE = `export function f(n) {
  if (n > 1) {
    n--;
  }
  if (n > 2) n++;
  return n;
}
`;

test.each([
  [0, 1],
  [1, 0],
])("arms counted %i, %i in no known order are told by line hits, or not at all", async (...counts) => {
  const cwd = makeProject({ files: { "package.json": { name: "a" }, "f.js": SOURCE } });
  const file = {
    path: "f.js",
    lines: LineHits.from([2, 3, 5, 6].map((line) => [line, 1])),
    branches: BranchHits.from([2, 5].flatMap((line) => counts.map((hits, arm) => ({ line, decision: 0, arm, hits })))),
    functions: [],
  };
  const { gaps } = await surveyGaps([file], { format: "cobertura" }, makeContext({ cwd }));
  expect(gaps.flatMap(({ missing }) => missing).sort()).toEqual([
    "`n > 1` was never false",
    "a branch on the line of `n > 2` was never taken; the report does not say which",
  ]);
});
