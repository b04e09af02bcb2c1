import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const test = testWith("cargo", ["--version"]);
const tools = useGenerator();
const manifest = (name, edition, rest = "") =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "${edition}"\n${rest}`;

function expectClean(root, ...flags) {
  const cargo = (...args) => spawnSync("cargo", args, { cwd: root, encoding: "utf8" });
  expect(cargo("fmt", "--check")).toMatchObject({ status: 0, stdout: "" });
  expect(cargo("test", "--quiet", "--tests", ...flags)).toMatchObject({ status: 0, stderr: "" });
}

test("appends steady tests for each kind of function to the source, and only once", async () => {
  const root = makeProject({ from: "test/fixtures/generate/rust/shop", name: "shop 目录" });
  const before = snapshot(root);
  const result = await tools.generate(root, "src/lib.rs");
  expect(result).toMatchObject({ status: "ok", test_file: join(root, "src/lib.rs") });
  expect(snapshot(root)).toEqual({ ...before, "src/lib.rs": result.text });
  expect(existsSync(join(root, "target"))).toBe(false);
  expect(result.text.startsWith(before["src/lib.rs"])).toBe(true);
  expectClean(root);

  const added = result.text.slice(before["src/lib.rs"].length);
  const shown = [
    /mod generated_tests \{/,
    /assert_eq!\("gold"\.parse::<Tier>\(\), Ok\(Tier::Gold \{ years: 1 \}\)\)/,
    /Err\(UnknownTier\(/,
    /\.to_string\(\), "gold for /,
    /assert_eq!\(shipping\(5000, Tier::Basic\), 0\)/,
    /Money::from_cents\(/,
    /cart\.add\(.+\);\s+assert_eq!\(cart\.total\(\), \d+\)/,
    /#\[should_panic\(expected = "nothing is free"\)\]/,
    /cart\.dear\(\d+\)\.collect::<Vec<_>>\(\)/,
    /let mut edit = cart\.edit\(\)/,
    /\.checkout\(Tier::/,
    /largest\(/,
    /keep\(&mut items, \|/,
    /HashMap::from\(/,
    /finished\(share\(/,
    /count: Some\(\|\| Ok\(None\)\),[^#]+Err\(StockError::Unknown\)/,
    /Desk::new\(Box::new\(stock\)\);\s+.+Ok\(true\)\);\s+assert_eq!\(\*calls.lock\(\).unwrap\(\), \[r#"save\("/,
    /fn quote_returns_try_later_when_send_fails\(/,
    /price: Mutex::new\(Some\(Money::from_cents\(/,
    /assert!\(cart\.capacity\(\) > 0\)/,
  ];
  for (const pattern of shown) expect(added).toMatch(pattern);
  expect(added).not.toMatch(/any_order|capacity\(\), [1-9]|"count\(|average\(&\[\]\)|allow\(/);
  expect(result.suspected_bugs).toEqual([
    expect.objectContaining({ call: "average([])", problem: expect.stringContaining("divide by zero") }),
  ]);
  const untested = result.missed.filter(({ reason }) => !reason.includes("already cover"));
  expect(untested.map(({ target }) => target)).toEqual(["any_order", "joined"]);
  expect(reasonFor(result, "any_order")).toContain("hash map");
  expect(reasonFor(result, "joined")).toContain("does not compile");

  await tools.generate(root, "src/lib.rs");
  expect(snapshot(root)["src/lib.rs"]).toBe(result.text);
});

test("reaches private code from tests/ through a re-export, in a workspace of the oldest edition", async () => {
  const root = makeProject({
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["old-grades"]\n',
      "old-grades/Cargo.toml": manifest("old-grades", 2015),
      "old-grades/src/lib.rs": "mod report;\nmod scale;\n\npub use report::report;\n",
      "old-grades/src/report.rs":
        'use scale::letter;\n\npub fn report(score: u8) -> String {\n    format!("grade {}", letter(score))\n}\n',
      "old-grades/src/scale.rs":
        "pub fn letter(score: u8) -> char {\n    if score >= 90 {\n        return 'A';\n    }\n    'B'\n}\n",
    },
  });
  const file = join(root, "old-grades/tests/scale.rs");
  const { text } = await tools.generate(root, "old-grades/src/scale.rs", { test_file: file });
  expect(text).toContain("extern crate old_grades;");
  expect(text).toContain('assert_eq!(report(90), "grade A");');
  expectClean(root);
});

test("tests a procedural macro's helpers, where its tests depend on a crate that depends on it", async () => {
  const root = makeProject({
    files: {
      "Cargo.toml": '[workspace]\nmembers = ["macros", "front"]\nresolver = "2"\n',
      "front/Cargo.toml": manifest("front", 2021, '[dependencies]\nmacros = { path = "../macros" }\n'),
      "front/src/lib.rs": "",
      "macros/Cargo.toml": manifest(
        "macros",
        2021,
        '[lib]\nproc-macro = true\n[dev-dependencies]\nfront = { path = "../front" }\n',
      ),
      "macros/src/lib.rs": 'fn is_flag(word: &std::ffi::OsStr) -> bool {\n    word == "-x"\n}\n',
    },
  });
  expect((await tools.generate(root, "macros/src/lib.rs")).text).toContain('assert!(is_flag(OsStr::new("-x")));');
});

test("tests a module behind a feature in a no_std crate, and keeps its line ends", async () => {
  const source = [
    "use alloc::vec::Vec;",
    "",
    "pub fn evens(items: Vec<u32>) -> Vec<u32> {",
    "    items.into_iter().filter(|item| item & 1 == 0).collect()",
    "}",
    "",
  ].join("\r\n");
  const root = makeProject({
    files: {
      "Cargo.toml": manifest("bare", 2024, "[features]\nlists = []\n"),
      "src/lib.rs": '#![no_std]\n#![deny(warnings)]\nextern crate alloc;\n#[cfg(feature = "lists")]\npub mod lists;\n',
      "src/lists.rs": source,
      "src/stray.rs": "pub fn one() {}\n",
    },
  });
  const { text } = await tools.generate(root, "src/lists.rs");
  expect(text.startsWith(source)).toBe(true);
  expect(text).toMatch(/assert_eq!\(evens\(vec!\[/);
  expect(text).not.toMatch(/[^\r]\n/);
  expectClean(root, "--features=lists");
  expect(await tools.refusal(root, "src/stray.rs")).toContain("is no module of");
});
