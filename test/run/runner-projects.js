import { makeProject } from "../support/project.js";

/** How one small project is written for each runner. The header is always one line, so line numbers agree. */
export const RUNNERS = {
  jest: { script: "jest", packages: ["jest"], header: "", before: "beforeAll" },
  vitest: {
    script: "vitest",
    packages: ["vitest", "@vitest/coverage-v8"],
    header: 'import { describe, it, beforeAll } from "vitest";',
    before: "beforeAll",
  },
  mocha: { script: "mocha", packages: ["mocha"], header: "", before: "before" },
  "node-test": {
    script: "node --test",
    packages: [],
    header: 'import { describe, it, before } from "node:test";',
    before: "before",
  },
};

export const SUM = `function sum(a, b) {
  if (a === null) {
    throw new Error("no number");
  }
  return a + b;
}
`;

/** `tests` maps names under test/ to bodies, which start on line 2 and may use `assert` and `sum`. */
export function runnerProject(framework, tests, { files = {}, script, packages = [], name } = {}) {
  const runner = RUNNERS[framework];
  const isModule = runner.header !== "";
  const imports = isModule
    ? 'import assert from "node:assert"; import { sum } from "../src/sum.js";'
    : 'const assert = require("node:assert"); const { sum } = require("../src/sum.js");';
  const bodies = Object.entries(tests).map(([path, body]) => [`test/${path}`, `${runner.header}${imports}\n${body}\n`]);
  return makeProject({
    name,
    packages: [...runner.packages, ...packages],
    files: {
      "package.json": {
        name: "sums",
        type: isModule ? "module" : "commonjs",
        scripts: { test: script ?? runner.script },
      },
      "src/sum.js": `${SUM}${isModule ? "export { sum };" : "exports.sum = sum;"}\n`,
      ...Object.fromEntries(bodies),
      ...files,
    },
  });
}
