import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openWalls } from "../../src/system/sandbox.ts";
import { makeContext } from "./context.js";

const hasSandbox = (await openWalls(makeContext())) !== undefined;

/** Lets repair run edited code in the project at `root`, which takes consent on a system with no sandbox. */
export function allowEdits(root) {
  if (!hasSandbox) writeFileSync(join(root, "testloop.config.json"), '{ "allow_side_effects": true }');
  return root;
}
