import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHttp } from "../../support/http.js";
import { makeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const OUTSIDE = "outside this server's roots";
const MANIFEST = { type: "module", scripts: { test: "node --test" } };
const SOURCE = "export function sign(n) {\n  if (n < 0) return -1;\n  return 1;\n}\n";
const TEST = 'import test from "node:test";\nimport { sign } from "../sign.js";\ntest("runs", () => void sign(1));\n';
const lcov = (file) => `SF:${file}\nDA:1,1\nDA:2,0\nDA:3,0\nend_of_record\n`;

/** A root, and beside it a folder whose name starts the same, with links from one to the other. */
function makeNeighbours() {
  const top = makeProject({
    files: {
      "app/package.json": MANIFEST,
      "app/sign.js": SOURCE,
      "app/test/sign.test.js": TEST,
      "app-private/keys.js": "export function hiddenWord(door) {\n  if (door.hiddenWord) return 1;\n  return 2;\n}\n",
      "app-private/lcov.info": lcov("keys.js"),
      "app-private/migrations/001_a.sql": "DROP TABLE hiddenWord;",
    },
  });
  const [root, outside] = [join(top, "app"), join(top, "app-private")];
  symlinkSync(outside, join(root, "link"), "junction");
  symlinkSync(join(outside, "migrations"), join(root, "migrations"), "junction");
  return { top, root, outside };
}

test("refuses every argument that leads outside the roots", async () => {
  const { root, outside } = makeNeighbours();
  const { refusal } = await (await startHttp({ cwd: root })).connect();
  for (const folder of [outside, "../app-private", "link"]) {
    const [file, report, fresh] = ["keys.js", "lcov.info", "new/a.test.js"].map((name) => `${folder}/${name}`);
    for (const [tool, args] of [
      ["run_tests", { path: folder }],
      ["parse_results", { path: report }],
      ["parse_results", { path: fresh }],
      ["parse_coverage", { data: report }],
      ["fix_suggestions", { failures: [], source_code: file }],
      ["analyze_rollback_readiness", { repo_path: folder }],
      ["get_affected_tests", { repo_path: folder }],
      ["analyze_trace", { trace_path: report }],
      ["analyze_trace", { trace_path: `${report}/resources/a.zip` }],
      ["generate_tests", { file_path: file }],
      ["generate_tests", { file_path: "sign.js", test_file: fresh }],
      ["generate_tests", { file_path: "sign.js", coverage_task: { file } }],
      ["validate_coverage_task", { file_path: "sign.js", coverage_task: { test_file: fresh } }],
    ]) {
      expect(await refusal(tool, args), JSON.stringify([tool, args])).toContain(OUTSIDE);
    }
  }
  expect(readdirSync(outside).sort()).toEqual(["keys.js", "lcov.info", "migrations"]);
});

test("quotes no outside file that a report, a stack or a link names", async () => {
  const { top, root, outside } = makeNeighbours();
  const confined = await (await startHttp({ cwd: root })).connect();
  const wider = await (await startHttp({ cwd: top, flags: ["--root", root, "--root", outside] })).connect();
  const error = "TypeError: Cannot read properties of undefined (reading 'hidden')";
  const calls = [join(outside, "keys.js"), "../app-private/keys.js", join(root, "link/keys.js")].flatMap((file) => [
    ["parse_coverage", { data: lcov(file) }],
    ["fix_suggestions", { failures: [{ error, file, line: 2 }] }],
    ["fix_suggestions", { failures: [{ error: `${error}\n    at open (${file}:2:12)` }] }],
  ]);
  for (const [tool, args] of [...calls, ["analyze_rollback_readiness", { repo_path: root }]]) {
    const which = JSON.stringify([tool, args]);
    expect(JSON.stringify(await wider.call(tool, args)), which).toMatch(/hiddenWord/i);
    expect(JSON.stringify(await confined.call(tool, args)), which).not.toMatch(/hiddenWord/i);
  }
  expect(JSON.stringify(await confined.call("analyze_rollback_readiness", { repo_path: root }))).toContain(
    "cannot be opened",
  );
});

test("refuses a project or workspace that starts above a root", async () => {
  const top = makeProject({
    files: {
      "js/package.json": MANIFEST,
      "js/test/a.test.js": TEST,
      "mono/package.json": { workspaces: ["a"] },
      "mono/a/package.json": MANIFEST,
      "mono/a/a.test.js": TEST,
      "go/go.mod": "module a\n",
      "go/a/a_test.go": "package a\n",
      "rust/Cargo.toml": '[workspace]\nmembers = ["a"]\n',
      "rust/a/Cargo.toml": '[package]\nname = "a"\n',
      "rust/a/src/lib.rs": "#[test]\nfn a() {}\n",
      "python/pyproject.toml": "[project]\n",
      "python/tests/test_a.py": "def test_a(): pass\n",
      "java/pom.xml": "<project/>",
      "java/src/test/java/ATest.java": "class ATest {}",
    },
  });
  const roots = ["js/test", "mono/a", "go/a", "rust/a", "python/tests", "java/src"];
  const { refusal } = await (await startHttp({ cwd: top, flags: roots.flatMap((root) => ["--root", root]) })).connect();
  for (const root of roots) {
    expect(await refusal("run_tests", { path: join(top, root) })).toContain(
      `the project ${join(top, root, "..")}, which is ${OUTSIDE}`,
    );
  }
});

test("takes back the paths that it returns, and not those of other servers", async () => {
  const { top, root } = makeNeighbours();
  const env = { TMPDIR: join(top, "tmp") };
  mkdirSync(env.TMPDIR);
  const { call, refusal } = await (await startHttp({ cwd: root, env })).connect();
  const { coverage_report: path } = await call("run_tests", { path: ".", coverage: true, framework: "node-test" });
  const restarted = await (await startHttp({ cwd: root, env })).connect();
  const [task] = (await restarted.call("parse_coverage", { path })).test_tasks;
  const closed = await call("validate_coverage_task", { file_path: task.file, coverage_task: task });
  expect(closed.status).toBe("passed");
  expect(existsSync(closed.metadata.test_file)).toBe(true);

  const cases = Array.from({ length: 500 }, (_, n) => `<testcase name="t${n}"><failure message="no"/></testcase>`);
  const args = { output: `<testsuite>${cases.join("")}</testsuite>` };
  const { full_result: own } = await call("parse_results", args);
  expect(JSON.stringify(await restarted.raw("parse_results", { path: own }))).not.toContain(OUTSIDE);
  const other = await startServer({ cwd: top, env });
  const { full_result: foreign } = await other.call("parse_results", args).finally(other.close);
  expect(await refusal("parse_results", { path: foreign })).toContain(OUTSIDE);
});
