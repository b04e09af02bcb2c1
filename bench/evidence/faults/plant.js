// Plants one fault at a time, runs the whole suite, and notes which test files broke.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesOf } from "./subjects.js";

const COMPARISON = /^(\s*(?:\} else )?(?:el)?if .*? )(===?|!==?)( .*)$/;

/** What a line can become: a function that crashes on entry, or a condition turned round. */
function faultyLine(language, line, next) {
  if (language.opening.test(line)) return `${line}\n${/^\s*/.exec(next)[0]}${language.crash}`;
  const [, before, operator, after] = COMPARISON.exec(line) ?? [];
  return operator && `${before}${operator[0] === "=" ? "!" : "="}${operator.slice(1)}${after}`;
}

/** In a seeded order that takes the files in turns, so that a large file does not get all the faults. */
function candidates(language, root, seed) {
  const rank = (fault) => createHash("sha1").update(`${seed} ${fault.file} ${fault.line}`).digest("hex");
  const byRank = (a, b) => rank(a).localeCompare(rank(b));
  return filesOf(root, language.sources)
    .flatMap((file) =>
      readFileSync(join(root, file), "utf8")
        .split("\n")
        .map((line, index, lines) => ({
          file,
          line: index + 1,
          text: faultyLine(language, line, lines[index + 1] ?? ""),
        }))
        .filter(({ text }) => text)
        .sort(byRank)
        .map((fault, turn) => ({ ...fault, turn })),
    )
    .sort((a, b) => a.turn - b.turn || byRank(a, b));
}

/** Yields each fault that breaks a test file which passes without it. Those in `known` are not planted again. */
export function* breakingFaults(language, root, seed, known) {
  const faults = candidates(language, root, seed);
  const last = known.at(-1);
  const done = faults.findIndex(({ file, line }) => file === last?.file && line === last.line);
  const failsAnyway = language.failing(root, filesOf(root, language.sources));
  if (!failsAnyway) throw new Error(`The tests in ${root} do not run.`);
  if (failsAnyway.length > 0) console.error(`Left out, as they fail with no fault: ${[...new Set(failsAnyway)]}`);
  let restored = [];
  for (const { file, line, text } of faults.slice(done + 1)) {
    const path = join(root, file);
    const original = readFileSync(path, "utf8");
    let failing;
    try {
      writeFileSync(
        path,
        original
          .split("\n")
          .with(line - 1, text)
          .join("\n"),
      );
      failing = language.failing(root, [...new Set([...restored, file])]);
    } finally {
      writeFileSync(path, original);
    }
    restored = failing ? [file] : [...restored, file];
    const broken = [...new Set(failing)].filter((test) => !failsAnyway.includes(test));
    if (broken.length > 0) yield { file, line, broken };
  }
}
