import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { python } from "../../../src/languages/python/index.ts";
import { withStages } from "../../../src/run/stage/index.ts";
import { runCli } from "../../support/cli.js";
import { allowEdits } from "../../support/consent.js";
import { makeContext } from "../../support/context.js";
import { makeProject } from "../../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "../../support/toolchain.js";

const pytest = testWith(PYTHON, ["-m", "pytest", "--version"]);

const UNRULY = `import pytest
from shop import prices

@pytest.fixture(scope="module")
def cart():
    return prices.Cart()

@pytest.mark.parametrize("turn", [1, 2])
def test_asks_late(request, turn):
    assert request.getfixturevalue("cart")

def test_is_slow():
    for _ in range(10**9):
        assert prices.countdown(2) == 0

def test_hangs():
    assert prices.countdown(3) <= 0

def test_prepares():
    prices.ready = True

def test_needs_the_one_before():
    assert prices.ready and prices.pair(0) == 2
`;

function makeShop(files) {
  const root = makeProject({ from: "test/fixtures/python-repair", files });
  symlinkSync(PYTHON_ENVIRONMENT, join(root, ".venv"));
  return root;
}

async function withLab(root, work) {
  const context = makeContext();
  const project = { root, workspaceRoot: root, language: "python", framework: "pytest" };
  const { outline } = await python.source();
  const patients = [];
  for (const path of ["prices", "late"].map((name) => join(root, `src/shop/${name}.py`))) {
    const text = readFileSync(path, "utf8");
    patients.push({ path, text, outline: await outline(path, text) });
  }
  await withStages(root, context, async (stages) => {
    const facilities = await (await stages.here()).equip(project, context);
    try {
      const workshop = { ...facilities, original: project, patients, failing: [], testFiles: [] };
      await work(await (await python.lab())(workshop, context), patients, context);
    } finally {
      await facilities.close();
    }
  });
}

pytest("the lab traces each test, and switches to each kind of candidate", async () => {
  const source = readFileSync("test/fixtures/python-repair/src/shop/prices.py", "utf8").replace(/\r?\n/g, "\r\n");
  const root = makeShop({ "tests/test_unruly.py": UNRULY, "src/shop/prices.py": source });
  await withLab(root, async (lab, patients, context) => {
    const traced = new Map((await lab.trace(context)).map((test) => [test.name, test]));
    const failed = [...traced.values()].filter(({ passed }) => !passed).map(({ name }) => name);
    expect(failed).toEqual(["test_steps[0-expected0]", "test_steps[3-expected1]", "test_hangs"]);
    expect([...traced.values()].filter(({ isEndless }) => isEndless).map(({ name }) => name)).toEqual(["test_hangs"]);
    expect(traced.has("test_is_slow")).toBe(false);
    expect(traced.has("test_skipped")).toBe(false);
    expect(traced.get("test_total").suite).toBe("tests.test_prices.TestCart");
    const linesOf = (name) => traced.get(name).lines.get(patients[0].path);
    expect(linesOf("test_hangs")).toEqual([47, 48]);
    expect(linesOf("test_tax")).toEqual([28]);
    expect(linesOf("test_fee_again")).toEqual([59, 63]);
    expect(linesOf("test_asks_late[2]")).toContain(59);

    const steps = "test_steps[3-expected1]";
    const cases = [
      ["while left:", "while sum(range(3000000)) and left > 0:", "test_hangs", "passes"],
      ["at <= count", "at < count", steps, "passes"],
      ["at += 1", "at += 1; SEEN.append(at)", steps, "fails"],
      ["at <= count", "at < count - len(SEEN)", steps, "passes"],
      ["at += 1", "at += 0", steps, "fails"],
      ["at += 1", "at += len(bytearray(1 << 32))", steps, "fails"],
      ["at += 1", "at += 10 ** 10 ** 10", steps, "fails"],
      ["at += 1", "__import__('os')._exit(0)", steps, "fails"],
      ["at += 1", "at += += 1", steps, "invalid"],
      ["while left:", "while left > 0:", "test_hangs", "passes"],
      ["function(*args) * factor", "function(*args) + factor", "test_pair", "fails"],
      ["function(*args) * factor", "function(*args) * 2", "test_pair", "passes"],
      ["factor = 2", "factor = 3", "test_pair", "fails"],
      ["price + 1", "price + 2", "test_pair", "fails"],
      ["price + 1", "price + 2", "test_program", "fails"],
      ["price + 1", "1 + price", "test_program", "passes"],
      ["price + 1", "1 + price", "test_needs_the_one_before", "passes"],
      ["RATE // base", "RATE % base", "test_tax", "fails"],
      ["RATE = 20", "RATE = 30", "test_tax", "fails"],
      ["RATE = 20", "RATE = 1 // 0", "test_tax", "fails"],
      ["RATE = 20", "RATE = 21", "test_tax", "passes"],
      ["base=100", "base=10", "test_tax", "fails"],
      ["base=100", "base=99", "test_tax", "passes"],
      ["base=100", "base=RATE * 5", "test_tax", "passes"],
      ["self.__fee,", "-self.__fee,", "test_fee_again", "fails"],
      ["self.__fee,", "+self.__fee,", "test_fee_again", "passes"],
      ["super().total() + self.fee", "self.fee + super().total()", "test_total", "passes"],
      ["    SEEN.append(name)\r\n", "", "test_first", "fails"],
      ["len(SEEN)", "len(SEEN) + 0", "test_first", "passes"],
      ["len(SEEN)", "len(SEEN) * 1", "test_first", "passes"],
      ['"hello"', '"bye"', "test_late", "fails"],
      ['"hello"', "'hello'", "test_late", "passes"],
      ["", "", "test_total", "passes"],
    ];
    const trialOf = ([old, text, name], at) => {
      const { path, text: whole } = patients.find((patient) => patient.text.includes(old));
      const start = whole.indexOf(old);
      const candidate = { id: at + 1, path, edit: { start, end: start + old.length, text } };
      return { candidate, tests: [traced.get(name)], spare: 0 };
    };
    const seen = cases.map((one) => one.slice(0, 3));
    const note = ({ candidate }, { passed, excuse }) =>
      seen[candidate.id - 1].push(excuse ?? (passed.length > 0 ? "passes" : "fails"));
    const trials = cases.map(trialOf);
    await lab.run(trials.slice(0, 1), note, context);
    await lab.run(trials.slice(1), note, context);
    expect(seen).toEqual(cases);

    const tests = [steps, "test_pair", "test_hangs", "test_tax"].map((name) => traced.get(name));
    const passes = [];
    const spared = [0, 1, 2].map((spare) => ({ ...trials.at(-1), tests, spare }));
    await lab.run(spared, ({ spare }, { passed }) => (passes[spare] = passed.length), context);
    expect(passes).toEqual([0, 1, 2]);
  });
});

const COSTLY = (keep) => `import os, sqlite3, time
import pytest
from shop import prices

@pytest.fixture(scope="session")
def store(tmp_path_factory):
    until = time.process_time() + 0.25
    while time.process_time() < until:
        pass
    ${keep}
    return {"by": os.getpid(), "fee": prices.Cart().fee, "seen": []}

def test_is_ready(store):
    store["seen"].append(1)
    assert prices.pair(2) == 6 and store == {"by": os.getppid(), "fee": 3, "seen": [1]}

def test_stored_fee(store):
    assert store["fee"] == 4
`;

pytest.each([
  ["in memory is set up once", 'sqlite3.connect(":memory:")', true],
  ["with a file is set up for each candidate", 'sqlite3.connect(str(tmp_path_factory.mktemp("a") / "b"))', false],
])("a costly fixture %s", async (_, keep, isShared) => {
  const files = { "tests/test_prices.py": COSTLY(keep) };
  await withLab(makeShop(files), async (lab, [{ path, text: whole }], context) => {
    const [ready, fee] = await lab.trace(context);
    const trials = [
      ["self.__fee = 3", "self.__fee = 4", fee],
      ["price + 1", "1 + price", ready],
      ["price + 1", "price - -1", ready],
    ].map(([old, text, test], at) => {
      const start = whole.indexOf(old);
      return {
        candidate: { id: at + 1, path, edit: { start, end: start + old.length, text } },
        tests: [test],
        spare: 0,
      };
    });
    const passes = [];
    await lab.run(trials, ({ candidate }, { passed }) => (passes[candidate.id - 1] = passed.length > 0), context);
    expect(passes).toEqual([true, isShared, isShared]);
  });
});

pytest("a fault is located and mended, among candidates that loop", () => {
  const root = allowEdits(makeShop());
  const { stdout } = runCli(["fix", "--verify", "--json"], { cwd: root, env: { PYTEST_ADDOPTS: "-n 0" } });
  expect(stdout).not.toContain("No line could be traced");
  const [first] = JSON.parse(stdout).suggestions;
  expect(first).toMatchObject({ verified: true, line: 36 });
  expect(first.patch).toContain("-    while at <= count:\n+    while at < count:\n");
  expect(readFileSync(join(root, "src/shop/prices.py"), "utf8")).toContain("at <= count");
});
