import { isUtf8 } from "node:buffer";
import { cp, mkdir, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../../model/errors.ts";
import type { Host, Needs } from "../../../model/generator.ts";
import type { Project } from "../../../model/project.ts";
import { exists, isInside, readTextOrNothing } from "../../../system/files.ts";
import { askBuild, WITHOUT_GIT } from "./ask.ts";
import { gradleNeeds } from "./gradle-home.ts";
import { escaped, quickStart } from "./java.ts";
import { Shelf, type Snapshot } from "./snapshot.ts";

const PASSED_ON = ["JAVA_HOME", "MAVEN_HOME", "MAVEN_USER_HOME", "MAVEN_ARGS", "GRADLE_OPTS"];

/** Builds the module where no snapshot serves. That alone runs unconfined, since it may have to fetch. */
export async function needs(project: Project, source: string, host: Host): Promise<Needs> {
  const copy = host.locate(project.root);
  await removeOutputs(copy);
  const bytes = await readFile(source);
  if (!isUtf8(bytes)) await writeFile(host.locate(source), bytes);
  const shelf = await Shelf.of(project, source);
  let snapshot = await shelf.read();
  if (snapshot && (await isRenewable(snapshot))) {
    if (snapshot.layout.tool === "maven") await restore(snapshot, copy);
  } else {
    const stamps = await shelf.stamps();
    await shelf.keep(await askBuild(project, source, host), copy, stamps);
    snapshot = await shelf.read();
  }
  if (!isUtf8(bytes)) await writeFile(host.locate(source), inAscii(bytes, snapshot?.layout.options ?? []));
  const temporary = join(dirname(host.locate(project.workspaceRoot)), ".java-tmp");
  await mkdir(temporary);
  const env = {
    ...Object.fromEntries(PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
    JAVA_TOOL_OPTIONS: `${quickStart()} "-Djava.io.tmpdir=${temporary}" "-Duser.home=${homedir()}"${agentOption(snapshot)}`,
  };
  if (snapshot?.layout.tool !== "gradle") return mavenNeeds(env, copy);
  const gradle = await gradleNeeds(copy);
  return { ...gradle, env: { ...env, ...gradle.env, TESTLOOP_GRADLE_OFFLINE: "1" } };
}

/** Mockito would attach this agent to its own JVM, which it cannot do in the sandbox. */
function agentOption(snapshot: Snapshot | undefined): string {
  const agent = snapshot?.layout.classPath.find((path) => basename(path).startsWith("byte-buddy-agent-"));
  return agent ? ` "-javaagent:${agent}"` : "";
}

/** We read and write sources as UTF-8. With escapes, one in another encoding means the same to us and to the build. */
function inAscii(bytes: Buffer, options: readonly string[]): string {
  const encoding = options.find((_, at) => options[at - 1] === "-encoding") ?? "utf-8";
  try {
    return escaped(new TextDecoder(encoding).decode(bytes));
  } catch {
    throw new UserError(`Sources in the encoding ${encoding} cannot be read.`, "Convert the file to UTF-8.");
  }
}

async function mavenNeeds(env: Needs["env"], copy: string): Promise<Needs> {
  // Before 3.9, only this file can add to Maven's arguments.
  const config = join(copy, ".mvn", "maven.config");
  await mkdir(dirname(config), { recursive: true });
  if (isInside(await realpath(dirname(config)), copy)) {
    const before = (await readTextOrNothing(config))?.trimEnd();
    await rm(config, { force: true });
    await writeFile(config, `${before ? `${before}\n` : ""}--offline\n`);
  }
  // With this, Maven compiles the files that are newer than their classes, and not the whole module.
  const onlyStale = "-Dmaven.compiler.useIncrementalCompilation=false";
  return {
    env: {
      ...env,
      MAVEN_OPTS: [process.env.MAVEN_OPTS ?? "", onlyStale, ...WITHOUT_GIT].join(" ").trim(),
      MAVEN_USER_HOME: env.MAVEN_USER_HOME ?? join(homedir(), ".m2"),
    },
    caches: [],
  };
}

/** Whether javac alone can catch up: only tests, and Java sources of the module itself that still exist, have changed. */
async function isRenewable({ changed, layout }: Snapshot): Promise<boolean> {
  for (const file of changed) {
    const isTest = layout.testRoots.some((root) => isInside(file, root));
    const isOwn = file.endsWith(".java") && layout.sourceRoots.some((root) => isInside(file, root));
    if (!isTest && !(isOwn && (await exists(file)))) return false;
  }
  return true;
}

/** Spares Maven from compiling again what has not changed. The classes get the time of now, after their sources'. */
async function restore({ folder, layout, changed }: Snapshot, copy: string): Promise<void> {
  const [testClasses] = layout.runPath;
  const testRootOf = (file: string): string | undefined => layout.testRoots.find((root) => isInside(file, root));
  // A change may reach other classes through a constant or a signature, so then Maven compiles them all.
  if (!changed.every(testRootOf) || !testClasses || !isInside(testClasses, folder)) return;
  await cp(folder, copy, { recursive: true, force: false });
  for (const file of changed) {
    const name = relative(testRootOf(file) ?? "", file).replace(/\.java$/, ".class");
    await rm(join(copy, relative(folder, testClasses), name), { force: true });
  }
}

/** The copy's old outputs may be stale, and its large files are links, through which a build would write. */
async function removeOutputs(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  const isMaven = entries.some(({ name }) => name === "pom.xml");
  for (const entry of entries) {
    const { name } = entry;
    const path = join(folder, name);
    const isGradles = name === "build" && (entry.isSymbolicLink() || (await exists(join(path, "tmp"))));
    if (isGradles || name === ".gradle" || (name === "target" && isMaven)) await rm(path, { recursive: true });
    else if (entry.isDirectory() && name !== "src" && name !== "node_modules") await removeOutputs(path);
  }
}
