import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.js";
import { snapshot } from "../../support/generate.js";
import { makeProject } from "../../support/project.js";
import { PYTHON, PYTHON_ENVIRONMENT, TOOLS, testWith } from "../../support/toolchain.js";

const scripted = (name) => ({ scripts: { test: name }, devDependencies: { [name]: "*" } });
const GO = { "go/go.mod": "module example.test/m\n\ngo 1.18\n", "go/a_test.go": "package m\n" };
const RUST = {
  "rust/Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n',
  "rust/src/lib.rs": "#[test]\nfn a() {}\n",
};
const LLVM = {
  LLVM_COV: join(TOOLS, "rust-coverage/bin/llvm-cov"),
  LLVM_PROFDATA: join(TOOLS, "rust-coverage/bin/llvm-profdata"),
};
const PYTEST = { "py/pyproject.toml": "[tool.pytest.ini_options]\n", "py/test_a.py": "def test_a(): pass\n" };
const MAVEN = { "java/pom.xml": "<project></project>", "java/src/test/java/ATest.java": "class ATest {}" };

test("a missing runner, a broken one and a missing provider each come with their command", () => {
  const files = {
    "a/package.json": scripted("vitest"),
    "b/package.json": scripted("jest"),
    "c/package.json": scripted("mocha"),
    "c/node_modules/mocha/package.json": { bin: "cli.js" },
    "c/node_modules/mocha/cli.js": 'require("half-installed");',
    ...Object.fromEntries(["a", "b", "c"].map((name) => [`${name}/a.test.js`, 'it("a", () => {});'])),
  };
  const { code, stdout } = runCli(["doctor", makeProject({ files, packages: ["vitest"] })], { env: { NODE_PATH: "" } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/ok: vitest \d.*\n {2}warning: .*`npm install -D @vitest\/coverage-v8@\d/);
  expect(stdout).toMatch(/error: jest is not installed.*`npm install`/);
  expect(stdout).toMatch(/error: mocha: .*Cannot find module 'half-installed'.*`npm install`/);
  expect(stdout).toMatch(/Containment is "(?:sandbox|runtime)"/);
});

test("with no toolchain on the PATH, every language says what to install", () => {
  const root = makeProject({ files: { ...GO, ...RUST, ...PYTEST, ...MAVEN, "bin/dnf": "", "bin/dnf.exe": "" } });
  const unset = { JAVA_HOME: "", VIRTUAL_ENV: "", CONDA_PREFIX: "" };
  const env = { ...unset, PATH: join(root, "bin"), HOME: root, USERPROFILE: root };
  const { code, stdout } = runCli(["doctor", root], { env });
  expect(code).toBe(1);
  for (const name of ["golang", "cargo", "java-devel"]) expect(stdout).toContain(`sudo dnf install ${name}\``);
  expect(stdout).toContain("No Python 3");
  expect(stdout).toContain('warning: Containment is "runtime"');
});

for (const [name, withTool, files] of [
  ["Go", testWith("go", ["version"]), GO],
  ["Cargo", testWith(LLVM.LLVM_COV), RUST],
  ["pytest", testWith(PYTHON), PYTEST],
]) {
  withTool(`${name} and its coverage are seen to work, and the project is left as it was`, () => {
    const root = makeProject({ files });
    const before = snapshot(root);
    const { code, stdout } = runCli(["doctor"], { cwd: root, env: { VIRTUAL_ENV: PYTHON_ENVIRONMENT, ...LLVM } });
    expect(stdout).toMatch(new RegExp(`ok: ${name} \\d[^]*ok: Coverage by`));
    expect(code).toBe(0);
    expect(snapshot(root)).toEqual(before);
  });
}

test("the project file's command and its consent are shown", () => {
  const settings = { allow_side_effects: true, projects: { ".": { command: ["no-such-make", "test"] } } };
  const { code, stdout } = runCli(["doctor", makeProject({ files: { "testloop.config.json": settings } })]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/no-such-make is not on the PATH.*Containment is "guards"/s);
});
