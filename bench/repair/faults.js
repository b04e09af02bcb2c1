// Lists a tool's mutants, and draws faults from them by seed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyOf, edited, pathIn, readIn, writeIn } from "./subject.js";

export const ERASING_COUNT = 4;
/** So many mutants that are no use weigh as much as one that is kept, lest one operator or file use up the time. */
const MISSES_A_TURN = 4;

export const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

/** Whole or not at all, since a run may be interrupted. */
export function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 1)}\n`);
  renameSync(`${path}.new`, path);
  return value;
}

function linesAround(text, start, end) {
  const stop = text.indexOf("\n", end);
  return text.slice(text.lastIndexOf("\n", start - 1) + 1, stop < 0 ? undefined : stop);
}

/** `at` is where the change shows in the faulty text. */
function described(source, mutant) {
  const { start, end, text } = mutant;
  const faulty = edited(source, mutant);
  const at = start + Math.max(0, text.search(/\S/));
  return {
    line: faulty.slice(0, at).split("\n").length,
    original: linesAround(source, start, end),
    mutated: linesAround(faulty, start, start + text.length),
    at,
    ...mutant,
  };
}

export async function listMutants(language, subjects) {
  const all = [];
  for (const { id, project, files } of subjects) {
    for (const named of files) {
      const file = pathIn(project, named);
      const source = readIn(project, file);
      // Two operators may make the same text.
      const distinct = new Map((await language.mutants(project, named)).map((one) => [edited(source, one), one]));
      distinct.delete(source);
      for (const mutant of distinct.values())
        all.push({
          subject: id,
          file,
          erases: language.ERASING.includes(mutant.operator),
          ...described(source, mutant),
        });
    }
  }
  return all;
}

const lot = (...parts) => createHash("sha256").update(parts.join(" ")).digest().readUInt32BE();
const fileOf = ({ subject, file }) => `${subject} ${file}`;
const keyOf = (mutant) => `${fileOf(mutant)} ${mutant.start} ${mutant.end} ${mutant.text}`;

/** Odd seeds draw from one half of the lines and even seeds from the other, so that tuning on one tells nothing. */
function shuffled(mutants, seed) {
  return mutants
    .filter((mutant) => lot(fileOf(mutant), mutant.line) % 2 === seed % 2)
    .map((mutant) => ({ mutant, place: lot(seed, keyOf(mutant)) }))
    .sort((a, b) => a.place - b.place)
    .map(({ mutant }) => mutant);
}

/** The first of those whose operator and file have had the fewest turns. A line gets one fault at most. */
function next(pool, tried) {
  const turns = new Map();
  const closed = new Set(tried.map(keyOf));
  for (const one of tried) {
    for (const key of [one.operator, fileOf(one)])
      turns.set(key, (turns.get(key) ?? 0) + (one.id ? 1 : 1 / MISSES_A_TURN));
    if (one.id) closed.add(`${fileOf(one)} ${one.line}`);
  }
  const load = (one) => (turns.get(one.operator) ?? 0) + (turns.get(fileOf(one)) ?? 0);
  return pool
    .filter((one) => !closed.has(keyOf(one)) && !closed.has(`${fileOf(one)} ${one.line}`))
    .reduce((best, one) => (best && load(best) <= load(one) ? best : one), undefined);
}

function tryOut(language, subject, copy, mutant) {
  const source = readIn(subject.project, mutant.file);
  writeIn(copy, mutant.file, edited(source, mutant));
  try {
    return language.trial?.(copy, mutant, subject.limitMs) ?? language.suite(copy, subject.limitMs);
  } finally {
    writeIn(copy, mutant.file, source);
  }
}

/** Draws until both samples are full or the mutants run out. Goes on from what the file at `path` holds. */
export function drawFaults({ name, language, subjects, mutants }, { seed, count, path, work }) {
  const { faults = [], rejected = [] } = readJson(path) ?? {};
  const copies = {};
  return [false, true].flatMap((erases) => {
    const ofSample = (some) => some.filter((one) => one.erases === erases);
    const pool = shuffled(ofSample(mutants), seed);
    const size = erases ? ERASING_COUNT : count;
    while (ofSample(faults).length < size) {
      const mutant = next(pool, ofSample([...faults, ...rejected]));
      if (!mutant) break;
      const subject = subjects.find(({ id }) => id === mutant.subject);
      copies[subject.id] ??= copyOf(subject.project, join(work, subject.id));
      const outcome = tryOut(language, subject, copies[subject.id], mutant);
      const id = `${name}-${erases ? "e" : ""}${ofSample(faults).length + 1}`;
      if (outcome === "fails" || outcome === "hangs") faults.push({ id, ...mutant, outcome });
      else rejected.push({ ...mutant, outcome });
      writeJson(path, { tool: language.TOOL, seed, faults, rejected });
    }
    return ofSample(faults).slice(0, size);
  });
}
