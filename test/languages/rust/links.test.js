import { expect, test } from "vitest";
import { repositoryOf } from "../../support/affected.js";

const TEST = "#[test]\nfn it() {}\n";
const crate = (name, rest = "") => `[package]\nname = "${name}"\n${rest}`;

const SHOP = {
  "Cargo.toml": '[workspace]\n[workspace.dependencies]\ncash = { package = "money", path = "money" }\n',
  "money/Cargo.toml": crate("money", '[dev-dependencies]\nfakes = { path = "../fakes" }\n'),
  "money/src/lib.rs":
    'mod round;\nmod display;\nconst Q: char = \'"\';\nconst RATES: &str = include_str!("../rates.csv");\n',
  "money/src/round.rs": `#[cfg(test)]\nmod tests {\n${TEST}}\n`,
  "money/src/display.rs": '// #[test]\nconst S: &str = r#"" #[test]"#;\n',
  "money/rates.csv": "",
  "fakes/Cargo.toml": crate("fakes"),
  "fakes/src/lib.rs": "",
  "cart/Cargo.toml": crate("cart", "[target.'cfg(unix)'.dependencies]\r\ncash.workspace = true\r\n"),
  "cart/src/lib.rs": "/// ```\n/// cart::total();\n/// ```\npub fn total() {}\n",
  "cart/tests/orders.rs": `mod common;\n${TEST}`,
  "cart/tests/common/mod.rs": "",
  "cart/tests/api/main.rs": "mod refunds;\n",
  "cart/tests/api/refunds.rs": "#[tokio::test]\nasync fn it() {}\n",
  "cart/tests/ui/misuse.rs": "fn main() {}\n",
  "cart/tests/sample/Cargo.toml": crate("sample"),
  "cart/tests/sample/src/lib.rs": "",
  "cart/examples/demo.rs": "fn main() {}\n",
};

test("follows crates, test programs and included files", async () => {
  await repositoryOf(SHOP).selects({
    "money/src/display.rs": "lib main orders refunds round",
    "money/rates.csv": "lib main orders refunds round",
    "fakes/src/lib.rs": "lib main orders refunds round",
    "cart/src/lib.rs": "lib main orders refunds",
    "cart/tests/common/mod.rs": "orders",
    "cart/tests/api/main.rs": "main refunds",
    "cart/tests/ui/misuse.rs": "lib main orders refunds",
    "cart/tests/sample/src/lib.rs": "lib main orders refunds",
    "cart/examples/demo.rs": "",
    "Cargo.lock": "lib main orders refunds round",
  });
});

test("gives commands that run doc-tests too", async () => {
  const shop = repositoryOf(SHOP);
  expect((await shop.ask("cart/src/lib.rs")).commands).toEqual([expect.stringMatching(/cart'? && cargo test$/)]);
  expect((await shop.ask("cart/tests/common/mod.rs")).commands).toEqual([expect.stringMatching(/ --test=orders$/)]);
});

test("selects other languages' tests for a native library", async () => {
  await repositoryOf({
    "core/Cargo.toml": crate("core", '[lib]\ncrate-type = ["cdylib"]\n'),
    "core/src/lib.rs": "",
    "tool/Cargo.toml": crate("tool"),
    "tool/src/main.rs": "",
    "tests/test_core.py": "import core\n",
  }).selects({ "core/src/lib.rs": "test_core", "tool/src/main.rs": "" });
});

test("selects a test that runs the workspace's programs", async () => {
  await repositoryOf({ ...SHOP, "fakes/tests/cli.rs": `use assert_cmd::Command;\n${TEST}` }).selects({
    "cart/examples/demo.rs": "cli",
  });
});
