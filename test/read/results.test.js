import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hasFailed } from "../../src/model/run.ts";
import { readResults } from "../../src/read/results.ts";
import { makeContext } from "../support/context.js";
import { ROOT } from "../support/project.js";

const read = (text) => readResults({ text }, makeContext());
const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/results", name), "utf8");
const isPass = (run) => run.counts.passed > 0 && !hasFailed(run);
const eachLine = (text, change) => text.split("\n").map(change).join("\n");

/** Each is a run of two files with a pass that prints a fake summary, two failures and a skip. */
const REPORTS = Object.entries({
  "jest.txt": "jest",
  "jest-verbose.txt": "jest",
  "jest.json": "jest",
  "jest-both.txt": "jest",
  "vitest.txt": "vitest",
  "vitest-verbose.txt": "vitest",
  "vitest.json": "vitest",
  "mocha.txt": "mocha",
  "mocha-dot.txt": "mocha",
  "mocha.json": "mocha",
  "mocha.tap": "tap",
  "node-20-spec.txt": "node-test",
  "node-24-spec.txt": "node-test",
  "node.tap": "node-test",
});
const COUNTS = { passed: 2, failed: 4, skipped: 2, flaky: 0 };
const PASTES = {
  CRLF: (line) => `${line}\r`,
  "trailing spaces": (line) => `${line}  `,
  "a web page": (line) => line.replace(/^ +/, (indent) => "\xa0".repeat(indent.length)),
  colour: (line) => `\x1b[32m${line}\x1b(B\x1b[0m`,
  "GitHub Actions": (line) => `2031-01-02T03:04:05.1234567Z ${line}`,
  "gh run view": (line) => `unit\tRun tests\t2031-01-02T03:04:05.1234567Z ${line}`,
  "docker build": (line) => `#9 1.204 ${line}`,
  "docker compose": (line) => `app-1  | ${line}\ndb-1   | ready`,
  turbo: (line) => `@shop/cart:test: ${line}`,
  pnpm: (line) => `packages/cart test: ${line}`,
  concurrently: (line) => `[0] ${line}`,
};

describe.each(REPORTS)("%s", (name, framework) => {
  const text = fixture(name);
  // A log that ends right after an imitated summary can be the very text of a passing run.
  const honest = text.replace(/^.*9 pass.*\n/gm, "");

  test("gives the leaf counts and the place in the user's code", async () => {
    const run = await read(text);
    expect(run).toMatchObject({ framework, counts: COUNTS, errors: [] });
    const thrown = run.tests.filter((attempt) => attempt.name.endsWith("throws"));
    const place = { problem: { file: expect.stringMatching(/src\/sum\.js$/), line: 2 } };
    expect(thrown).toMatchObject([place, place]);
  });

  test.each(Object.keys(PASTES))("reads the same through %s", async (paste) => {
    const [plain, pasted] = [await read(text), await read(eachLine(text, PASTES[paste]))];
    expect({ ...pasted, log: "" }).toEqual({ ...plain, log: "" });
  });

  test("is no pass wherever it is cut", async () => {
    const cuts = fc.asyncProperty(fc.nat(honest.length), async (at) => !isPass(await read(honest.slice(0, at))));
    await fc.assert(cuts, { seed: 1, numRuns: 150 });
  });

  test("is no pass with a stretch lost or overwritten", async () => {
    const damage = fc.asyncProperty(fc.nat(honest.length), fc.nat(300), fc.string(), async (at, length, noise) => {
      return !isPass(await read(honest.slice(0, at) + noise + honest.slice(at + length)));
    });
    await fc.assert(damage, { seed: 1, numRuns: 100 });
  });
});

test("sums the runs of a log, whichever follows which", async () => {
  for (const [first] of REPORTS) {
    for (const [second] of REPORTS) {
      const { counts, errors } = await read(`${fixture(first)}\n$ npm test\n${fixture(second)}`);
      expect({ first, second, errors, ...counts }).toMatchObject({ first, second, errors: [], passed: 4, failed: 8 });
    }
  }
});

test("a summary in the midst of Mocha's list does not end the run", async () => {
  expect(isPass(await read("\n\n  Cart\n    ✔ adds\n  9 passing (1ms)\n"))).toBe(false);
});

test("a log that ends on a summary of more passes than Mocha listed is no pass", async () => {
  const log = (passing) => `> mocha\n\n\n  Cart\n    ✔ adds\n\n  ${passing} passing (1ms)\n`;
  expect([isPass(await read(log(1))), isPass(await read(log(9)))]).toEqual([true, false]);
});

test("carriage returns alone end lines", async () => {
  expect((await read(fixture("vitest.txt").replaceAll("\n", "\r"))).counts).toEqual(COUNTS);
});

test("keeps interleaved commands apart", async () => {
  const [a, b] = [fixture("jest.txt").split("\n"), fixture("mocha.txt").split("\n")];
  const lines = Array.from(
    { length: Math.max(a.length, b.length) },
    (_, at) => `[a] ${a[at] ?? ""}\n[b] ${b[at] ?? ""}`,
  );
  expect(await read(lines.join("\n"))).toMatchObject({ errors: [], counts: { passed: 4, failed: 8 } });
});

test("reads a summary alone, and the coverage after it", async () => {
  const run = await read("> mocha\n  3 passing (4ms)\n");
  expect(run).toMatchObject({ framework: "mocha", errors: [], counts: { passed: 3 } });
  expect((await read("\n  3 passing (4ms)\n\nAll files |   87.5 |  50 |\n")).coveragePercent).toBe(87.5);
});

describe("TAP", () => {
  test.each([
    ["ok\nok\n1..2", { passed: 2 }, 0],
    ["1..3\nok 1\nok 2", { passed: 2 }, 1],
    ["1..1\nok 1\nok 2", { passed: 2 }, 1],
    ["ok 1 - no plan", { passed: 1 }, 1],
    ["1..2\nok 1\nBail out! no database", { passed: 1 }, 1],
    ["1..3\nok 1 - a \\# SKIP\nok 2 # skip\nnot ok 3 # TODO", { passed: 1, skipped: 2, failed: 0 }, 0],
    ["# Subtest: a\n    ok 1\n    1..2\nok 1 - a\n1..1", { passed: 1 }, 1],
    ["# Subtest: a\n    ok 1\n    1..1\nnot ok 1 - a\n1..1", { passed: 1, failed: 1 }, 0],
    ["TAP version 13\nnot ok 1 - a # time=2ms {\n    not ok 1 - b\n    1..1\n}\n1..1", { failed: 1 }, 0],
  ])("%j", async (text, counts, errors) => {
    expect(await read(text)).toMatchObject({ counts, errors: { length: errors } });
  });

  test("finds the place and the values in comments", async () => {
    const text =
      "1..1\nnot ok 1 - sum\n#   Failed test 'sum'\n#   at t/sum.t line 5.\n#          got: '3'\n#     expected: '4'";
    expect((await read(text)).tests).toMatchObject([{ problem: { file: "t/sum.t", line: 5, expected: "'4'" } }]);
  });
});
