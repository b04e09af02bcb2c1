import { basename } from "node:path";
import {
  HEADER,
  headerFor,
  type PlannedTest,
  type Printed,
  type Target,
  type TestFile,
} from "../../../model/generator.ts";
import { partsOf } from "../../../model/value.ts";
import { Body, type Surroundings } from "./body.ts";
import { Factories } from "./factories.ts";
import { type Fixture, Fixtures } from "./fixtures.ts";
import { Imports, type Origins } from "./imports.ts";
import { claim, snakeCase } from "./names.ts";
import type { Application } from "./rig.ts";
import { quoted } from "./spell.ts";
import { titlesOf } from "./titles.ts";

const WIDTH = 88;

export interface Printable {
  source: string;
  targets: readonly Target[];
  modules: readonly string[];
  origins: Origins;
  decorators: readonly number[];
  application?: Application;
  /** Those that the test file can see, outermost first. */
  fixtures: readonly Fixture[];
}

/** One test function: a single test, or the rows of a table. */
interface Block {
  tests: PlannedTest[];
  lines: string[];
  fixtures: string[];
  rows: Map<string, string>[];
}

/** A whole test file. `importRoot`, relative to the file's folder, is put on `sys.path` where nothing else does that. */
export function printFile(
  subject: Printable,
  tests: readonly PlannedTest[],
  file: TestFile,
  importRoot?: string,
): Printed {
  const existing = file.existing ?? "";
  const imports = new Imports(existing);
  const fixtures = new Fixtures(subject.fixtures, existing, imports);
  const factories = new Factories(subject.application ? tests : [], imports);
  const surroundings: Surroundings = { ...subject, imports, fixtures, factories };
  // The first pass settles the imports, so that no test's variable hides one.
  blocksOf(tests, surroundings);
  const titles = new Map<PlannedTest, string>();
  const words = titlesOf(tests, subject.application);
  const functions = blocksOf(tests, surroundings).map((block) => functionLines(block, imports, words, titles));
  const pathLine =
    importRoot === undefined
      ? []
      : [
          `${imports.use("sys:")}.path.insert(0, str(${imports.use("pathlib:Path")}(__file__).resolve().parent${importRoot ? ` / ${quoted(importRoot)}` : ""}))`,
        ];
  const [standard, runner, project] = imports.groups(subject.origins);
  const late = project.map((line) =>
    pathLine.length > 0 && /^(from|import) /.test(line) ? `${line}  # noqa: E402` : line,
  );
  const head = spaced([standard, runner, pathLine, late], 1);
  const isNew = existing.trim() === "";
  const comments = [
    ...(existing.includes(HEADER) ? [] : [headerFor(basename(subject.source), isNew)]),
    ...(file.note ? [file.note] : []),
  ];
  const intro = comments.map((comment) => `# ${comment}`);
  const newline = existing.includes("\r\n") ? "\r\n" : "\n";
  const join = (lines: string[]): string => lines.map((line) => line + newline).join("");
  const at = imports.end ?? 0;
  const top = isNew ? spaced([intro, head], 1) : spaced([intro, at > 0 ? [] : head], 1);
  const kept = existing.slice(0, at) + (at > 0 ? join(head) : "") + existing.slice(at);
  const gap = isNew ? "" : newline.repeat(existing.endsWith("\n") ? 2 : 3);
  return {
    text: kept + gap + join(spaced([top, ...fixtures.definitions, ...factories.definitions, ...functions], 2)),
    isResultOf: (test, { name }) => name === titles.get(test),
    // No type checker is run on Python tests.
    testAt: () => undefined,
  };
}

function blocksOf(tests: readonly PlannedTest[], surroundings: Surroundings): Block[] {
  const blocks = new Map<string | PlannedTest, Block>();
  for (const test of tests) {
    const values = test.steps.flatMap(({ args }) => args.flatMap(partsOf));
    const isRow =
      !test.isNamedByCaller &&
      test.steps.length === 1 &&
      test.facts.length === 1 &&
      !values.some(({ t }) => t === "callback") &&
      !(
        surroundings.application &&
        [...values, ...test.facts.flatMap(({ value }) => partsOf(value))].some(
          ({ t }) => t === "record" || t === "opaque",
        )
      );
    const row = new Map<string, string>();
    const { lines, fixtures } = new Body(test, surroundings, row);
    const key = isRow && test.facts[0]?.about !== "argument" ? `${test.group}\n${lines.join("\n")}` : test;
    const block = blocks.get(key) ?? { tests: [], rows: [] };
    blocks.set(key, {
      lines,
      fixtures: [...fixtures].sort(),
      tests: [...block.tests, test],
      rows: [...block.rows, row],
    });
  }
  return [...blocks.values()].map((block) => {
    const [only, second] = block.tests;
    if (second) surroundings.imports.use("pytest:");
    return only && !second ? { ...block, lines: new Body(only, surroundings).lines } : block;
  });
}

function functionLines(
  { tests, lines, rows, fixtures }: Block,
  imports: Imports,
  words: ReadonlyMap<PlannedTest, string>,
  titles: Map<PlannedTest, string>,
): string[] {
  const first = tests[0] as PlannedTest;
  const body = lines.map((line) => (line ? `    ${line}` : ""));
  if (tests.length === 1) {
    const asked = first.isNamedByCaller && /^test\w*$/.test(first.name) ? first.name : undefined;
    titles.set(
      first,
      claim(asked ?? `test_${snakeCase(first.isNamedByCaller ? first.name : (words.get(first) ?? ""))}`, imports.taken),
    );
    return [`def ${titles.get(first)}(${fixtures.join(", ")}):`, ...body];
  }
  const columns = [...(rows[0]?.keys() ?? [])];
  const named = [...lines.join(" ").matchAll(/(\w+)=\1\b/g)].map(([, name]) => name);
  const raises = first.facts[0]?.about === "error";
  const name = claim(
    `test_${snakeCase(`${first.group}${raises ? " rejects" : ""}${named.length > 0 ? ` with ${named.join(" and ")}` : ""}`)}`,
    imports.taken,
  );
  const ids = new Set<string>();
  const pytest = imports.use("pytest:");
  const params = tests.flatMap((test, index) => {
    // A row's own values say the rest.
    const id = claim(snakeCase(/ (when .*)/.exec(test.name)?.[1] ?? test.name), ids);
    titles.set(test, `${name}[${id}]`);
    const cells = [...(rows[index]?.values() ?? []), `id="${id}"`];
    const line = `        ${pytest}.param(${cells.join(", ")}),`;
    return line.length <= WIDTH
      ? [line]
      : [`        ${pytest}.param(`, ...cells.map((cell) => `            ${cell},`), "        ),"];
  });
  const names = columns.length === 1 ? `"${columns[0]}"` : `(${columns.map((column) => `"${column}"`).join(", ")})`;
  return [
    `@${pytest}.mark.parametrize(`,
    `    ${names},`,
    "    [",
    ...params,
    "    ],",
    ")",
    `def ${name}(${columns.join(", ")}):`,
    ...body,
  ];
}

function spaced(blocks: readonly string[][], gap: number): string[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => [...Array<string>(index === 0 ? 0 : gap).fill(""), ...block]);
}
