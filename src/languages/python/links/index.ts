import picomatch from "picomatch";
import { addEdges, addMentions, folderOf, foldersAbove, nameOf, nearestOf, PROSE } from "../../../model/linking.ts";
import type { BroadTest, Edge, Graph, Links, Tree, Widening } from "../../../model/links.ts";
import { isNamedAsTest, isTestFile } from "../naming.ts";
import { broadOf } from "./broad.ts";
import { Modules } from "./modules.ts";
import { type Scan, type SettingsScan, type SourceScan, scanSettings, scanSource } from "./scan.ts";

const SETTINGS = /(?:^|\/)(?:pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(?:ini|toml))$/;
const BUILD_SCRIPT = /(?:^|\/)(?:setup|noxfile|hatch_build)\.py$/;
const BUILD_TOOL = /^(?:setuptools|distutils|skbuild|nox|hatchling)\b/;
const DEPENDENCIES =
  /(?:^|\/)(?:(?:poetry|uv|pdm|Pipfile)\.lock|Pipfile|pylock[\w.]*\.toml|\.python-version|requirements\/[^/]+\.(?:txt|in)|[\w-]{0,40}(?:requirements|constraints)[\w.-]{0,40}\.(?:txt|in))$/;
const FIXTURE_FOLDER = /(?:^|\/)(?:fixtures?|(?:test_?)?data|cases|samples|resources)\//;
const INSTALLED = /(?:^|\/)site-packages\//;

export const links: Links<Scan> = {
  reads: (path) => (path.endsWith(".py") || SETTINGS.test(path)) && !INSTALLED.test(path),
  scan: (path, text) => (path.endsWith(".py") ? scanSource(text) : scanSettings(text)),
  link,
};

function link({ files, scans, deleted }: Tree<Scan>): Graph {
  const sources = new Map<string, SourceScan>();
  const settings = new Map<string, SettingsScan>();
  for (const [path, scan] of scans) {
    if ("imports" in scan) sources.set(path, scan);
    else settings.set(path, scan);
  }
  const isBuildScript = (path: string): boolean =>
    BUILD_SCRIPT.test(path) &&
    (deleted.has(path) || (sources.get(path)?.imports ?? []).some((name) => BUILD_TOOL.test(name)));
  const projects = new Set([...settings.keys(), ...[...sources.keys()].filter(isBuildScript)].map(folderOf));
  const projectOf = (path: string): string => nearestOf(projects, path) ?? "";
  const isPathEdited =
    [...sources.values()].some(({ traits }) => traits.includes("path")) ||
    [...settings.values()].some(({ setsPath }) => setsPath);
  const modules = new Modules(new Set(sources.keys()), deleted, isPathEdited);
  const tests = testsAmong(sources, settings);
  const django = djangoFolders(sources, settings);

  const edges: Edge[] = [];
  const broad: BroadTest[] = [];
  // A build script names every package, and what it names does not configure anything.
  const code = [...sources].filter(([path]) => deleted.has(path) || !isBuildScript(path));
  for (const [path, scan] of code) {
    const project = projectOf(path);
    const resolve = (name: string): string[] => modules.resolve(name, path, project);
    const imported = scan.imports.flatMap(resolve);
    const isTest = tests.has(path);
    const conftests = isTest ? conftestsOf(path).filter((file) => sources.has(file)) : [];
    addEdges(
      edges,
      path,
      new Set([...imported, ...scan.named.flatMap(resolve), ...modules.packageOf(path), ...conftests]),
    );
    const isInDjango = isTest && nearestOf(django, path) !== undefined;
    const importsSources = (): boolean => imported.some((file) => !isTestFile(file));
    const reach = broadOf(path, scan, { project, isTest, isInDjango, importsSources });
    if (reach) broad.push(reach);
  }
  for (const [path, { plugins }] of settings)
    for (const name of plugins) addEdges(edges, path, modules.resolve(name, path, folderOf(path)));
  const mentionable = [...files].filter((path) => PROSE.test(path) || (sources.has(path) && !/__\.py$/.test(path)));
  addMentions(edges, code, mentionable);

  const used = new Set(edges.map(({ to }) => to));
  const widen = (path: string, isChanged: boolean): Widening | undefined => {
    // What a conftest.py imports reaches its tests by edges.
    if (nameOf(path) === "conftest.py" && isChanged)
      return { folder: folderOf(path), testsOnly: true, reason: "sets up pytest" };
    if (nameOf(path) === "sitecustomize.py") return { folder: "", reason: "runs whenever Python starts" };
    if (settings.has(path) || isBuildScript(path))
      return { folder: folderOf(path), reason: "configures a Python project" };
    if (DEPENDENCIES.test(path)) return { folder: projectOf(path), reason: "sets a Python project's dependencies" };
    // Python text among the tests that nothing imports is read, or run, by its path.
    const isFixture = sources.has(path) && isTestFile(path) && (FIXTURE_FOLDER.test(path) || !used.has(path));
    return isChanged && isFixture && !tests.has(path)
      ? { folder: projectOf(path), testsOnly: true, reason: "may be a fixture" }
      : undefined;
  };
  return { edges, tests: [...tests], broad, widen, runnerKey: projectOf };
}

function conftestsOf(test: string): string[] {
  return foldersAbove(test).map((folder) => (folder ? `${folder}/conftest.py` : "conftest.py"));
}

function djangoFolders(sources: Map<string, SourceScan>, settings: Map<string, SettingsScan>): Set<string> {
  const configured = [...settings].filter(([, { setsUpDjango }]) => setsUpDjango).map(([path]) => path);
  const managed = [...sources]
    .filter(([path, { imports }]) => nameOf(path) === "manage.py" && imports.some((name) => name.startsWith("django")))
    .map(([path]) => path);
  return new Set([...configured, ...managed].map(folderOf));
}

function testsAmong(sources: Map<string, SourceScan>, settings: Map<string, SettingsScan>): Set<string> {
  const rules = [...settings].map(([path, { testPatterns, runsDoctests }]) => ({
    prefix: path.slice(0, -nameOf(path).length),
    matches: picomatch(
      testPatterns.map((pattern) => `**/${pattern}`),
      { dot: true },
    ),
    runsDoctests,
  }));
  const isTest = (path: string, { traits }: SourceScan): boolean => {
    if (nameOf(path) === "conftest.py") return false;
    if (isNamedAsTest(path)) return true;
    return rules.some(
      ({ prefix, matches, runsDoctests }) =>
        path.startsWith(prefix) &&
        ((traits.includes("tests") && matches(path)) || (runsDoctests && traits.includes("doctests"))),
    );
  };
  // unittest discovers `test*.py`, which is more than pytest does.
  const isDiscovered = (path: string, { traits }: SourceScan): boolean =>
    nameOf(path).startsWith("test") && traits.includes("tests");
  return new Set([...sources].filter((entry) => isTest(...entry) || isDiscovered(...entry)).map(([path]) => path));
}
