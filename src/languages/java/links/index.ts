import {
  addEdges,
  addMentions,
  END_TO_END,
  folderOf,
  foldersAbove,
  nameOf,
  nearestOf,
  PROSE,
} from "../../../model/linking.ts";
import type { BroadTest, Edge, Graph, Links, Tree, Widening } from "../../../model/links.ts";
import { addTo } from "../../../model/lists.ts";
import { className, isIntegrationTest, isTestFile } from "../naming.ts";
import { type Scan, scanResource, scanSource } from "./scan.ts";

const SOURCE = /\.(?:java|kt|groovy|scala)$/;
const RESOURCE = /(?:^|\/)src\/\w+\/resources\//;
const NAMES_CLASSES = /\/resources\/(?:META-INF\/.*|[^/]+\.(?:xml|properties|ya?ml))$/;
const BUILD_FILE = /(?:^|\/)(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const BUILD_SETTINGS =
  /(?:^|\/)(?:\.mvn\/|gradle\/(?:wrapper\/|[^/]+\.(?:toml|xml)$)|buildSrc\/|build-logic\/|(?:mvnw|gradlew)(?:\.\w+)?$|gradle\.properties$|lombok\.config$|[^/]*\.gradle(?:\.kts)?$|[^/]*gradle\.lockfile$)/;
/** What annotation processors add to the name of the class that they work from. */
const GENERATED = /^(?:Q|Dagger|Immutable|AutoValue_)(?=[A-Z])|(?:Impl|Builder|_Factory|_)$/;

const isSource = (path: string): boolean => SOURCE.test(path) && !RESOURCE.test(path);

export const links: Links<Scan> = {
  reads: (path) => isSource(path) || (RESOURCE.test(path) && NAMES_CLASSES.test(path)),
  scan: (path, text) => (isSource(path) ? scanSource(text, isTestFile(path)) : scanResource(text)),
  link,
};

function link({ files, scans }: Tree<Scan>): Graph {
  const builds = new Set([...files].filter((path) => BUILD_FILE.test(path)).map(folderOf));
  // Modules see each other's classes, resources and dependencies without naming them, so the whole build counts.
  const buildOf = (path: string): string => foldersAbove(path).findLast((folder) => builds.has(folder)) ?? "";
  const sources = [...scans].filter(([path]) => isSource(path));
  const types = typesByPackage(sources);
  const edges: Edge[] = [];
  for (const [path, scan] of scans) addEdges(edges, path, usedBy(scan, types));
  addMentions(
    edges,
    sources,
    [...files].filter((path) => PROSE.test(path)),
  );
  const tests = new Set(sources.filter(([path, scan]) => holdsTests(path, scan)).map(([path]) => path));
  return {
    edges,
    tests: [...tests],
    broad: sources.flatMap(([path, scan]) => broadOf(path, scan, tests.has(path), buildOf) ?? []),
    runnerKey: (test) => nearestOf(builds, test) ?? folderOf(test),
    widen(path): Widening | undefined {
      const folder = buildOf(path);
      if (BUILD_FILE.test(path) || BUILD_SETTINGS.test(path)) return { folder, reason: "configures the Java build" };
      if (nameOf(path) === "module-info.java") return { folder, reason: "declares a Java module" };
      if (RESOURCE.test(path)) {
        const at = path.search(/(?:^|\/)src\/test\/resources\//);
        return { folder: at < 0 ? folder : path.slice(0, at), reason: "is a resource on the class path" };
      }
      return isSource(path) && !path.endsWith(".java") && !tests.has(path)
        ? { folder, reason: "is JVM code other than Java, whose users are not known" }
        : undefined;
    },
  };
}

/** A class may inherit all its tests, or mark them with an annotation of the project's own, so its name counts too. */
function holdsTests(path: string, { hasTests, isAbstract }: Scan): boolean {
  return isTestFile(path) && (hasTests || (!isAbstract && /(?:Tests?|TestCase|IT)$/.test(className(path))));
}

/** For each package, the files behind each type's name. Under "" are those that all of the package depends on. */
type Types = Map<string, Map<string, string[]>>;

function typesByPackage(sources: readonly (readonly [string, Scan])[]): Types {
  const packages: Types = new Map();
  for (const [path, scan] of sources) {
    // A deleted file whose text is lost has only its path to go by.
    const name = scan.package || (/(?:^|\/)src\/\w+\/java\/(.*)\//.exec(path)?.[1]?.replaceAll("/", ".") ?? "");
    const types = packages.get(name) ?? new Map<string, string[]>();
    packages.set(name, types);
    // `package-info` is among those that start with a small letter, which the scan does not take for types.
    for (const type of new Set([className(path), ...scan.types])) addTo(types, /^[a-z]/.test(type) ? "" : type, path);
  }
  return packages;
}

function usedBy(scan: Scan, packages: Types): Set<string> {
  const used = new Set<string>();
  const take = (packageName: string, words: readonly string[]): void => {
    const types = packages.get(packageName);
    if (!types) return;
    for (const word of ["", ...words])
      for (const file of types.get(word) ?? types.get(word.replace(GENERATED, "")) ?? []) used.add(file);
  };
  for (const packageName of [scan.package, ...scan.opened]) take(packageName, scan.words);
  for (const name of scan.qualified) {
    const dot = name.lastIndexOf(".");
    take(name.slice(0, dot), [name.slice(dot + 1)]);
  }
  return used;
}

function broadOf(file: string, scan: Scan, isTest: boolean, buildOf: (path: string) => string): BroadTest | undefined {
  const { reach } = scan;
  if (reach) return { file, folder: reach.isOutside ? "" : buildOf(file), reason: reach.reason };
  if (!isTest) return undefined;
  if (END_TO_END.test(file)) return { file, folder: "", reason: "drives a running application" };
  if (isIntegrationTest(file)) return { file, folder: buildOf(file), reason: "is an integration test" };
  return file.endsWith(".java") ? undefined : { file, folder: buildOf(file), reason: "is JVM code other than Java" };
}
