import { expect, test } from "vitest";
import { addsOnlyTests, wholeFile } from "../../src/generate/insertion.ts";
import { source } from "../../src/languages/rust/source/index.ts";

const CODE = "pub fn fee(n: u32) -> u32 {\n    n + 1\n}\n";
const tests = (name) =>
  `#[cfg(test)]\nmod ${name} {\n    use super::*;\n    #[test]\n    fn one() { assert_eq!(fee(1), 2); }\n}\n`;
const allowed = (after, before = CODE) => addsOnlyTests("lib.rs", before, after, source);

test("tests may be added to a source file", async () => {
  expect(await allowed(`${CODE}\n// A note.\n${tests("tests")}`)).toBe(true);
  expect(await allowed(`${CODE}#[cfg(test)]\nuse std::fmt;\n#[test]\n#[should_panic]\nfn two() {}\n`)).toBe(true);
  const before = CODE + tests("tests");
  expect(await allowed(before.replace("    #[test]", "    #[test]\n    fn two() {}\n    #[test]"), before)).toBe(true);
});

test("lines that change what the source file builds to may not", async () => {
  for (const code of [
    CODE.replace("    n + 1", "    if n == 1 { return 2; }\n    n + 1"),
    `${CODE}pub fn other() {}\n`,
    `#[cfg(test)]\n${CODE}`,
    `/*\n${CODE}*/\n`,
    `#![allow(warnings)]\n${CODE}`,
  ])
    expect(await allowed(code + tests("tests")), code).toBe(false);
});

test("a second test module keeps the attribute that the first has too", async () => {
  const before = CODE + tests("tests");
  expect(await wholeFile("lib.rs", before, tests("more"), source)).toBe(`${before}\n${tests("more")}`);
});
