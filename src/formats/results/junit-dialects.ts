// JUnit XML has no standard. This is what the tools that write it do differently.
import type { Attempt } from "../../model/run.ts";
import type { Tag } from "../xml.ts";

const RUNNER_BY_NAME = new Map([
  ["pytest", "pytest"],
  ["pytest tests", "pytest"],
  ["jest tests", "jest"],
  ["vitest tests", "vitest"],
  ["Mocha Tests", "mocha"],
  ["nextest-run", "cargo-test"],
  ["go.version", "go-test"],
  ["java.version", "junit"],
]);

const SKIPPED = /^(?:disabled|skip(?:ped)?|not_?run|ignored|pending|suppressed|filtered|untested)$/i;
const FAILED = /^(?:fail(?:ed|ure)?|error(?:ed)?|broken|time(?:d[-_ ]?)?out|cancell?ed|interrupted|aborted|crashed)$/i;

/** The runner that a suite or a property gives away. */
export function runnerOf(tag: Tag, parent: string | undefined): string | undefined {
  const name = tag.get("name");
  if (parent === undefined && name === "" && tag.get("id") === "") return "playwright";
  if (tag.get("xsi:noNamespaceSchemaLocation")?.includes("surefire")) return "junit";
  return RUNNER_BY_NAME.get(name ?? "");
}

/** GoogleTest, CTest, Bazel and others give the outcome as an attribute. */
export function outcomeOfStatus(tag: Tag): Attempt["outcome"] {
  // Where there are both, `status` says only whether the test was started.
  const words = [tag.peek("result") ?? "", tag.peek("status") ?? ""];
  if (words[0] === "" && words[1] === "") return "passed";
  if (words.some((word) => FAILED.test(word))) return "failed";
  return words.some((word) => SKIPPED.test(word)) ? "skipped" : "passed";
}

/** Whether a failed case stands for a file that did not load, a suite's hook or a build. */
export function isOutsideTests(name: string, className: string, message: string): boolean {
  return (
    (name === "" && className !== "") ||
    (className === "test" && /^(?:[a-z]:)?[\\/].*\.[cm]?[jt]sx?$/i.test(name) && message.includes("exitCode")) ||
    ["Test suite failed to run", "collection failure"].includes(className) ||
    ["initializationError", "executionError", "classMethod", "TestMain"].includes(name) ||
    /^\[(?:build|setup) failed\]$|"(?:before|after) (?:all|each)" hook/.test(name)
  );
}

export function isGoTest(name: string, className: string, framework: string | undefined): boolean {
  return framework === "go-test" || (className.includes("/") && /^(?:Test|Example|Fuzz)\S*$/.test(name));
}

/** Go's converters list parents beside their subtests. A parent counts only where it failed by itself. */
export function goLeaves(tests: readonly Attempt[]): Attempt[] {
  const failedBelow = new Map<string, boolean>();
  for (const { name, outcome } of tests) {
    for (let at = name.indexOf("/"); at > 0; at = name.indexOf("/", at + 1)) {
      const parent = name.slice(0, at);
      failedBelow.set(parent, failedBelow.get(parent) || outcome === "failed");
    }
  }
  return tests.filter(
    ({ name, outcome }) => !failedBelow.has(name) || (outcome === "failed" && !failedBelow.get(name)),
  );
}
