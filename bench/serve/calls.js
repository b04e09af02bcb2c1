// The mix of calls. Each answer depends on the call's number, so one that reaches the wrong caller is caught.
import { deepStrictEqual as equal, match, ok } from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const failure = (n, errorMessage = `expected ${n} to be 0`) => ({
  testName: `case ${n}`,
  suiteName: "Payment",
  errorMessage,
  filePath: "test/payment.test.js",
});

/** The files that the calls name. */
export function writeProject(root) {
  const files = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "test/sum.test.js":
      'const test = require("node:test");\ntest("good", () => {});\ntest("bad", () => { throw new Error("no"); });\n',
    "db/migration/V1__drop.sql": "DROP TABLE orders;\n",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(root, name, ".."), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

function tool(name, args, check) {
  return {
    method: "tools/call",
    params: { name, arguments: args },
    check({ result, error }) {
      ok(result?.structuredContent && !result.isError, JSON.stringify(error ?? result));
      check(result.structuredContent);
    },
  };
}

function junit(n, failed) {
  const bad = times(failed, (at) => `<testcase name="bad ${n}.${at}"><failure message="wrong ${at}"/></testcase>`);
  const good = times(n % 40, (at) => `<testcase name="good ${at}"/>`);
  const output = `<testsuite name="s" tests="${bad.length + good.length}">${[...bad, ...good].join("")}</testsuite>`;
  return tool("parse_results", { output }, (run) => {
    equal([run.status, run.failed, run.passed, run.failures[0].test_name], ["fail", failed, n % 40, `bad ${n}.0`]);
    equal(run.failures.length + (run.omitted?.failures ?? 0), failed);
  });
}

function verdict(n, message, changedFiles, expected, list) {
  return tool("generate_release_recommendation", { failures: [failure(n, message)], changedFiles }, (answer) =>
    equal([answer.verdict, answer[list][0].testName], [expected, `case ${n}`]),
  );
}

const USUAL = [
  (n) => junit(n, 1 + (n % 3)),
  (n) => verdict(n, undefined, ["src/payment.js"], "NO_GO", "blockers"),
  (n) => verdict(n, "connect ECONNREFUSED 127.0.0.1:5432", ["README.md"], "GO", "safeToIgnore"),
  (n) => {
    const hit = n % 10;
    const data = `SF:src/m${n}.js\n${times(10, (at) => `DA:${at + 1},${at < hit ? 1 : 0}\n`).join("")}end_of_record\n`;
    return tool("parse_coverage", { data }, ({ total_percent, files }) =>
      equal([total_percent, files[0].path.endsWith(`m${n}.js`)], [hit * 10, true]),
    );
  },
  (n) => {
    const args = { failures: [failure(n, `own fault ${n}`)], totalTests: n + 1, customInfraPatterns: [`fault ${n}$`] };
    return tool("aggregate_suite_failures", args, ({ failureRate, groups }) =>
      equal([failureRate, groups[0].category], [1 / (n + 1), "network"]),
    );
  },
  (n) => {
    const flakinessHistory = [{ ...failure(n), flakyProbability: 0.6, recentFailures: 6, totalRuns: 10 }];
    return tool(
      "cross_reference_flakiness",
      { failures: [failure(n), failure(n + 1)], flakinessHistory },
      ({ results }) =>
        equal(
          results.map(({ testName, label }) => `${testName} ${label}`),
          [`case ${n} KNOWN FLAKY`, `case ${n + 1} NO HISTORY`],
        ),
    );
  },
  (n) =>
    tool(
      "correlate_code_changes",
      { failures: [failure(n)], changedFiles: [n % 2 ? "src/payment.js" : "a.md"] },
      ({ results }) => equal([results[0].testName, results[0].correlated], [`case ${n}`, n % 2 === 1]),
    ),
  (n) => {
    const failures = times(8, (at) => ({ ...failure(n), timestamp: `2024-05-${10 + at}T03:1${at}:00Z` }));
    return tool("detect_temporal_failure_patterns", { failures }, ({ clusters }) =>
      equal([clusters[0].test_id, clusters[0].pattern_type], [`Payment::case ${n}`, "hourly"]),
    );
  },
  (n) => {
    const error = `TypeError: Cannot read properties of undefined (reading 'field${n}')`;
    return tool("fix_suggestions", { failures: [{ test_name: "reads", error }] }, ({ suggestions }) =>
      match(suggestions[0].issue, new RegExp(`field${n}\\b`)),
    );
  },
  (n, root) =>
    tool("analyze_rollback_readiness", { repo_path: root }, ({ rollback_eligible, blocking_migrations }) =>
      equal([rollback_eligible, blocking_migrations[0].operation], [false, "DROP TABLE"], `call ${n}`),
    ),
  (n) => ({
    method: "prompts/get",
    params: { name: "may_we_release", arguments: { base: `v${n}` } },
    check: ({ result }) => ok(result.messages[0].content.text.includes(`"v${n}"`)),
  }),
  () => ({
    method: "tools/list",
    params: {},
    check: ({ result }) => equal(result.tools[0].name, "run_tests"),
  }),
];

const refused = (name, args, message) => ({
  method: "tools/call",
  params: { name, arguments: args },
  check({ result }) {
    equal(result.isError, true);
    match(result.content[0].text, message);
  },
});
const failsWith = (code, call) => ({ ...call, check: ({ error }) => equal(error?.code, code) });

const MALFORMED = [
  (n) => refused("run_tests", { path: n }, /Invalid arguments.*path/),
  () => refused("generate_release_recommendation", {}, /failures: is required/),
  (n) => refused("parse_results", { output: `no run here ${n}` }, /no test run/),
  (n, root) => refused("parse_coverage", { path: join(root, `none${n}`) }, new RegExp(`none${n} does not exist`)),
  (n) => refused("fix_suggestions", { failures: `[{${n}` }, /not JSON/),
  (n) => failsWith(-32602, { method: "tools/call", params: { name: `tool${n}` } }),
  (n) =>
    failsWith(-32602, { method: "prompts/get", params: { name: "raise_coverage", arguments: { target: `x${n}` } } }),
  (n) => failsWith(-32601, { method: `no/method${n}`, params: {} }),
  (n) => failsWith(-32700, { body: `{"jsonrpc": "2.0", "id": ${n}, "meth` }),
  (n) => failsWith(-32600, { body: `{"not": "a request ${n}"}` }),
];

/** Call `n`: a request, or a raw `body`, and a `check` that throws on a wrong answer. */
export function callNumber(n, root) {
  if (n % 10 === 9) return MALFORMED[Math.floor(n / 10) % MALFORMED.length](n, root);
  if (n % 250 === 0) {
    return tool("run_tests", { path: root }, ({ passed, failed, failures }) =>
      equal([passed, failed, failures[0].test_name], [1, 1, "bad"]),
    );
  }
  // Large enough to be cut, and so to be kept in a file.
  if (n % 100 === 1) return junit(n, 500);
  return USUAL[(n + Math.floor(n / 60)) % USUAL.length](n, root);
}
