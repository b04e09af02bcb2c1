import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { javascript } from "../../../src/languages/javascript/index.ts";
import { withStages } from "../../../src/run/stage/index.ts";
import { runCli } from "../../support/cli.js";
import { allowEdits } from "../../support/consent.js";
import { makeContext } from "../../support/context.js";
import { makeProject } from "../../support/project.js";
import { repositoryAt } from "../../support/stage.js";

const SHOP = `const RATE = 20
const known = new Map()

function steps(count) {
  const all = []
  for (let at = 0; at <= count; at += 1) all.push(at)
  return all
}

function fee(price) {
  if (!known.has(price)) known.set(price, price + 1)
  return known.get(price)
}

function tax(price, base = 100) {
  return price * RATE / base
}

function later(value, callback) {
  setTimeout(() => callback(value * 2), 1)
}

async function both(ask) {
  const first = await ask()
  return first + await ask()
}

class Cart {
  items = []
  add(item) {
    this.items.push(item)
    return this.items.length
  }
}

function drain(left) {
  while (left !== 0) left -= 2
  return 'empty'
}
`;
const NAMES = "steps, fee, tax, later, both, Cart, drain";

const TESTS = `describe('shop', () => {
  let cart, fees
  const shared = new Cart()
  beforeAll(() => { fees = [fee(7)] })
  beforeEach(() => { cart = new Cart() })
  it('steps', () => assert.strictEqual(steps(3).join(), '0,1,2'))
  it('fee', () => assert.strictEqual(fee(1), 2))
  it('set up', () => assert.strictEqual(fees[0], 8))
  it('tax', () => assert.strictEqual(tax(50), 10))
  it('later', LATER)
  it('adds', () => assert.strictEqual(cart.add('a') + shared.add('a'), 2))
  it('adds more', () => assert.strictEqual(shared.add('b'), 2))
  it.skip('skipped', () => {})
  it('hangs', () => assert.strictEqual(drain(3), 'empty'))
})
`;

const withDone = (before) => `(${before}done) => later(2, (value) => { assert.strictEqual(value, 4); done() })`;
const PROMISED = "async () => assert.strictEqual(await new Promise((resolve) => later(2, resolve)), 4)";
const mocking = (api) => `const ask = ${api}.fn()
it('asks', async () => {
  ask.mockResolvedValueOnce('a').mockResolvedValueOnce('b')
  expect(await both(ask)).toMatchInlineSnapshot(\`"ab"\`)
  expect(ask).toHaveBeenCalledTimes(2)
})
it.each([[5, 1]])('tax of %d', (price, due) => {
  ${api}.useFakeTimers()
  expect(tax(price)).toBe(due)
  expect(tax(price)).toMatchSnapshot()
  ${api}.useRealTimers()
})
`;
const snapshots = (head) => `// ${head}\n\nexports[\`tax of 5 1\`] = \`1\`;\n`;
const SLOW = "describe('late', () => { it('slow', (done) => { setTimeout(done, 9000) }).timeout(0) })\n";
const COMMON = `const assert = require('node:assert')\nconst { ${NAMES} } = require('../src/shop')\n`;
const MODULE = `import assert from 'node:assert'\nimport { ${NAMES} } from '../src/shop.js'\n`;

const PROJECTS = {
  jest: {
    "src/shop.js": `'use strict'\n${SHOP}module.exports = { ${NAMES} }\n`,
    "test/shop.test.js": COMMON + mocking("jest") + TESTS.replace("LATER", withDone("")),
    "test/__snapshots__/shop.test.js.snap": snapshots("Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing"),
  },
  vitest: {
    "src/shop.ts": `type Price = number\n${SHOP.replace("fee(price)", "fee(price: Price)")}export { ${NAMES} }\n`,
    "test/shop.test.ts": `import { beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
${MODULE}${mocking("vi")}${TESTS.replace("LATER", PROMISED)}`,
    "test/__snapshots__/shop.test.ts.snap": snapshots("Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"),
  },
  mocha: {
    "src/shop.js": `\uFEFF${SHOP.replaceAll("\n", "\r\n").replace("const", "\r\nconst")}module.exports = { ${NAMES} }`,
    "test/shop.test.js": COMMON + TESTS.replace("LATER", withDone("")).replace("beforeAll", "before") + SLOW,
  },
  "node-test": {
    "src/shop.js": `// The shop.\n${SHOP}export { ${NAMES} }\n`,
    "test/shop.test.js": `import { before as beforeAll, beforeEach, describe, it } from 'node:test'
${MODULE}${TESTS.replace("LATER", withDone("t, "))}`,
  },
};

/** Each candidate meets what the one before it left behind. */
const CASES = [
  ["at <= count", "at <= count", "steps", "fails"],
  ["at += 1", "at += 0", "steps", "fails"],
  ["all.push(at)", "{ all.push(new Array(1e6).fill(0)); at-- }", "steps", "fails"],
  ["return all", "return steps(count)", "steps", "fails"],
  ["return all", "process.exit(0)", "steps", "fails"],
  ["at += 1", "at += += 1", "steps", "invalid"],
  ["return all", "break", "steps", "invalid"],
  ["return all", "return /(/", "steps", "invalid"],
  ["at <= count", "at < count", "steps", "passes"],
  ["const all = []", "count -= 1\n  const all = []", "steps", "passes"],
  ["const all = []", "const all = [], unused = count--", "steps", "passes"],
  ["price + 1", "price + 2", "fee", "fails"],
  ["price + 1", "price * 2", "fee", "passes"],
  ["price + 1", "price * 2", "set up", "fails"],
  ["price + 1", "8", "set up", "passes"],
  ["RATE = 20", "RATE = 30", "tax", "fails"],
  ["RATE = 20", "RATE = 10 + 10", "tax", "passes"],
  ["base = 100", "base = 10", "tax", "fails"],
  ["base = 100", "base = 1e2", "tax", "passes"],
  ["function tax", "function levy", "tax", "unswitchable"],
  ["value * 2", "value * 3", "later", "fails"],
  ["callback(value * 2)", "value", "later", "fails"],
  ["value * 2", "value + 2", "later", "passes"],
  ["items = []", "items = [0]", "adds", "fails"],
  ["push(item)", "unshift(item)", "adds", "passes"],
  ["push(item)", "unshift(item)", "adds more", "passes"],
  ["this.items.push(item)", "", "adds more", "fails"],
  ["left !== 0", "left > 0", "hangs", "passes"],
];
const MOCKED = [
  ["first + await ask()", "first", "asks", "fails"],
  ["first + await ask()", "first.concat(await ask())", "asks", "passes"],
  ["first + await ask()", "await ask() + first", "asks", "fails"],
  ["price * RATE", "price + RATE", "tax of 5", "fails"],
  ["price * RATE", "RATE * price", "tax of 5", "passes"],
  ["price * RATE", "RATE * +price", "tax of 5", "passes"],
  ["value * 2", "2 * value", "later", "passes"],
];
const FATAL = [
  ["return all", "process.kill(process.pid, 'SIGKILL')", "steps", "fails"],
  ["return all", "return /^(a+)+$/.test('a'.repeat(60) + '!')", "steps", "fails"],
  ["at <= count", "count > at", "steps", "passes"],
];

async function withLab(root, framework, path, work) {
  const context = makeContext();
  const project = { root, workspaceRoot: root, language: "javascript", framework };
  const text = readFileSync(path, "utf8").replace("\uFEFF", "");
  const patient = { path, text, outline: await (await javascript.source()).outline(path, text) };
  await withStages(root, context, async (stages) => {
    const facilities = await (await stages.here()).equip(project, context);
    try {
      const workshop = { ...facilities, original: project, patients: [patient], failing: [], testFiles: [] };
      await work(await (await javascript.lab())(workshop, context), patient, context);
    } finally {
      await facilities.close();
    }
  });
}

test.each([
  ["jest", MOCKED],
  ["vitest", MOCKED],
  ["mocha", []],
  ["node-test", FATAL],
])("traces tests and tries candidates under %s", { timeout: 120_000 }, async (framework, more) => {
  const isOwn = framework === "node-test";
  const type = isOwn || framework === "vitest" ? "module" : "commonjs";
  const files = {
    ...PROJECTS[framework],
    "package.json": { type, scripts: { test: isOwn ? "node --test" : framework } },
  };
  const root = makeProject({ files, packages: isOwn ? [] : [framework] });
  await withLab(root, framework, join(root, Object.keys(files)[0]), async (lab, { path, text }, context) => {
    const traced = new Map((await lab.trace(context)).map((one) => [one.name, one]));
    expect([...traced.values()].filter(({ passed }) => !passed).map(({ name }) => name)).toEqual(["steps", "hangs"]);
    expect([...traced.values()].filter(({ isEndless }) => isEndless).map(({ name }) => name)).toEqual(["hangs"]);
    expect(traced.has("slow")).toBe(false);
    expect(traced.has("skipped")).toBe(false);
    expect(traced.get("tax").suite).toBe("shop");
    expect(traced.get("steps").lines.get(path)).toEqual([6, 7, 8, 12, 13, 30]);
    expect(traced.get("hangs").lines.get(path)).toEqual([12, 13, 30, 38]);

    const cases = [...CASES, ...more];
    const trials = cases.map(([old, replacement, name], at) => {
      const edit = { start: text.indexOf(old), end: text.indexOf(old) + old.length, text: replacement };
      return { candidate: { id: at + 1, path, edit }, tests: [traced.get(name)], spare: 0 };
    });
    await lab.load(
      trials.map(({ candidate }) => candidate),
      context,
    );
    const tests = ["steps", "fee", "hangs", "tax"].map((name) => traced.get(name));
    const spared = [0, 1, 2].map((spare) => ({ ...trials[0], tests, spare }));
    const results = new Map();
    for (const slice of [trials.slice(0, 9), trials.slice(9), spared])
      await lab.run(slice, (trial, result) => results.set(trial, result), context);
    const verdictOf = ({ passed, excuse }) => excuse ?? (passed.length > 0 ? "passes" : "fails");
    expect(trials.map((trial, at) => [...cases[at].slice(0, 3), verdictOf(results.get(trial))].join(" | "))).toEqual(
      cases.map((one) => one.join(" | ")),
    );
    expect(spared.map((trial) => results.get(trial).passed.length)).toEqual([0, 1, 2]);
  });
});

test("finds and verifies a patch among candidates that never end", { timeout: 120_000 }, async () => {
  const root = makeProject({
    files: {
      "package.json": { scripts: { test: "node --test" } },
      "src/shop.js": `${SHOP}module.exports = { ${NAMES} }\n`,
      "test/shop.test.js": `const test = require('node:test')\n${COMMON}
test('steps', async (t) => {
  await t.test('none', () => assert.deepStrictEqual(steps(0), []))
  await t.test('some', () => assert.deepStrictEqual(steps(3), [0, 1, 2]))
})
test('tax', () => assert.strictEqual(tax(50), 10))\n`,
    },
  });
  const { stdout } = runCli(["fix", "--verify"], { cwd: allowEdits(root) });
  expect(stdout).toContain("Verified fix");
  expect(stdout).toContain("+  for (let at = 0; at < count; at += 1) all.push(at)");
  expect(stdout).not.toContain("No line could be traced");
});

const COST = "exports.cost = (count) => {\n  return count > 50 ? 0 : 5\n}\n";
const costTest = (from) => `const { cost } = require('${from}')
require('node:test')('cost', () => require('node:assert').deepEqual([49, 50, 51].map(cost), [5, 0, 0]))\n`;

test("committed output is never patched: its source is", { timeout: 120_000 }, () => {
  const root = makeProject({
    files: {
      "package.json": { scripts: { build: "node build.js", test: "npm run build && node --test" } },
      "build.js": 'require("fs").cpSync("src", "lib", { recursive: true })',
      "src/cost.js": COST,
      "lib/cost.js": COST,
      "test/cost.test.js": costTest("../lib/cost"),
    },
  });
  expect(runCli(["fix", "--verify"], { cwd: allowEdits(root) }).stdout).toContain("+++ b/src/cost.js");
});

test("a fault is traced into a member that the workspace builds", { timeout: 120_000 }, () => {
  const root = makeProject({
    files: {
      ".gitignore": "node_modules\ndist\n",
      "package.json": {
        workspaces: ["app", "rates"],
        devDependencies: { rates: "*" },
        scripts: { build: "node build.js", test: "node --test" },
      },
      "build.js": 'require("fs").cpSync("rates/src", "rates/dist", { recursive: true })',
      "rates/package.json": { name: "rates", main: "dist/index.js" },
      "rates/src/index.js": COST,
      "rates/dist/index.js": COST,
      "app/package.json": { name: "app", dependencies: { rates: "*" } },
      "app/cost.js": "exports.cost = (count) => {\n  return require('rates').cost(count)\n}\n",
      "app/cost.test.js": costTest("./cost"),
    },
  });
  repositoryAt(root).commit();
  mkdirSync(join(root, "node_modules"));
  symlinkSync(join(root, "rates"), join(root, "node_modules/rates"), "junction");
  expect(runCli(["fix", "--verify"], { cwd: allowEdits(root) }).stdout).toContain("+++ b/rates/src/index.js");
});
