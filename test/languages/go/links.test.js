import { expect, test } from "vitest";
import { repositoryOf } from "../../support/affected.js";

const tested = (name, ...imports) =>
  `package ${name}\nimport (\n"testing"\n${imports.join("\n")}\n)\nfunc TestIt(t *testing.T) {}\n`;

const SHOP = {
  "shop/go.mod": "module example.com/shop // the shop\n\nreplace other.org/money v1.0.0 => ../money\n",
  "shop/go.sum": "",
  "shop/cart/cart.go": '\ufeffpackage cart\r\n\r\nimport m "other.org/money/round"\r\n',
  "shop/cart/total.go": "package cart\n",
  "shop/cart/cart_test.go": tested("cart"),
  "shop/cart/helpers_test.go": "package cart\nfunc TestMain(m *testing.M) {}\n",
  "shop/cart/testdata/order.json": "{}",
  "shop/web/web.go":
    'package web\nimport _ "example.com/shop/cart"\n//go:embed all:static "a b.sql"\nvar files embed.FS\n',
  "shop/web/static/css/.site.css": "",
  "shop/web/a b.sql": "",
  "shop/web/web_test.go": tested("web_test"),
  "shop/mail/mail.go":
    'package mail\n// import "example.com/shop/cart"\nvar q, s = \'"\', `\nimport "example.com/shop/cart"`\n',
  "shop/mail/mail_test.go": tested("mail"),
  "shop/cmd/main.go": "package main\n",
  "money/go.mod": "module example.com/money\n",
  "money/round/round.go": "package round\n",
  "money/round/round_test.go": tested("round"),
};

test("follows packages, modules, embedded files and test data", async () => {
  const shop = repositoryOf(SHOP);
  await shop.selects({
    "shop/cart/total.go": "cart_test web_test",
    "shop/cart/helpers_test.go": "cart_test",
    "shop/cart/testdata/order.json": "cart_test",
    "shop/web/static/css/.site.css": "web_test",
    "shop/web/a b.sql": "web_test",
    "money/round/round.go": "cart_test round_test web_test",
    "shop/go.sum": "cart_test mail_test web_test",
    "shop/cmd/main.go": "",
  });
  expect((await shop.ask("money/round/round.go")).affected_tests).toContainEqual(
    expect.objectContaining({ file: "shop/web/web_test.go", chain: expect.arrayContaining(["shop/cart/cart.go"]) }),
  );
});

test("selects tests that run the program or read another package's data", async () => {
  await repositoryOf({
    ...SHOP,
    "shop/cli/cli_test.go": tested("cli", '"os/exec"'),
    "shop/mail/mail_test.go": `${tested("mail")}var order = filepath.Join("..", "cart", "testdata")\n`,
  }).selects({
    "shop/cmd/main.go": "cli_test",
    "shop/cart/testdata/order.json": "cart_test cli_test mail_test",
  });
});
