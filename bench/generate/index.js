// Generates tests for real libraries, and measures them with each ecosystem's own tools.
// Usage: npm run bench:generate -- [--subjects FILE] [--only REGEX] [--keep FOLDER]
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { run } from "./command.js";
import * as javascript from "./javascript.js";

const ECOSYSTEMS = { js: javascript, ts: javascript };
const RERUNS = 5;
const LEAST_LINE_PERCENT = 70;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const { values: options } = parseArgs({
  options: {
    subjects: { type: "string", default: here("../../../shared/benchmarks/subjects.tsv") },
    only: { type: "string", default: "" },
    keep: { type: "string" },
  },
});

function readSubjects() {
  const [, ...rows] = readFileSync(options.subjects, "utf8").trim().split(/\r?\n/);
  return rows
    .map((row) => row.split("\t"))
    .map(([language, name, version, files]) => ({ language, name, version, files: files.split(",") }))
    .filter(({ language, name }) => language in ECOSYSTEMS && new RegExp(options.only).test(`${language} ${name}`));
}

function generate(root, file) {
  const started = performance.now();
  const { stdout, stderr } = run(
    process.execPath,
    [here("../../dist/bin/testloop.js"), "generate", file, "--json"],
    root,
  );
  const seconds = (performance.now() - started) / 1000;
  if (!stdout) console.error(`${file}: ${stderr}`);
  return { file, seconds, tests: stdout ? JSON.parse(stdout).generated_cases : 0 };
}

const share = ({ covered, total }) => (total === 0 ? 100 : (100 * covered) / total);
const sum = (counts) => counts.reduce((a, b) => ({ covered: a.covered + b.covered, total: a.total + b.total }));

function measure(subject, root) {
  const ecosystem = ECOSYSTEMS[subject.language];
  const project = ecosystem.prepare(subject, root);
  const generated = subject.files.map((file) => generate(root, file));
  const passes = Array.from({ length: RERUNS }, () => ecosystem.passes(project)).filter(Boolean).length;
  const coverage = ecosystem.coverage(project, subject.files);
  const files = generated.map((row) => ({ ...row, ...coverage[row.file] }));
  const total = {
    file: "all listed",
    tests: files.reduce((all, { tests }) => all + tests, 0),
    seconds: files.reduce((all, { seconds }) => all + seconds, 0),
    lines: sum(files.map(({ lines }) => lines)),
    branches: sum(files.map(({ branches }) => branches)),
  };
  for (const row of [...files, total]) {
    const figures = [row.tests, row.seconds.toFixed(1), share(row.lines).toFixed(1), share(row.branches).toFixed(1)];
    const passed = row === total ? `${passes} of ${RERUNS}` : "";
    console.log(
      `| ${[`${subject.name} ${subject.version}`, project.runner, row.file, ...figures, passed].join(" | ")} |`,
    );
  }
  return passes === RERUNS && share(total.lines) >= LEAST_LINE_PERCENT;
}

const scratch = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), "testloop-bench-"));
try {
  console.log("| subject | runner | file | tests | seconds | lines % | branches % | runs passed |");
  console.log("| --- | --- | --- | ---: | ---: | ---: | ---: | --- |");
  const met = readSubjects().map((subject) => {
    const root = join(scratch, `${subject.language}-${subject.name.replace(/\W/g, "-")}`);
    mkdirSync(scratch, { recursive: true });
    mkdirSync(root);
    return measure(subject, root);
  });
  process.exitCode = met.length > 0 && met.every(Boolean) ? 0 : 1;
} finally {
  if (!options.keep) rmSync(scratch, { recursive: true, force: true });
}
