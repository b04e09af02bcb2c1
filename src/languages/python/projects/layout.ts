import { basename, dirname, join } from "node:path";
import type { Project } from "../../../model/project.ts";
import { escapeRegex, forwardSlashes } from "../../../model/text.ts";
import { exists, readTextOrNothing } from "../../../system/files.ts";
import { isNamedAsTest, isTestOf, moduleName, TEST_FOLDER } from "../naming.ts";
import { filesUnder, importRootOf, pathIn, testFiles } from "./files.ts";
import { declaresTests } from "./find.ts";

const listed = new WeakMap<Project, Promise<string[]>>();

export async function testsOf({ root }: Project, file: string): Promise<string[]> {
  if (isNamedAsTest(file) || (await declaresTests(file))) return [file];
  if (basename(file) === "conftest.py") return [dirname(file)];
  const tests = await testFiles(root);
  const named = await namedAfter(root, file, tests);
  const importing: string[] = [];
  for (const test of tests) if (await imports(test, file)) importing.push(test);
  return [...new Set([...named, ...importing])];
}

export async function testFileFor({ root }: Project, source: string): Promise<string> {
  const tests = await testFiles(root);
  const [existing] = await namedAfter(root, source, tests);
  if (existing) return existing;
  const folder = await testFolderFor(root, source, tests);
  const usesSuffix = tests.filter((test) => test.endsWith("_test.py")).length > tests.length / 2;
  const spell = (name: string): string => (usesSuffix ? `${name}_test.py` : `test_${name}.py`);
  const name = moduleName(forwardSlashes(source));
  // Outside a package, pytest refuses two test files of one name.
  const isTaken = tests.some((test) => basename(test) === spell(name));
  return join(folder, spell(isTaken ? `${basename(dirname(source))}_${name}` : name));
}

async function testFolderFor(root: string, source: string, tests: readonly string[]): Promise<string> {
  const inner = pathIn(await importRootOf(source), dirname(source)).split("/");
  const tops = tests.map((test) => pathIn(root, test).split("/")[0] ?? "").filter((top) => TEST_FOLDER.test(top));
  const folders = new Set(tests.map(dirname));
  const top = join(root, tops[0] ?? "tests");
  const mirrors = [top, join(top, "unit")].flatMap((base) => [inner, inner.slice(1)].map((way) => join(base, ...way)));
  const known = [join(dirname(source), "tests"), dirname(source), ...mirrors].find((folder) => folders.has(folder));
  return known ?? (tops.length === 0 && tests[0] ? dirname(tests[0]) : top);
}

/** Of the tests named after a module, those that are not a namesake's in another package. */
async function namedAfter(root: string, source: string, tests: readonly string[]): Promise<string[]> {
  const named = tests.filter((test) => isTestOf(pathIn(root, test), pathIn(root, source)));
  if (named.length === 0 || basename(source) === "__init__.py") return named;
  if ((await filesUnder(root, "**/*.py")).filter((file) => basename(file) === basename(source)).length < 2)
    return named;
  const own: string[] = [];
  for (const test of named) {
    const isNear = pathIn(root, test)
      .split(/[/_]/)
      .includes(basename(dirname(source)));
    if (isNear || (await imports(test, source))) own.push(test);
  }
  return own;
}

/** Whether a test imports a module, by its whole name or by a relative one. */
async function imports(test: string, source: string): Promise<boolean> {
  const parts = pathIn(await importRootOf(source), source)
    .replace(/(?:\/__init__)?\.py$/, "")
    .split("/");
  const name = escapeRegex(parts.at(-1) ?? "");
  const parent = `(?:[\\w.]*\\b${escapeRegex(parts.slice(0, -1).join("."))}|\\.+)`;
  const whole = parts.length > 1 ? `${parent}\\.?${name}` : `(?:[\\w.]*\\.)?${name}`;
  const listing = `from ${parent} import (?:\\([^)]{0,2000}|.{0,500})\\b${name}\\b`;
  const pattern = new RegExp(`^[ \\t]*(?:(?:from|import) ${whole}\\b|${listing})`, "m");
  return pattern.test((await readTextOrNothing(test)) ?? "");
}

/** A report may name a file from its source folder, or where a tool such as tox installed a copy of it. */
export async function sourceOf(project: Project, named: string): Promise<string | undefined> {
  const path = forwardSlashes(named).replace(/^.*\/(?:site|dist)-packages\//, "");
  for (const base of [project.root, join(project.root, "src")])
    if (await exists(join(base, path))) return join(base, path);
  if (!listed.has(project)) listed.set(project, filesUnder(project.root, "**/*.py"));
  const matches = (await listed.get(project))?.filter((file) => forwardSlashes(file).endsWith(`/${path}`));
  return matches?.length === 1 ? matches[0] : undefined;
}
