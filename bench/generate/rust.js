import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { outputOf, run } from "./command.js";

export const TARGET = { measure: "lines", label: "regions", percent: 80, seconds: 20 };

const TOOLS = process.env.TESTLOOP_TOOLS ?? join(homedir(), ".cache", "testloop-tools");
const MUTANTS_VERSION = "27.1.0";
/** A top-level item for tests alone, as rustfmt lays it out. */
export const TEST_ITEM = /^#\[(?:cfg\((?:all\()?test\b.*|test\])\n(?:#\[.*\n)*(?:.*;\n|.*\{\n(?:.*\n)*?\}(?:\n|$))/gm;
/** Doc tests are the library's own, so no suite of ours runs them. */
const OUR_TESTS = ["--lib", "--tests"];

function withFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "testloop-bench-"));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function copy({ name, version }, root) {
  const origin = withFolder((folder) => {
    const manifest = `[package]\nname = "fetcher"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n`;
    writeFileSync(join(folder, "Cargo.toml"), `${manifest}[dependencies]\n${name} = "=${version}"\n`);
    writeFileSync(join(folder, "lib.rs"), "");
    const { packages } = JSON.parse(outputOf("cargo", ["metadata", "--format-version=1"], folder));
    return dirname(packages.find((one) => one.name === name && one.version === version).manifest_path);
  });
  cpSync(origin, root, { recursive: true });
  for (const path of ["Cargo.lock", "benches", "examples"]) rmSync(join(root, path), { recursive: true, force: true });
  dropTables(root, /^\[\[(?:bench|example)\]\]|dev-dependencies\.criterion\]/);
}

/** A published manifest has a table for each target and each dependency. */
function dropTables(root, heading) {
  const path = join(root, "Cargo.toml");
  const tables = readFileSync(path, "utf8").split(/^(?=\[)/m);
  writeFileSync(path, tables.filter((table) => !heading.test(table.split("\n")[0])).join(""));
}

export function prepare(subject, root) {
  copy(subject, root);
  rmSync(join(root, "tests"), { recursive: true, force: true });
  dropTables(root, /^\[\[test\]\]|dev-dependencies/);
  for (const file of readdirSync(join(root, "src"), { recursive: true }).filter((one) => one.endsWith(".rs"))) {
    const path = join(root, "src", file);
    writeFileSync(path, `${readFileSync(path, "utf8").replace(TEST_ITEM, "").trimEnd()}\n`);
  }
  const listed = outputOf("cargo", ["test", ...OUR_TESTS, "--", "--list"], root);
  if (/: test$/m.test(listed)) throw new Error(`Some of ${subject.name}'s own tests are left:\n${listed}`);
  return { root, runner: "cargo test" };
}

export function prepareOwn(subject, root) {
  copy(subject, root);
  const project = { root, runner: "cargo test" };
  return passes(project, 1) ? project : undefined;
}

/** Shuffling is an unstable option of the test harness, which the variable unlocks. The build is a stable one. */
export function passes({ root }, seed) {
  const built = run("cargo", ["test", ...OUR_TESTS, "--no-run", "--message-format=json"], root);
  const messages = built.stdout.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  const runs = messages
    .filter(({ executable, profile }) => executable && profile.test)
    .map(({ executable }) =>
      run(executable, ["-Zunstable-options", `--shuffle-seed=${seed}`], root, { env: { RUSTC_BOOTSTRAP: "1" } }),
    );
  const someRan = runs.some(({ stdout }) => /ok\. [1-9]\d* passed/.test(stdout));
  return built.status === 0 && someRan && runs.every(({ status }) => status === 0);
}

/** cargo-llvm-cov, with the LLVM tools of rustc's own version. */
function coverageTools() {
  const major = /^LLVM version: (\d+)/m.exec(outputOf("rustc", ["-vV"], tmpdir()))[1];
  const prefix = join(TOOLS, "rust-coverage");
  const tool = (name) => join(prefix, "bin", name);
  if (!existsSync(tool(`llvm-cov-${major}`))) {
    mkdirSync(TOOLS, { recursive: true });
    const packages = ["cargo-llvm-cov", `llvm-tools=${major}`];
    outputOf("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages], TOOLS);
  }
  const env = { LLVM_COV: tool(`llvm-cov-${major}`), LLVM_PROFDATA: tool(`llvm-profdata-${major}`) };
  return { program: tool("cargo-llvm-cov"), env };
}

export function coverage({ root }, files) {
  const { program, env } = coverageTools();
  const { functions } = withFolder((folder) => {
    const report = join(folder, "report.json");
    outputOf(program, ["llvm-cov", ...OUR_TESTS, "--ignore-run-fail", "--json", "--output-path", report], root, {
      env,
    });
    return JSON.parse(readFileSync(report, "utf8")).data[0];
  });
  return Object.fromEntries(files.map((file) => [file, { lines: regionsOf(join(root, file), functions) }]));
}

/** A region counts once, however many instances its function has. Those of tests do not count. */
function regionsOf(path, functions) {
  const text = readFileSync(path, "utf8");
  const lineAt = (offset) => text.slice(0, offset).split("\n").length;
  const tests = [...text.matchAll(TEST_ITEM)].map(({ index, 0: item }) => [
    lineAt(index),
    lineAt(index + item.length - 1),
  ]);
  const reached = new Map();
  for (const { filenames, regions } of functions) {
    for (const [line, column, endLine, endColumn, count, file, , kind] of regions) {
      if (kind !== 0 || filenames[file] !== path || tests.some(([from, to]) => from <= line && line <= to)) continue;
      const key = `${line}:${column}-${endLine}:${endColumn}`;
      reached.set(key, reached.get(key) || count > 0);
    }
  }
  return { covered: [...reached.values()].filter(Boolean).length, total: reached.size || 1 };
}

export function cargoMutants() {
  const home = join(TOOLS, "rust-mutants");
  const program = join(home, "bin", "cargo-mutants");
  if (!existsSync(program))
    outputOf("cargo", ["install", "--locked", "--debug", "--root", home, `cargo-mutants@${MUTANTS_VERSION}`], tmpdir());
  return program;
}

export function mutation({ root }, file, sample) {
  const program = cargoMutants();
  const mutants = (args) => ["mutants", "--no-config", "--colors=never", "--file", file, ...args];
  const names = outputOf(program, mutants(["--list", "--line-col=true"]), root)
    .split("\n")
    .filter(Boolean);
  const chosen = sample(names).flatMap((name) => ["--re", `^${name.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")}$`]);
  if (chosen.length === 0) return { killed: 0, total: 0 };
  return withFolder((folder) => {
    const options = ["--output", folder, "--timeout=10", "--cap-lints=true", ...OUR_TESTS.map((flag) => `-C=${flag}`)];
    const { stdout, stderr } = run(program, mutants([...chosen, ...options]), root, {
      env: { CARGO_PROFILE_TEST_DEBUG: "0" },
    });
    const report = join(folder, "mutants.out", "outcomes.json");
    const {
      caught = 0,
      missed = 0,
      timeout = 0,
      unviable = 0,
    } = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")) : {};
    if (caught + missed + timeout + unviable === 0) throw new Error(`cargo-mutants ran no mutant:\n${stdout}${stderr}`);
    return { killed: caught + timeout, total: caught + timeout + missed };
  });
}
