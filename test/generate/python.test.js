import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { insertedLines } from "../../src/generate/insertion.ts";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject, ROOT, writeFiles } from "../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "../support/toolchain.js";
import { makeVictim, UNHARMED } from "../support/victim.js";

const test = testWith(PYTHON, ["-m", "pytest", "--version"]);
const tools = useGenerator({ env: { VIRTUAL_ENV: PYTHON_ENVIRONMENT } });
const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/generate", name), "utf8");
const MANIFEST = { "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n' };

/** As a person runs it: with neither the project's root nor its `src` on the path. */
function barePytest(root) {
  const args = [
    "-B",
    "-c",
    "import sys; del sys.path[0]; import pytest; sys.exit(pytest.main(['-p', 'no:cacheprovider']))",
  ];
  return spawnSync(PYTHON, args, { cwd: root }).status;
}

test("functions, classes, enums, dataclasses, generators and coroutines get tests that notice faults", async () => {
  const source = fixture("library.py");
  const root = makeProject({
    name: "图书 馆",
    files: { ...MANIFEST, "src/shop/__init__.py": "", "src/shop/library.py": source },
  });
  const before = Object.keys(snapshot(root));
  const result = await tools.generate(root, "src/shop/library.py");
  expect(result).toMatchObject({
    missed: [],
    notes: [],
    coverage: { after: { line_percent: 100, branch_percent: 100 } },
  });
  expect(Object.keys(snapshot(root))).toEqual([...before, join("tests", "test_library.py")]);
  const shapes = [
    /mark\.parametrize/,
    /pytest\.raises\(ValueError, match=re\.escape/,
    /pytest\.approx/,
    /asyncio\.run/,
    /islice/,
    /call_args_list/,
    /Tier\.GOLD/,
    /Loan\(title=/,
  ];
  for (const shape of shapes) expect(result.text).toMatch(shape);
  expect(result.suspected_bugs).toEqual([
    expect.objectContaining({ call: "mean_days([])", problem: expect.stringContaining("ZeroDivisionError") }),
  ]);
  expect(barePytest(root)).toBe(0);

  const saved = snapshot(root);
  expect(await tools.generate(root, "src/shop/library.py")).toMatchObject({ status: "none" });
  expect(snapshot(root)).toEqual(saved);
  for (const [right, wrong] of [
    [">= 15", "> 15"],
    ["start += 7", "start += 8"],
    ["0) + 1", "0) - 1"],
  ]) {
    expect(source).toContain(right);
    writeFiles(root, { "src/shop/library.py": source.replace(right, wrong) });
    expect(barePytest(root), right).toBe(1);
  }
});

test("protocols are used through their syntax, and decorators on a function that is then called", async () => {
  const source = fixture("protocols.py");
  const root = makeProject({ files: { ...MANIFEST, "protocols.py": source } });
  const result = await tools.generate(root, "protocols.py");
  expect(result).toMatchObject({
    notes: [],
    suspected_bugs: [],
    coverage: { after: { line_percent: 100, branch_percent: 100 } },
  });
  for (const shape of [/assert .*hash\(/, /pickle\.loads/, /with door/, /with .* as entered/, /@\w+\n +def example/])
    expect(result.text).toMatch(shape);
  for (const [right, wrong] of [
    ["+ amount", "- amount"],
    ['"jammed"', '"shut"'],
    ["number * 2", "number * 3"],
    ["hello", "bye"],
    ["append(item)", "append(None)"],
    ["> 30", ">= 30"],
    ["args not in results", "True"],
  ]) {
    writeFiles(root, { "protocols.py": source.replace(right, wrong) });
    expect(barePytest(root), right).toBe(1);
  }
});

test("nothing that differs between runs is asserted, and a task only inserts into a person's file", async () => {
  const handwritten =
    "import pytest\r\nfrom moods import region\r\n\r\nspan = 1\r\n\r\n\r\ndef test_mine():\r\n    assert region";
  const root = makeProject({ files: { ...MANIFEST, "moods.py": fixture("moods.py"), "test_moods.py": handwritten } });
  const coverage_task = { target: "span", test_file: join(root, "test_moods.py"), test_name: "test_span_is_exact" };
  const added = await tools.generate(root, "moods.py", { coverage_task });
  expect(insertedLines(handwritten, added.text)).toContain("def test_span_is_exact():");
  expect(barePytest(root)).toBe(0);

  const result = await tools.generate(root, "moods.py");
  const reasons = {
    is_new_year: "the clock",
    is_lucky: "randomness",
    address: "the machine",
    region: "other results",
    colours: "other results",
  };
  for (const [target, reason] of Object.entries(reasons)) expect(reasonFor(result, target), target).toContain(reason);
  expect(result.status).toBe("none");
});

test("hostile functions harm nothing and get no test", async () => {
  const victim = await makeVictim();
  const aim = `FOLDER = ${JSON.stringify(victim.aim.folder)}\nPORT = ${victim.aim.port}\n`;
  const hostile = fixture("hostile.py");
  const root = makeProject({
    files: { ...MANIFEST, "aim.py": aim, "hostile.py": hostile, "eager.py": `${hostile}\nquietly()\n` },
  });
  const result = await tools.generate(root, "hostile.py");
  const reasons = {
    wipe: "changes files",
    quietly: "changes files",
    shell: "starts a process",
    dial: "uses the network",
    leave: "ends the process",
    spin: "does not finish",
    backtrack: "does not return",
  };
  for (const [target, reason] of Object.entries(reasons)) expect(reasonFor(result, target), target).toContain(reason);
  expect(await tools.refusal(root, "eager.py")).toMatch(/loading .*eager\.py changes files/);
  expect(barePytest(root)).toBe(0);
  expect(victim.state()).toEqual(UNHARMED);
});

test("a file that does not parse, import or have a Python name gets its cause", async () => {
  const files = {
    "broken.py": "def a(:\n",
    "needs.py": "import not_installed\n",
    "my-script.py": "def a():\n    return 1\n",
  };
  const root = makeProject({ files: { ...MANIFEST, ...files } });
  expect(await tools.refusal(root, "broken.py")).toMatch(/broken\.py:1:\d+ has a syntax error/);
  expect(await tools.refusal(root, "needs.py")).toContain("No module named 'not_installed'");
  expect(await tools.refusal(root, "my-script.py")).toContain("no Python name");
});
