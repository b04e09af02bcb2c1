import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { writeFiles } from "./project.js";

const FUNCTIONS = `function paymentFee(cents, method) {
  if (cents <= 0) {
    throw new RangeError("Nothing to pay");
  }
  if (method === "card") {
    return cents + 30;
  }
  return cents;
}

function isFree(cents) {
  return cents === 0;
}
`;

const CHECK = {
  expect: 'test("zero is free", () => {\n  expect(isFree(0)).toBe(true);\n});\n',
  assert: 'it("zero is free", () => {\n  assert.equal(isFree(0), true);\n});\n',
};
const ESM = { type: "module", exports: "export", load: 'import { isFree } from "../src/payment.js";' };
const CJS = { type: "commonjs", exports: "module.exports =", load: 'const { isFree } = require("../src/payment.js");' };
const RUNNERS = {
  jest: { ...CJS, script: "jest", packages: ["jest"], head: "", check: CHECK.expect },
  vitest: {
    ...ESM,
    script: "vitest run",
    packages: ["vitest", "@vitest/coverage-v8"],
    head: 'import { expect, test } from "vitest";',
    check: CHECK.expect,
  },
  mocha: {
    ...CJS,
    script: "mocha",
    packages: ["mocha", "c8"],
    head: 'const assert = require("node:assert/strict");',
    check: CHECK.assert,
  },
  "node-test": {
    ...ESM,
    script: "node --test",
    packages: [],
    head: 'import assert from "node:assert/strict";\nimport { it } from "node:test";',
    check: CHECK.assert,
  },
};

export const FRAMEWORKS = Object.keys(RUNNERS);

/** For `makeProject`: a module of two functions, one of them tested. */
export function halfTestedProject(framework) {
  const { type, exports, load, script, packages, head, check } = RUNNERS[framework];
  const devDependencies = Object.fromEntries(packages.map((name) => [name, "*"]));
  return {
    packages,
    files: {
      "package.json": { name: "till", type, scripts: { test: script }, devDependencies },
      "src/payment.js": `${FUNCTIONS}\n${exports} { isFree, paymentFee };\n`,
      "test/payment.test.js": `${head}\n${load}\n\n${check}`.trimStart(),
    },
  };
}

/** Takes a `halfTestedProject` from its coverage gaps to a refused release, as an agent would. */
export async function playLoop(server, root, framework) {
  const source = join(root, "src/payment.js");
  const before = await server.call("run_tests", { path: root, coverage: true });
  expect(before).toMatchObject({ status: "pass", framework, total: 1 });

  const { test_tasks: tasks } = await server.call("parse_coverage", { path: before.coverage_report });
  expect(tasks[0].target).toBe("paymentFee");

  const generated = await server.call("generate_tests", { file_path: tasks[0].file, time_limit_s: 100 });
  expect(generated.status).toBe("ok");
  expect(readFileSync(join(root, "test/payment.test.js"), "utf8")).toContain(RUNNERS[framework].check);

  const after = await server.call("run_tests", { path: root, coverage: true });
  expect(after).toMatchObject({ status: "pass", skipped: 0, coverage_percent: 100 });
  expect(after.passed).toBeGreaterThanOrEqual(4);

  writeFiles(root, { "src/payment.js": readFileSync(source, "utf8").replace("cents + 30", "cents + surcharge") });
  const { status, failures, errors, failed } = await server.call("run_tests", { path: root });
  expect(status).toBe("fail");

  const { suggestions } = await server.call("fix_suggestions", { failures, source_code: source });
  expect(suggestions[0]).toMatchObject({ line: 6, suggested_fix: expect.stringContaining("surcharge") });
  expect(resolve(root, suggestions[0].file)).toBe(source);

  const change = { failures, errors, failed, changedFiles: ["src/payment.js"] };
  expect(await server.call("generate_release_recommendation", change)).toMatchObject({
    verdict: "NO_GO",
    stats: { realRegressions: failures.length, unknown: 0 },
  });
}
