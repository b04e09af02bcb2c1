// Is every test file that a planted fault breaks among the affected tests? See docs/benchmarks.md.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { outputOf } from "../generate/command.js";
import { breakingFaults } from "./faults/plant.js";
import { LANGUAGES } from "./faults/subjects.js";

const TESTLOOP = fileURLToPath(new URL("../../dist/bin/testloop.js", import.meta.url));
const text = (fallback) => ({ type: "string", default: fallback });
const { values: flags } = parseArgs({
  options: {
    language: text(Object.keys(LANGUAGES).join(",")),
    faults: text("30"),
    seed: text("1"),
    keep: { type: "string" },
    ...Object.fromEntries(Object.entries(LANGUAGES).map(([name, { subject }]) => [name, text(subject)])),
  },
});

function obtain(language, subject, root) {
  if (existsSync(join(root, ".git"))) return;
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  const at = subject.lastIndexOf("@");
  language.prepare({ name: subject.slice(0, at), version: subject.slice(at + 1) }, root);
  writeFileSync(join(root, ".gitignore"), "node_modules\ntarget\n");
  outputOf("git", ["init", "-q"], root);
  outputOf("git", ["add", "."], root);
}

/** What broke is kept beside the project, so that a later run with the same `--keep` only scores the selection. */
function faultsOf(language, root) {
  const record = `${root}.${flags.seed}.json`;
  const faults = existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : [];
  if (faults.length >= Number(flags.faults)) return faults;
  outputOf("git", ["checkout", "-q", "."], root);
  for (const fault of breakingFaults(language, root, flags.seed, faults)) {
    faults.push(fault);
    writeFileSync(record, JSON.stringify(faults));
    if (faults.length >= Number(flags.faults)) break;
  }
  return faults;
}

/** Asked of the command line, since an answer over MCP cuts long lists. */
function selectionFor(root, file, tests) {
  const answer = JSON.parse(
    outputOf(process.execPath, [TESTLOOP, "affected", "--changed-files", file, "--json"], root),
  );
  const chosen = tests.filter((test) => answer.run_all || answer.affected_tests.some((one) => one.file === test));
  return { chosen, isAll: answer.run_all };
}

function score(language, root, faults) {
  const tests = language.tests(root);
  const files = new Set(faults.map(({ file }) => file));
  const selections = new Map([...files].map((file) => [file, selectionFor(root, file, tests)]));
  const scored = faults.map((fault) => ({ ...fault, ...selections.get(fault.file) }));
  const missed = scored.filter(({ broken, chosen }) => broken.some((test) => !chosen.includes(test)));
  for (const { file, line, broken, chosen } of missed)
    console.error(`Missed for ${file}:${line}: ${broken.filter((test) => !chosen.includes(test)).join(", ")}`);
  const spared = (list) => {
    const total = scored.reduce((sum, fault) => sum + fault[list].length, 0);
    return `${Math.round(100 - (100 * total) / (tests.length * scored.length))}%`;
  };
  if (missed.length > 0 || faults.length < Number(flags.faults)) process.exitCode = 1;
  return {
    "test files": tests.length,
    faults: faults.length,
    "in files": selections.size,
    "all selected": faults.length - missed.length,
    run_all: scored.filter(({ isAll }) => isAll).length,
    skipped: spared("chosen"),
    unbroken: spared("broken"),
  };
}

const scratch = flags.keep ? resolve(flags.keep) : mkdtempSync(join(tmpdir(), "testloop-bench-"));
const table = {};
try {
  for (const name of flags.language.split(",")) {
    const language = LANGUAGES[name];
    if (!language) throw new Error(`--language takes some of ${Object.keys(LANGUAGES)}.`);
    const root = join(scratch, `${name}-${flags[name].replace(/\W+/g, "-")}`);
    obtain(language, flags[name], root);
    table[`${name} ${flags[name]}`] = score(language, root, faultsOf(language, root));
  }
  console.table(table);
} finally {
  if (!flags.keep) rmSync(scratch, { recursive: true, force: true });
}
