import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gradleNeeds } from "../../src/languages/java/build/gradle-home.ts";
import { snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const tools = useGenerator();

testWith("mvn")(
  "a task is closed in a module that uses a sibling, Lombok and patterns",
  async () => {
    const root = makeProject({ from: "test/fixtures/generate/java/ledger", name: "my ledger" });
    const testFile = join(root, "app/src/test/java/ledger/FeesTest.java");
    const result = await tools.server.call("validate_coverage_task", {
      file_path: join(root, "app/src/main/java/ledger/Fees.java"),
      coverage_task: { id: "free", target: "Fees.fee", uncovered_lines: [16], test_file: testFile },
      time_limit_s: 300,
      full: true,
    });
    expect(result).toMatchObject({
      status: "passed",
      metadata: { test_file: testFile, coverage_hit_lines: [16] },
      run_result: { status: "pass", passed: 1 + result.generated.generated_cases },
    });
    expect(readFileSync(testFile, "utf8")).toContain("void smallOrdersPay()");
    expect(result.generated.preview).toContain("5000");
  },
  400_000,
);

testWith("gradle")(
  "Gradle verifies JUnit 4 tests of a module, and nothing but their file is written",
  async () => {
    const root = makeProject({ from: "test/fixtures/java/shop", name: "my shop" });
    for (const gone of ["pom.xml", "core/pom.xml", "app/pom.xml", "app/src/test"])
      rmSync(join(root, gone), { recursive: true });
    const before = snapshot(root);
    const result = await tools.generate(root, "app/src/main/java/com/example/shop/Shipping.java", {
      time_limit_s: 300,
    });
    expect(result).toMatchObject({ status: "ok", coverage: { after: { line_percent: 100 } } });
    expect(result.text).toContain("import org.junit.Test;");
    expect(snapshot(root)).toEqual({ ...before, "app/src/test/java/com/example/shop/ShippingTest.java": result.text });
  },
  400_000,
);

test("each copy gets a Gradle home of its own, with the user's settings and dependencies", async () => {
  const users = makeProject({ files: { "gradle.properties": "region=north\n" } });
  vi.stubEnv("GRADLE_USER_HOME", users);
  onTestFinished(() => vi.unstubAllEnvs());
  const [first, second] = await Promise.all([0, 1].map(() => gradleNeeds(makeProject({}))));
  const home = first.env.GRADLE_USER_HOME;
  expect(new Set([users, home, second.env.GRADLE_USER_HOME]).size).toBe(3);
  expect(readFileSync(join(home, "gradle.properties"), "utf8")).toBe("region=north\n");
  expect(first).toMatchObject({
    env: { GRADLE_RO_DEP_CACHE: join(users, "caches") },
    caches: [home, join(users, "wrapper")],
  });
});
