import fc from "fast-check";
import { expect, test } from "vitest";
import { PLUGINS } from "../../src/bin/plugins.ts";

const PATHS = ["a/b.go", "go.mod", "a/b.py", "pyproject.toml", "src/lib.rs", "Cargo.toml", "src/test/java/ATest.java"];
const PIECES = [
  ...`"'\`\\#()[]{};.*=\n `,
  '"""',
  "/*",
  "//",
  'r#"',
  "import ",
  "from ",
  "mod ",
  "package ",
  "class ",
  "a",
  "B",
];
const MORE = ["//go:embed ", "python_files = ", "module ", "path = ", "[package]\n", ".py", "../"];

test.each(PATHS)("%s is scanned and linked whatever it holds", async (path) => {
  const all = await Promise.all(PLUGINS.languages.flatMap((language) => language.links?.() ?? []));
  const links = all.find((one) => one.reads(path));
  const texts = fc.array(fc.constantFrom(...PIECES, ...MORE), { maxLength: 40 }).map((pieces) => pieces.join(""));
  const survives = fc.property(texts, (text) => {
    const scan = JSON.parse(JSON.stringify(links.scan(path, text)));
    const { tests } = links.link({ files: new Set([path]), scans: new Map([[path, scan]]), deleted: new Set() });
    expect([[], [path]]).toContainEqual(tests);
  });
  fc.assert(survives, { seed: 1, numRuns: 300 });
});
