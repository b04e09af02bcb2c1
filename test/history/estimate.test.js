import fc from "fast-check";
import { expect, test } from "vitest";
import { estimate } from "../../src/history/estimate.ts";
import { speller } from "../../src/history/names.ts";
import { parseRanges, positionsIn, withIds } from "../../src/history/ranges.ts";

const OUTCOMES = { P: "passed", R: "flaky", F: "failed" };
const SEEDED = { seed: 9, numRuns: 300 };

/** One run a letter, each on a commit of its own unless `runOf` says otherwise. */
function chance(letters, runOf = () => ({}), related = undefined) {
  const seen = [...letters].map((letter, at) => {
    const commits = { commit: `c${at}`, code: `c${at}`, comparedCommit: `c${at - 1}` };
    const run = { ...commits, branch: "main", environment: "linux", passed: 50, flaky: 0, failed: 1, ...runOf(at) };
    return { run, outcome: OUTCOMES[letter], related };
  });
  return estimate(seen).probability;
}
const sameCode = () => ({ code: "c" });

test("one sign is a suspicion, several are knowledge, and old ones fade", () => {
  expect(chance("FP", sameCode)).toBeGreaterThan(0.1);
  expect(chance("FP", sameCode)).toBeLessThan(0.5);
  expect(chance("FPPFPFPP", sameCode)).toBeGreaterThan(0.6);
  expect(chance(`R${"P".repeat(60)}`)).toBeLessThan(chance(`${"P".repeat(60)}R`));
});

test("a flaky test that has since been mended, or broken, is flaky no more", () => {
  const flaky = "PFPPFPPP".repeat(8);
  expect(chance(flaky, sameCode)).toBeGreaterThan(0.8);
  expect(chance(flaky + "P".repeat(60), sameCode)).toBeLessThan(0.1);
  expect(chance(flaky + "F".repeat(8), sameCode)).toBeLessThan(0.1);
});

test("a flip across commits counts by whether the change reached the test", () => {
  expect(chance("PPFPP", undefined, false)).toBeGreaterThan(0.1);
  expect(chance("PPFPP")).toBe(0);
  expect(chance("PFPFPFPFP")).toBeGreaterThan(0.1);
  expect(chance("PFPFPFPFP", undefined, true)).toBe(0);
  expect(chance("PFP".repeat(9), (at) => ({ branch: `pull-${Math.floor(at / 3)}` }))).toBe(0);
});

test("an outage is no sign", () => {
  expect(chance("PFPFPFP", (at) => ({ code: "c", ...(at % 2 ? { passed: 3, failed: 48 } : {}) }))).toBe(0);
});

test("no edits, and no one breakage however long, make a test flaky", () => {
  const length = fc.integer({ min: 0, max: 30 });
  fc.assert(
    fc.property(fc.stringMatching(/^[PF]{1,60}$/), length, length, length, (edits, before, broken, after) => {
      expect(chance(edits, (at) => ({ dirty: true, code: at % 3 ? `c+${at}` : "" }))).toBe(0);
      expect(chance("P".repeat(before) + "F".repeat(broken) + "P".repeat(after))).toBe(0);
    }),
    SEEDED,
  );
});

test("ranges hold exactly the ids that were added", () => {
  const ids = fc.array(fc.integer({ min: 1, max: 40 }), { maxLength: 40 });
  const all = [...Array(42).keys()];
  fc.assert(
    fc.property(ids, ids, (first, second) => {
      const ranges = parseRanges(withIds(withIds("", first), second));
      expect(positionsIn(ranges, all)).toEqual(all.filter((id) => first.includes(id) || second.includes(id)));
    }),
    SEEDED,
  );
});

test.each([
  ["jest-junit", ["cart > add", "sums"], ["cart", "cart add sums"]],
  ["jest-junit, a title that repeats its suite", ["cart", "cart sums"], ["cart", "cart cart sums"]],
  ["jest-junit, no suite", ["", "sums"], ["undefined", " sums"]],
  ["Mocha's JSON", ["cart > add", "sums"], ["cart add", "sums"]],
  ["Playwright's JUnit", ["cart", "sums"], ["cart.spec.ts", "cart › sums"]],
  ["nextest", ["shop > cart > tests", "sums"], ["shop", "cart::tests::sums"]],
  ["Gradle and Maven", ["shop.CartTest", "sums()"], ["shop.CartTest", "sums"]],
])("two spellings are one test: %s", (_, ...spellings) => {
  const [ours, theirs] = spellings.map(([suite, name]) => speller("/shop")({ suite, name }).handle);
  expect(theirs).toBe(ours);
});

test("Go packages that look like files keep their tests apart", () => {
  const [a, b] = ["example.com/chart.js", "example.com/table.js"].map((suite) =>
    speller("/")({ suite, name: "TestNew" }),
  );
  expect([a.handle, a.file]).not.toEqual([b.handle, b.file]);
});
