// One fault: what testloop answers with and without `--verify`, and how good that is.
import { statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { run } from "../generate/command.js";
import { TESTLOOP } from "../generate/measure.js";
import { judgePatch } from "./judge.js";
import { runBounded } from "./languages/shared.js";
import { copyOf, edited, folderOf, readIn, writeIn } from "./subject.js";
import { statementLines } from "./syntax.js";

const TOP = 3;
const GIVE_UP_MS = 180_000;

function suggestionsOf({ stdout, stderr, error }) {
  const { suggestions } = stdout.startsWith("{") && !error ? JSON.parse(stdout) : {};
  return suggestions ? { suggestions } : { suggestions: [], error: (error?.message ?? stderr + stdout).slice(-2000) };
}

/** The baseline. Its run also leaves the build as it is for someone who has just seen the tests fail. */
function explain(copy, limitMs, work) {
  const folder = folderOf(copy);
  const args = [TESTLOOP, "run", "--json", "--time-limit-s", String(Math.ceil(limitMs / 1000))];
  const report = join(work, "run.json");
  writeFileSync(report, runBounded(process.execPath, args, folder, { env: copy.env }).stdout);
  return suggestionsOf(run(process.execPath, [TESTLOOP, "fix", report, "--json"], folder, { env: copy.env }));
}

function verify(copy) {
  const folder = folderOf(copy);
  const args = [TESTLOOP, "fix", "--verify", "--json", "--source-code", folder];
  const started = performance.now();
  const result = run(process.execPath, args, folder, { env: copy.env, limitMs: GIVE_UP_MS });
  return { ...suggestionsOf(result), seconds: (performance.now() - started) / 1000, log: result.stderr };
}

/** Every file, build output and libraries included. */
function snapshot(folder) {
  const files = globSync("**", { cwd: folder, dot: true, followSymbolicLinks: false });
  return new Map(files.map((file) => [file, statSync(join(folder, file)).ctimeMs]));
}

function changesBetween(before, after) {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}

/** From 1, or 0 when the fault is not among the places. */
function rankAmong(places, folder, file, lines) {
  const named = places.filter((place) => place.file && place.line);
  const distinct = new Set(named.map((place) => `${relative(folder, resolve(folder, place.file))}:${place.line}`));
  const right = lines.map((line) => `${file}:${line}`);
  return [...distinct].findIndex((place) => right.includes(place)) + 1;
}

export const isInTop = (rank) => rank >= 1 && rank <= TOP;

export async function attempt(language, subject, fault, work) {
  const copy = copyOf(subject.project, join(work, "project"));
  const folder = folderOf(copy);
  const faulty = edited(readIn(copy, fault.file), fault);
  writeIn(copy, fault.file, faulty);
  const lines = [fault.line, ...(await statementLines(fault.file, faulty, fault.at))];

  const baseline = explain(copy, subject.limitMs, work);
  const explained = baseline.suggestions.flatMap((one) => [one, ...(one.suspects ?? [])]);
  const before = snapshot(folder);
  const { suggestions, ...call } = verify(copy);
  const touched = changesBetween(before, snapshot(folder));
  const [first] = suggestions;
  return {
    fault,
    lines,
    baselineRank: rankAmong(explained, folder, fault.file, lines),
    baselineError: baseline.error,
    rank: rankAmong(first?.suspects ?? [], folder, fault.file, lines),
    verified: Boolean(first?.verified),
    ...(first?.verified && (await judgePatch(language, subject, fault, { copy, patch: first.patch ?? "", work }))),
    touched,
    ...call,
    first,
  };
}
