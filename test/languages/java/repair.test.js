import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { java } from "../../../src/languages/java/index.ts";
import { withStages } from "../../../src/run/stage/index.ts";
import { allowEdits } from "../../support/consent.js";
import { makeContext } from "../../support/context.js";
import { makeProject, ROOT, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const LONG = { timeout: 400_000 };
const STOCK = "core/src/main/java/depot/Stock.java";
const STOCK_TEST = "core/src/test/java/depot/StockTest.java";
const ORDER = "app/src/main/java/depot/Order.java";

/** Two modules in the shop's build: JUnit 5 tests the first, and JUnit 4 the second, which uses the first. */
function depot(program) {
  const root = makeProject({ from: "test/fixtures/java/depot", name: "my depot" });
  const isKept = (path) => basename(path) !== "src" && (program === "mvn" || basename(path) !== "pom.xml");
  cpSync(join(ROOT, "test/fixtures/java/shop"), root, { recursive: true, filter: isKept });
  return root;
}

async function withLab(root, work) {
  const context = makeContext({ deadline: Date.now() + LONG.timeout });
  const original = { root, workspaceRoot: root, language: "java", framework: "junit" };
  const patients = [STOCK, ORDER].map((name) => ({
    path: join(root, name),
    text: readFileSync(join(root, name), "utf8"),
  }));
  await withStages(root, context, async (stages) => {
    const facilities = await (await stages.here()).equip(original, context);
    const workshop = { ...facilities, original, patients, failing: [], testFiles: [] };
    try {
      await work(await (await java.lab())(workshop, context), patients[0], context);
    } finally {
      await facilities.close();
    }
  });
}

const NAMES = {
  mvn: ["adds(int, int, int)[1]", "adds(int, int, int)[2]", "beginsAtAHundred", "countsNothing", "labels", "packs"],
  gradle: ["[1] 0, 4, 4", "[2] 2, 3, 5", "beginsAtAHundred()", "countsNothing", "labels", "packs()"],
};

/** What is replaced, by what, and which of the tests above then pass. */
const CANDIDATES = [
  ["at = 1", "at = 1", "+-++++"],
  ["at = 1", "at = 0", "++++++"],
  ["at = 1", 'at = "0"', "invalid"],
  ["at = 1", "at = (0", "invalid"],
  ["int sum = 0", "int sum", "invalid"],
  ["at++;", "", "--++++"],
  ["at++;", "total();", "--++++"],
  // A crash takes the rest of its class along.
  ["at++;", "sum = new long[1 << 30].length;", "---++-"],
  ["at++;", "System.exit(0);", "---++-"],
  // A cache that one candidate has filled does not serve the next.
  ["CRATE - 1", "CRATE - 2", "+-+++-"],
  ["CRATE - 1", "CRATE - 0", "+-++++"],
  // Nor does a table that was built under it.
  ["10, 100", "10, 101", "+--+++"],
  ["10, 100", "10, 99", "+-++++"],
  ["counts.clone()", "new int[] {0, counts.length > 0 ? counts[0] + counts[1] : 0}", "++++++"],
  ["this.counts = counts.clone();", "", "invalid"],
  // The other module holds a copy of this constant.
  ["CRATE = 12", "CRATE = 11", "+-++-+"],
  ["CRATE = 12", "CRATE = 1.5", "invalid"],
];

describe.each(["mvn", "gradle"])("the lab under %s", (program) => {
  testWith(program)("traces each test, and tells each candidate's fate", LONG, async () => {
    await withLab(depot(program), async (lab, { path, text }, context) => {
      const tests = (await lab.trace(context)).sort((a, b) => (a.name < b.name ? -1 : 1));
      expect(tests.map(({ name }) => name)).toEqual(NAMES[program]);
      expect(tests.map(({ passed }) => passed)).toEqual([true, false, true, true, true, true]);
      expect(tests[2].suite).toBe("depot.StockTest$Bulk");
      expect(tests[1].lines).toEqual(new Map([[path, [14, 22, 23, 24, 25, 27, 29]]]));
      expect(tests[3].lines).toEqual(new Map([[path, [14, 22, 23, 24, 29]]]));

      const candidates = CANDIDATES.map(([old, replacement], at) => {
        const start = text.indexOf(old);
        return { id: at + 1, path, edit: { start, end: start + old.length, text: replacement } };
      });
      await lab.load(candidates, context);
      const fates = [];
      const report = ({ candidate }, { passed, excuse }) => {
        fates[candidate.id - 1] = excuse ?? tests.map(({ key }) => (passed.includes(key) ? "+" : "-")).join("");
      };
      const trials = candidates.map((candidate) => ({ candidate, tests, spare: tests.length }));
      await lab.run(trials, report, context);
      expect(fates.map((fate, at) => [...CANDIDATES[at].slice(0, 2), fate])).toEqual(CANDIDATES);

      await lab.run([{ candidate: candidates[0], tests, spare: 0 }], report, context);
      expect(fates[0]).toBe("+-----");
    });
  });
});

testWith("mvn")("fix_suggestions finds the fault, and a patch that Maven verifies", LONG, async () => {
  const root = allowEdits(depot("mvn"));
  writeFiles(root, { "core/src/main/java/module-info.java": "module depot.core { exports depot; }" });
  const server = await startServer();
  onTestFinished(() => server.close());
  const failures = [{ test_name: "adds", error: "expected: <5> but was: <3>", file: join(root, STOCK_TEST) }];
  const answer = await server.call("fix_suggestions", { failures, verify: true, time_limit_s: 300 });
  expect(answer.suggestions[0]).toMatchObject({
    file: join(root, STOCK),
    verified: true,
    patch: expect.stringContaining("-    int at = 1;\n+    int at = 0;"),
  });
  expect(JSON.stringify(answer)).not.toContain("No line could be traced");
});
