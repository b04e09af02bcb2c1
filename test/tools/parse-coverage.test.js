import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { surveyGaps } from "../../src/gaps/survey.ts";
import { BranchHits, LineHits } from "../../src/model/hits.ts";
import { coverageResult } from "../../src/tools/coverage-result.ts";
import { runCli } from "../support/cli.js";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";
import { startServer } from "../support/server.js";

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

const SOURCE = "export function half(n) {\n  if (n < 0) {\n    throw new Error('negative');\n  }\n  return n / 2;\n}\n";
const record = (path) => `SF:${path}\nFN:1,half\nFNDA:1,half\nDA:2,1\nDA:3,0\nDA:5,1\nend_of_record\n`;

function project(report, source = SOURCE) {
  const root = makeProject({
    packages: ["vitest"],
    files: {
      "package.json": { devDependencies: { vitest: "*" } },
      "src/half.js": source,
      "coverage/lcov.info": report,
    },
  });
  return { root, path: join(root, "coverage", "lcov.info") };
}

test.each(["src/half.js", "/home/ci/work/app/src/half.js", "D:\\a\\app\\src\\half.js"])("finds %s", async (named) => {
  const { root, path } = project(record(named));
  const result = await server.call("parse_coverage", { path });
  expect(result).toMatchObject({
    framework: "vitest",
    total_percent: 66.7,
    files: [{ path: named, uncovered_lines: [3] }],
  });
  expect(result.suggestions).toMatchObject([{ function: "half", line_range: "3-3", gap_type: "error_path" }]);
  expect(result.test_tasks).toMatchObject([
    {
      file: join(root, "src", "half.js"),
      target: "half",
      suggested_inputs: ["n = -1"],
      assertion_focus: ["throws `new Error('negative')`"],
      // (40 + 3 + 20 + 10) × 0.9
      priority: 66,
    },
  ]);
});

test("reads a report in UTF-16 beside a source with a byte-order mark and CRLF", async () => {
  const report = Buffer.from(`\ufeff${record("src/half.js")}`, "utf16le");
  const { path } = project(report, `\ufeff${SOURCE.replaceAll("\n", "\r\n")}`);
  expect((await server.call("parse_coverage", { data: path })).test_tasks[0].suggested_inputs).toEqual(["n = -1"]);
});

test.each([
  ["src/half.js", `// One line more.\n${SOURCE}`, /no longer matches/],
  ["src/gone.js", SOURCE, /not found/],
])("gives bare lines where %s cannot be trusted", async (named, source, words) => {
  const { suggestions, action } = await server.call("parse_coverage", { path: project(record(named), source).path });
  expect(suggestions).toMatchObject([
    { line_range: "3-3", confidence: 0.3, suggested_inputs: [], missing_branches: [] },
  ]);
  expect(suggestions[0].reason).toMatch(words);
  expect(action).toMatch(words);
});

test("does not take a file of the same name in another folder for the source", async () => {
  const { path } = project(record("/ci/app/vendor/src/half.js") + record("/ci/app/lib/other.js"));
  expect((await server.call("parse_coverage", { path })).suggestions.map(({ kind }) => kind)).toEqual([
    "unknown",
    "unknown",
  ]);
});

test("says that a report was cut short", async () => {
  expect((await server.call("parse_coverage", { data: "SF:a.js\nDA:1,1\nDA:2" })).action).toMatch(
    /ends inside a record/,
  );
});

test("a large answer keeps exact totals, the least covered files, and more tasks than suggestions", async () => {
  const files = Array.from({ length: 500 }, (_, index) => record(`src/f${index}.js`));
  const result = await server.call("parse_coverage", { data: `${files.join("")}SF:z.js\nDA:1,0\nend_of_record\n` });
  expect(JSON.stringify(result).length).toBeLessThan(16_000);
  expect(result.summary).toMatchObject({ total_statements: 1501, covered_statements: 1000, uncovered_files: ["z.js"] });
  expect(result.files[0].path).toBe("z.js");
  expect(result.test_tasks.length).toBeGreaterThan(result.suggestions.length);
});

test.each([
  [{}, /No report/],
  [{ path: "a", data: "b" }, /Give one/],
  [{ data: "coverage/none.info" }, /does not exist/],
])("refuses %j", async (args, message) => {
  expect(await server.refusal("parse_coverage", args)).toMatch(message);
});

test("the command lists the tasks for a person", () => {
  const { code, stdout } = runCli(["coverage", "coverage/lcov.info"], { cwd: project(record("src/half.js")).root });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/66\.7% covered[\s\S]*`n < 0` is true[\s\S]*try n = -1/)]);
});

test("a huge report keeps its totals, and the blocks of its least covered files", () => {
  const lines = LineHits.from(Array.from({ length: 10_000 }, (_, at) => [at + 1, at % 2]));
  const files = Array.from({ length: 103 }, (_, at) => ({
    path: `${at}.js`,
    lines,
    branches: BranchHits.from([]),
    functions: [],
  }));
  const result = coverageResult("lcov", files, { gaps: [], missing: 0, drifted: 0, unread: 0 });
  expect(result).toMatchObject({ total_percent: 50, action: expect.stringContaining("3 best covered files") });
  expect([result.files[99].blocks.length, result.files[100].blocks.length]).toEqual([10_000, 0]);
});

test("files that time did not allow are counted", async () => {
  const lines = LineHits.from([[1, 0]]);
  const files = ["a.txt", "b.txt", "c.txt"].map((path) => ({
    path,
    lines,
    branches: BranchHits.from([]),
    functions: [],
  }));
  const usage = vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 60_000_000, system: 0 });
  const survey = await surveyGaps(files, { format: "lcov" }, makeContext()).finally(() => usage.mockRestore());
  expect(survey).toMatchObject({ gaps: [{ file: "a.txt" }], unread: 2 });
});
