import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, useGenerator } from "../support/generate.js";
import { makeProject, writeFiles } from "../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, TOOLS, testWith } from "../support/toolchain.js";

const ENVIRONMENT = join(TOOLS, "python-web");
const python = PYTHON.replace(PYTHON_ENVIRONMENT, ENVIRONMENT);
const test = testWith(python, ["-m", "pytest", "--version"]);
const tools = useGenerator({ env: { VIRTUAL_ENV: ENVIRONMENT } });

test("FastAPI and Flask routes get tests that need no database, and that notice faults", async () => {
  const root = makeProject({ from: "test/fixtures/python/lending" });
  const whole = { missed: [], suspected_bugs: [], coverage: { after: { line_percent: 100, branch_percent: 100 } } };
  const api = await tools.generate(root, "lending/api.py", { time_limit_s: 200 });
  expect(api).toMatchObject(whole);
  // A handler that is named like a test does not make its file one.
  expect(api.coverage.before.line_percent).toBe(0);
  for (const code of [
    "def tables():",
    'web.post("/books"',
    "override(get_session, session)",
    "def make_book(**changes):",
    "def test_lend_responds_404_no_such_book(",
    "session.commit.assert_not_called()",
    "session.scalars.return_value.first.return_value = ",
    "send_notice.assert_called_once_with(",
  ])
    expect(api.text).toContain(code);
  const kiosk = await tools.generate(root, "lending/kiosk.py", { time_limit_s: 200 });
  expect(kiosk).toMatchObject(whole);
  expect(kiosk.text).toContain('client.get("/kiosk/stock", query_string=');

  const plant = (file, right, wrong) =>
    writeFiles(root, { [file]: readFileSync(join(root, file), "utf8").replace(right, wrong) });
  plant("lending/api.py", "session.add(book)", "pass");
  plant("lending/kiosk.py", "> 0", ">= 0");
  const { stdout } = spawnSync(python, ["-B", "-m", "pytest", "-q"], { cwd: root, encoding: "utf8" });
  expect(stdout).toMatch(/FAILED .*test_add_book/);
  expect(stdout).toMatch(/FAILED .*test_stock/);
  expect(stdout).not.toMatch(/FAILED .*test_lend|ERROR/);
}, 420_000);

test("a Django module is loaded under the tests' settings, and nothing reaches its database", async () => {
  const root = makeProject({ from: "test/fixtures/python/club" });
  const result = await tools.generate(root, "club/models.py", { time_limit_s: 200 });
  expect(result.text).toContain(
    "import pytest\nfrom django.core.exceptions import ValidationError\n\nfrom club.models import check_age\n",
  );
  expect(reasonFor(result, "dissolve")).toContain("queries the database");
  expect(reasonFor(result, "Member.badge")).toContain("needs set-up");
  expect(result.suspected_bugs).toEqual([]);

  writeFiles(root, { "pytest.ini": "[pytest]\n" });
  expect(await tools.refusal(root, "club/models.py")).toContain("DJANGO_SETTINGS_MODULE");
}, 220_000);
