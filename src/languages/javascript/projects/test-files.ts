import { dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { forwardSlashes } from "../../../model/text.ts";
import { readTextOrNothing } from "../../../system/files.ts";
import { isTestFile } from "../naming.ts";

export const NOT_SOURCE = ["**/node_modules/**", "**/{dist,build,coverage,vendor,target}/**"];
export const NOT_TESTS = "**/{fixture,fixtures,__fixtures__,__mocks__,testdata,helpers,support}/**";
const TEST_CALL = /^[ \t]*(?:await )?(?:describe|it|test|suite)(?:\.\w+)*\(/m;

export function pathIn(root: string, path: string): string {
  return forwardSlashes(relative(root, path));
}

export async function scriptFiles(folder: string): Promise<string[]> {
  const ignore = [...NOT_SOURCE, NOT_TESTS, "**/*.d.{ts,mts,cts}"];
  const found = await glob("**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", { cwd: folder, ignore, followSymbolicLinks: false });
  return found.sort().map((path) => join(folder, path));
}

/** The files under `folder` whose path in the project marks them as tests. */
export async function testFiles(root: string, folder = root): Promise<string[]> {
  return (await scriptFiles(folder)).filter((path) => isTestFile(pathIn(root, path)));
}

export async function importsOf(file: string): Promise<string[]> {
  const text = (await readTextOrNothing(file)) ?? "";
  return [...text.matchAll(/\b(?:from|import|require)\s?\(?\s?["']([^"'\n]{1,300})["']/g)].map(([, name = ""]) => name);
}

/** Whether `test` imports `source` by a relative path, with any extension or none. */
export async function importsFile(test: string, source: string): Promise<boolean> {
  const stem = (path: string): string => path.replace(/\.[cm]?[jt]sx?$/, "").replace(/[\\/]index$/, "");
  const names = (await importsOf(test)).filter((name) => name.startsWith("."));
  return names.some((name) => stem(resolve(dirname(test), name)) === stem(source));
}

export async function declaresTests(file: string): Promise<boolean> {
  return TEST_CALL.test((await readTextOrNothing(file)) ?? "");
}
