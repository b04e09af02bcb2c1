import { cpSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { rust } from "../../../src/languages/rust/index.ts";
import { allowEdits } from "../../support/consent.js";
import { withTracedLab } from "../../support/lab.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const test = testWith("cargo");
const CART = "cart/src/lib.rs";

function makeShop() {
  const root = makeProject({});
  cpSync("test/fixtures/rust-repair", root, { recursive: true });
  return root;
}

test("the lab traces each test, and switches to each kind of candidate", async () => {
  const root = makeShop();
  writeFiles(root, {
    "cart/src/main.rs": 'fn main() {\n    print!("{}", cart::gross(50));\n}\n',
    "cart/tests/with-program.rs": `#[test]\nfn prints() {
    let program = std::env::var("CARGO_BIN_EXE_cart").unwrap();
    assert_eq!(std::process::Command::new(program).output().unwrap().stdout, b"60");\n}\n`,
  });
  await withTracedLab(rust, root, [CART, "tax/src/lib.rs"], async ({ tests, linesOf, judge }) => {
    expect([...tests.values()].map(({ suite, name, passed }) => [suite, name, passed])).toEqual([
      ["cart > tests", "adds", false],
      ["cart > tests", "refuses", true],
      ...["names", "sizes", "taxes"].map((name) => ["whole_cart", name, true]),
      ["with_program", "prints", true],
    ]);
    expect(linesOf("prints", "tax/src/lib.rs")).toEqual(["amount * RATE / 100"]);
    expect(linesOf("taxes", "tax/src/lib.rs")).toEqual(["amount * RATE / 100"]);
    expect(linesOf("sizes", CART)).toEqual([
      ...["match count {", 'n if n < 3 => "small",', "_ => {"],
      ...["if count > 99 {", "} else if count > 9 {", '"large"'],
    ]);

    const cases = [
      ["at «<=» prices", "<", "adds", "passes"],
      ["at «<=» prices", "<", ["adds", "refuses", "names", "sizes"], 4],
      ["at «<=» prices", "+", "adds", "invalid"],
      ["at «<=» prices", "< (", "adds", "invalid"],
      ["at «<=» prices", "< 1 <", "adds", "invalid"],
      ["at += «1»", "0", "adds", "fails"],
      ["at += «1»", "missing", "adds", "invalid"],
      ["at += 1;", "std::mem::forget(vec![1u8; 1 << 28]);", "adds", "fails"],
      ["sum = «0»", "prices.len()", "adds", "invalid"],
      ["«»sum += prices", "if at == prices.len() { break; }\n        ", "adds", "passes"],
      ["«    sum\n»}", "", "adds", "invalid"],
      ["net «>» 0", ">=", "refuses", "fails"],
      ["net «>» 0", "!=", "refuses", "passes"],
      ["shop_tax::on", "gross", "taxes", "fails"],
      ["amount * RATE", "RATE * amount", "taxes", "passes"],
      ["RATE / «100»", "0", "taxes", "fails"],
      ["u32 = «20»", "21", "taxes", "unswitchable"],
      ["n «<» 3", ">", "sizes", "fails"],
      ["«0» =>", "0 | 1", "sizes", "passes"],
      ["count > «9» {", "10", "sizes", "fails"],
      ["first«.clone()»", "", "names", "invalid"],
      ["first.«clone»()", "to_owned", "names", "passes"],
      ["self.0.iter()«»", ".take(2)", "names", "passes"],
      ["self.0.iter()«»", ".rev()", "names", "fails"],
      // More than there are rounds, so the compiler must find them all at once.
      ...Array.from({ length: 15 }, (_, at) => ["text = «first.clone()»", `${at}u8`, "names", "invalid"]),
      ["let «mut »text", "", "names", "invalid"],
    ];
    expect(await judge(cases)).toEqual(cases);
  });
});

test("fix_suggestions verifies a patch", async () => {
  const server = await startServer({ cwd: allowEdits(makeShop()) });
  onTestFinished(server.close);
  const { suggestions } = await server.call("fix_suggestions", { verify: true, time_limit_s: 110 });
  expect(suggestions[0]).toMatchObject({ verified: true, line: 4 });
  expect(suggestions[0].patch).toContain("+    while at < prices.len() {");
});
