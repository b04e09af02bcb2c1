import { dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import type { Project } from "../../../model/project.ts";
import { forwardSlashes } from "../../../model/text.ts";
import { exists, foldersUp, isInside, readSetupOrNothing, statOrNothing } from "../../../system/files.ts";
import type { Platform } from "../../../system/platform.ts";

export type Tool = "maven" | "gradle";

/** A wrapper's script is of no use without the file that it needs. */
export function wrapperOf(tool: Tool, platform: Platform = process.platform): { script: string; needs: string } {
  const isWindows = platform === "win32";
  return tool === "maven"
    ? { script: isWindows ? "mvnw.cmd" : "mvnw", needs: ".mvn/wrapper/maven-wrapper.properties" }
    : { script: isWindows ? "gradlew.bat" : "gradlew", needs: "gradle/wrapper/gradle-wrapper.jar" };
}

const SETTINGS = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_FILES = ["build.gradle", "build.gradle.kts", ...SETTINGS];
const BUILD_FILES = ["pom.xml", ...GRADLE_FILES];
/** A build file under one of these is a sample or a copy. */
const NOT_BUILDS =
  "**/{node_modules,target,build,buildSrc,resources,fixture,fixtures,testdata,vendor,src/it,src/test}/**";

export function pathIn(root: string, path: string): string {
  return forwardSlashes(relative(root, path));
}

async function hasAny(folder: string, names: readonly string[]): Promise<boolean> {
  return (await Promise.all(names.map((name) => exists(join(folder, name))))).includes(true);
}

/** A project is a whole build, since a module needs its siblings compiled. */
export async function find(path: string): Promise<Project[]> {
  const isFolder = (await statOrNothing(path))?.isDirectory();
  const module = await moduleOf(path);
  const roots = module ? [await topOf(module)] : isFolder ? await buildsUnder(path) : [];
  const found: Project[] = [];
  for (const root of roots) {
    // A folder of a build may hold only a web front end, which is another language's to run.
    const isForeign = isFolder && isInside(path, root) && (await sourcesUnder(path)).length === 0;
    if (!isForeign) found.push({ root, workspaceRoot: root, language: "java", framework: "junit" });
  }
  return found;
}

/** The folder of the nearest build file at or above a path. */
export async function moduleOf(path: string): Promise<string | undefined> {
  for (const folder of await foldersUp(path)) if (await hasAny(folder, BUILD_FILES)) return folder;
  return undefined;
}

async function buildsUnder(folder: string): Promise<string[]> {
  const files = await glob(`**/{${BUILD_FILES.join(",")}}`, {
    cwd: folder,
    ignore: NOT_BUILDS,
    followSymbolicLinks: false,
  });
  const tops = await Promise.all(files.sort().map((file) => topOf(dirname(join(folder, file)))));
  return [...new Set(tops)];
}

/** The top of the build that a module is part of: the last pom that lists it, or Gradle's nearest settings. */
async function topOf(module: string): Promise<string> {
  const folders = await foldersUp(module);
  let top = module;
  for (const folder of folders.slice(1)) if ((await modulesOf(folder)).includes(top)) top = folder;
  if (top !== module || !(await hasAny(module, GRADLE_FILES))) return top;
  for (const folder of folders) if (await hasAny(folder, SETTINGS)) return folder;
  return module;
}

/** The folders of the modules that a folder's pom lists. */
export async function modulesOf(folder: string): Promise<string[]> {
  const pom = (await readSetupOrNothing(join(folder, "pom.xml"))) ?? "";
  const live = pom.split("<!--").map((part, at) => (at === 0 ? part : part.slice(part.indexOf("-->"))));
  const listed = [...live.join("").matchAll(/<(?:module|subproject)>([^<]*)</g)];
  return listed.map(([, name = ""]) => resolve(folder, name.trim().replace(/[^/]*\.xml$/, "")));
}

/** Where both are present, the one with a whole wrapper, and else Maven. */
export async function toolOf(root: string): Promise<Tool> {
  if (!(await hasAny(root, GRADLE_FILES))) return "maven";
  if (!(await hasAny(root, ["pom.xml"]))) return "gradle";
  const hasWrapper = async (tool: Tool): Promise<boolean> =>
    (await exists(join(root, wrapperOf(tool).script))) && exists(join(root, wrapperOf(tool).needs));
  return (await hasWrapper("gradle")) && !(await hasWrapper("maven")) ? "gradle" : "maven";
}

/** The sources under a folder. Only outside `src` is a folder called `build` or `target` a build's output. */
export async function sourcesUnder(folder: string): Promise<string[]> {
  const options = { cwd: folder, ignore: ["**/node_modules/**", "**/src/*/resources/**"], followSymbolicLinks: false };
  const found = await glob("**/*.{java,kt,groovy,scala}", options);
  const isInSources = /[\\/]src[\\/]\w+[\\/](?:java|kotlin|groovy|scala)(?:[\\/]|$)/.test(folder);
  const isOutput = (path: string): boolean =>
    /(?:^|\/)(?:target|build|out)\//.test(path.replace(/(^|\/)src\/.*/, "$1"));
  return found
    .filter((path) => isInSources || !isOutput(path))
    .sort()
    .map((path) => join(folder, path));
}
