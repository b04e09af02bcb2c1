import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reasonFor, useGenerator } from "../support/generate.js";
import { makeProject, ROOT, writeFiles } from "../support/project.js";

const tools = useGenerator();
const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/generate", name), "utf8");

function typeCheck(root) {
  const { status, stdout } = spawnSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", root], {
    encoding: "utf8",
  });
  return status === 0 ? "clean" : stdout;
}

test("untyped CommonJS gets tests that cover it and notice planted faults", async () => {
  const source = fixture("stock.cjs");
  const root = makeProject({ files: { "package.json": { name: "p" }, "stock.js": source } });
  const result = await tools.generate(root, "stock.js");
  expect(result).toMatchObject({
    status: "ok",
    missed: [],
    coverage: { after: { line_percent: 100, branch_percent: 100 } },
  });
  expect(result.coverage.before.line_percent).toBe(0);
  expect(result.text).not.toMatch(/TODO|\.skip|\.todo/);
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: result.generated_cases });

  const faults = [
    ["quantity >= 50", "quantity > 50"],
    ["have - amount", "have + amount"],
    ["this._moves += 1", ""],
    ["item.price * item.count", "item.price + item.count"],
    ['"kg"', '"lb"'],
  ];
  for (const [right, wrong] of faults) {
    expect(source).toContain(right);
    writeFiles(root, { "stock.js": source.replace(right, wrong) });
    expect((await tools.run(root)).status, right).toBe("fail");
  }
});

test("TypeScript tests pass the project's strict type check, and a crash on typed input is reported, not pinned", async () => {
  const compilerOptions = {
    strict: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    noEmit: true,
    skipLibCheck: true,
  };
  const root = makeProject({
    packages: ["vitest", "typescript", "@types/node"],
    files: {
      "package.json": { type: "module", scripts: { test: "vitest" } },
      "tsconfig.json": {
        compilerOptions: { ...compilerOptions, target: "es2022", module: "nodenext", types: ["node"] },
      },
      "src/money.ts": fixture("money.ts"),
      "src/orders.ts": fixture("orders.ts"),
    },
  });
  const result = await tools.generate(root, "src/orders.ts");
  expect(result).toMatchObject({ test_file: join(root, "src/orders.test.ts"), missed: [] });
  expect(result.coverage.after.line_percent).toBe(100);
  expect(result.text).toMatch(/Tier\.Gold/);
  expect(result.text).toMatch(/new Money\(/);
  expect(result.text).toMatch(/\.rejects\./);
  expect(result.suspected_bugs).toEqual([
    expect.objectContaining({
      target: "firstSku",
      call: "firstSku([])",
      problem: expect.stringContaining("TypeError"),
    }),
  ]);
  expect(result.text).not.toContain("firstSku([])");
  expect(typeCheck(root)).toBe("clean");
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: result.generated_cases });
});

test("ts-jest, which refuses a whole file over one type error, runs the tests", async () => {
  const root = makeProject({
    packages: ["jest", "ts-jest", "typescript", "@types/jest"],
    files: {
      "package.json": { scripts: { test: "jest" }, jest: { preset: "ts-jest" } },
      "tsconfig.json": {
        compilerOptions: {
          strict: true,
          target: "es2022",
          module: "commonjs",
          types: ["jest"],
          rootDir: ".",
          noEmit: true,
          skipLibCheck: true,
        },
      },
      "src/money.ts": `${fixture("money.ts")}
type Show = (cents: number, locale: string) => string;
export const plain: Show = (cents) => String(cents);
export const views: { short: Show } = { short: (cents) => cents.toFixed() };
`,
    },
  });
  const result = await tools.generate(root, "src/money.ts");
  expect(result).toMatchObject({ status: "ok", notes: [], coverage: { after: { line_percent: 100 } } });
  expect(typeCheck(root)).toBe("clean");
});

test("closures, generators, streams, changed arguments and top-level await, under Mocha", async () => {
  const root = makeProject({
    packages: ["mocha"],
    files: { "package.json": { type: "module", scripts: { test: "mocha" } }, "lib/flow.js": fixture("flow.mjs") },
  });
  const result = await tools.generate(root, "lib/flow.js");
  expect(result).toMatchObject({
    test_file: join(root, "test/flow.test.js"),
    missed: [],
    coverage: { after: { line_percent: 100 } },
  });
  for (const shape of [/pipeThrough\(/, /for await/, /=== 4\) break/, /Calls, \[/, /deepStrictEqual\(queue, /])
    expect(result.text).toMatch(shape);
  expect(await tools.run(root)).toMatchObject({ status: "pass", passed: result.generated_cases });
});

test("nothing that differs between runs or machines is asserted", async () => {
  const root = makeProject({ files: { "package.json": { type: "module" }, "moods.js": fixture("moods.mjs") } });
  const result = await tools.generate(root, "moods.js");
  expect(reasonFor(result, "isNewYear")).toContain("the clock");
  expect(reasonFor(result, "isLucky")).toContain("randomness");
  expect(reasonFor(result, "whereAmI")).toContain("where the project is");
  for (const target of ["nextTicket", "region", "grouped", "zoneOffset"])
    expect(reasonFor(result, target), target).toContain("other results");
  expect(reasonFor(result, "unused")).toContain("not exported");
  expect(result.text).toMatch(/result\.name/);
  expect(result.text).not.toMatch(/createdAt|\.id\b/);
});

test("a doc comment's type does not hide the code's own check of it", async () => {
  const source =
    '/** @param {string} name */\nexports.greet = (name) => {\n  if (typeof name !== "string") throw new TypeError("no text");\n  return name.trim();\n};\n';
  const root = makeProject({ files: { "package.json": { name: "p" }, "greet.js": source } });
  const result = await tools.generate(root, "greet.js");
  expect(result).toMatchObject({ suspected_bugs: [], coverage: { after: { branch_percent: 100 } } });
  expect(result.text).toContain("greet(42)");
});

test("the same source gives the same file", async () => {
  const texts = [];
  for (const name of ["one", "two"]) {
    const root = makeProject({ name, files: { "package.json": { name: "p" }, "stock.js": fixture("stock.cjs") } });
    texts.push((await tools.generate(root, "stock.js")).text);
  }
  expect(texts[0]).toContain("describe(");
  expect(texts[1]).toBe(texts[0]);
});

test("default values are sought, and a case that races the clock is left out", async () => {
  const source = `export function label(text, extras = {}) {
  return [text, ...Object.keys(extras)].join();
}
export class Lease {
  #end;
  constructor(holder) {
    this.holder = holder;
  }
  renew(holder) {
    this.#end = Date.now() + 1;
    this.holder = Date.now() < this.#end ? holder : null;
  }
}
`;
  const root = makeProject({ files: { "package.json": { type: "module" }, "lease.js": source } });
  const result = await tools.generate(root, "lease.js");
  expect(result.text).toMatch(/label\(["'][^"']*["']\)/);
  expect(result.text).not.toContain(".renew(");
});
