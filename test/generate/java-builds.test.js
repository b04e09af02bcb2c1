import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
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
