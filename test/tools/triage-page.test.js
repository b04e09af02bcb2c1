import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { call, commit, git, useDatabase } from "../history/support.js";
import { runCli } from "../support/cli.js";
import { makeProject, writeFiles } from "../support/project.js";

beforeEach(() => useDatabase(undefined));

const PASSING = 'import test from "node:test";\ntest("passes", () => {});\n';
const dataOf = (page) => JSON.parse(/id="data">(.*?)<\/script>/.exec(page)[1]);

function brokenProject() {
  const root = makeProject({ from: "examples/shop", files: { "test/other.test.js": PASSING } });
  commit(root);
  git(root, "checkout", "--quiet", "-b", "feature");
  const source = readFileSync(join(root, "src/pricing.js"), "utf8");
  const broken = source.replace("unitPrice * quantity", "unitPrice + quantity").replace("amount / 2", "amount / 3");
  writeFiles(root, { "src/pricing.js": broken, "db/migration/V2__drop.sql": "DROP TABLE orders;" });
  commit(root);
  return root;
}

test("--html shows a real run, and replaces only a page of its own", () => {
  const root = brokenProject();
  const args = ["triage", "--html", "out/report.html"];
  const { code, stdout } = runCli(args, { cwd: root });
  const path = join(root, "out/report.html");
  expect([code, stdout]).toEqual([1, expect.stringContaining(`HTML report: ${path}`)]);
  const page = readFileSync(path, "utf8");
  expect(dataOf(page).causes).toMatchObject([
    { kind: "regression", failures: [{ place: expect.stringMatching(/^test\/pricing.test.js:\d+$/) }] },
  ]);
  expect(page).toContain("Tests ran 1 of 2 changed lines");
  expect(page).toContain("amount / 3");
  expect(page).toContain("Blocks: DROP TABLE");
  expect(page).not.toContain(root);

  expect(runCli(args, { cwd: root }).code).toBe(1);
  const second = readFileSync(path, "utf8");
  expect(second).toContain("<dd>2 files</dd>");
  expect(dataOf(second).causes[0].failures[0].outcomes).toBe("f");

  writeFiles(root, { "out/report.html": "<!doctype html>\nmine" });
  const refused = runCli(args, { cwd: root });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("not a report that testloop wrote")]);
  expect(readFileSync(path, "utf8")).toBe("<!doctype html>\nmine");

  writeFiles(root, { "out/a.xml": '<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>' });
  const pageless = runCli(["triage", "out/a.xml", "--html", "out/a.xml/report.html"], { cwd: root });
  expect([pageless.code, pageless.stdout]).toEqual([1, expect.stringContaining("The HTML report was not written.")]);
});

test("format html keeps the report as text, and its page groups causes and says what is lacking", async () => {
  const root = brokenProject();
  const refused = (port) =>
    `<testcase name="p${port}"><failure message="connect ECONNREFUSED 127.0.0.1:${port}"/></testcase>`;
  writeFiles(root, { "out/a.xml": `<testsuite>${refused(5432)}${refused(5433)}<testcase name="ok"/></testsuite>` });
  const result = await call("triage_run", {
    repo_path: root,
    reports: ["out/a.xml"],
    expected_reports: 2,
    format: "html",
  });
  expect(result.report).toMatch(/^Release Recommendation: INVESTIGATE/);
  const page = readFileSync(result.html_report, "utf8");
  expect(page).toContain("<h1>Investigate</h1>");
  expect(page).toContain("No coverage was given");
  expect(dataOf(page).causes.map(({ failures }) => failures.map(({ name }) => name))).toEqual([
    ["p5432", "p5433"],
    ["(missing shard)"],
  ]);
});
