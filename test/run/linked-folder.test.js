import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";

test("a project and a temporary folder behind links, as on macOS, are run and measured", async () => {
  const settings = { projects: { ".": { exclude: ["src/cart.js"] } } };
  const root = makeProject({ from: "examples/shop", files: { "testloop.config.json": settings } });
  const [path, temporary] = ["project", "tmp"].map((name) => join(makeProject(), name));
  symlinkSync(root, path, "junction");
  symlinkSync(makeProject(), temporary, "junction");
  const server = await startServer({ env: { TMPDIR: temporary } });
  onTestFinished(server.close);

  const run = await server.call("run_tests", { path, coverage: true });
  const { files } = await server.call("parse_coverage", { path: run.coverage_report });
  expect(run.passed).toBe(1);
  expect(files.map((file) => file.path).sort()).toEqual(
    ["pricing.js", "shipping.js"].map((name) => join(root, "src", name)),
  );
});
