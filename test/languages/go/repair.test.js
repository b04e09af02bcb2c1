import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { go } from "../../../src/languages/go/index.ts";
import { allowEdits } from "../../support/consent.js";
import { withTracedLab } from "../../support/lab.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { testWith } from "../../support/toolchain.js";

const test = testWith("go", ["version"]);
const CART = "cart/cart.go";

function makeShop(files = {}) {
  const root = makeProject({});
  cpSync("test/fixtures/go-repair", root, { recursive: true });
  writeFiles(root, files);
  return root;
}

test("the lab traces each subtest, and switches to each kind of candidate", async () => {
  const root = makeShop({
    "cart/hang_test.go": 'package cart\n\nimport "testing"\n\nfunc TestHangs(t *testing.T) { Drain(3) }\n',
  });
  await withTracedLab(go, root, [CART, "tax/tax.go"], async ({ tests, linesOf, judge }) => {
    const [none, two, large] = ["TestTotal/no_items", "TestTotal/two_(1+2)", "TestSize/large"];
    expect([...tests.values()].filter(({ passed }) => !passed).map(({ name }) => name)).toEqual([
      none,
      two,
      "TestHangs",
    ]);
    expect([tests.get("TestHangs").isEndless, tests.get(two).isEndless]).toEqual([true, false]);
    expect(tests.get(two).suite).toBe("example.com/shop/cart");
    expect([tests.has("TestSkipped"), tests.has("TestSteps"), tests.has("TestSteps/find")]).toEqual([
      false,
      true,
      false,
    ]);
    expect(linesOf("TestSize/empty", CART)).toEqual(["switch count {", "case 0:", 'return "empty"']);
    expect(linesOf(large, CART).slice(3)).toEqual([
      "case 2:",
      "if count > 99 {",
      "} else if count > 9 {",
      'return "large"',
    ]);
    expect(linesOf("TestHangs", CART)).toEqual(["for left != 0 {", "left -= 2"]);

    const cases = [
      ["at «<=» len", "<", two, "passes"],
      ["at «<=» len", ">", [two, none, "TestHangs", "TestParse", large], 1],
      ["at «<=» len", "<", [two, none, "TestHangs", "TestParse", large], 4],
      ["at «<=» len", "+", two, "invalid"],
      ["at «<=» len", "< (", two, "invalid"],
      ["at «<=» len", "< <", two, "invalid"],
      ["at <= len(prices); at++", "at < len(prices); at += 0", two, "fails"],
      ["sum := «0»", '""', two, "invalid"],
      ["«»sum += prices[at]", "if at == len(prices) {\n\t\t\tbreak\n\t\t}\n\t\t", two, "passes"],
      ["sum += prices[at]", "prices = append(prices, append(prices, prices...)...)", two, "fails"],
      ["left «!=» 0", ">", "TestHangs", "passes"],
      ["left «-=» 2", "+=", "TestHangs", "fails"],
      ["left -= 2", "select {}", "TestHangs", "fails"],
      ["net + «tax.On»(net)", "Gross", "ExampleGross", "fails"],
      ["amount «*» rate", "+", "ExampleGross", "fails"],
      ["amount * rate", "rate * amount", "ExampleGross", "passes"],
      ["rate = «20»", "21", "ExampleGross", "unswitchable"],
      ['\t\treturn "medium"\n', "", large, "invalid"],
      ["count > 9« »{", " && count < 50 ", large, "passes"],
      ["case «2»:", "10", large, "fails"],
      ["case «2»:", "0", large, "invalid"],
      ["fallthrough", 'return "small"', "TestSize/small", "passes"],
      ["Atoi(«text»)", 'text + "0"', "TestParse", "passes"],
      ["count = «-1»", "-2", "TestParse", "fails"],
      ["range «rows»", "rows[1:]", "TestSteps", "passes"],
      ["break search", "continue search", "TestSteps", "passes"],
      ["found = true", "", "TestSteps", "fails"],
    ];
    expect(await judge(cases)).toEqual(cases);
  });
});

const WRITES_OUTSIDE = (folder) => `package disk

import (
	"os"
	"testing"
)

func TestWritesOutside(t *testing.T) {
	if err := os.WriteFile(${JSON.stringify(join(folder, "mark"))}, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}
`;

test("fix_suggestions verifies a patch, also beside a test that the sandbox stops", async () => {
  const root = allowEdits(makeShop({ "disk/outside_test.go": WRITES_OUTSIDE(makeProject({})) }));
  const server = await startServer({ cwd: root });
  onTestFinished(server.close);
  const { suggestions } = await server.call("fix_suggestions", { verify: true, time_limit_s: 110 });
  expect(suggestions[0]).toMatchObject({ verified: true, line: 12 });
  expect(suggestions[0].patch).toContain("+\tfor at := 0; at < len(prices); at++ {");
});

test("a panic is mended though it hid another failure", async () => {
  const files = {
    "go.mod": "module m\n\ngo 1.22\n",
    "m.go": "package m\n\nfunc Last(a []int) int {\n\treturn a[len(a)]\n}\n",
    "m_test.go": `package m

import "testing"

func TestLast(t *testing.T) {
	if Last([]int{1, 2, 3}) != 3 {
		t.Fatal("not the last")
	}
}

func TestHidden(t *testing.T) { t.Fatal("unfinished") }
`,
  };
  const server = await startServer({ cwd: allowEdits(makeProject({ files })) });
  onTestFinished(server.close);
  const [first] = (await server.call("fix_suggestions", { verify: true, time_limit_s: 110 })).suggestions;
  expect(first).toMatchObject({ verified: true, line: 4 });
  expect(first.evidence.join(" ")).toContain("1 other test failed with and without the patch");
});
