import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { reasonFor, snapshot, useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const test = testWith("go", ["version"]);
const tools = useGenerator();
const MODULE = { "go.mod": "module example.com/p\n\ngo 1.21\n" };

function expectClean(root) {
  const run = (program, ...args) => spawnSync(program, args, { cwd: root, encoding: "utf8" });
  expect(run("gofmt", "-l", ".").stdout).toBe("");
  expect(run("go", "vet", "./...")).toMatchObject({ status: 0, stderr: "" });
  expect(run("go", "test", "-shuffle=on", "-count=20", "./...")).toMatchObject({ status: 0 });
}

test("writes steady tests for each kind of function, beside a person's, and only once", async () => {
  const root = makeProject({ from: "test/fixtures/generate/go/shop", name: "shop 目录" });
  const before = snapshot(root);
  const result = await tools.generate(root, "shop.go");
  expect(result).toMatchObject({ status: "ok", test_file: join(root, "shop_generated_test.go"), notes: [] });
  expect(snapshot(root)).toEqual({ ...before, "shop_generated_test.go": result.text });
  expectClean(root);

  const shown = [
    /cents: 5000, tier: Basic, want: 0\}/,
    /shipping\(tt\.cents, tt\.tier\)/,
    /Item\{Name: .*\}\n.*\.Total\(\)/,
    /Largest\(/,
    /func\(a int\) bool \{ return /,
    /recover\(\)\), "not a product code"/,
    /r: '→', want: true/,
    /c\.Limit = /,
    /errors\.Is\(err, ErrSoldOut\)/,
    /errors\.Is\(err, context\.Canceled\)/,
    /Print\(failingWriter\{\}\)/,
    /CountLines\(.*strings\.NewReader\(/,
    /func \(f \*fakeStock2\) Left\(/,
    /close\(ch\)/,
    /for item := range /,
    /Mask\(card\)/,
    /SortedNames\(/,
    /Shadowed\(/,
    /&Queue\[int\]\{/,
    /InStock\(\[\]Stock\{fake/,
    /defer func\(saved string\) \{ currency = saved \}\(currency\)/,
    /func TestAverage_more\(/,
  ];
  for (const pattern of shown) expect(result.text).toMatch(pattern);

  expect(result.suspected_bugs).toEqual([
    expect.objectContaining({ call: "Average()", line: 45, problem: expect.stringContaining("divide by zero") }),
  ]);
  expect(result.missed.map(({ target }) => target)).toEqual(["AnyOrder", "Year", "Lucky", "Where"]);
  expect(reasonFor(result, "Year")).toContain("the clock");
  expect(result.text).not.toMatch(/AnyOrder|Year|Lucky|Where|Average\(\)[;\n]/);

  const again = await tools.generate(root, "shop.go");
  expect(again).toMatchObject({ status: "none" });
  expect(readFileSync(result.test_file, "utf8")).toBe(result.text);
}, 240_000);

test("drives callbacks and the package's own errors, and blames the code for no fault of a stand-in", async () => {
  const root = makeProject({ from: "test/fixtures/generate/go/jobs" });
  const result = await tools.generate(root, "jobs.go");
  expect(result).toMatchObject({ status: "ok", notes: [] });
  expect(result.suspected_bugs ?? []).toEqual([]);
  expect(result.missed.map(({ target }) => target)).toEqual(["Watch", "Patience"]);
  expect(result.missed[1].reason).toContain("trail.Settings is nil");
  expectClean(root);
  const shown = [
    /attempts > 1 \{\s+return nil\s+\}\s+return &Temporary\{Cause: /,
    /Twice\(func\(\) \{ calls\+\+ \}\)/,
    /\.Fails\(/,
    /Label.*\(fake\)/,
    /"no workers"/,
    /time\.Date\(1970, .*got\.Equal\(want\)/,
    /Hour\(.*(time\.UTC|time\.FixedZone|tt\.zone)/,
  ];
  for (const pattern of shown) expect(result.text).toMatch(pattern);
}, 240_000);

test("only inserts into a named file, also where it is outside the package", async () => {
  const existing =
    'package p_test\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestSplit(t *testing.T) { _ = os.Args }\n';
  const source = `package p

import "strings"

func Split(text string) []string { return strings.Fields(tidy(text)) }

func tidy(text string) string { return strings.ToLower(text) }
`;
  const root = makeProject({ files: { ...MODULE, "p.go": source, "api_test.go": existing } });
  const result = await tools.generate(root, "p.go", { test_file: join(root, "api_test.go") });
  expect(result.status).toBe("ok");
  expect(result.text).toContain("p.Split(");
  const old = existing.split("\n").filter(Boolean);
  expect(
    result.text
      .split("\n")
      .filter((line) => old.includes(line))
      .slice(0, old.length),
  ).toEqual(old);
  expectClean(root);
}, 120_000);

test("says why a file can get no tests", async () => {
  const files = { ...MODULE, "a/a.go": "package a\n\nfunc F() int { return missing }\n" };
  const other = {
    "b/b.go": "package b\n",
    "b/never.go": "//go:build never\n\npackage b\n\nfunc F() int { return 1 }\n",
  };
  const root = makeProject({ files: { ...files, ...other } });
  expect(await tools.refusal(root, "a/a.go")).toMatch(/does not build.*undefined: missing/);
  expect(await tools.refusal(root, "b/never.go")).toContain("build constraints leave it out");
}, 120_000);
