import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host } from "../../../model/generator.ts";
import type { Captured, Project } from "../../../model/project.ts";
import { clip } from "../../../model/text.ts";
import { assetPath } from "../../../system/assets.ts";
import { isInside } from "../../../system/files.ts";
import { replaceFolder } from "../../../system/platform.ts";
import { moduleOf, toolOf } from "../projects/builds.ts";
import { packageOf, testFileFor } from "../projects/layout.ts";
import { ALONE } from "../runners/gradle.ts";
import { commandsOf } from "../runners/launcher.ts";
import { ALWAYS, BATCH, mavenArguments } from "../runners/maven.ts";
import { classPathIn, compilerCalls, javaHomeIn, kept, keptOf, type Option, pathsOf } from "./debug-log.ts";
import { quickStart } from "./java.ts";
import type { Layout } from "./types.ts";

/** Surefire fetches what runs JUnit only once it has a class to run. This one runs nothing. */
const EMPTY_TEST = "TestloopEmptyTest";
/** These would object to the empty class. They do see the tests that we write. */
const UNCHECKED = ["rat", "checkstyle", "license", "spotless.check", "spring-javaformat"].map(
  (name) => `-D${name}.skip=true`,
);
/** The copy has no history for plugins to read. */
export const WITHOUT_GIT = ["-Dmaven.gitcommitid.skip=true", "-Dmaven.buildNumber.skip=true"];

/** Has the build tool compile the copy of a source's module, and say how it did. */
export async function askBuild(project: Project, source: string, host: Host): Promise<Layout> {
  return (await toolOf(project.root)) === "maven" ? askMaven(project, source, host) : askGradle(project, source, host);
}

export async function writeEmptyTest(folder: string, itsPackage: string): Promise<string> {
  const file = join(folder, `${EMPTY_TEST}.java`);
  await mkdir(folder, { recursive: true });
  await writeFile(file, `${itsPackage && `package ${itsPackage};\n\n`}class ${EMPTY_TEST} {}\n`);
  return file;
}

/** With these Maven builds some modules, or all, runs the empty tests and says how. */
export function describingArguments(root: string, modules: string[]): string[] {
  const scope = { modules, filters: [{ owner: EMPTY_TEST }], files: [] };
  return [...BATCH, "-X", ...mavenArguments(root, scope), ...ALWAYS, ...WITHOUT_GIT, ...UNCHECKED];
}

async function askMaven(project: Project, source: string, { locate, capture }: Host): Promise<Layout> {
  const root = locate(project.root);
  const module = locate((await moduleOf(source)) ?? project.root);
  const empty = await writeEmptyTest(locate(dirname(await testFileFor(project, source))), await packageOf(source));
  const command = (await commandsOf("maven", root))(describingArguments(root, module === root ? [] : [module]));
  const result = await capture({ ...command, env: { JAVA_TOOL_OPTIONS: quickStart() } });
  await rm(empty);

  const calls = compilerCalls(result.stdout);
  const callOn = (file: string): Option[] | undefined =>
    calls.findLast((call) => pathsOf(call, "-sourcepath").some((folder) => isInside(file, folder)));
  const [main, test] = [callOn(locate(source)), callOn(empty)];
  // A failure after the tests have compiled costs nothing here.
  if (!main || !test || result.timedOut || result.stdout.includes("COMPILATION ERROR"))
    throw failure("Maven", result, source, (text) => replaceFolder(text, root, project.root));
  const used = (call: Option[]): string[] => pathsOf(call, "-classpath", "--module-path");
  const [testClasses = ""] = pathsOf(test, "-d");
  return {
    tool: "maven",
    javaHome: javaHomeIn(result.stdout),
    classPath: [...new Set([...pathsOf(main, "-d"), ...used(test), ...used(main)])].filter(
      (one) => one !== testClasses,
    ),
    runPath: [testClasses, ...classPathIn(result.stdout, "provider").filter((jar) => /[\\/]junit-[^\\/]*$/.test(jar))],
    sourceRoots: pathsOf(main, "-sourcepath"),
    testRoots: pathsOf(test, "-sourcepath"),
    options: kept(main),
    testOptions: kept(test),
  };
}

async function askGradle(project: Project, source: string, { locate, capture }: Host): Promise<Layout> {
  const root = locate(project.root);
  const answer = join(dirname(locate(project.workspaceRoot)), "layout.json");
  const command = (await commandsOf("gradle", root))([
    ...["testloopDescribe", "--console=plain", ...ALONE],
    ...["--init-script", assetPath("languages/java/build/describe.init.gradle")],
    ...[`-Dtestloop.source=${locate(source)}`, `-Dtestloop.answer=${answer}`],
  ]);
  const result = await capture({ ...command, env: { JAVA_TOOL_OPTIONS: quickStart() } });
  if (result.code !== 0) throw failure("Gradle", result, source, (text) => replaceFolder(text, root, project.root));
  const layout = JSON.parse(await readFile(answer, "utf8")) as Layout;
  return { ...layout, tool: "gradle", options: keptOf(layout.options), testOptions: keptOf(layout.testOptions) };
}

export function failure(tool: string, result: Captured, source: string, original: (text: string) => string): UserError {
  if (result.timedOut) {
    return new UserError(
      `The time limit passed while ${tool} was building the project.`,
      "What it fetched is kept, so call again, or raise time_limit_s.",
    );
  }
  const output = `${result.stdout}\n${result.stderr}`;
  if (result.code === 0 || /Task 'testloopDescribe' not found/.test(output)) {
    return new UserError(
      `${tool} does not compile ${source} and its tests with javac.`,
      "Name a file among a module's main sources, in a build that does not skip its tests.",
    );
  }
  const lines = output.split(/\r?\n/).map((line) => line.replace(/^\[ERROR\] */, "! ").trim());
  const places = lines.filter((line) => /^! .*\.java:|\.java:\d+: error/.test(line));
  const wrong = lines.indexOf("* What went wrong:");
  const others = wrong >= 0 ? gistOf(lines.slice(wrong + 1)) : lines.filter((line) => line.startsWith("! "));
  const told = [...new Set([places, others, lines].find((some) => some.length > 0))].filter(Boolean).slice(0, 3);
  return new UserError(
    `${tool} cannot build the module of ${source}: ${clip(original(told.map((line) => line.replace(/^! /, "")).join("; ")), 500)}`,
    "Mend that, and call again.",
  );
}

/** Gradle lists a failure's causes from the outside in, and the last says most. */
function gistOf(lines: readonly string[]): string[] {
  const end = lines.indexOf("* Try:");
  const [what = "", ...causes] = (end < 0 ? lines : lines.slice(0, end)).filter(Boolean);
  const deepest = causes.findLastIndex((line) => line.startsWith("> "));
  return [what, ...causes.slice(Math.max(0, deepest))];
}
