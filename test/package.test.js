import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, test as anyTest, beforeAll, expect, onTestFinished } from "vitest";
import manifest from "../package.json";
import lock from "../package-lock.json";
import { halfTestedProject, playLoop } from "./support/loop.js";
import { makeProject, ROOT } from "./support/project.js";
import { startServer } from "./support/server.js";
import { commitAll, copyCheckout, run } from "./support/shipping.js";
import { PYTHON, PYTHON_ENVIRONMENT, testWith } from "./support/toolchain.js";

// Releases are made where there is a POSIX shell and zip.
const test = testWith("sh", ["-c", "command -v zip && command -v unzip && command -v curl"]);
const testAlsoWith = (...program) => (test === anyTest ? testWith(...program) : test);

let scratch;
let repository;
const released = (name = "") => join(scratch, "repository/releases/latest/download", name);
const bin = (origin, name) => join(scratch, origin, "bin", name);
const installed = (origin, path = "") => join(scratch, origin, "lib/node_modules/testloop", path);
const sumOf = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");

/** The sum of each file of the package itself, without its libraries. */
function sumsIn(folder) {
  const paths = readdirSync(folder, { recursive: true })
    .filter((path) => !path.startsWith("node_modules") && statSync(join(folder, path)).isFile())
    .sort();
  return Object.fromEntries(paths.map((path) => [path, sumOf(join(folder, path))]));
}

// Both installs start from a repository with nothing built, which is emptied before they are used.
beforeAll(() => {
  scratch = realpathSync(mkdtempSync(join(tmpdir(), "testloop-package-")));
  const source = join(scratch, "repository");
  repository = pathToFileURL(source).href;
  copyCheckout(source);
  commitAll(source);
  run("node", ["scripts/release.js", repository, released()], source);
  run("sh", [released("install.sh")], scratch, { TESTLOOP_PREFIX: join(scratch, "tarball") });
  run(
    "npm",
    ["install", "--global", "--install-links", "--prefix", join(scratch, "git"), `git+${repository}`],
    scratch,
  );
  for (const name of readdirSync(source)) if (name !== "releases") rmSync(join(source, name), { recursive: true });
}, 900_000);
afterAll(() => scratch && rmSync(scratch, { recursive: true, force: true }));

// This is why the languages below can be shared between the two.
test("the tarball and the git URL install the same files and libraries, and each program starts", () => {
  const files = sumsIn(installed("tarball"));
  expect(sumsIn(installed("git"))).toEqual(files);
  expect(readdirSync(installed("git", "node_modules"))).toEqual(readdirSync(installed("tarball", "node_modules")));
  const top = new Set(Object.keys(files).map((path) => path.split("/")[0]));
  expect([...top]).toEqual(["LICENSE", "README.md", "dist", "docs", "package.json"]);
  for (const origin of ["tarball", "git"]) {
    for (const name of Object.keys(manifest.bin))
      expect(run(bin(origin, name), ["--version"], scratch)).toBe(`${manifest.version}\n`);
  }
});

test("from the tarball, the server plays the whole loop in JavaScript", async () => {
  const server = await startServer({ cwd: scratch, server: bin("tarball", "testloop-mcp") });
  onTestFinished(() => server.close());
  await playLoop(server, makeProject(halfTestedProject("node-test")), "node-test");
});

const LANGUAGES = [
  {
    language: "TypeScript",
    origin: "git",
    needs: ["node"],
    source: "src/sign.ts",
    code: 'export const sign = (n: number): string => (n < 0 ? "-" : "+");\n',
    files: { "package.json": { type: "module", scripts: { test: "vitest run" }, devDependencies: { vitest: "*" } } },
    packages: ["vitest"],
  },
  {
    language: "Python",
    origin: "tarball",
    needs: [PYTHON, ["-m", "pytest", "--version"]],
    source: "sign.py",
    code: 'def sign(n: int) -> str:\n    if n < 0:\n        return "-"\n    return "+"\n',
    files: { "pyproject.toml": '[project]\nname = "sign"\nversion = "1"\n' },
    env: { VIRTUAL_ENV: PYTHON_ENVIRONMENT },
  },
  {
    language: "Go",
    origin: "git",
    needs: ["go", ["version"]],
    source: "sign.go",
    code: 'package sign\n\nfunc Sign(n int) string {\n\tif n < 0 {\n\t\treturn "-"\n\t}\n\treturn "+"\n}\n',
    files: { "go.mod": "module example.com/sign\n\ngo 1.21\n" },
  },
  {
    language: "Rust",
    origin: "git",
    needs: ["cargo"],
    source: "src/lib.rs",
    code: "pub fn sign(n: i32) -> char {\n    if n < 0 {\n        return '-';\n    }\n    '+'\n}\n",
    files: { "Cargo.toml": '[package]\nname = "sign"\nversion = "0.1.0"\nedition = "2021"\n' },
  },
  {
    language: "Java",
    origin: "tarball",
    needs: ["mvn"],
    source: "src/main/java/sign/Sign.java",
    code: 'package sign;\n\npublic class Sign {\n  public static String of(int n) {\n    return n < 0 ? "-" : "+";\n  }\n}\n',
    files: { "pom.xml": readFileSync(join(ROOT, "test/fixtures/generate/java/hostile/pom.xml"), "utf8") },
  },
];

for (const { language, origin, needs, source, code, files, packages, env } of LANGUAGES) {
  testAlsoWith(...needs)(
    `the ${origin} install generates tests in ${language} and runs them`,
    () => {
      const root = makeProject({ files: { ...files, [source]: code }, packages });
      const testloop = (...args) => JSON.parse(run(bin(origin, "testloop"), [...args, "--json"], root, env));
      expect(testloop("generate", source, "--time-limit-s", "200")).toMatchObject({ status: "ok", missed: [] });
      const result = testloop("run");
      expect(result).toMatchObject({ status: "pass", skipped: 0 });
      expect(result.passed).toBeGreaterThanOrEqual(2);
    },
    300_000,
  );
}

test("the release's sums and formula name its files", () => {
  const summed = ["install.sh", "testloop-windows-x64.zip", "testloop.tgz"];
  const all = [...summed, ...summed.map((name) => `${name}.sha256`), "testloop.rb"];
  expect(readdirSync(released()).sort()).toEqual(all.sort());
  for (const name of summed)
    expect(readFileSync(released(`${name}.sha256`), "utf8")).toBe(`${sumOf(released(name))}  ${name}\n`);

  const formula = readFileSync(released("testloop.rb"), "utf8");
  expect(formula).toContain(`url "${repository}/releases/download/v${manifest.version}/testloop.tgz"`);
  expect(formula).toContain(`sha256 "${sumOf(released("testloop.tgz"))}"`);
  expect(formula).not.toMatch(/@\w+@|undefined/);
});

test("the zip holds the package, its libraries for Windows, and a launcher for each program", () => {
  const parent = makeProject();
  run("unzip", ["-q", released("testloop-windows-x64.zip")], parent);
  const folder = join(parent, "testloop");
  expect(sumsIn(folder)).toMatchObject(sumsIn(installed("tarball")));
  const needed = Object.entries(lock.packages).flatMap(([path, { dev }]) => (path && !dev ? [path.split("/")[1]] : []));
  expect(readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(
    [...new Set(needed)].sort(),
  );
  expect(readdirSync(join(folder, "node_modules/@photostructure/sqlite/prebuilds/win32-x64"))).toHaveLength(1);
  expect(readdirSync(join(folder, "node_modules/@esbuild"))).toEqual(["win32-x64"]);
  expect(readFileSync(join(folder, "node_modules/@esbuild/win32-x64/esbuild.exe"), "latin1").slice(0, 2)).toBe("MZ");
  for (const name of Object.keys(manifest.bin)) {
    const [, script] = readFileSync(join(folder, `${name}.cmd`), "utf8").match(/^@node "%~dp0(.+)" %\*\r\n$/);
    expect(run("node", [join(folder, ...script.split("\\")), "--help"], parent)).toContain(name);
  }
});
