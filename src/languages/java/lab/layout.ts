// Has Maven or Gradle build the workshop's copy, and learns how it compiles and how it runs tests.

import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "../../../model/context.ts";
import type { Captured } from "../../../model/project.ts";
import type { Workshop } from "../../../model/repair.ts";
import { assetPath } from "../../../system/assets.ts";
import { replaceFolder } from "../../../system/platform.ts";
import { describingArguments, failure, writeEmptyTest } from "../build/ask.ts";
import { classPathIn, compilerCalls, javaHomeIn, kept, keptOf, pathsOf } from "../build/debug-log.ts";
import { moduleOf, type Tool, toolOf } from "../projects/builds.ts";
import { packageOf } from "../projects/layout.ts";
import { ALONE } from "../runners/gradle.ts";
import { commandsOf } from "../runners/launcher.ts";
import { UNFETCHED } from "../staging.ts";

/** Sources that are compiled together. All paths are the copy's. */
export interface Unit {
  roots: string[];
  output: string;
  classPath: string[];
  options: string[];
}

/** Tests that share a JVM. */
export interface Suite {
  roots: string[];
  folder: string;
  classPath: string[];
  usesPlatform: boolean;
  jvmArgs: string[];
  env: Record<string, string>;
}

export interface Layout {
  tool: Tool;
  javaHome: string;
  units: Unit[];
  suites: Suite[];
}

type Build = (args: readonly string[]) => Promise<Captured>;

export async function layoutOf(workshop: Workshop, testFiles: readonly string[], context: Context): Promise<Layout> {
  const { root } = workshop.project;
  const tool = await toolOf(root);
  const commandOf = await commandsOf(tool, root);
  const build: Build = async (args) => {
    let result = await workshop.capture(commandOf([...args, "--offline"]), context);
    if (result.code !== 0 && UNFETCHED.test(result.stdout + result.stderr))
      result = await workshop.ask(commandOf(args), context);
    if (result.code === 0) return result;
    const original = (text: string): string => replaceFolder(text, root, workshop.original.root);
    throw failure(tool === "maven" ? "Maven" : "Gradle", result, original(testFiles[0] ?? root), original);
  };
  return tool === "maven" ? askMaven(root, testFiles, build) : askGradle(workshop.scratch, testFiles, build);
}

async function askMaven(root: string, testFiles: readonly string[], build: Build): Promise<Layout> {
  const samples = new Map<string, string>();
  for (const file of testFiles) {
    const module = (await moduleOf(file)) ?? root;
    if (!samples.get(module)?.endsWith(".java")) samples.set(module, file);
  }
  for (const file of samples.values()) await writeEmptyTest(dirname(file), await packageOf(file));
  const modules = samples.has(root) ? [] : [...samples.keys()];
  const { stdout } = await build([...describingArguments(root, modules), "-Djacoco.skip=true"]);
  const layout: Layout = { tool: "maven", javaHome: javaHomeIn(stdout), units: [], suites: [] };
  for (const step of stdout.split(/^\[INFO\] --- /m)) {
    for (const call of compilerCalls(step)) {
      const [output = ""] = pathsOf(call, "-d");
      const lombok = pathsOf(call, "-processorpath", "--processor-path").filter(isLombok);
      const classPath = [output, ...pathsOf(call, "-classpath", "--module-path"), ...lombok];
      layout.units.push({ roots: pathsOf(call, "-sourcepath"), output, classPath, options: kept(call) });
    }
    const suite = suiteIn(step, layout.units);
    if (suite) layout.suites.push(suite);
  }
  return layout;
}

export function isLombok(path: string): boolean {
  return /[\\/]lombok-\d[^\\/]*\.jar$/.test(path);
}

/** From the part of the log in which Surefire runs. */
function suiteIn(step: string, units: readonly Unit[]): Suite | undefined {
  const classPath = classPathIn(step, "test");
  const provider = classPathIn(step, "provider");
  const roots = units.filter(({ output }) => output === classPath[0]).flatMap((unit) => unit.roots);
  const setting = (name: string): string =>
    new RegExp(`^\\[DEBUG\\] +\\([sf]\\) ${name} = (.*)`, "m").exec(step)?.[1]?.trim() ?? "";
  if (roots.length === 0) return undefined;
  const pairs = (kind: string): [string, string][] =>
    [...step.matchAll(new RegExp(`^\\[DEBUG\\] Setting ${kind} \\[(.*?)\\]=\\[(.*)\\]\\r?$`, "gm"))].map(
      ([, name = "", value = ""]) => [name, value],
    );
  const words = setting("argLine").match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return {
    roots,
    folder: setting("workingDirectory") || setting("basedir"),
    classPath: [...classPath, ...provider.filter((jar) => !/[\\/]surefire[\\/]/.test(jar))],
    usesPlatform: provider.some((jar) => jar.includes("surefire-junit-platform")),
    jvmArgs: [
      ...words.filter((word) => !/[@$]\{/.test(word)).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
      ...pairs("system property").map(([name, value]) => `-D${name}=${value}`),
    ],
    env: Object.fromEntries(pairs("environment variable")),
  };
}

async function askGradle(scratch: string, testFiles: readonly string[], build: Build): Promise<Layout> {
  const [settings, answer] = [join(scratch, "gradle.json"), join(scratch, "layout.json")];
  await writeFile(settings, JSON.stringify({ testFiles, answer }));
  await writeFile(answer, "[]");
  const script = ["--init-script", assetPath("languages/java/lab/describe.init.gradle")];
  await build(["testloopDescribe", "--console=plain", ...ALONE, ...script, `-Dtestloop.settings=${settings}`]);
  const parts = JSON.parse(await readFile(answer, "utf8")) as { javaHome: string; unit: Unit; suite?: Suite }[];
  return {
    tool: "gradle",
    javaHome: parts.at(-1)?.javaHome ?? "",
    units: parts.map(({ unit }) => ({ ...unit, options: keptOf(unit.options) })),
    suites: parts.flatMap(({ suite }) => suite ?? []),
  };
}
