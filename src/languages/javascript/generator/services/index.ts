import type { Target } from "../../../../model/generator.ts";
import type { Project } from "../../../../model/project.ts";
import type { Route, Stubbing } from "../../probe/manifest.ts";
import { findInstalled } from "../../projects/manifest.ts";
import type { Callable } from "../functions.ts";
import type { Analysis } from "../program.ts";
import type { Describer } from "../targets.ts";
import { isHandler } from "./request-shapes.ts";
import { describeRoutes } from "./routes.ts";
import { Collaborators } from "./stubs.ts";
import { findMockHelpers } from "./support.ts";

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
  if (project.framework === "jest") await findMockHelpers(project, analysis, stubbing);
  return { stubbing, routes, hasSupertest: await has("supertest") };
}
