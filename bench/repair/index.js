// Plants an outside tool's mutants in real libraries, and has `testloop fix` find and mend them. See docs/benchmarks.md.
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { TESTLOOP } from "../generate/measure.js";
import { readSubjects, SUBJECTS } from "../generate/subjects.js";
import { attempt } from "./attempt.js";
import { drawFaults, listMutants, readJson, writeJson } from "./faults.js";
import * as report from "./report.js";
import { prepareSubject } from "./subject.js";

const { values: flags } = parseArgs({
  options: {
    subjects: { type: "string", default: SUBJECTS },
    language: { type: "string" },
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "20" },
    keep: { type: "string" },
    faults: { type: "string" },
    "prepare-only": { type: "boolean", default: false },
  },
});

function stop(message) {
  console.error(message);
  process.exit(2);
}

const [seed, count] = ["seed", "count"].map((flag) =>
  /^\d+$/.test(flags[flag]) ? Number(flags[flag]) : stop(`--${flag} takes a whole number.`),
);
const chosen = flags.faults?.split(",");
const listed = readSubjects(flags).filter(
  ({ ecosystem }) => !chosen || chosen.some((id) => id.startsWith(`${ecosystem}-`)),
);
if (listed.length === 0) stop("No subject matches.");
if (flags["prepare-only"] && !flags.keep) stop("--prepare-only needs a --keep folder.");

/** Results belong to a build, so that a resumed run never mixes two. */
function buildDigest() {
  const hash = createHash("sha256");
  for (const file of globSync("**", { cwd: join(TESTLOOP, "../.."), absolute: true }).sort())
    hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 8);
}

const work = realpathSync(mkdtempSync(join(tmpdir(), "testloop-bench-")));
const scratch = flags.keep ? resolve(flags.keep) : work;
const samples = join(scratch, `seed-${seed}`);
const resultsFolder = join(flags.keep ? samples : join(tmpdir(), "testloop-bench-repair"), `results-${buildDigest()}`);

async function prepare(name) {
  const language = await import(`./languages/${name}.js`);
  const subjects = [];
  for (const subject of listed.filter(({ ecosystem }) => ecosystem === name))
    subjects.push(await prepareSubject(language, subject, scratch));
  const list = join(scratch, "mutants", `${name}.json`);
  return {
    name,
    language,
    subjects,
    mutants: readJson(list) ?? writeJson(list, await listMutants(language, subjects)),
  };
}

async function attemptAll({ language, subjects }, faults) {
  const results = [];
  report.printResultHeader();
  for (const fault of faults) {
    const path = join(resultsFolder, `${fault.id}.json`);
    const subject = subjects.find(({ id }) => id === fault.subject);
    const earlier = flags.keep && !chosen && readJson(path);
    results.push(earlier || writeJson(path, await attempt(language, subject, fault, work)));
    report.printResult(results.at(-1));
  }
  report.printDetails(results);
  return results;
}

try {
  const languages = [];
  for (const name of new Set(listed.map(({ ecosystem }) => ecosystem))) {
    const prepared = await prepare(name);
    const drawn = drawFaults(prepared, { seed, count, path: join(samples, `${name}.json`), work });
    const faults = drawn.filter(({ id }) => !chosen || chosen.includes(id));
    if (faults.length === 0) throw new Error(`No fault in ${name} matches.`);
    report.printPreparation(prepared, faults);
    if (!flags["prepare-only"]) languages.push({ name, results: await attemptAll(prepared, faults) });
  }
  if (languages.length > 0) {
    report.printSummary(languages);
    const missed = languages.flatMap((language) => report.missedTargets(language, !chosen));
    console.log(`\n${missed.map((target) => `Missed in ${target}`).join("\n") || "Every target is met."}`);
    console.log(`As JSON: ${resultsFolder}`);
    process.exitCode = missed.length > 0 ? 1 : 0;
  }
} finally {
  rmSync(work, { recursive: true, force: true });
}
