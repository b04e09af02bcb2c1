import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listMutants, mutated } from "../../generate/go.js";
import { editBetween, outcomeOf, runBounded } from "./shared.js";

export { prepare, prepareOwn } from "../../generate/go.js";

export const TOOL = "Gremlins";
export const ERASING = [];

const OFF_BY_DEFAULT = [
  "--invert-assignments",
  "--invert-bitwise",
  "--invert-bwassign",
  "--invert-logical",
  "--invert-loopctrl",
  "--remove-self-assignments",
];

export function mutants({ root }, file) {
  const bytes = readFileSync(join(root, file));
  const textOf = (mutant) => Buffer.from(mutated(bytes.toString("latin1"), mutant), "latin1").toString();
  return listMutants(root, file, OFF_BY_DEFAULT).map((mutant) => ({
    operator: mutant.type,
    ...editBetween(bytes.toString(), textOf(mutant)),
  }));
}

export function suite({ root }, limitMs) {
  const result = runBounded("go", ["test", "-count=1", "-failfast", "./..."], root, { limitMs });
  return outcomeOf(result, /\[(?:build|setup) failed\]/.test(result.stdout));
}
