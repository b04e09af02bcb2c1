import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { withStages } from "../../../src/run/stage/index.ts";
import { makeContext } from "../../support/context.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { failuresOf, repositoryAt, runOn } from "../../support/stage.js";
import { PYTHON, testWith } from "../../support/toolchain.js";

const FINDER = `import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(self, name, path=None, target=None):
        return spec_from_file_location(name, PLACE) if name == "hooked" else None
sys.meta_path.append(Finder())
`;

testWith(PYTHON)("Python loads a commit's code through every kind of install", async () => {
  const sources = (value) => ({
    "listed/src/listed/__init__.py": `VALUE = ${value}`,
    "hooked/lib/__init__.py": `VALUE = ${value}`,
    "copied/copied/__init__.py": `VALUE = ${value}`,
  });
  const root = makeProject({
    files: {
      ...sources(1),
      "app/pyproject.toml": '[project]\nname = "app"\nversion = "1"\n',
      "app/test_values.py": `import importlib.util, subprocess, sys
import copied, hooked, listed
def test_listed(): assert listed.VALUE == 1
def test_hooked(): assert hooked.VALUE == 1
def test_copied(): assert copied.VALUE == 1
def test_added(): assert not importlib.util.find_spec("added")
def test_child(): subprocess.check_call([sys.executable, "-c", "import listed; assert listed.VALUE == 1"])
`,
      ".gitignore": ".venv\n",
    },
  });
  const { commit } = repositoryAt(root);
  const base = commit();
  commit({
    ...sources(2),
    "listed/src/added.py": "",
    "app/pyproject.toml": '[project]\nname = "app"\nversion = "2"\n',
  });
  const packagesOf = (python) =>
    execFileSync(python, ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"], { encoding: "utf8" }).trim();
  execFileSync(PYTHON, ["-m", "venv", "--without-pip", join(root, ".venv")]);
  writeFiles(packagesOf(join(root, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python")), {
    "paths.pth": `${packagesOf(PYTHON)}\n${join(root, "listed/src")}\nimport hooked_finder\n`,
    "hooked_finder.py": `PLACE = ${JSON.stringify(join(root, "hooked/lib/__init__.py"))}\n${FINDER}`,
    "copied/__init__.py": "VALUE = 2",
    "copied-1.dist-info/METADATA": "Name: copied\n",
    "copied-1.dist-info/RECORD": "copied/__init__.py,,\n",
    "copied-1.dist-info/direct_url.json": { url: pathToFileURL(join(root, "copied")).href, dir_info: {} },
  });
  await withStages(root, makeContext(), async (stages) => {
    const old = await runOn(stages.at(base), join(root, "app"));
    expect([failuresOf(old), old.notes]).toEqual(["passed", []]);
    expect((await runOn(stages.here(), join(root, "app"))).counts.failed).toBe(5);
  });
});

testWith("cargo")("Cargo never takes another stage's build for this one's", async () => {
  const library = (value) => `pub fn rate() -> u8 { ${value} }\n#[test]\nfn is_one() { assert_eq!(rate(), 1); }\n`;
  const manifest = '[package]\nname = "rates"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n';
  const root = makeProject({ files: { "Cargo.toml": manifest, "src/lib.rs": library(1) } });
  const { commit } = repositoryAt(root);
  const base = commit();
  const head = commit({ "src/lib.rs": library(2) });
  await withStages(root, makeContext(), async (stages) => {
    // Its files are older than the build that the next stage leaves in the target folder.
    const old = await stages.at(base);
    expect(failuresOf(await stages.visit(head, (stage) => runOn(stage, root)))).toEqual(["is_one"]);
    expect(failuresOf(await runOn(old, root))).toBe("passed");
    expect((await runOn(old, root)).log).not.toContain("Compiling");
  });
  expect(readdirSync(root).sort()).toEqual([".git", "Cargo.toml", "src"]);
});

testWith("go", ["version"])("Go builds a commit's own neighbouring module", async () => {
  const library = (value) => ({ "lib/lib.go": `package lib\n\nconst Rate = ${value}\n` });
  const root = makeProject({
    files: {
      ...library(1),
      "lib/go.mod": "module lib\n\ngo 1.21\n",
      "app/go.mod": "module app\n\ngo 1.21\n\nrequire lib v0.0.0\n\nreplace lib => ../lib\n",
      "app/app_test.go":
        'package app\nimport ("lib"; "testing")\nfunc TestRate(t *testing.T) { if lib.Rate != 1 { t.Fail() } }\n',
    },
  });
  const base = repositoryAt(root).commit();
  writeFiles(root, library(2));
  const app = join(root, "app");
  await withStages(app, makeContext(), async (stages) => {
    expect(failuresOf(await runOn(stages.at(base), app))).toBe("passed");
    expect(failuresOf(await runOn(stages.here(), app))).toEqual(["TestRate"]);
  });
});

testWith("mvn")("Maven compiles a commit's own classes, whatever the user's target folder holds", async () => {
  const root = makeProject({ from: "test/fixtures/java/shop", files: { ".gitignore": "target\n" } });
  const cart = "core/src/main/java/com/example/shop/Cart.java";
  const broken = readFileSync(join(root, cart), "utf8");
  const { commit } = repositoryAt(root);
  const base = commit({ [cart]: broken.replace("price + quantity", "price * quantity") });
  commit({ [cart]: broken, "core/target/classes/com/example/shop/Cart.class": "stale" });
  const selection = {
    paths: [join(root, "core/src/test/java/com/example/shop/CartTest.java")],
    testNames: ["multiplies"],
  };
  await withStages(root, makeContext(), async (stages) => {
    const run = await runOn(stages.at(base), root, selection);
    expect([failuresOf(run), run.notes]).toEqual(["passed", []]);
  });
});
