import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { makeProject, ROOT } from "../support/project.js";

const bin = (path) => realpathSync(join(ROOT, "node_modules", path));

export const CALLS = `
  order.price(2, 3); order.zone("FR"); order.parse("1"); order.label(2); order.first([]); new order.Basket(1).total();
`;
const required = `const order = require("../src/order.js");`;

/** Real coverage tools, each with the test file that it needs and the arguments that write its reports. */
const TOOLS = {
  jest: {
    packages: ["jest"],
    test: `${required} test("calls", () => {${CALLS}});`,
    args: [bin("jest/bin/jest.js"), "--coverage", "--coverageReporters=json", "--coverageReporters=lcovonly"],
  },
  vitest: {
    packages: ["vitest", "@vitest/coverage-v8"],
    test: `import { test } from "vitest"; import order from "../src/order.js"; test("calls", () => {${CALLS}});`,
    args: [bin("vitest/vitest.mjs"), "run", "--coverage", "--coverage.reporter=json", "--coverage.reporter=lcovonly"],
  },
  c8: {
    packages: ["mocha"],
    test: `${required} it("calls", () => {${CALLS}});`,
    args: [bin("c8/bin/c8.js"), "-r", "json", "-r", "lcovonly", process.execPath, bin("mocha/bin/mocha.js")],
  },
  node: {
    packages: [],
    test: `${required} require("node:test")("calls", () => {${CALLS}});`,
    args: [
      "--test",
      "--experimental-test-coverage",
      "--test-reporter=lcov",
      "--test-reporter-destination=coverage/lcov.info",
    ],
  },
};

/** The sample project after a run under one coverage tool. Its reports are in `coverage`. */
export function measuredProject(tool, name) {
  const { packages, test, args } = TOOLS[tool];
  const devDependencies = Object.fromEntries(packages.map((dependency) => [dependency, "*"]));
  const root = makeProject({
    name,
    from: "test/fixtures/gaps",
    packages,
    files: { "package.json": { name: "orders", devDependencies }, "test/order.test.js": test, "coverage/.keep": "" },
  });
  const run = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  if (run.status !== 0) throw new Error(run.stdout + run.stderr);
  return root;
}
