import { readFileSync } from "node:fs";
import { join } from "node:path";
import { outputOf, run } from "../../generate/command.js";
import { cargoMutants, TEST_ITEM } from "../../generate/rust.js";
import { offsetsIn, outcomeOf, runBounded } from "./shared.js";

export { prepare, prepareOwn } from "../../generate/rust.js";

export const TOOL = "cargo-mutants";
export const ERASING = ["FnValue", "MatchArm", "MatchArmGuard", "StructField"];

/** The tool has one name for all binary operators. To spread a sample over them, each token counts as its own. */
export function mutants({ root }, file) {
  const source = readFileSync(join(root, file), "utf8");
  const at = offsetsIn(source);
  const listed = outputOf(cargoMutants(), ["mutants", "--no-config", "--list", "--json", "--file", file], root);
  return JSON.parse(listed).map(({ genre, span, replacement }) => {
    const [start, end] = [span.start, span.end].map(({ line, column }) => at(line - 1, column - 1));
    const operator = ERASING.includes(genre) ? genre : `${genre} ${source.slice(start, end)}`;
    return { operator, start, end, text: replacement };
  });
}

export const testsIn = (text) => text.match(TEST_ITEM)?.join("") ?? "";

export const withTestsOf = (other, text) => `${text.replace(TEST_ITEM, "").trimEnd()}\n\n${testsIn(other)}`;

export function suite({ root }, limitMs) {
  // A build has no part in a hang, and takes as long as the machine's load makes it.
  if (run("cargo", ["test", "--no-run"], root).status !== 0) return "unbuilt";
  return outcomeOf(runBounded("cargo", ["test"], root, { limitMs }), false);
}
