import { test } from "vitest";
import { repositoryOf } from "../../support/affected.js";

const MAIN = "core/src/main/java/shop";
const TEST = "app/src/test/java/shop";
const tested = (name, body, head = "") => `package shop;\n${head}\nclass ${name} { @Test void it() { ${body} } }\n`;

const SHOP = {
  "pom.xml": "<project/>",
  "core/pom.xml": "<project/>",
  "app/pom.xml": "<project/>",
  [`${MAIN}/Cart.java`]: "\ufeffpackage shop;\r\nimport shop.money.*;\r\npublic class Cart { Price p; Line l; }",
  [`${MAIN}/Lines.java`]: "package shop;\nclass Lines { class Builder {} }\nrecord Line(int n) {}",
  [`${MAIN}/Mail.java`]:
    'package shop;\n/** Not {@link Cart}. */\nclass Mail { char q = \'"\'; String s = """\nCart "\n"""; Builder b; }',
  [`${MAIN}/Unused.java`]: "package shop;\nclass Unused {}",
  [`${MAIN}/money/Price.java`]: "package shop.money;\npublic class Price { int n = shop.tax.Rates.Low.VALUE; }",
  [`${MAIN}/money/Round.java`]: "package shop.money;\npublic class Round {}",
  [`${MAIN}/money/Cart.java`]: "package shop.money;\npublic class Cart {}",
  [`${MAIN}/tax/Rates.java`]: "package shop.tax;\npublic class Rates {}",
  [`${MAIN}/tax/package-info.java`]: "package shop.tax;",
  [`${TEST}/CartTest.java`]: tested("CartTest", "new Cart();"),
  [`${TEST}/RoundTest.java`]: tested("RoundTest", "up();", "import static shop.money.Round.up;"),
  [`${TEST}/AbstractMailTest.java`]: "package shop;\nabstract class AbstractMailTest { Mail m; @Test void it() {} }",
  [`${TEST}/MailTest.java`]: "package shop;\nclass MailTest extends AbstractMailTest {}",
  [`${TEST}/NamedTest.java`]: tested("NamedTest", 'Class.forName("shop.tax.Rates$Low");'),
  [`${TEST}/Clock.java`]: "package shop;\npublic class Clock {}",
  "app/src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension": "shop.Clock\n",
  "core/src/test/java/core/OwnTest.java": "package core;\nclass OwnTest { @Test void it() {} }",
};
const IN_APP = "CartTest MailTest NamedTest RoundTest";
const ALL = "CartTest MailTest NamedTest OwnTest RoundTest";

test("follows same-package use, imports, qualified names and resources", async () => {
  await repositoryOf(SHOP).selects({
    [`${MAIN}/Cart.java`]: "CartTest",
    [`${MAIN}/Lines.java`]: "CartTest",
    [`${MAIN}/Mail.java`]: "MailTest",
    [`${MAIN}/Unused.java`]: "",
    [`${MAIN}/money/Round.java`]: "RoundTest",
    [`${MAIN}/tax/Rates.java`]: "CartTest NamedTest",
    [`${MAIN}/tax/package-info.java`]: "CartTest NamedTest",
    [`${TEST}/Clock.java`]: IN_APP,
    "app/src/test/resources/order.json": IN_APP,
    "core/src/main/resources/messages.properties": ALL,
    "core/pom.xml": ALL,
  });
});

test("selects tests that boot Spring, also by a base class, and users of a service loader", async () => {
  await repositoryOf({
    ...SHOP,
    [`${TEST}/Booted.java`]: "package shop;\n@SpringBootTest\nabstract class Booted {}",
    [`${TEST}/WebTest.java`]: "package shop;\nclass WebTest extends Booted { @Test void it() {} }",
    [`${MAIN}/Plugins.java`]: "package shop;\nclass Plugins { Object all = ServiceLoader.load(Runnable.class); }",
    [`${TEST}/PluginsTest.java`]: tested("PluginsTest", "new Plugins();"),
  }).selects({ [`${MAIN}/Unused.java`]: "PluginsTest WebTest" });
});
