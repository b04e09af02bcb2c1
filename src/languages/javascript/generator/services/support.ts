import { relative } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../../model/project.ts";
import { forwardSlashes } from "../../../../model/text.ts";
import { readSetupOrNothing } from "../../../../system/files.ts";
import type { Stubbing } from "../../probe/manifest.ts";
import { type Analysis, parse } from "../program.ts";
import { ownModule } from "./bindings.ts";

const SUPPORT = [
  "**/{test,tests,__tests__,spec}/**/*{helper,factor,fixture,mock,setup}*.{js,cjs,mjs,ts,tsx}",
  "**/{test,tests,__tests__,spec}/{helpers,factories,fixtures,support,utils}/*.{js,cjs,mjs,ts,tsx}",
];
const MOST_FIXTURES = 12;

/** The files that the project's tests share, each with what it exports. */
export async function fixturesOf({ root }: Project, setupFiles: readonly string[]): Promise<string[]> {
  const files = [...new Set([...setupFiles, ...(await supportFiles(root))])].slice(0, MOST_FIXTURES);
  return Promise.all(
    files.map(async (path) => {
      const text = (await readSetupOrNothing(path)) ?? "";
      const names = [...text.matchAll(/^export (?:default |async |const |function |class )+(\w+)/gm)].map(
        ([, name]) => name,
      );
      const what = setupFiles.includes(path) ? "runs before every test" : names.join(", ");
      return forwardSlashes(relative(root, path)) + (what && `: ${what}`);
    }),
  );
}

/** Notes the modules for which the project has a helper of its own, one that mocks nothing else. */
export async function findMockHelpers({ root }: Project, analysis: Analysis, plan: Stubbing): Promise<void> {
  if (!plan.modules.some(({ file }) => file)) return;
  for (const path of (await supportFiles(root)).slice(0, MOST_FIXTURES)) {
    const text = (await readSetupOrNothing(path)) ?? "";
    const [only, ...others] = text.matchAll(/^jest\.mock\(["']([^"']+)/gm);
    const mocked = only?.[1] && others.length === 0 && ownModule(analysis, only[1], parse(path, text))?.fileName;
    for (const [index, module] of plan.modules.entries()) {
      const stubs = plan.stubs.filter((stub) => stub.module === index);
      const areServed = stubs.every(({ path: [name, member] }) => member && text.includes(`${name}: mockDeep`));
      if (mocked && module.file === mocked && !module.keepsRest && areServed) module.mockedBy ??= path;
    }
  }
}

async function supportFiles(root: string): Promise<string[]> {
  const ignore = ["**/node_modules/**", "**/*.{test,spec}.*"];
  return (await glob(SUPPORT, { cwd: root, absolute: true, deep: 4, ignore })).sort();
}
