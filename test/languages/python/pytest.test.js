import { spawnSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { python } from "../../../src/languages/python/index.ts";
import { expectNoFalsePass, readLog } from "../../support/logs.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const ENVIRONMENT = join(process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache/testloop-tools"), "python");
const PYTHON = join(ENVIRONMENT, "bin/python");
const withPytest = testWith(PYTHON, ["-c", "import xdist"]);
const COUNTS = { passed: 5, failed: 16, skipped: 2, flaky: 1 };

let server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.close());

function shop(files) {
  const root = makeProject({ from: "test/fixtures/python/shop", name: "my shop", files });
  symlinkSync(ENVIRONMENT, join(root, ".venv"));
  return root;
}

withPytest("counts every kind of outcome, explains each failure, finds gaps and leaves no file", async () => {
  const root = shop();
  const before = [readdirSync(root), readdirSync(join(root, "tests"))];
  const run = await server.call("run_tests", { path: root, coverage: true, include_fix_suggestions: true, full: true });
  expect(run).toMatchObject({ ...COUNTS, framework: "pytest", errors: [] });
  expect([readdirSync(root).filter((name) => name !== ".testloop"), readdirSync(join(root, "tests"))]).toEqual(before);
  const failure = (name) => run.failures.find(({ test_name }) => test_name === name);
  expect(failure("test_reversed")).toMatchObject({
    suite: "tests.test_cart.TestTotal",
    expected: "10",
    received: "11",
  });
  expect(failure("test_load")).toMatchObject({ file: join(root, "src/shop/cart.py"), line: 36 });
  expect(failure("test_sizes (size=2)")).toMatchObject({ line: 48 });

  const explained = (name) => run.fix_suggestions.find(({ tests }) => tests.some((one) => one.endsWith(name)));
  for (const [name, category, line, words] of [
    ["test_multiplies", "expectation_mismatch", 7, "`price = 10`, `quantity = 3`"],
    ["test_average", "division_by_zero", 11, "which is 0"],
    ["test_third", "index_out_of_range", 15, "has 2 items"],
    ["test_rate", "index_out_of_range", 19, "de, fr"],
    ["test_owner", "null_access", 24, "`user` is None"],
    ["test_label", "type_mismatch", 28, "can only concatenate"],
    ["test_fee", "undefined_name", 32, "amuont"],
    ["test_add", "thrown_error", 45, "`quantity = 0`"],
  ]) {
    expect(explained(name)).toMatchObject({
      category,
      file: join(root, "src/shop/cart.py"),
      line,
      issue: expect.stringContaining(words),
    });
  }

  const { test_tasks: tasks, files } = await server.call("parse_coverage", { path: run.coverage_report, full: true });
  expect(files.map(({ path }) => path).filter((path) => path.includes("tests/"))).toEqual([]);
  const gaps = tasks.filter(({ file }) => file.endsWith("shipping.py"));
  expect(gaps.map(({ target, suggested_inputs }) => [target, ...suggested_inputs].join("; ")).sort()).toEqual([
    "Parcel.describe; tags = None",
    "cost; weight = -1",
    'cost; weight = 31; country = ""',
  ]);
  expect(gaps[0].test_file).toBe(join(root, "tests/test_shipping.py"));
  expect(spawnSync("sh", ["-c", gaps[0].command], { encoding: "utf8" }).stdout).toContain("2 passed");
});

withPytest(
  "selects by source file and by name, with workers too, and a name that matches nothing is no pass",
  async () => {
    const root = shop({ "pytest.ini": "[pytest]\naddopts = -n 2 --tb=no -q\n" });
    expect(await server.call("run_tests", { path: root })).toMatchObject(COUNTS);
    const test_names = ["test_light", "TestTotal", "tests/test_outcomes.py::test_upper[TEA]"];
    expect(await server.call("run_tests", { path: root, test_names })).toMatchObject({ passed: 2, failed: 2 });
    writeFiles(root, { "pytest.ini": "" });
    expect(await server.call("run_tests", { path: join(root, "src/shop/shipping.py") })).toMatchObject({ total: 2 });
    expect(await server.refusal("run_tests", { path: root, test_names: ["light"] })).toMatch(/is named "light"/);
  },
);

withPytest("a file that cannot be imported, and a process that dies, are errors of the run", async () => {
  const root = shop({
    "tests/test_tax.py": "import os\nfrom shop.tax import rate\n",
    "tests/test_dies.py": "import os\ndef test_fine(): pass\ndef test_dies(): os._exit(0)\n",
  });
  const run = await server.call("run_tests", { path: root, include_fix_suggestions: true });
  expect(run).toMatchObject({ status: "fail", total: 0, errors: [{ file: join(root, "tests/test_tax.py"), line: 2 }] });
  expect(run.fix_suggestions).toMatchObject([{ category: "missing_module" }]);
  const died = await server.call("run_tests", { path: join(root, "tests/test_dies.py") });
  expect(died).toMatchObject({
    status: "fail",
    passed: 1,
    errors: [{ error: expect.stringContaining("::test_dies") }],
  });
});

withPytest(
  "coverage follows other processes where the settings ask, and Django's need of a plug-in is named",
  async () => {
    const files = {
      ".coveragerc": "[run]\nconcurrency = multiprocessing\nparallel = true\n",
      "manage.py": '"""Starts django."""\n',
      "work.py": "def work():\n    return 1\n",
      "test_work.py":
        "from multiprocessing import Pool\nfrom work import work\ndef test_work():\n    pool = Pool(1)\n    assert pool.apply(work)\n    pool.close()\n    pool.join()\n",
    };
    const root = makeProject({ files });
    symlinkSync(ENVIRONMENT, join(root, ".venv"));
    const run = await server.call("run_tests", { path: root, coverage: true });
    expect(run).toMatchObject({ status: "pass", coverage_percent: 100 });
    expect(run.notes.join()).toContain("pip install pytest-django");
  },
);

test("a sample's tests make no project of the folder above, and a project without tests is bare", async () => {
  const files = {
    "samples/a/pyproject.toml": "",
    "samples/a/test_a.py": "def test_a(): pass\n",
    "tools/pyproject.toml": "",
    "tools/release.py": "",
  };
  const root = makeProject({ files });
  const { find, isBare } = await python.projects();
  const [sample, ...others] = await find(root);
  expect([sample.root, others, await isBare(sample)]).toEqual([join(root, "samples/a"), [], false]);
  expect(await isBare((await find(join(root, "tools")))[0])).toBe(true);
});

withPytest("an environment without pytest is refused with its manager's command", async () => {
  const root = makeProject({ files: { "pyproject.toml": "", "uv.lock": "", "test_a.py": "def test_a(): pass" } });
  spawnSync(PYTHON, ["-m", "venv", "--without-pip", join(root, ".venv")]);
  expect(await server.refusal("run_tests", { path: root })).toContain("uv add --dev pytest");
});

withPytest.each(["-q", "-v -rA --color=yes", "--tb=native", "-s --tb=line", "--tb=no -v"])(
  "reads the log of pytest %s",
  async (flags) => {
    const options = {
      cwd: shop(),
      encoding: "utf8",
      env: { ...process.env, PYTHONPATH: "src", CI: "", COLUMNS: "120" },
    };
    const log = spawnSync(PYTHON, ["-m", "pytest", ...flags.split(" ")], options).stdout;
    const run = await readLog(log);
    expect(run.errors).toEqual([]);
    const failed = run.tests.filter(({ problem }) => problem);
    expect(failed.map(({ name }) => name)).toContain("test_upper[a::b [c] - d]");
    if (flags.includes("--tb=line") || flags.includes("--tb=no")) {
      // These styles print no block, so a teardown's error cannot be told from a set-up's.
      expect(run.counts).toMatchObject({ failed: 16, skipped: 2 });
    } else {
      expect(run.counts).toMatchObject({ failed: 16, skipped: 2, flaky: 1, passed: flags.includes("-v") ? 5 : 4 });
      const problem = (wanted) => failed.find(({ name }) => name === wanted).problem;
      expect(problem("test_multiplies")).toMatchObject({ line: 9, expected: "30", received: "13" });
      expect(problem("test_load")).toMatchObject({ file: expect.stringMatching(/cart\.py$/), line: 36 });
    }
    if (flags === "-q" || flags.startsWith("-s")) await expectNoFalsePass(log);
  },
);

test.each([
  ["tests/test_cart.py", "src/shop/cart.py", true],
  ["tests/cart_test.py", "shop/cart/__init__.py", true],
  ["shop/tests.py", "shop/models.py", true],
  ["tests/test_cart.py", "shop/carts.py", false],
  ["tests/conftest.py", "shop/conftest.py", false],
])("%s is the test of %s: %s", (file, source, expected) => {
  expect(python.isTestOf(file, source)).toBe(expected);
});
