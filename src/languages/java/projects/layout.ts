import { basename, dirname, isAbsolute, join } from "node:path";
import { groupBy } from "../../../model/lists.ts";
import type { Project } from "../../../model/project.ts";
import { escapeRegex, forwardSlashes } from "../../../model/text.ts";
import { isInside, readTextOrNothing } from "../../../system/files.ts";
import { className, isIntegrationTest, isNamedAsTest, isTestFile, isTestOf } from "../naming.ts";
import { moduleOf, pathIn, sourcesUnder } from "./builds.ts";

const TEST_METHOD =
  /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|RunWith|Suite)\b|extends TestCase\b/;
const listed = new WeakMap<Project, Promise<Map<string, string[]>>>();

/** The project's sources by file name. */
function sourcesOf(project: Project): Promise<Map<string, string[]>> {
  const list = async (): Promise<Map<string, string[]>> => {
    return groupBy(await sourcesUnder(project.root), (file) => basename(file));
  };
  if (!listed.has(project)) listed.set(project, list());
  return listed.get(project) as Promise<Map<string, string[]>>;
}

/** The files under a folder that are named as tests. */
export async function testFiles(project: Project, folder = project.root): Promise<string[]> {
  const files = [...(await sourcesOf(project)).values()].flat();
  return files.filter(
    (file) => isNamedAsTest(file) && isInside(file, folder) && isTestFile(pathIn(project.root, file)),
  );
}

export async function textOf(file: string): Promise<string> {
  return (await readTextOrNothing(file)) ?? "";
}

/** By its declaration, or for a file yet to be written by its path. */
export async function packageOf(file: string): Promise<string> {
  const declared = /^[ \t]*package +([\p{L}\d_.]+)/mu.exec(await textOf(file))?.[1];
  return declared ?? /\/src\/\w+\/java\/(.+)\//.exec(forwardSlashes(file))?.[1]?.replaceAll("/", ".") ?? "";
}

export async function testsOf(project: Project, file: string): Promise<string[]> {
  const { root } = project;
  const text = await textOf(file);
  const isAbstract = new RegExp(`\\babstract class ${escapeRegex(className(file))}\\b`).test(text);
  if (isTestFile(pathIn(root, file)) && (isNamedAsTest(file) || TEST_METHOD.test(text)) && !isAbstract) return [file];
  const own = await packageOf(file);
  const mention = new RegExp(`\\b${escapeRegex(className(file))}\\b`);
  const sight = new RegExp(
    `^(?:package ${escapeRegex(own)}\\s*(?:;|$)|import (?:static )?${escapeRegex(own)}\\.(?:\\*|${mention.source}))`,
    "m",
  );
  const found: string[] = [];
  for (const test of await testFiles(project)) {
    const body = test === file || isIntegrationTest(pathIn(root, test)) ? undefined : await textOf(test);
    if (body === undefined) continue;
    if (isTestOf(pathIn(root, test), pathIn(root, file)) || (mention.test(body) && (!own || sight.test(body))))
      found.push(test);
  }
  return found;
}

export async function testFileFor(project: Project, source: string): Promise<string> {
  const { root } = project;
  const beside = /^(.*)[\\/]src[\\/]main[\\/]/.exec(source)?.[1];
  const module = beside ?? (await moduleOf(source)) ?? root;
  const tests = (await testFiles(project, module)).filter(
    (test) => test.endsWith(".java") && !isIntegrationTest(pathIn(root, test)),
  );
  const named = tests.filter((test) => isTestOf(pathIn(root, test), pathIn(root, source)));
  // `TestCart` is as often a maker of carts.
  for (const test of named.sort((a, b) => a.length - b.length))
    if (className(test).startsWith(className(source)) || TEST_METHOD.test(await textOf(test))) return test;
  const suffix = tests.filter((test) => test.endsWith("Tests.java")).length > tests.length / 2 ? "Tests" : "Test";
  const folder = tests[0] && !beside ? await sourceRootOf(tests[0]) : join(module, "src", "test", "java");
  return join(folder, ...(await packageOf(source)).split("."), `${className(source)}${suffix}.java`);
}

/** The folder that a file's package starts from. */
export async function sourceRootOf(file: string): Promise<string> {
  const depth = (await packageOf(file)).split(".").filter(Boolean).length;
  return join(dirname(file), "../".repeat(depth), ".");
}

/** A stack frame and JaCoCo name a file from its package's folder, and Gradle's log by its name alone. */
export async function sourceOf(project: Project, named: string): Promise<string | undefined> {
  const plain = isAbsolute(named) && isInside(named, project.root) ? pathIn(project.root, named) : named;
  const path = `/${forwardSlashes(plain).replace(/^.*\/(?=src\/(?:main|test)\/)/, "")}`;
  const namesakes = (await sourcesOf(project)).get(basename(path)) ?? [];
  const byPath = namesakes.filter((file) => forwardSlashes(file).endsWith(path));
  if (byPath.length === 1) return byPath[0];
  // A file need not lie in its package's folder, and a namesake may lie in a deeper one.
  const packages = await Promise.all(namesakes.map(packageOf));
  const fitting = namesakes.filter((_, at) => packages[at] === dirname(path).slice(1).replaceAll("/", "."));
  return fitting.length === 1 ? fitting[0] : undefined;
}
