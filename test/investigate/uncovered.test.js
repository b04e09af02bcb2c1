import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findChange } from "../../src/impact/index.ts";
import { uncoveredChanges } from "../../src/investigate/uncovered.ts";
import { readCoverage } from "../../src/read/coverage.ts";
import { commit, git } from "../history/support.js";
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
  commit(root);
  git(root, "config", "diff.noprefix", "true");
  git(root, "mv", "app/old.py", "app/moved.py");
  git(root, "rm", "-q", "app/gone.py");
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

test("of a block that never ran, neither its condition nor its comments are listed", async () => {
  const root = makeProject({ files: { "go.mod": "module example.com/shop\n" } });
  commit(root);
  writeFiles(root, {
    "size.go": "package shop\n\nfunc Size(n int) int {\n\tif n < 0 {\n\t\t// None.\n\t\treturn 0\n\t}\n\treturn n\n}\n",
    "cover.out": `mode: set\n${["3.22,4.11 1 1", "4.11,7.3 1 0", "8.2,8.10 1 1"].map((block) => `example.com/shop/size.go:${block}\n`).join("")}`,
  });
  const context = makeContext();
  const change = await findChange(root, { base: "HEAD" }, context);
  const { files: coverage } = await readCoverage({ path: join(root, "cover.out") }, context);
  expect(await uncoveredChanges({ folder: root, change, coverage }, context)).toEqual([
    { path: "size.go", measured: 4, uncovered: [{ line: 6, text: "\t\treturn 0" }] },
  ]);
});
