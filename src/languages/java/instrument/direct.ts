import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Plan } from "../../../model/run.ts";
import { isInside } from "../../../system/files.ts";
import { javaCommand, javacOptions } from "../build/java.ts";
import type { Build } from "../build/types.ts";
import { className } from "../naming.ts";
import { packageOf } from "../projects/layout.ts";

export function runsDirectly({ runPath, classPath, testRoots, junit }: Build, testFiles: readonly string[]): boolean {
  const hasLauncher = [...runPath, ...classPath].some((path) => basename(path).startsWith("junit-platform-launcher-"));
  const isOwn = (file: string): boolean => file.endsWith(".java") && testRoots.some((root) => isInside(file, root));
  return testFiles.length > 0 && testFiles.every(isOwn) && (junit !== 5 || hasLauncher);
}

/** Compiles the source and some test files, and runs them with JUnit in the same JVM, with no build tool to start. */
export async function directPlan(
  build: Build,
  own: string,
  source: string,
  testFiles: readonly string[],
  reportDir: string,
): Promise<Plan> {
  const libraries = [...build.runPath, ...build.classPath];
  const classes = join(reportDir, "classes");
  const classPath = [classes, ...libraries];
  const names = await Promise.all(
    testFiles.map(async (file) => [await packageOf(file), className(file)].filter(Boolean).join(".")),
  );
  const lists = {
    "main-options": [...javacOptions(build.options, classPath, classes), source],
    "test-options": [
      ...javacOptions(build.testOptions, classPath, classes),
      ...new Set([...testFiles, ...build.changedHelpers]),
    ],
    "class-path": classPath,
    "test-classes": names,
  };
  await mkdir(classes);
  for (const [name, lines] of Object.entries(lists)) await writeFile(join(reportDir, name), `${lines.join("\n")}\n`);
  return {
    commands: [javaCommand(build, [own], "testloop.launch.Launch", [reportDir, String(build.junit), build.tool])],
    results: [{ path: reportDir, globs: ["TEST-direct.xml"], format: "junit-xml" }],
    notes: [],
  };
}
