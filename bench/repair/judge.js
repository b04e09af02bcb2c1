// Checks a patch without taking the product's word, and compares the patched code with the original.
import { existsSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parsePatch } from "diff";
import { run } from "../generate/command.js";
import { generate } from "../generate/measure.js";
import { copyOf, edited, folderOf, readIn, writeIn } from "./subject.js";
import { haveSameTokens } from "./syntax.js";

const TEST_FILE = /(?:^|\/)(?:tests?|__tests__)\/|[._](?:test|spec)\.\w+$|(?:^|\/)conftest\.py$/;

/** -> { verdict: "identical" | "equivalent" | "unjudged" | "wrong" | "invalid", why? } */
export async function judgePatch(language, subject, fault, { copy, patch, work }) {
  const invalid = (why) => ({ verdict: "invalid", why });
  const patchFile = join(work, "fix.patch");
  writeFileSync(patchFile, patch);
  const applied = run("patch", ["-p1", "--batch", "--forward", "--fuzz=0", "--input", patchFile], folderOf(copy));
  if (!patch || applied.status !== 0) return invalid(`It does not apply. ${applied.stdout}${applied.stderr}`);

  const named = parsePatch(patch).map(({ newFileName }) => newFileName.replace(/^b\//, ""));
  const files = [...new Set([fault.file, ...named])];
  const foreign = files.find((file) => TEST_FILE.test(file) || !existsSync(join(folderOf(subject.project), file)));
  if (foreign) return invalid(`${foreign} is not the library's code.`);
  const changes = files.map((file) => ({ file, original: readIn(subject.project, file), patched: readIn(copy, file) }));
  if (changes.some(({ original, patched }) => language.testsIn?.(original) !== language.testsIn?.(patched)))
    return invalid("It changes a test.");
  const outcome = language.suite(copy, subject.limitMs);
  if (outcome !== "passes") return invalid(`With it the suite ends as: ${outcome}.`);

  const same = await Promise.all(changes.map(({ file, original, patched }) => haveSameTokens(file, original, patched)));
  return same.every(Boolean) ? { verdict: "identical" } : compare(language, subject, fault, changes, work);
}

/**
 * Tests are generated for each version and run on the other. Agreement counts only if some of them fail on the fault,
 * which shows that they can see a difference at that place.
 */
async function compare(language, subject, fault, changes, work) {
  const bare = await subject.bare();
  const faulty = changes.map(({ file, original }) => (file === fault.file ? edited(original, fault) : original));
  const versions = { original: changes.map((one) => one.original), patched: changes.map((one) => one.patched), faulty };
  // Where the repair ran the tests generated for the original, those are not held out.
  const directions = [["patched", "original"], ...(subject.suite === "own" ? [["original", "patched"]] : [])];
  let seesFault = false;
  for (const [from, to] of directions) {
    const copy = copyOf(bare, join(work, "held-out"));
    // A source file may hold the library's own tests, and is where generated ones may go.
    const become = (version) => {
      for (const [index, { file }] of changes.entries()) {
        const text = versions[version][index];
        writeIn(copy, file, language.withTestsOf?.(readIn(copy, file), text) ?? text);
      }
    };
    const isRedOn = (version) => {
      become(version);
      return language.suite(copy, subject.limitMs) !== "passes";
    };
    become(from);
    for (const { file } of changes) generate(copy, relative(copy.root, join(folderOf(copy), file)));
    if (isRedOn(from)) continue;
    if (isRedOn(to)) return { verdict: "wrong", why: `Tests generated for the ${from} code fail on the ${to} code.` };
    seesFault ||= isRedOn("faulty");
  }
  return seesFault ? { verdict: "equivalent" } : { verdict: "unjudged", why: "No held-out test sees the fault." };
}
