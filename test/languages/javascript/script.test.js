import { expect, test } from "vitest";
import { testSteps } from "../../../src/languages/javascript/projects/script.ts";
import { makeProject } from "../../support/project.js";

test.each([
  ["vitest --run typecheck && vitest bench && vitest run", [undefined, undefined, "vitest"]],
  ["vitest run typecheck && vitest --project bench", ["vitest", "vitest"]],
  ["jest --clearCache && jest", [undefined, "jest"]],
])("a runner that is started for a chore runs no tests: %s", async (script, frameworks) => {
  const root = makeProject({ files: { "package.json": { scripts: { test: script } } } });
  expect((await testSteps(root)).map(({ framework }) => framework)).toEqual(frameworks);
});
