import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Plan, PlanOptions } from "../../../model/run.ts";
import { assetPath } from "../../../system/assets.ts";
import { pathIn } from "../projects/builds.ts";
import { commandsOf } from "./launcher.ts";
import type { Filter, Scope } from "./selection.ts";

/** Set as properties, which a version that lacks the feature ignores. */
export const ALONE = [
  "--no-daemon",
  "-Dorg.gradle.configuration-cache=false",
  "-Dorg.gradle.configureondemand=false",
  "-Dorg.gradle.unsafe.isolated-projects=false",
  "-Pkotlin.compiler.execution.strategy=in-process",
];

/** Without our init script, a filter fails each module in which it matches nothing. */
export function gradleArguments(root: string, scope: Scope): string[] {
  // A module need not have a build file of its own.
  const homes = scope.files.flatMap((file) => /^(.+?)\/src\/(?:test|\w+Test)\//.exec(pathIn(root, file))?.[1] ?? []);
  const isKnown = homes.length > 0 && homes.length === scope.files.length && scope.modules.length === 0;
  const modules = isKnown ? [...new Set(homes)].map((home) => join(root, home)) : scope.modules;
  const patterns = modules.length > 1 ? [] : scope.filters.flatMap(patternsOf);
  return [...tasksOf(root, { ...scope, modules }), ...patterns.flatMap((pattern) => ["--tests", pattern])];
}

/** A source set's tests are run by the task of its name. */
function tasksOf(root: string, { modules, files }: Scope): string[] {
  const sets = files.map((file) => /(?:^|\/)src\/(\w+Test)\//.exec(pathIn(root, file))?.[1] ?? "test");
  const [module, another] = modules;
  return [...(module && !another ? ["-p", pathIn(root, module)] : []), ...new Set(sets.length > 0 ? sets : ["test"])];
}

function patternsOf({ owner, method }: Filter): string[] {
  const ending = method ? `.${method}` : "";
  return owner ? [owner + ending, `${owner}$*${ending}`] : [`*${ending}`];
}

export async function gradlePlan(root: string, scope: Scope, options: PlanOptions): Promise<Plan> {
  const { reportDir, coverage, verbose } = options;
  const gradle = await commandsOf("gradle", root);
  const settings = join(reportDir, "gradle.json");
  const { modules } = scope;
  await writeFile(
    settings,
    JSON.stringify({ reportDir, coverage, verbose, modules, patterns: scope.filters.flatMap(patternsOf) }),
  );
  const script = [
    "--init-script",
    assetPath("languages/java/runners/testloop.init.gradle"),
    `-Dtestloop.settings=${settings}`,
  ];
  const tasks = [...tasksOf(root, scope), ...(coverage ? ["testloopCoverage"] : [])];
  return {
    commands: [gradle([...tasks, "--continue", "--console=plain", ...ALONE, ...script])],
    results: [{ path: reportDir, globs: ["results/**/*.xml"], format: "junit-xml" }],
    noTests: /BUILD SUCCESSFUL/,
    coverageReport: coverage ? { path: reportDir, globs: ["coverage/*.xml"] } : undefined,
    notes: [],
  };
}
