import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, ROOT } from "./support/project.js";

test("a missing toolchain skips aloud, and fails the run where skips are forbidden", () => {
  const root = makeProject({
    packages: ["vitest"],
    files: {
      "test/a.test.js": `import { testWith } from ${JSON.stringify(join(ROOT, "test/support/toolchain.js"))};
        testWith("node")("runs", () => {});
        testWith("no-such-compiler")("compiles", () => {});`,
    },
  });
  const args = [
    join(ROOT, "node_modules/vitest/vitest.mjs"),
    "run",
    "--root",
    root,
    "-c",
    join(ROOT, "vitest.config.js"),
  ];
  const run = (TESTLOOP_NO_SKIPS) =>
    spawnSync(process.execPath, args, { env: { ...process.env, TESTLOOP_NO_SKIPS }, encoding: "utf8" });
  expect(run("")).toMatchObject({ status: 0, stderr: expect.stringContaining("need no-such-compiler") });
  expect(run("1")).toMatchObject({ status: 1, stderr: expect.stringContaining("forbids: compiles") });
});
