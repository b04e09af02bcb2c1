import { relative } from "node:path";
import { glob } from "tinyglobby";
import type { Target } from "../../../../model/generator.ts";
import type { Project } from "../../../../model/project.ts";
import { forwardSlashes } from "../../../../model/text.ts";
import { readSetupOrNothing } from "../../../../system/files.ts";
import type { Route, Stubbing } from "../../probe/manifest.ts";
import { findInstalled } from "../../projects/manifest.ts";
import type { Callable } from "../functions.ts";
import type { Analysis } from "../program.ts";
import type { Describer } from "../targets.ts";
import { isHandler } from "./request-shapes.ts";
import { describeRoutes } from "./routes.ts";
import { Collaborators } from "./stubs.ts";

/** What a file needs beyond plain values. All of it is empty for a library's. */
export interface Service {
  stubbing: Stubbing;
  routes: Route[];
  hasSupertest: boolean;
}

/** Changes the targets, which are those of the callables, to take requests and stubs. */
export async function describeService(
  project: Project,
  analysis: Analysis,
  describer: Describer,
  callables: readonly Callable[],
  targets: readonly Target[],
): Promise<Service> {
  const collaborators = new Collaborators(analysis, describer, project.framework);
  const has = async (name: string): Promise<boolean> =>
    callables.some(isHandler) && (await findInstalled(name, project.root)) !== undefined;
  const routes = (await has("express"))
    ? describeRoutes(analysis, callables, targets, describer.usage, (node) => collaborators.replaces(node))
    : [];
  collaborators.supply(callables, targets);
  const { plan: stubbing } = collaborators;
  stubbing.holdsClock =
    stubbing.stubs.length + routes.length > 0 && /\bDate\.now\(|\bnew Date\(\)/.test(analysis.file.text);
  return { stubbing, routes, hasSupertest: await has("supertest") };
}

const SUPPORT = [
  "**/{test,tests,__tests__,spec}/**/*{helper,factor,fixture,mock,setup}*.{js,cjs,mjs,ts,tsx}",
  "**/{test,tests,__tests__,spec}/{helpers,factories,fixtures,support,utils}/*.{js,cjs,mjs,ts,tsx}",
];
const MOST_FIXTURES = 12;

/** The files that the project's tests share, each with what it exports. */
export async function fixturesOf({ root }: Project, setupFiles: readonly string[]): Promise<string[]> {
  const found = await glob(SUPPORT, {
    cwd: root,
    absolute: true,
    deep: 4,
    ignore: ["**/node_modules/**", "**/*.{test,spec}.*"],
  });
  const files = [...new Set([...setupFiles, ...found.sort()])].slice(0, MOST_FIXTURES);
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
