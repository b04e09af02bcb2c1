import { basename, join } from "node:path";
import { parse } from "jsonc-parser";
import { readTextOrNothing } from "../../../system/files.ts";

/** A task that must run before a member's tests: in the member, in those that it uses, or in named ones. */
export interface Need {
  task: string;
  of: "self" | "dependencies" | string[];
}

type Dependency = string | { target?: string; dependencies?: boolean; projects?: string | string[] };
type Tasks = Record<string, { dependsOn?: Dependency[]; executor?: string } | undefined>;

/** What we read of turbo.json, nx.json, project.json and package.json. */
interface Settings {
  name?: string;
  tasks?: Tasks;
  pipeline?: Tasks;
  targets?: Tasks;
  targetDefaults?: Tasks;
  implicitDependencies?: string[];
  nx?: Settings;
}

const BUILD = /^(?:build|compile|codegen|generate)[\w:-]*$/;
/** In a list, these stand for the list that it would otherwise replace. */
const INHERITS: readonly Dependency[] = ["$TURBO_EXTENDS$", "..."];

/** The first of the named files. Both tools allow comments. */
async function settingsIn(folder: string, ...names: string[]): Promise<Settings> {
  const texts = await Promise.all(names.map((name) => readTextOrNothing(join(folder, name))));
  return { ...parse(texts.find(Boolean) ?? "") };
}

export async function turboNeeds(root: string, top: string): Promise<Need[]> {
  const tasksIn = async (folder: string): Promise<Tasks> => {
    const { tasks, pipeline } = await settingsIn(folder, "turbo.json", "turbo.jsonc");
    return tasks ?? pipeline ?? {};
  };
  if (root === top) return [];
  const [own, shared, { name }] = await Promise.all([tasksIn(root), tasksIn(top), settingsIn(root, "package.json")]);
  return needsOf([own.test, shared[`${name}#test`] ?? shared.test]);
}

export async function nxNeeds(root: string, top: string): Promise<Need[]> {
  const [own, { nx }] = await Promise.all([settingsIn(root, "project.json"), settingsIn(root, "package.json")]);
  const test = own.targets?.test;
  if (root === top && !test) return [];
  const defaults = (await settingsIn(top, "nx.json")).targetDefaults;
  return needsOf([test, nx?.targets?.test, defaults?.[test?.executor ?? "test"] ?? defaults?.test]);
}

/** The name by which Nx knows a folder, and the projects that it uses without importing them. */
export async function nxProject(folder: string): Promise<{ name: string; implicit: string[] }> {
  const [own, manifest] = await Promise.all([settingsIn(folder, "project.json"), settingsIn(folder, "package.json")]);
  const implicit = [own.implicitDependencies, manifest.nx?.implicitDependencies].flat();
  return {
    name: own.name ?? manifest.nx?.name ?? manifest.name ?? basename(folder),
    implicit: implicit.flatMap((name) => (typeof name === "string" && !name.startsWith("!") ? name : [])),
  };
}

/** The nearest declaration comes first, and replaces the others. */
function needsOf(declarations: readonly Tasks[string][]): Need[] {
  const lists = declarations.map((task) => task?.dependsOn).filter((list) => Array.isArray(list));
  const merged = lists.reduceRight(
    (farther, list) => list.flatMap((one) => (INHERITS.includes(one) ? farther : one)),
    [],
  );
  return merged.map(needOf).filter(({ task }) => BUILD.test(task));
}

function needOf(dependency: Dependency): Need {
  if (typeof dependency !== "string") {
    const { target = "", dependencies, projects = "self" } = dependency ?? {};
    if (dependencies) return { task: target, of: "dependencies" };
    return { task: target, of: projects === "self" || projects === "dependencies" ? projects : [projects].flat() };
  }
  if (dependency.startsWith("^")) return { task: dependency.slice(1), of: "dependencies" };
  // Turborepo's `member#task`, or Nx's `member:task`.
  const [, member, task] = BUILD.test(dependency) ? [] : (/^([^#:]+)[#:](.+)/.exec(dependency) ?? []);
  return member && task ? { task, of: [member] } : { task: dependency, of: "self" };
}
