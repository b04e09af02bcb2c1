import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findChange } from "../../src/impact/index.ts";
import { uncoveredChanges } from "../../src/investigate/uncovered.ts";
import { readCoverage } from "../../src/read/coverage.ts";
import { makeContext } from "../support/context.js";
import { makeProject, writeFiles } from "../support/project.js";

const python = (...names) => names.map((name) => `${name} = ${name.length}\n`).join("");
const record = (path, ...hits) =>
  `SF:/ci/build/${path}\n${hits.map((hit, at) => `DA:${at + 1},${hit}\n`).join("")}end_of_record\n`;

test("sets edited, moved and untracked files against the coverage of all shards", async () => {
  const odd = 'é "x" y.py';
  const root = makeProject({
    files: {
      "app/cart.py": python("a", "b", "c"),
      [`app/${odd}`]: python("d"),
      "app/old.py": python("moved", "whole"),
      "app/gone.py": python("gone"),
      "app/stale.py": python("s"),
    },
  });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: root });
  git("init", "-q", "-b", "main");
  git("config", "diff.noprefix", "true");
  git("add", ".");
  git("commit", "-qm", "Start");
  git("mv", "app/old.py", "app/moved.py");
  git("rm", "-q", "app/gone.py");
  writeFiles(root, {
    "app/cart.py": python("a", "added", "b", "edited", "last"),
    [`app/${odd}`]: python("d", "e"),
    "app/stale.py": python("t"),
    "app/fresh.py": `\ufeff${python("f", "g").replaceAll("\n", "\r\n")}`,
    "app/unloaded.py": python("u"),
    "app/test_cart.py": python("t"),
    "lcov.info": [
      record("cart.py", 0, 0, 0, 0, 1),
      record("cart.py", 0, 0, 0, 1, 0),
      record(odd, 0, 0),
      record("moved.py", 0, 0),
      record("fresh.py", 0, 0),
      record("stale.py", 1, 1, 1, 1, 1),
    ].join(""),
  });
  const [folder, context] = [join(root, "app"), makeContext()];
  const change = await findChange(folder, { base: "HEAD" }, context);
  const { files: coverage } = await readCoverage({ path: join(root, "lcov.info") }, context);
  const index = readFileSync(join(root, ".git/index"));

  const found = await uncoveredChanges({ folder, change, coverage }, context);

  expect(found.map(({ path, gap, measured, uncovered }) => [path, gap ?? measured, ...uncovered])).toEqual([
    ["fresh.py", 2, { line: 1, text: "f = 1" }, { line: 2, text: "g = 1" }],
    ["cart.py", 3, { line: 2, text: "added = 5" }],
    [odd, 1, { line: 2, text: "e = 1" }],
    ["stale.py", "stale"],
    ["unloaded.py", "absent"],
  ]);
  expect(readFileSync(join(root, ".git/index"))).toEqual(index);
});
