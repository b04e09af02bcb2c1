import { homedir } from "node:os";
import { join } from "node:path";
import { escapePath } from "tinyglobby";
import type { Command } from "../../../model/project.ts";
import type { Plan, PlanOptions } from "../../../model/run.ts";
import { exists } from "../../../system/files.ts";
import { captureCommand } from "../../../system/process.ts";
import { modulesOf, pathIn } from "../projects/builds.ts";
import { commandsOf } from "./launcher.ts";
import type { Filter, Scope } from "./selection.ts";

const JACOCO = "0.8.14";
const AGENT = `org.jacoco.agent-${JACOCO}-runtime.jar`;
const FETCH_LIMIT_MS = 90_000;
/** The second hides downloads, also in versions that have no --no-transfer-progress. */
export const BATCH = [
  "-B",
  "-Dorg.slf4j.simpleLogger.log.org.apache.maven.cli.transfer.Slf4jMavenTransferListener=warn",
];
export const ALWAYS = [
  "-DtrimStackTrace=false",
  "-DfailIfNoTests=false",
  "-Dmaven.build.cache.enabled=false",
  "-Ddevelocity.cache.local.enabled=false",
  "-Ddevelocity.cache.remote.enabled=false",
];

export function mavenArguments(root: string, { modules, filters, entries }: Scope): string[] {
  const tests = filters.length > 0 ? [`-Dtest=${(entries ?? filters.flatMap(patternsOf)).join(",")}`] : [];
  return [
    "test",
    ...(modules.length > 0 ? [...listed(root, modules), "-am"] : []),
    ...tests,
    ...(tests.length > 0 ? ["-Dsurefire.failIfNoSpecifiedTests=false"] : []),
  ];
}

function listed(root: string, modules: readonly string[]): string[] {
  return modules.length > 0 ? ["-pl", modules.map((module) => pathIn(root, module)).join(",")] : [];
}

function patternsOf({ owner, method }: Filter): string[] {
  // JUnit 4 adds a parameter set's number to the method's name.
  const methods = method ? `#${method}+${method}[*]` : "";
  const path = owner?.replaceAll(".", "/");
  return path ? [path + methods, `${path}$*${methods}`] : [`*${methods}`];
}

export async function mavenPlan(root: string, scope: Scope, options: PlanOptions): Promise<Plan> {
  const maven = await commandsOf("maven", root);
  const modules = await withChildren(scope.modules);
  const data = join(options.reportDir, "jacoco.exec");
  const agent = options.coverage ? await agentJar(maven, options.reportDir) : undefined;
  // Surefire appends its debug line to argLine, so the agent gets in whatever the pom sets. A second agent would clash.
  // Maven 3.3 drops a quote that ends an argument.
  const measuring = agent
    ? [`-Dmaven.surefire.debug="-javaagent:${agent}=destfile=${data}",append=true`, "-Djacoco.skip=true"]
    : [];
  // A failing test would otherwise stop every module that depends on its own.
  const onward = (await modulesOf(root)).length > 0 ? ["--fail-at-end", "-Dmaven.test.failure.ignore=true"] : [];
  const within = (pattern: string): string[] =>
    modules.length > 0 ? modules.map((module) => `${escapePath(pathIn(root, module))}/${pattern}`) : [`**/${pattern}`];
  const reports = [...within("{target,surefire-reports}/**/TEST-*.xml"), "!**/{classes,test-classes,src/test}/**"];
  const report = [
    `org.jacoco:jacoco-maven-plugin:${JACOCO}:report`,
    `-Djacoco.dataFile=${data}`,
    "-Djacoco.skip=false",
  ];
  return {
    commands: [maven([...BATCH, ...mavenArguments(root, { ...scope, modules }), ...ALWAYS, ...onward, ...measuring])],
    results: [{ path: root, globs: reports, format: "junit-xml" }],
    noTests: /BUILD SUCCESS/,
    coverageCommand: agent ? maven([...BATCH, "-q", ...report, ...listed(root, modules)]) : undefined,
    coverageReport: agent && { path: root, globs: within("target/**/jacoco.xml") },
    notes:
      options.coverage && !agent
        ? [`For coverage, Maven must be able to fetch JaCoCo ${JACOCO}, and it could not.`]
        : [],
  };
}

/** Naming a module that only lists others does not select them. */
async function withChildren(modules: readonly string[]): Promise<string[]> {
  const all = new Set(modules);
  for (const module of all) for (const child of await modulesOf(module)) all.add(child);
  return [...all];
}

/** JaCoCo's agent, fetched by Maven on first use. That is a step of its own, so that the tests run without it too. */
async function agentJar(maven: (args: string[]) => Command, folder: string): Promise<string | undefined> {
  const cached = join(homedir(), ".m2/repository/org/jacoco/org.jacoco.agent", JACOCO, AGENT);
  if (await exists(cached)) return cached;
  const artifact = `-Dartifact=org.jacoco:org.jacoco.agent:${JACOCO}:jar:runtime`;
  const copy = [
    "-N",
    "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy",
    artifact,
    `-DoutputDirectory=${folder}`,
  ];
  await captureCommand(maven([...BATCH, ...copy]), {
    signal: new AbortController().signal,
    deadline: Date.now() + FETCH_LIMIT_MS,
  });
  return (await exists(join(folder, AGENT))) ? join(folder, AGENT) : undefined;
}
