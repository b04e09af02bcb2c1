import { readdir } from "node:fs/promises";
import { basename, dirname, extname, join, posix } from "node:path";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, readTextOrNothing } from "../../../system/files.ts";
import { isTestFile, isTestOf } from "../naming.ts";
import { importedFramework, otherRunner } from "./detect.ts";
import { readManifest } from "./manifest.ts";
import { testSteps } from "./script.ts";
import { declaresTests, importsFile, importsOf, pathIn, testFiles } from "./test-files.ts";

/** Where a project puts a source file's test. */
interface Layout {
  /** `beside` the source, in a `__tests__` folder `near` it, or in a tree of their own under `folder`. */
  place: "beside" | "near" | "tree";
  folder: string;
  /** Whether the tree repeats the source's folders. */
  mirrored: boolean;
  /** What follows the source's name, such as `.test`. */
  mark: string;
  extension?: string;
}

const MARK = /[._-](?:test|spec)(?=\.[^.]+$)/;
const TREE = /^(?:tests?|specs?|__tests__)(?:\/unit)?(?=\/)/;
const HELPER_NAME = /^_|setup|helper|hooks|bootstrap/i;
const TYPED = /\.[cm]?tsx?$/;

export async function testsOf(project: Project, file: string): Promise<string[]> {
  if (isTestFile(pathIn(project.root, file)) || (await declaresTests(file))) return [file];
  const found = new Set(await namedAfter(project, file));
  for (const test of await testFiles(project.root)) if (await importsFile(test, file)) found.add(test);
  return [...found];
}

export async function testFileFor(project: Project, source: string): Promise<string> {
  const foreign = project.framework === "node-test" && (await otherRunner(project.root));
  const usable = async (test: string): Promise<boolean> =>
    ((await importedFramework(test)) ?? (foreign || project.framework)) === project.framework;
  for (const test of await namedAfter(project, source)) if (await usable(test)) return test;
  const layout = await layoutOf(project);
  const path = place(project, source, layout);
  if (!(await exists(path))) return path;
  // The name is taken by another source's test, or by another runner's.
  const prefix = foreign ? "node" : basename(dirname(source));
  const marked = place(project, source, { ...layout, mark: layout.mark || ".test" });
  return join(dirname(marked), `${prefix}-${basename(marked)}`);
}

/** The tests that carry the source's name, best first. One that imports a namesake is that file's test. */
async function namedAfter(project: Project, source: string): Promise<string[]> {
  const own = pathIn(project.root, source);
  const ranked: [string, number][] = [];
  for (const test of await testFiles(project.root)) {
    const path = pathIn(project.root, test);
    if (!isTestOf(path, own) || (await isHelper(test))) continue;
    const imports = await importsFile(test, source);
    const stem = (name: string): string => posix.basename(name).replace(/\.[cm]?[jt]sx?$/, "");
    const namesake = (await importsOf(test)).some((name) => name.startsWith(".") && stem(name) === stem(own));
    const shared = path.split("/").filter((part) => own.split("/").includes(part)).length;
    if (imports || !namesake) ranked.push([test, (imports ? 100 : 0) + shared]);
  }
  return ranked.sort(([, a], [, b]) => b - a).map(([test]) => test);
}

/** A file such as `test-utils.ts` or `test/setup.js`, which has only a test's place or the start of its name. */
async function isHelper(file: string): Promise<boolean> {
  if (MARK.test(file) || (await declaresTests(file))) return false;
  const text = (await readTextOrNothing(file)) ?? "";
  return HELPER_NAME.test(basename(file)) || /^(?:export |module\.exports\b|exports\.)/m.test(text);
}

function place({ root }: Project, source: string, layout: Layout): string {
  const own = extname(source);
  const { extension: usual = own } = layout;
  // A JavaScript test can load TypeScript only where the project's tests already do. JSX needs its own extension.
  const extension = own.endsWith("x") && !usual.endsWith("x") ? (TYPED.test(usual) ? ".tsx" : usual) : usual;
  const name = `${basename(source, own)}${layout.mark}${extension}`;
  if (layout.place === "beside") return join(dirname(source), name);
  if (layout.place === "near") return join(dirname(source), "__tests__", name);
  const inner = isInside(source, root)
    ? posix.dirname(pathIn(root, source)).replace(/^(?:src|lib|source)(?:\/|$)/, "")
    : "";
  return join(root, layout.folder, layout.mirrored ? inner : "", name);
}

async function layoutOf(project: Project): Promise<Layout> {
  const all = (await testFiles(project.root)).map((test) => pathIn(project.root, test));
  const marked = all.filter((test) => MARK.test(test));
  const tests = marked.length > 0 ? marked : await unmarkedTests(project, all);
  const fallback = await defaultLayout(project);
  if (tests.length === 0) return fallback;
  const layouts = tests.map(layoutOfPath);
  const usual = <K extends keyof Layout>(key: K, among = layouts): Layout[K] => commonest(among.map((one) => one[key]));
  const alike = layouts.filter((one) => one.place === usual("place"));
  return {
    place: usual("place"),
    folder: usual("folder", alike),
    mirrored: fallback.mirrored && (alike.some((one) => one.mirrored) || project.framework !== "mocha"),
    mark: usual("mark", alike),
    extension: usual("extension", alike)?.replace(/x$/, ""),
  };
}

/** Vitest runs no file without a mark. Under Jest, one that declares no test is set-up or a helper. */
async function unmarkedTests({ root, framework }: Project, paths: string[]): Promise<string[]> {
  if (framework === "vitest") return [];
  const isTest = async (file: string): Promise<boolean> =>
    framework === "jest" ? declaresTests(file) : !(await isHelper(file));
  const kept = await Promise.all(paths.map((path) => isTest(join(root, path))));
  return paths.filter((_, index) => kept[index]);
}

/** What one test's path, or a glob for tests, shows. */
function layoutOfPath(path: string): Layout {
  const folder = TREE.exec(path)?.[0];
  return {
    place: folder ? "tree" : path.includes("/__tests__/") ? "near" : MARK.test(path) ? "beside" : "tree",
    folder: folder ?? "test",
    mirrored: path.slice((folder?.length ?? 0) + 1).includes("/"),
    mark: MARK.exec(path)?.[0] ?? "",
    extension: /\.[cm]?[jt]sx?$/.exec(path)?.[0],
  };
}

/** For a project with no tests yet: where its script or settings look for them, else where its runner does. */
async function defaultLayout({ root, framework }: Project): Promise<Layout> {
  const beside: Layout = { place: "beside", folder: "test", mirrored: true, mark: ".test" };
  if (framework === "jest" || framework === "vitest") return beside;
  const steps = (await testSteps(root)).filter((step) => step.framework === framework);
  const words = steps.flatMap((step) => step.args.map(({ text }) => text));
  if (framework === "mocha") words.push(...(await mochaSettingWords(root)));
  const glob = words.find((word) => /\*[^/]*\.[^/]+$/.test(word))?.replace(/^\.\//, "");
  if (glob) return { ...layoutOfPath(glob), mark: MARK.exec(glob)?.[0] ?? ".test" };
  const folder = words.map((word) => TREE.exec(`${word.replace(/^\.\//, "")}/`)?.[0]).find(Boolean) ?? "test";
  const mirrored = framework !== "mocha" || words.some((word) => /^(?:--)?recursive$/.test(word));
  return { place: "tree", folder, mirrored, mark: ".test" };
}

/** Mocha's settings come as JSON, YAML or code. Their words are enough to find a glob in. */
async function mochaSettingWords(root: string): Promise<string[]> {
  const name = (await readdir(root)).find((entry) => entry.startsWith(".mocharc."));
  const text = name ? await readTextOrNothing(join(root, name)) : JSON.stringify((await readManifest(root))?.mocha);
  return text?.replace(/watch-?(?:files|ignore).*|ignore.*/gi, "").match(/[^\s"'`:,[\]]+/g) ?? [];
}

function commonest<T>(values: T[]): T {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
}
