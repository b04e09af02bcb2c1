import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const test = testWith("mvn");
const tools = useGenerator();
const LIBRARY = "test/fixtures/generate/java/library";
const AMPLE = { time_limit_s: 200 };

test("writes JUnit 5 tests for each kind of member, with a builder from another module", async () => {
  const root = makeProject({ from: LIBRARY });
  const before = snapshot(root);
  const result = await tools.generate(root, "app/src/main/java/library/Loans.java", AMPLE);
  const written = "app/src/test/java/library/LoansTest.java";
  expect(result).toMatchObject({ status: "ok", test_file: join(root, written), notes: [] });
  expect(snapshot(root)).toEqual({ ...before, [written]: result.text });

  const shown = [
    /Book\.builder\(.*\)\.pages\(\d+\)\.build\(\)/,
    /assertThrows\(IllegalArgumentException\.class,\s+\(\) -> new Loans\.Loan\(/,
    /assertEquals\(Optional\.of\(/,
    /eachTitle\(a -> calls\.add\(a\)\)/,
    /@CsvSource\(\{[^}]*CHILD[^}]*\}\)\s+void fine\w+\(int daysLate, Loans\.Member member, int expected\)/,
    /label\(\(String\) null\)/,
    /label\(\(Object\) /,
    /label\(\d+L\)/,
    /throws Exception \{\s+assertEquals\(\d+, Loans\.parseCard\("LIB-/,
    /"not a library card"/,
    /assertArrayEquals\(new int\[\] \{/,
    /List<String> queue = new ArrayList<>\(List\.of\(/,
    /new BigDecimal\("/,
    /LocalDate\.parse\("/,
  ];
  for (const pattern of shown) expect(result.text).toMatch(pattern);
  expect(result.text).not.toContain("opened");
  expect(result.suspected_bugs).toEqual([
    expect.objectContaining({ target: "Loans.average", problem: expect.stringContaining("/ by zero") }),
  ]);
  expect(result.missed.map(({ target }) => target)).toEqual(["Loans.year"]);
  expect(reasonFor(result, "Loans.year")).toContain("the clock");
}, 300_000);

test("only inserts into a person's JUnit 4 class, in the module's Java 8", async () => {
  const path = "core/src/test/java/stock/ShelfTest.java";
  const existing = [
    "package stock;",
    "import org.junit.Test;",
    "public class ShelfTest {",
    "\t@Test",
    "\tpublic void builds() { new Shelf<String>(); }",
    "}",
    "",
  ];
  const root = makeProject({ from: LIBRARY, files: { [path]: existing.join("\r\n") } });
  const result = await tools.generate(root, "core/src/main/java/stock/Shelf.java", {
    ...AMPLE,
    test_file: join(root, path),
  });
  expect(result).toMatchObject({ status: "ok", missed: [], notes: [] });
  const lines = result.text.split("\r\n");
  existing.reduce((from, line) => {
    expect(lines.indexOf(line, from)).toBeGreaterThanOrEqual(from);
    return lines.indexOf(line, from) + 1;
  }, 0);
  expect(result.text).not.toMatch(/[^\r]\n|jupiter|(?:List|Map)\.of/);
  const shown = [
    /import static org\.junit\.Assert\.assertEquals;/,
    /\t\tShelf<String> shelf = new Shelf<>\(\);/,
    /assertEquals\(Integer\.valueOf\(\d\), shelf\.placeOf\(/,
    /Map<String, Integer> counts = new LinkedHashMap<>\(\);/,
    /"already on the shelf"/,
  ];
  for (const pattern of shown) expect(result.text).toMatch(pattern);
}, 300_000);
