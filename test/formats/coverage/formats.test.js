import fc from "fast-check";
import { expect, test } from "vitest";
import { COVERAGE_FORMATS } from "../../../src/formats/coverage/index.ts";
import { tally, uncoveredLines } from "../../../src/model/coverage.ts";
import { UserError } from "../../../src/model/errors.ts";
import { readCoverage } from "../../../src/read/coverage.ts";
import { makeContext } from "../../support/context.js";

const read = async (text) => (await readCoverage({ text }, makeContext())).files;
const at = (line, column = 2) => ({ start: { line, column }, end: { line, column: null } });

const xml = (files, file, line) =>
  files
    .map(([path, hits]) => file(path.replaceAll('"', "&quot;"), hits.map((n, i) => line(i + 1, n)).join("\n")))
    .join("");
/** Each format's report of files, given as a path and the hits of its lines from the first on. */
const WRITERS = {
  "go-profile": (files) =>
    `mode: count\n${files.flatMap(([path, hits]) => hits.map((n, i) => `${path}:${i + 1}.2,${i + 1}.9 1 ${n}\n`)).join("")}`,
  jacoco: (files) =>
    `<report><package name="">${xml(
      files,
      (path, lines) => `<sourcefile name="${path}">${lines}</sourcefile>`,
      (at, n) => `<line nr="${at}" ci="${n}"/>`,
    )}</package></report>`,
  cobertura: (files) =>
    `<coverage><packages>${xml(
      files,
      (path, lines) => `<class filename="${path}">${lines}</class>`,
      (at, n) => `<line number="${at}" hits="${n}"/>`,
    )}</packages></coverage>`,
  clover: (files) =>
    `<coverage><project>${xml(
      files,
      (path, lines) => `<file path="${path}">${lines}</file>`,
      (at, n) => `<line num="${at}" type="stmt" count="${n}"/>`,
    )}</project></coverage>`,
  lcov: (files) =>
    files
      .map(([path, hits]) => `TN:\r\nSF:${path}\n${hits.map((n, i) => `DA:${i + 1},${n}\r\n`).join("")}end_of_record\n`)
      .join(""),
  "coverage.py": (files) =>
    files
      .map(([path, hits]) => {
        const lines = (wasHit) => hits.flatMap((n, i) => (n > 0 === wasHit ? i + 1 : []));
        return JSON.stringify({ files: { [path]: { executed_lines: lines(true), missing_lines: lines(false) } } });
      })
      .join("\n"),
  istanbul: (files) =>
    files
      .map(([path, hits]) => ({ [path]: { path, statementMap: { ...hits.map((_, i) => at(i + 1)) }, s: { ...hits } } }))
      .map((report) => JSON.stringify(report))
      .join("\n"),
};
const reports = fc.array(
  fc.tuple(
    fc.constantFrom("a.js", 'C:\\b "},\\b.js', "源.ts"),
    fc.array(fc.constantFrom(0, 0, 1, 25, 2 ** 40), { minLength: 1 }),
  ),
  { minLength: 1 },
);

test.each(COVERAGE_FORMATS)("$id: a line is covered if any record hit it", async ({ id }) => {
  const merges = async (records) => {
    const files = await read(WRITERS[id](records));
    expect(files.map(({ path }) => path)).toEqual([...new Set(records.map(([path]) => path))]);
    for (const file of files) {
      const own = records.filter(([path]) => path === file.path).map(([, hits]) => hits);
      const lines = Array.from({ length: Math.max(...own.map(({ length }) => length)) }, (_, index) => index + 1);
      const missed = lines.filter((line) => own.every((hits) => !hits[line - 1]));
      expect(uncoveredLines(file)).toEqual(missed);
      expect(tally([file])).toEqual({ total: lines.length, covered: lines.length - missed.length });
    }
  };
  await fc.assert(fc.asyncProperty(reports, merges), { seed: 1 });
});

test.each(COVERAGE_FORMATS)("$id: chunks may end anywhere", async (format) => {
  const inChunks = async (text, size) => {
    const files = [];
    const reader = await format.open(({ path, lines }) => files.push([path, [...lines]]));
    for (let start = 0; start < text.length; start += size) reader.write(text.slice(start, start + size));
    reader.end();
    return files;
  };
  const agrees = async (records, size) => {
    const text = WRITERS[format.id](records);
    expect(await inChunks(text, size)).toEqual(await inChunks(text, text.length));
  };
  await fc.assert(fc.asyncProperty(reports, fc.integer({ min: 1, max: 30 }), agrees), { seed: 1 });
});

test.each(COVERAGE_FORMATS)("$id: a damaged report is read or refused, and never crashes", async ({ id }) => {
  const survives = async (records, from, length, junk) => {
    const text = WRITERS[id](records);
    const start = from % text.length;
    await read(text.slice(0, start) + junk + text.slice(start + length)).catch((error) => {
      expect(error).toBeInstanceOf(UserError);
    });
  };
  await fc.assert(fc.asyncProperty(reports, fc.nat(), fc.nat(99), fc.string(), survives), { seed: 1, numRuns: 300 });
});

test("LCOV in its dialects", async () => {
  const [file] = await read(
    ["SF:a.c", "FN:1,4,f", "FNDA:0,f", "DA:3,1e3", "DA:1,-1", " DA:2,1,Zm9v", "BRDA:2,e0,a,b,-", "BRDA:2,0,1,3"]
      .concat("BRDA:undefined,0,0,1", "end_of_record")
      .join("\r"),
  );
  expect(Object.fromEntries(file.lines)).toEqual({ 1: 0, 2: 1, 3: 1000 });
  expect([...file.branches].map(({ hits }) => hits)).toEqual([0, 3]);
  expect([...file.functions]).toEqual([{ name: "f", line: 1, endLine: 4, hits: 0 }]);
  expect(file.cutShort).toBe(false);
});

test("Istanbul counts statements, also inside Jest's results", async () => {
  const record = { statementMap: { 0: at(1), 1: at(1, 9) }, s: { 0: 1, 1: 0 } };
  const files = await read(JSON.stringify({ success: true, coverageMap: { "a.js": { data: record } } }));
  expect([tally(files), uncoveredLines(files[0])]).toEqual([{ covered: 1, total: 2 }, [1]]);
});

test.each([
  ["{}", /empty coverage report/],
  ["TN:\n", /empty coverage report/],
  ['{"total":{"lines":{"pct":50}}}', /not a summary/],
  ["SF:a.js\nDA:1,\nend_of_record\n", /Line 2 .* damaged/],
  ['{"a.js":{"statementMap":{"0":', /cut short/],
  ['{"a.js":{"statementMap":{"0":{}},"s":{}}}', /statement 0 of a\.js/],
])("refuses %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
