const AREAS = ["cart", "search", "profile", "payment", "reports", "admin", "inventory", "mail"];
const TESTS_A_FILE = 20;
const FAILURES_A_TEST = 10;

const MESSAGES = [
  (n) => `Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: ${n % 97}\nReceived: ${n % 89}`,
  (n) => `Error: connect ECONNREFUSED 127.0.0.1:${30000 + (n % 30000)}`,
  () => "Test timeout of 30000ms exceeded.",
  (n, file) => `TypeError: Cannot read properties of undefined (reading 'id')\n    at load (/ci/${file}:${n % 400}:7)`,
  (n) => `OrderNotFound: no order with id ${(n * 2654435761).toString(16)}`,
];

/** Each tool's arguments for a red run: 20 failures a file, a tenth of the files changed, history for a third. */
export function argumentsFor(size) {
  const sourceOf = (at) => `src/${AREAS[at % AREAS.length]}/part${at}.ts`;
  const failures = Array.from({ length: size }, (_, n) => {
    const at = Math.floor(n / TESTS_A_FILE);
    const filePath = sourceOf(at).replace(".ts", ".test.ts");
    return {
      testName: `handles case ${n}`,
      suiteName: `${AREAS[at % AREAS.length]} part ${at}`,
      errorMessage: MESSAGES[n % MESSAGES.length](n, filePath),
      filePath,
    };
  });
  const flakinessHistory = failures
    .filter((_, n) => n % 3 === 0)
    .map(({ testName, suiteName }, n) => ({
      testName,
      suiteName,
      flakyProbability: (n % 8) / 10,
      recentFailures: (n % 8) * 10,
      totalRuns: 100,
    }));
  const changedFiles = Array.from({ length: size / TESTS_A_FILE / 10 }, (_, at) => sourceOf(at * 10 + (at % 3)));
  let seed = 1;
  const past = failures.map((_, n) => {
    const { testName, suiteName } = failures[n - (n % FAILURES_A_TEST)];
    seed = (seed * 48271) % 2147483647;
    return { testName, suiteName, timestamp: new Date(Date.UTC(2025, 0) + seed * 14).toISOString() };
  });
  return {
    generate_release_recommendation: { failures, flakinessHistory, changedFiles },
    aggregate_suite_failures: { failures, totalTests: size * 4, passedTests: size * 3 },
    cross_reference_flakiness: { failures, flakinessHistory },
    correlate_code_changes: { failures, changedFiles },
    detect_temporal_failure_patterns: { failures: past },
  };
}
