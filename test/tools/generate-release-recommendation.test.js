import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { generateReleaseRecommendation as tool } from "../../src/tools/generate-release-recommendation.ts";
import { invoke } from "../../src/tools/invoke.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";

const judge = async (args, cwd = process.cwd()) =>
  (await invoke(tool, { ...args, full: true }, makeContext({ cwd }))).result;

const REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432";
const WRONG = "AssertionError: expected 2 to be 3";
const failure = (errorMessage, more) => ({
  testName: "adds",
  suiteName: "Cart",
  errorMessage,
  filePath: "test/cart.test.js",
  ...more,
});
const record = (flakyProbability, totalRuns = 100) => ({
  testName: "adds",
  suiteName: "Cart",
  flakyProbability,
  recentFailures: Math.round(flakyProbability * totalRuns),
  totalRuns,
});

describe("the policy", () => {
  test.each([
    ["infrastructure", REFUSED, [], "unknown", "infraBlips"],
    ["known flaky", WRONG, [record(0.5)], "unknown", "knownFlaky"],
    ["mildly flaky", WRONG, [record(0.11)], "realRegressions", "knownFlaky"],
    ["stable", WRONG, [record(0.1)], "realRegressions", "unknown"],
    ["always failing", WRONG, [record(1)], "realRegressions", "unknown"],
    ["seen once, failing", WRONG, [record(1, 1)], "realRegressions", "unknown"],
    ["a history of no runs", WRONG, [record(0.9, 0)], "realRegressions", "unknown"],
    ["flaky in another suite", WRONG, [{ ...record(0.9), suiteName: "Bag" }], "realRegressions", "unknown"],
    ["two histories that disagree", WRONG, [record(0), record(0.9)], "realRegressions", "unknown"],
    ["a bare timeout", "Timeout of 2000ms exceeded", [], "realRegressions", "unknown"],
  ])("%s", async (_, message, flakinessHistory, related, unrelated) => {
    const args = { failures: [failure(message)], flakinessHistory };
    expect((await judge({ ...args, changedFiles: ["src/cart.js"] })).stats[related]).toBe(1);
    expect((await judge({ ...args, changedFiles: [] })).stats[unrelated]).toBe(1);
    expect(await judge(args)).toMatchObject({
      verdict: "INVESTIGATE",
      action: expect.stringContaining("changed files"),
    });
  });

  test("risks combine, and the gravest regression comes first", async () => {
    const failures = [failure(WRONG), failure(WRONG, { testName: "sums" }), failure(WRONG, { suiteName: "Admin" })];
    const args = { failures, flakinessHistory: [record(0.2)], changedFiles: ["src/cart.js"] };
    expect(await judge(args)).toMatchObject({
      verdict: "CONDITIONAL_GO",
      aggregate_risk_score: 0.76,
      failing_tests_analysis: [
        { test_id: "Cart::sums", risk_contribution: 0.5, blast_radius: 2 },
        { test_id: "Cart::adds", risk_contribution: 0.4, blast_radius: 2 },
        { test_id: "Admin::adds", severity: "LOW", blast_radius: 1 },
      ],
    });
  });

  test("confidence falls as history thins out", async () => {
    const confidence = async (flakinessHistory) =>
      (await judge({ failures: [failure(WRONG)], changedFiles: ["src/cart.js"], flakinessHistory })).confidence;
    expect([await confidence([record(0)]), await confidence([record(0, 3)]), await confidence([])]).toEqual([
      95, 85, 75,
    ]);
  });

  test("an error outside any test rules out GO, even one that reads like infrastructure", async () => {
    const result = await judge({ failures: [], errors: [{ error: REFUSED, file: "setup.js" }], changedFiles: [] });
    expect(result).toMatchObject({
      verdict: "INVESTIGATE",
      warnings: [{ suiteName: "setup.js", errorMessage: REFUSED }],
    });
  });

  test("takes a failure as run_tests spells it, whose compared values mark an assertion", async () => {
    const given = { test_name: "adds", suite: "", error: REFUSED, file: null, line: 3 };
    expect((await judge({ failures: [given], changedFiles: [] })).verdict).toBe("GO");
    expect((await judge({ failures: [{ ...given, expected: "1" }], changedFiles: [] })).verdict).toBe("INVESTIGATE");
    await expect(judge({ failures: [{ title: "adds" }] })).rejects.toThrow("failures.0: needs a testName");
  });

  test("the project file adds domains and patterns, and the project's own folder is no domain", async () => {
    const settings = { critical_domains: ["ledger"], infra_patterns: ["grid is full"] };
    const cwd = makeProject({ name: "checkout", files: { "testloop.config.json": settings } });
    const verdict = async (one, changedFiles) => (await judge({ failures: [one], changedFiles }, cwd)).verdict;
    expect(await verdict(failure(WRONG, { suiteName: "Ledgers" }), ["src/cart.js"])).toBe("NO_GO");
    expect(await verdict(failure("The Grid is full"), [])).toBe("GO");
    expect(await verdict(failure(WRONG, { filePath: join(cwd, "src/cart.js") }), ["src/cart.js"])).toBe(
      "CONDITIONAL_GO",
    );
  });

  test("a pattern that runs away or matches anything is set aside, and an invalid one is named", async () => {
    const args = { failures: [failure(`${"a".repeat(60)}!`)], changedFiles: [] };
    expect(await judge({ ...args, customInfraPatterns: ["^(a+)+$", "quota|"] })).toMatchObject({
      verdict: "INVESTIGATE",
      notes: [expect.stringMatching(/\(a\+\)\+.*too long/), expect.stringMatching(/quota\|.*empty/)],
    });
    await expect(judge({ failures: [], customInfraPatterns: ["ok", "lost (node"] })).rejects.toThrow('"lost (node"');
  });
});

describe("for any run", () => {
  const RANKS = ["GO", "CONDITIONAL_GO", "INVESTIGATE", "NO_GO"];
  const names = { testName: fc.constantFrom("a", "b", "pays"), suiteName: fc.constantFrom("Cart", "Auth", "Docs") };
  const anyFailure = fc.record({
    ...names,
    errorMessage: fc.constantFrom(REFUSED, REFUSED, WRONG, "timed out", "at src/tax.js:1"),
    filePath: fc.constantFrom(undefined, "test/cart.test.js", "test/tax.test.js"),
  });
  const anyHistory = fc
    .tuple(fc.record(names), fc.constantFrom(0, 0.2, 0.6, 1), fc.constantFrom(0, 1, 5, 50))
    .map(([name, share, runs]) => ({ ...record(share, runs), ...name }));
  const anyRun = fc.record({
    failures: fc.array(anyFailure, { maxLength: 4 }),
    flakinessHistory: fc.array(anyHistory, { maxLength: 12 }),
    changedFiles: fc.option(fc.subarray(["src/cart.js", "src/tax.js", "README.md"]), { nil: undefined }),
    affectedTests: fc.option(fc.subarray(["a", "Auth::b"]), { nil: undefined }),
  });
  const always = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 7, numRuns: 300 });

  test("one more failure never improves the verdict or lowers the risk", () =>
    always(anyRun, anyFailure, async (run, more) => {
      const [before, after] = [await judge(run), await judge({ ...run, failures: [more, ...run.failures] })];
      expect(RANKS.indexOf(after.verdict)).toBeGreaterThanOrEqual(RANKS.indexOf(before.verdict));
      expect(after.aggregate_risk_score).toBeGreaterThanOrEqual(before.aggregate_risk_score);
    }));

  test("order never matters", () => {
    const shuffled = (list) => (list ? fc.shuffledSubarray(list, { minLength: list.length }) : fc.constant(list));
    const reordered = (run) =>
      fc.record(Object.fromEntries(Object.entries(run).map(([key, list]) => [key, shuffled(list)])));
    const essence = ({ report: _, ...result }) =>
      Object.values(result).map((value) =>
        Array.isArray(value) ? value.map((one) => JSON.stringify(one)).sort() : value,
      );
    return always(
      anyRun.chain((run) => fc.tuple(fc.constant(run), reordered(run))),
      async ([run, other]) => {
        expect(essence(await judge(other))).toEqual(essence(await judge(run)));
      },
    );
  });

  test("GO never holds a regression or an unknown, and every failure is listed once", () =>
    always(anyRun, async (run) => {
      const { verdict, stats, blockers, warnings, safeToIgnore } = await judge(run);
      expect(verdict === "GO").toBe(stats.realRegressions + stats.unknown === 0);
      expect(verdict === "GO").toBe(safeToIgnore.length === run.failures.length);
      expect(blockers.length + warnings.length + safeToIgnore.length).toBe(run.failures.length);
    }));
});

describe("through MCP", () => {
  let server;
  beforeAll(async () => {
    server = await startServer();
  });
  afterAll(() => server.close());

  test.each(["text", "markdown", "slack"])("a huge run gets a small %s answer with exact totals", async (format) => {
    const failures = Array.from({ length: 3000 }, (_, n) =>
      failure(`${n % 3 ? WRONG : REFUSED} ${"长".repeat(500)}`, {
        testName: `case ${n}`,
        filePath: `test/m${n % 2}.test.js`,
      }),
    );
    const answer = await server.raw(tool.name, { failures, changedFiles: ["src/m0.js"], format });
    const result = answer.structuredContent;
    expect(result.stats).toEqual({
      totalFailures: 3000,
      realRegressions: 1000,
      knownFlaky: 0,
      infraBlips: 500,
      unknown: 1500,
    });
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(16_000);
    expect(result.omitted.report).toBeUndefined();
    expect(result.blockers.length + result.omitted.blockers).toBe(1000);
    expect(answer.content[0].text).toMatch(
      /^\W*Release Recommendation: INVESTIGATE \(\d+% confidence\)\W+Hold the release/,
    );
    expect(JSON.parse(readFileSync(result.full_result, "utf8")).blockers).toHaveLength(1000);
  });
});
