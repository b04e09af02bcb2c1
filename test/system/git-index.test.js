import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Git } from "../../src/system/git.ts";
import { git, makeRepository } from "../impact/support.js";
import { makeContext } from "../support/context.js";
import { writeFiles } from "../support/project.js";

test.each(["false", "true"])("a diff leaves a stale index as it is (split: %s)", async (split) => {
  const root = makeRepository({ "src/touched.txt": "same", "src/edited.txt": "old" });
  git(root, "config", "core.splitIndex", split);
  git(root, "update-index", "--refresh");
  writeFiles(root, { "src/edited.txt": "new" });
  utimesSync(join(root, "src/touched.txt"), 1e9, 1e9);
  const state = () => [readdirSync(join(root, ".git")), statSync(join(root, ".git/index")).ctimeMs];
  const before = state();
  expect(await new Git(join(root, "src"), makeContext()).changedSince("HEAD")).toEqual(["edited.txt"]);
  expect(state()).toEqual(before);
});
