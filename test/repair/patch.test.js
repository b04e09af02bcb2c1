import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSource } from "../../src/gaps/sources.ts";
import { applyEdit } from "../../src/model/repair.ts";
import { hunksOf, undoingOf } from "../../src/repair/locate/change.ts";
import { applyPatch, Originals } from "../../src/repair/patch.ts";
import { makeContext } from "../support/context.js";
import { makeProject } from "../support/project.js";

async function patchIn(name, saved) {
  const root = makeProject({ files: { [name]: saved } });
  const path = join(root, name);
  const file = await openSource(path, makeContext());
  const originals = new Originals();
  if (!(await originals.add(file))) return {};
  return { root, path, patch: originals.patchOf(new Map([[path, file.lines.join("\n").replace("1", "2")]]), root) };
}

test.each([
  ["CRLF", "a.js", "let a = 1;\r\nlet b;\r\n"],
  ["a byte order mark", "a.js", "\ufefflet a = 1;\n"],
  ["no last line end", "a.js", "let b;\nlet a = 1;"],
  ["an odd name", "my größe/a b.js", "let a = 1; // größe\n"],
])("git applies the patch of a file with %s, to the bytes that we would write", async (_, name, saved) => {
  const { root, path, patch } = await patchIn(name, saved);
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: root, input: patch.diff });
  expect(readFileSync(path, "utf8")).toBe(saved.replace("1", "2"));
  expect(patch.files[0].after).toEqual(readFileSync(path));
});

test("a file that is not UTF-8 gets no patch", async () => {
  expect(await patchIn("a.js", Buffer.from("let a = 1; // größe\n", "latin1"))).toEqual({});
});

test("a patch is refused once its file has changed", async () => {
  const { path, patch } = await patchIn("a.js", "let a = 1;\n");
  writeFileSync(path, "let a = 1;\nlet mine;\n");
  await expect(applyPatch(patch)).rejects.toThrow(/has changed since/);
  expect(readFileSync(path, "utf8")).toBe("let a = 1;\nlet mine;\n");
});

test("undoing every hunk gives the old text", async () => {
  const path = join(makeProject(), "a.js");
  const lines = fc.array(fc.constantFrom("a();", "b();", "c();", ""), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(lines, lines, fc.constantFrom("\n", "\r\n"), async (old, now, ending) => {
      const [before, after] = [old, now].map((some) => some.map((line) => line + ending).join(""));
      writeFileSync(path, after);
      const hunks = hunksOf(await openSource(path, makeContext()), before, "");
      expect(hunks.map(undoingOf).reduceRight(applyEdit, after)).toBe(before);
    }),
    { seed: 11, numRuns: 150 },
  );
});
