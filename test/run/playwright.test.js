import { readFileSync } from "node:fs";
import { join } from "node:path";
import spawn from "cross-spawn";
import { expect } from "vitest";
import { readResults } from "../../src/read/results.ts";
import { runPath } from "../../src/run/run-path.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];
const SPEC = `const { test, expect } = require("@playwright/test");
test.describe("shelf", () => {
  test("shows the pot @smoke", async ({ page }) => {
    await page.setContent("<h1>Pot</h1>");
    await expect(page.locator("h1")).toHaveText("Pot");
  });
  test("counts", () => test.step("adds", () => expect(1 + 1).toBe(3)));
  test("wobbles", () => expect(test.info().retry).toBe(1));
  test.fail("is known to break", () => expect(1).toBe(2));
  test.skip("waits", () => {});
});
`;

testWith("chromium")(
  "Playwright runs only when asked, and its log and reports say the same",
  async () => {
    const executablePath = spawn.sync("which", ["chromium"], { encoding: "utf8" }).stdout.trim();
    const config = {
      testDir: "e2e",
      retries: 1,
      projects: [{ name: "desk", use: { trace: "on-first-retry", launchOptions: { executablePath, args: QUIET } } }],
    };
    const root = makeProject({
      packages: ["@playwright/test"],
      files: {
        "package.json": { scripts: { test: "node --test unit.test.js && playwright test" } },
        "playwright.config.js": `module.exports = ${JSON.stringify(config)};`,
        "unit.test.js": 'require("node:test")("unit", () => {});',
        "e2e/shelf.spec.js": SPEC,
      },
    });
    const run = (request) => runPath({ path: root, ...request }, makeContext());
    expect(await run()).toMatchObject({ framework: "node-test", notes: [expect.stringContaining("playwright test")] });

    const counts = { passed: 2, failed: 1, skipped: 2, flaky: 1 };
    const problem = { file: expect.stringMatching(/shelf\.spec\.js$/), line: 7, expected: "3", received: "2" };
    const traces = [expect.stringMatching(/counts-desk-retry1.trace\.zip$/)];
    const failed = (result) => result.tests.filter(({ outcome }) => outcome === "failed");
    const asked = await run({ path: join(root, "e2e") });
    for (const result of [asked, await readResults({ text: readFileSync(asked.logFile, "utf8") }, makeContext())]) {
      expect(result).toMatchObject({ framework: "playwright", counts, errors: [] });
      expect(failed(result)).toMatchObject([{ project: "desk", suite: "shelf", name: "counts", problem, traces }]);
    }
    const one = await run({ path: join(root, "e2e/shelf.spec.js"), testNames: ["shelf > waits", "counts"] });
    expect(one.counts).toEqual({ passed: 0, failed: 1, skipped: 1, flaky: 0 });
  },
  120_000,
);
