// A package is compiled as a whole, and its test files into one program, so the package is the unit.
import picomatch from "picomatch";
import {
  addEdges,
  addMentions,
  END_TO_END,
  folderOf,
  foldersAbove,
  nameOf,
  nearestOf,
  PROSE,
  pathFrom,
  pathWithin,
} from "../../../model/linking.ts";
import type { BroadTest, Edge, Graph, Links, Tree, Widening } from "../../../model/links.ts";
import { addTo } from "../../../model/lists.ts";
import { isTestFile } from "../naming.ts";
import { type ModuleScan, type Scan, type SourceScan, scanModule, scanSource } from "./scan.ts";

type Modules = ReadonlyMap<string, ModuleScan>;
type Sources = ReadonlyMap<string, SourceScan>;

const TESTDATA = /(?:^|\/)testdata\//;
const VENDORED = /(?:^|\/)vendor\//;
/** What `./...` leaves out. */
const UNLISTED = /(?:^|\/)(?:[_.]|testdata\/|vendor\/)/;
const DRIVES_APPLICATION = /chromedp|go-rod\/rod|playwright-go|\/selenium|\/agouti|testcontainers-go|\/dockertest/;
const RUNS_PROGRAMS = /^os\/exec$|\/testscript$|\/gexec$|\/icmd$|\/go\/packages$|^go\/(?:build|parser)$/;

export const links: Links<Scan> = {
  reads: (path) => (path.endsWith(".go") || nameOf(path) === "go.mod") && !VENDORED.test(path),
  scan: (path, text) => (path.endsWith(".go") ? scanSource(text) : scanModule(text)),
  link,
};

const packageNode = (folder: string): string => `go:${folder}`;
const testsNode = (folder: string): string => `go-tests:${folder}`;

function link({ files, scans }: Tree<Scan>): Graph {
  const modules = new Map<string, ModuleScan>();
  const sources = new Map<string, SourceScan>();
  for (const [path, scan] of scans) {
    if ("module" in scan) modules.set(folderOf(path), scan);
    else sources.set(path, scan);
  }
  const packages = new Set([...sources.keys()].map(folderOf));
  const foldersOf = importResolver(modules, packages);
  const edges: Edge[] = [];
  for (const [path, { imports }] of sources) {
    const folder = folderOf(path);
    edges.push({ from: isTestFile(path) ? testsNode(folder) : packageNode(folder), to: path });
    if (isTestFile(path)) addEdges(edges, path, [packageNode(folder), testsNode(folder)]);
    addEdges(edges, path, imports.flatMap(foldersOf).map(packageNode));
  }
  // Testdata at the top of a repository is often shared with other languages, so it is left to select everything.
  const testdata = [...files].filter((path) => {
    const owner = testdataOwner(path);
    return owner !== undefined && (sources.has(path) || (owner !== "" && packages.has(owner)));
  });
  addTestdata(edges, sources, testdata);
  const embedded = addEmbedded(edges, sources, files);
  addMentions(edges, sources, new Set([...embedded, ...[...files].filter((path) => PROSE.test(path))]));
  const fixtures = new Set(testdata);
  return {
    edges,
    tests: [...sources]
      .filter(([path, { hasTests }]) => hasTests && isTestFile(path))
      .filter(([path]) => !UNLISTED.test(pathWithin(nearestOf(modules, path) ?? "", path)))
      .map(([path]) => path),
    broad: [...sources].flatMap(([path, scan]) => broadOf(path, scan, modules, foldersOf) ?? []),
    runnerKey: (test) => nearestOf(modules, test) ?? folderOf(test),
    widen: (path) =>
      fixtures.has(path)
        ? { folder: testdataOwner(path) ?? "", testsOnly: true, reason: "is test data" }
        : widenForBuild(path, modules),
  };
}

/** The folders that an import path may stand for. Outside any module, that goes by how the path ends. */
function importResolver(modules: Modules, packages: ReadonlySet<string>): (path: string) => string[] {
  const roots = new Map<string, string[]>();
  for (const [folder, { module, replaced }] of modules) {
    addTo(roots, module, folder);
    for (const [path, target] of replaced) addTo(roots, path, pathFrom(folder, target));
  }
  const loose = [...packages].filter((folder) => nearestOf(modules, `${folder}/`) === undefined);
  const known = new Map<string, string[]>();
  const find = (path: string): string[] => [
    ...[path, ...foldersAbove(path)]
      .flatMap((prefix) => (roots.get(prefix) ?? []).map((root) => pathFrom(root, pathWithin(prefix, path))))
      .filter((folder) => packages.has(folder)),
    ...loose.filter((folder) => (folder === "" ? path.includes(".") : `/${path}`.endsWith(`/${folder}`))),
  ];
  return (path) => {
    if (!known.has(path)) known.set(path, find(path));
    return known.get(path) ?? [];
  };
}

function testdataOwner(path: string): string | undefined {
  const at = path.search(TESTDATA);
  return at < 0 ? undefined : path.slice(0, at);
}

/** A package's own tests come by widening. A helper, or a test that reaches out of its folder, may read any of it. */
function addTestdata(edges: Edge[], sources: Sources, testdata: readonly string[]): void {
  addEdges(edges, "go-testdata:", testdata);
  for (const [from, { namesTestdata, climbs }] of sources)
    if (namesTestdata && (climbs || !isTestFile(from))) edges.push({ from, to: "go-testdata:" });
}

function addEmbedded(edges: Edge[], sources: Sources, files: ReadonlySet<string>): string[] {
  return [...sources].flatMap(([path, { embeds }]) => {
    const patterns = embeds.filter(Boolean).flatMap((pattern) => [pattern, `${pattern}/**`]);
    if (patterns.length === 0) return [];
    const matches = picomatch(patterns, { dot: true, nobrace: true, noextglob: true, nonegate: true });
    const prefix = path.slice(0, -nameOf(path).length);
    const embedded = [...files].filter((file) => file.startsWith(prefix) && matches(file.slice(prefix.length)));
    addEdges(edges, path, embedded);
    return embedded;
  });
}

function broadOf(
  file: string,
  { imports, namesGoTool }: SourceScan,
  modules: Modules,
  foldersOf: (path: string) => string[],
): BroadTest | undefined {
  const isTest = isTestFile(file);
  const isForTests = isTest || imports.includes("testing");
  if (isForTests && (END_TO_END.test(file) || imports.some((path) => DRIVES_APPLICATION.test(path))))
    return { file, folder: "", reason: "drives a running application" };
  if ((isForTests || namesGoTool) && imports.some((path) => RUNS_PROGRAMS.test(path))) {
    const outermost = foldersAbove(file).findLast((folder) => modules.has(folder));
    return { file, folder: outermost ?? "", reason: "runs programs or reads sources" };
  }
  const isApart = /(?:^|\/)(?:tests?|integration\w*)\/[^/]*$/.test(file) && !imports.some((one) => foldersOf(one)[0]);
  if (isTest && isApart && imports.includes("net/http")) return { file, folder: "", reason: "calls a server" };
  return undefined;
}

function widenForBuild(path: string, modules: Modules): Widening | undefined {
  const name = nameOf(path);
  if (name === "go.mod") return { folder: folderOf(path), reason: "defines a Go module" };
  if (name === "go.sum" || name === "go.work.sum") return { folder: folderOf(path), reason: "is a lock file" };
  if (name === "go.work") return { folder: folderOf(path), reason: "defines a Go workspace" };
  const at = path.search(VENDORED);
  if (at < 0 || !(name.endsWith(".go") || name === "modules.txt")) return undefined;
  const folder = path.slice(0, at);
  return { folder: modules.has(folder) ? folder : "", reason: "is a vendored dependency" };
}
