// Generates tests for real libraries, and measures them with each ecosystem's own tools. See docs/benchmarks.md.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { measureSubject } from "./measure.js";
import { checksOf, printChecks, printFiles, printHeading, printSummary } from "./report.js";
import { readSubjects, SUBJECTS } from "./subjects.js";

const { values: flags } = parseArgs({
  options: {
    subjects: { type: "string", default: SUBJECTS },
    language: { type: "string" },
    only: { type: "string", default: "" },
    files: { type: "string", default: "" },
    reruns: { type: "string", default: "20" },
    sample: { type: "string", default: "30" },
    keep: { type: "string" },
    "measure-only": { type: "boolean", default: false },
    "no-own": { type: "boolean", default: false },
    "no-rival": { type: "boolean", default: false },
    json: { type: "string" },
  },
});

function stop(message) {
  console.error(message);
  process.exit(2);
}

function amount(flag) {
  return /^\d+$/.test(flags[flag]) ? Number(flags[flag]) : stop(`--${flag} takes a whole number.`);
}

if (flags["measure-only"] && !flags.keep) stop("--measure-only needs the --keep folder of an earlier run.");
const subjects = readSubjects(flags);
if (subjects.length === 0) stop("No subject matches.");
const settings = {
  reruns: amount("reruns"),
  sample: amount("sample"),
  measureOnly: flags["measure-only"],
  own: !flags["no-own"],
  rival: !flags["no-rival"],
};

const scratch = flags.keep ? resolve(flags.keep) : mkdtempSync(join(tmpdir(), "testloop-bench-"));
const jsonFile = flags.json ?? join(flags.keep ? scratch : tmpdir(), "testloop-bench-generate.json");
mkdirSync(scratch, { recursive: true });
const languages = [];
try {
  for (const name of new Set(subjects.map(({ ecosystem }) => ecosystem))) {
    const ecosystem = await import(`./${name}.js`);
    const language = { name, target: ecosystem.TARGET, rival: ecosystem.rival?.name, subjects: [] };
    languages.push(language);
    printHeading(language);
    for (const subject of subjects.filter((one) => one.ecosystem === name)) {
      const measured = await measureSubject(ecosystem, subject, scratch, settings);
      language.subjects.push(measured);
      language.checks = checksOf(language);
      printFiles(measured);
      writeFileSync(jsonFile, `${JSON.stringify({ settings, languages }, null, 2)}\n`);
    }
    printSummary(language);
    printChecks(language.checks);
  }
  console.log(`\nAs JSON: ${jsonFile}`);
  process.exitCode = languages.some(({ checks }) => checks.some(({ met }) => met === false)) ? 1 : 0;
} finally {
  if (!flags.keep) rmSync(scratch, { recursive: true, force: true });
}
