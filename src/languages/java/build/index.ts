import { mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Stage } from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, readSetupOrNothing } from "../../../system/files.ts";
import { className, isNamedAsTest } from "../naming.ts";
import { moduleOf, sourcesUnder } from "../projects/builds.ts";
import { textOf } from "../projects/layout.ts";
import { compile, javacOptions } from "./java.ts";
import { Shelf } from "./snapshot.ts";
import type { Build, Layout } from "./types.ts";

export { compileOwn, javaCommand, javacCommand } from "./java.ts";
export { needs } from "./needs.ts";
export type { Build } from "./types.ts";

const OLDEST_JDK = 11;
const JUPITER = {
  maven: "org.junit.jupiter:junit-jupiter, in the test scope",
  gradle: "org.junit.jupiter:junit-jupiter as testImplementation, with useJUnitPlatform()",
};

/** The module that `needs` has built, brought up to date with the sources. */
export async function openBuild(project: Project, source: string, stage: Stage): Promise<Build> {
  const snapshot = await (await Shelf.of(project, source)).read();
  if (!snapshot) throw new UserError(`The build files of ${project.root} changed during the call.`, "Call again.");
  const { layout, changed } = snapshot;
  const module = (await moduleOf(source)) ?? project.root;
  const jdk = await jdkOf(layout.javaHome, "Generating tests", stage);
  const changedIn = async (roots: readonly string[]): Promise<string[]> => {
    const inside = changed.filter((file) => file.endsWith(".java") && roots.some((root) => isInside(file, root)));
    const present = await Promise.all(inside.map((file) => exists(stage.locate(file))));
    return inside.filter((_, at) => present[at]).map(stage.locate);
  };
  const build: Build = {
    ...layout,
    ...junitOf(layout, module),
    java: join(layout.javaHome, "bin", "java"),
    jdk,
    module: stage.locate(module),
    level: levelOf(layout.testOptions) ?? jdk,
    sourceRoots: layout.sourceRoots.map(stage.locate),
    testRoots: layout.testRoots.map(stage.locate),
    changedHelpers: (await changedIn(layout.testRoots)).filter((file) => !isNamedAsTest(file)),
  };
  return renewed(build, await changedIn(layout.sourceRoots), stage);
}

/** Some packages of the JDK lack the file that gives its version. */
export async function jdkOf(home: string, purpose: string, { capture }: Pick<Stage, "capture">): Promise<number> {
  const said =
    (await readSetupOrNothing(join(home, "release"))) ??
    (await capture({ program: join(home, "bin", "java"), args: ["-version"], cwd: home })).stderr;
  const jdk = Number(/(?:^JAVA_VERSION=| version )"(?:1\.)?(\d+)/m.exec(said)?.[1] ?? 0);
  if (jdk >= OLDEST_JDK) return jdk;
  throw new UserError(
    `${purpose} needs JDK ${OLDEST_JDK} or later, and the build runs on ${home}.`,
    "Point JAVA_HOME at a newer JDK. The project's language level can stay.",
  );
}

function levelOf(options: readonly string[]): number | undefined {
  const at = options.findIndex((option) => /^--?(release|source)$/.test(option));
  return at < 0 ? undefined : Number(options[at + 1]?.replace(/^1\./, ""));
}

function junitOf({ classPath, tool }: Layout, module: string): Pick<Build, "junit" | "junitVersion" | "hasParams"> {
  const versionOf = (jar: RegExp): string | undefined =>
    classPath.map((path) => jar.exec(basename(path))?.[1]).find(Boolean);
  const jupiter = versionOf(/^junit-jupiter-api-(\d.*)\.jar$/);
  const junitVersion = jupiter ?? versionOf(/^junit-(4\..*)\.jar$/);
  if (!junitVersion) throw new UserError(`The tests of ${module} have no JUnit 4 or 5.`, `Add ${JUPITER[tool]}.`);
  return { junit: jupiter ? 5 : 4, junitVersion, hasParams: Boolean(versionOf(/^junit-jupiter-params-(\d.*)\.jar$/)) };
}

/** Compiles the sources that have changed, and those that name one of them and may have inlined its constants. */
async function renewed(build: Build, changed: readonly string[], stage: Stage): Promise<Build> {
  if (changed.length === 0) return build;
  const names = changed.map(className);
  const stale = new Set(changed);
  for (const root of build.sourceRoots) {
    for (const file of (await exists(root)) ? await sourcesUnder(root) : []) {
      const text = file.endsWith(".java") ? await textOf(file) : "";
      if (names.some((name) => text.includes(name))) stale.add(file);
    }
  }
  const output = join(stage.scratch, "renewed");
  await mkdir(output, { recursive: true });
  const files = [...stale].filter((file) => basename(file) !== "module-info.java");
  const args = [...javacOptions(build.options, build.classPath, output), ...files];
  if (files.length > 0) await compile(build, stage, args, "The module does not compile");
  return { ...build, classPath: [output, ...build.classPath] };
}
