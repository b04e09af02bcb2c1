import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { outputOf, run } from "./command.js";

export const TARGET = { measure: "branches", label: "branches", percent: 80 };

const TOOLS = ["pytest==8.4.2", "pytest-randomly", "coverage", "cosmic-ray==8.9.0", "pynguin==0.48.0"];
/** What the libraries' own suites import. */
const TEST_PACKAGES = ["freezegun"];
const MUTANT_LIMIT_MS = 20_000;
export const MUTANTS = fileURLToPath(new URL("python-mutants.py", import.meta.url));

/** One environment beside the projects, for all of them. */
function environmentNear(root) {
  const folder = join(dirname(root), "python-environment");
  if (!existsSync(join(folder, "complete"))) {
    outputOf("python3", ["-m", "venv", folder], root);
    outputOf(join(folder, "bin/pip"), ["install", "--quiet", ...TOOLS, ...TEST_PACKAGES], root);
    writeFileSync(join(folder, "complete"), "");
  }
  return folder;
}

export function prepareOwn({ name, version }, root) {
  const environment = environmentNear(root);
  const python = join(environment, "bin/python");
  outputOf(python, ["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name, `${name}==${version}`], root);
  const [archive] = readdirSync(root);
  outputOf("tar", ["xzf", archive, "--strip-components=1"], root);
  rmSync(join(root, archive));
  // Settings of the library's own may need plug-ins, or collect doctests.
  writeFileSync(join(root, "pytest.ini"), "[pytest]\ntestpaths = tests\npythonpath = src\n");
  rmSync(join(root, "tests/test_benchmarks.py"), { force: true });
  return { root, runner: "pytest", python, env: { VIRTUAL_ENV: environment, PYTHONDONTWRITEBYTECODE: "1" } };
}

export function prepare(subject, root) {
  const project = prepareOwn(subject, root);
  rmSync(join(root, "tests"), { recursive: true, force: true });
  return project;
}

function pytest({ root, python, env }, args, { before = [], limitMs } = {}) {
  return run(python, [...before, "-m", "pytest", "-q", "-p", "no:cacheprovider", ...args], root, { env, limitMs });
}

export function passes(project, seed) {
  return pytest(project, [`--randomly-seed=${seed}`]).status === 0;
}

export function coverage(project, files) {
  const { root, python } = project;
  const bare = ["--rcfile=/dev/null"];
  pytest(project, ["-p", "no:randomly"], { before: ["-m", "coverage", "run", ...bare, "--branch", "--source=src"] });
  outputOf(python, ["-m", "coverage", "json", ...bare, "-o", "coverage.json"], root);
  const report = JSON.parse(readFileSync(join(root, "coverage.json"), "utf8"));
  const figures = ({ summary }) => ({
    lines: { covered: summary.covered_lines, total: summary.num_statements },
    branches: { covered: summary.covered_branches, total: summary.num_branches },
  });
  return Object.fromEntries(files.map((file) => [file, figures(report.files[file])]));
}

export function mutation(project, file, sample) {
  const { root, python } = project;
  const path = join(root, file);
  const picked = sample(JSON.parse(outputOf(python, [MUTANTS, path], root)));
  const texts = JSON.parse(outputOf(python, [MUTANTS, path, JSON.stringify(picked)], root));
  // Tests that fail on the unchanged code would kill every mutant.
  const failing = [
    ...pytest(project, ["-p", "no:randomly", "-rfE"]).stdout.matchAll(/^(?:FAILED|ERROR) (.+?)(?: - .*)?$/gm),
  ];
  const leftOut = failing.map(([, id]) => (id.includes("::") ? `--deselect=${id}` : `--ignore=${id}`));
  const fails = () =>
    ![0, 4, 5].includes(pytest(project, ["-x", "-p", "no:randomly", ...leftOut], { limitMs: MUTANT_LIMIT_MS }).status);
  if (fails()) throw new Error(`The tests in ${root} fail with no mutant.`);
  const original = readFileSync(path);
  try {
    const killed = texts.filter((text) => {
      writeFileSync(path, text);
      return fails();
    });
    return { killed: killed.length, total: texts.length };
  } finally {
    writeFileSync(path, original);
  }
}

export const rival = {
  name: "Pynguin",
  generate({ root, python, env }, file, seconds) {
    const module = file.replace(/^src\/|(\/__init__)?\.py$/g, "").replaceAll("/", ".");
    mkdirSync(join(root, "tests"), { recursive: true });
    const args = ["--project-path", "src", "--module-name", module, "--output-path", "tests", "--seed", "1"];
    // It refuses to start without this acknowledgement that it runs the library's code.
    const options = {
      env: { ...env, PYNGUIN_DANGER_AWARE: "1", PYTHONHASHSEED: "0" },
      limitMs: (seconds + 300) * 1000,
    };
    const { status, stderr } = run(
      python,
      ["-m", "pynguin", ...args, "--maximum-search-time", String(seconds)],
      root,
      options,
    );
    if (status !== 0) console.error(`Pynguin ended with ${status} on ${file}: ${stderr.slice(-300)}`);
  },
};
