// What docs/moving.md promises to the clients of the two earlier servers.
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeProject } from "./support/project.js";
import { startServer } from "./support/server.js";

/** Each earlier tool's arguments. `?` marks those that its clients may leave out. */
const EARLIER = {
  run_tests: "path framework? coverage? verbose? include_fix_suggestions? source_code? test_code?",
  parse_results: "output framework?",
  parse_coverage: "data framework?",
  generate_tests: "file_path framework? provider? coverage_task?",
  validate_coverage_task: "file_path coverage_task framework? provider? coverage? include_fix_suggestions?",
  fix_suggestions: "failures source_code test_code?",
  aggregate_suite_failures: "failures totalTests passedTests branch? commitSha? runId? customInfraPatterns?",
  cross_reference_flakiness: "failures flakinessHistory",
  correlate_code_changes: "changedFiles affectedTests? failures",
  generate_release_recommendation: "failures flakinessHistory changedFiles affectedTests? customInfraPatterns? format?",
  detect_temporal_failure_patterns: "failures",
  analyze_rollback_readiness: "repo_path",
};

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

test.each(Object.entries(EARLIER))("%s takes its earlier arguments, and demands no new one", async (name, list) => {
  const { inputSchema } = (await server.client.listTools()).tools.find((tool) => tool.name === name);
  const words = list.split(" ");
  expect(Object.keys(inputSchema.properties)).toEqual(expect.arrayContaining(words.map((one) => one.replace("?", ""))));
  expect(words).toEqual(expect.arrayContaining(inputSchema.required ?? []));
});

const failure = (more) => ({ testName: "adds", suiteName: "Cart", errorMessage: "expected 1 to be 2", ...more });
const flaky = { testName: "adds", suiteName: "Cart", flakyProbability: 0.8, recentFailures: 8, totalRuns: 10 };
const affected = { affectedTests: ["adds"] };
const judge = async (args, by = server) =>
  (await by.call("generate_release_recommendation", { flakinessHistory: [], changedFiles: [], ...args })).verdict;

test.each([
  ["one failure with no known cause", "INVESTIGATE", { failures: [failure()] }],
  ["a timeout", "INVESTIGATE", { failures: [failure({ errorMessage: "Timeout of 5000ms exceeded" })] }],
  ["a word of infrastructure", "INVESTIGATE", { failures: [failure({ errorMessage: "expected container to be 2" })] }],
  ["an affected flaky test", "INVESTIGATE", { failures: [failure()], flakinessHistory: [flaky], ...affected }],
  ["an affected refusal", "INVESTIGATE", { failures: [failure({ errorMessage: "ECONNREFUSED" })], ...affected }],
  [
    "a test that always fails",
    "INVESTIGATE",
    { failures: [failure()], flakinessHistory: [{ ...flaky, flakyProbability: 1, recentFailures: 10 }] },
  ],
  [
    "the test of a changed file",
    "NO_GO",
    { failures: [failure({ filePath: "test/payment.test.js" })], changedFiles: ["src/payment.js"] },
  ],
  ["a regression and an unknown", "INVESTIGATE", { failures: [failure(), failure({ testName: "b" })], ...affected }],
  ["a regression in Author", "CONDITIONAL_GO", { failures: [failure({ suiteName: "Author" })], ...affected }],
  ["a regression in Stripe", "CONDITIONAL_GO", { failures: [failure({ suiteName: "Stripe" })], ...affected }],
  [
    "a test that the impact mapper names by its file",
    "CONDITIONAL_GO",
    { failures: [failure({ filePath: "test/a.test.ts" })], affectedTests: ["/repo/test/a.test.ts"] },
  ],
])("%s is %s", async (_, verdict, args) => {
  expect(await judge(args)).toBe(verdict);
});

test("the project file brings back the earlier critical domains", async () => {
  const files = { "testloop.config.json": { critical_domains: ["transaction", "stripe", "PayPal"] } };
  const own = await startServer({ cwd: makeProject({ files }) });
  const failures = [failure({ suiteName: "PayPal" })];
  expect(await judge({ failures, ...affected }, own).finally(own.close)).toBe("NO_GO");
});
