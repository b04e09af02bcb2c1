import { expect, test } from "vitest";
import { causeOf, statementOf } from "../../src/verdict/category.ts";

const MESSAGES = {
  network: [
    "Error: connect ECONNREFUSED ::1:6379\n    at expectReady (/app/assert/ready.js:4:2)",
    "TypeError: fetch failed\n  [cause]: Error: getaddrinfo ENOTFOUND api.test",
    "Error: read ECONNRESET\n\n  11 |   const res = await get();\n> 12 |   expect(res.ok).toBe(true);",
    "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:4173/",
    'repo_test.go:12: Get "http://db": dial tcp: lookup db: no such host',
    "repo_test.go:12: dial tcp 10.0.0.9:5432: i/o timeout",
    "\tError Trace:\trepo_test.go:9\n\tError:\tReceived unexpected error:\n\t\tdial tcp :5432: connect: connection refused",
    "def test_ping():\n>       assert ping()\nE       ConnectionRefusedError: [Errno 111] Connection refused",
    'Traceback (most recent call last):\n  File "t.py", line 3, in t\n    assert save()\nOSError: [Errno 28] No space left on device',
    "thread 'db' panicked at src/db.rs:4:9:\ncalled `Result::unwrap()` on an `Err` value: Os { code: 111, kind: ConnectionRefused }",
    "java.net.UnknownHostException: broker\n\tat org.junit.Assert.run(Assert.java:12)",
    "\x1b[31mECONNREFUSED\x1b[39m",
  ],
  assertion: [
    "AssertionError: expected 'ENOTFOUND' to be 'ENOSPC'",
    "AssertionError [ERR_ASSERTION]: Missing expected rejection: connection refused",
    'Error: Timed out 5000ms waiting for expect(locator).toHaveText()\nReceived string: "Connection refused"',
    'dial_test.go:8: Describe() = "connection refused", want "retrying"',
    "dial_test.go:8: Dial() error = connection refused, wantErr false",
    '\tError Trace:\tdial_test.go:9\n\tError:\t"no such host" does not contain "retry"',
    "E       assert 'No space left on device' in ''",
    "Failed: DID NOT RAISE <class 'ConnectionRefusedError'>",
    'assertion `left == right` failed\n  left: "Connection refused"\n right: "ok"',
    "org.opentest4j.AssertionFailedError: Unexpected exception type thrown, java.net.UnknownHostException",
    'a_test.go:4: got "connection refused"',
    "Expecting message to be:\n  <Connection refused>",
    "Wanted but not invoked: log.warn(connection refused)",
  ],
  timeout: [
    "Error: Timeout of 2000ms exceeded. For async tests and hooks, ensure done() is called",
    "panic: test timed out after 30s",
    "context deadline exceeded",
    "java.net.SocketTimeoutException: Read timed out",
  ],
  crash: [
    "retrying: connection refused\npanic: runtime error: index out of range [3]",
    "FATAL ERROR: JavaScript heap out of memory",
    "thread 'a' panicked at src/a.rs:1:1:\nnot yet implemented",
  ],
  unknown: [
    "",
    "TypeError: Cannot read properties of undefined (reading 'ECONNREFUSED')",
    "KeyError: 'ENOSPC'",
    "a_test.go:4: retrying: connection refused\na_test.go:9: the total is 3",
    "ReferenceError: timeout is not defined",
    "● retries on ECONNREFUSED\n\n  Error: gave up",
    "Error: gave up\n\n  3 | if (code === 'ECONNREFUSED') retry();",
    "def test_a():\n    fail_with('Connection refused')\nE   ValueError: bad mode",
    "--- FAIL: TestDial/ECONNREFUSED (0.00s)",
  ],
};

test.each(Object.entries(MESSAGES).flatMap(([category, all]) => all.map((message) => [category, message])))(
  "%s: %j",
  (category, message) => {
    expect(causeOf(statementOf(message)).category).toBe(category);
    expect(causeOf(statementOf(message.replaceAll("\n", "\r\n"))).category).toBe(category);
  },
);

test("a user's pattern makes an error infrastructure, but not an assertion", () => {
  expect(causeOf("Error: quota exceeded", "quota").category).toBe("network");
  expect(causeOf('Expected: "quota exceeded"', "quota").category).toBe("assertion");
});
