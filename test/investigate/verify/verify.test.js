import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, git, makeRepository } from "../../impact/support.js";
import { runCli } from "../../support/cli.js";
import { writeFiles } from "../../support/project.js";

const SHOP = `
exports.sum = (a, b) => a + b;
exports.stock = () => 7;
exports.fee = () => 2;
exports.sessions = [];
exports.visit = () => { exports.sessions.push(1); exports.sessions.pop(); };
`;

// A file in the copy makes the flake take turns, so that no luck is involved.
const TESTS = `
const { test } = require("node:test");
const assert = require("node:assert");
const fs = require("node:fs");
const shop = require("../shop.js");
test("sums", () => assert.strictEqual(shop.sum(1, 2), 3));
test("counts stock", () => assert.strictEqual(shop.stock(), 8));
test("takes a fee", () => assert.strictEqual(shop.fee(), 1));
test("visits", () => shop.visit());
test("starts empty", () => assert.strictEqual(shop.sessions.length, 0));
test("takes turns", () => {
  fs.appendFileSync("turns", "x");
  assert.ok(fs.statSync("turns").size % 4 > 1, "it is not its turn");
});
`;
const REFUSED = "connect ECONNREFUSED 127.0.0.1:5432";
const NEW_TEST = `test("refunds", () => assert.strictEqual(shop.sum(1, 0), -1));\n`;

/** As a CI machine might write it: with no file, and with a suite of the reporter's own making. */
function reportOf(failures) {
  const cases = Object.entries(failures).map(
    ([name, message]) => `<testcase classname="test" name="${name}"><failure message="${message}"/></testcase>`,
  );
  return `<testsuites><testsuite name="ci">${cases.join("")}<testcase name="visits"/></testsuite></testsuites>`;
}

test("reruns tell the kinds of failure apart, and bisect names the commit", () => {
  const manifest = { scripts: { test: "node --test" } };
  const root = makeRepository({ "package.json": manifest, "shop.js": SHOP, "test/shop.test.js": TESTS });
  const base = git(root, "rev-parse", "HEAD");
  const broken = SHOP.replace("a + b", "a * b").replace("=> 2", "=> 3");
  const culprit = commit(root, { "shop.js": broken });
  const head = commit(root, {
    "shop.js": broken.replace("exports.sessions.pop();", ""),
    "test/shop.test.js": TESTS + NEW_TEST,
  });
  const unequal = (values) => `Expected values to be strictly equal: ${values}`;
  const report = reportOf({
    sums: unequal("2 !== 3"),
    "counts stock": unequal("7 !== 8"),
    "takes a fee": unequal("3 !== 1"),
    "starts empty": unequal("1 !== 0"),
    "takes turns": "it is not its turn",
    refunds: unequal("0 !== -1"),
    "is gone": "it failed",
  });
  writeFiles(root, { "../report.xml": report });

  const flags = ["--repo-path", root, "--base", base, "--bisect", "--json"];
  const { code, stdout, stderr } = runCli(["triage", join(root, "../report.xml"), ...flags]);
  expect(code, stderr).toBe(1);
  const failures = Object.fromEntries(JSON.parse(stdout).failures.map((failure) => [failure.test_name, failure]));
  const saying = (classification, words, more) =>
    expect.objectContaining({
      classification,
      evidence: expect.arrayContaining([expect.stringContaining(words)]),
      ...more,
    });
  const at = base.slice(0, 7);
  expect(failures).toEqual({
    sums: saying("regression", `failed 3 of 3 here, passed 3 of 3 at ${at}`, { culprit_commit: culprit }),
    "counts stock": saying("pre_existing", `failed 10 of 10 at ${at}`),
    "takes a fee": saying("unknown", "it fails differently"),
    "starts empty": saying("regression", "it depends on order", { culprit_commit: head }),
    "takes turns": saying("flaky", "passes and fails on the same code"),
    refunds: saying("regression", "no such test", { culprit_commit: head }),
    "is gone": saying(expect.not.stringMatching(/flaky|infra|pre_existing/), "not checked"),
  });
});

test("an absent service proves nothing, and the rerun shows that the change does not reach its test", () => {
  const root = makeRepository({
    "package.json": { scripts: { test: "node --test" } },
    "shop.js": SHOP,
    "test/shop.test.js": `require("node:test")("visits", () => require("../shop.js").visit());`,
    "test/rows.test.js": `require("node:test")("saves", () => { throw new Error("${REFUSED}"); });`,
  });
  writeFiles(root, { "shop.js": SHOP.replace("a + b", "b + a"), "../report.xml": reportOf({ saves: REFUSED }) });

  const { code, stdout } = runCli(["triage", join(root, "../report.xml"), "--repo-path", root, "--verify", "--json"]);
  const [failure] = JSON.parse(stdout).failures;
  expect(failure.classification).toBe("infra");
  expect(failure.evidence.join()).toContain("which proves nothing");
  expect(code).toBe(0);
});
