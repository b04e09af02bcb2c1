// The crate is the unit: it is compiled as a whole, and an `impl` in any module acts in all others without a `use`.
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
import { type ManifestScan, type Scan, type SourceScan, scanManifest, scanSource } from "./scan.ts";

type Crates = ReadonlyMap<string, ManifestScan>;

const APART = /^(?:tests|benches|examples)\//;
const TEST_ROOT = /^tests\/(?:[^/]+|[^/]+\/main)\.rs$/;
const OTHER_CODE = /\.(?:py|[cm]?[jt]sx?|java|kt|go)$/;
const SETTINGS = /(?:^|\/)(?:rust-toolchain(?:\.toml)?|\.cargo\/config(?:\.toml)?|\.config\/nextest\.toml)$/;

export const links: Links<Scan> = {
  reads: (path) => path.endsWith(".rs") || nameOf(path) === "Cargo.toml",
  scan: (path, text) => (path.endsWith(".rs") ? scanSource(text) : scanManifest(text)),
  link,
};

const crateNode = (folder: string): string => `rust:${folder}`;
/** The crate with its dev-dependencies, which those who depend on it do not get. */
const testedNode = (folder: string): string => `rust-tested:${folder}`;

function link({ files, scans }: Tree<Scan>): Graph {
  const crates = new Map<string, ManifestScan>();
  const sources = new Map<string, SourceScan>();
  for (const [path, scan] of scans) {
    if ("modules" in scan) sources.set(path, scan);
    else crates.set(folderOf(path), scan);
  }
  const crateOf = (path: string): string => nearestOf(crates, path) ?? "";
  const inCrate = (path: string): string => pathWithin(crateOf(path), path);
  const parts = new Map([...sources].map(([path, scan]) => [path, partsOf(path, scan, files)]));
  const declared = [...crates].flatMap(([folder, { testRoots }]) => testRoots.map((path) => pathFrom(folder, path)));
  const roots = new Set([...declared, ...[...sources.keys()].filter((path) => TEST_ROOT.test(inCrate(path)))]);
  const isApart = (path: string): boolean => roots.has(path) || APART.test(inCrate(path));

  const edges = [...crateEdges(crates), ...nativeEdges(crates, files)];
  const tests = new Set<string>();
  for (const [path, { hasTests, hasDocTests }] of sources) {
    addEdges(edges, path, parts.get(path));
    if (!isApart(path)) edges.push({ from: crateNode(crateOf(path)), to: path });
    if (isApart(path) ? hasTests && !inCrate(path).startsWith("tests/") : hasTests || hasDocTests) tests.add(path);
  }
  // A test program is compiled as a whole too. Its root counts even with no test in sight, as macros may write them.
  const compiled = new Set<string>();
  for (const root of roots) {
    const members = new Set([root]);
    for (const member of members) for (const part of parts.get(member) ?? []) members.add(part);
    for (const member of members) {
      compiled.add(member);
      if (member !== root && !sources.get(member)?.hasTests) continue;
      if (sources.has(member)) tests.add(member);
      addEdges(edges, member, [root]);
    }
  }
  // A macro may declare the modules of a test program.
  const isStray = (path: string): boolean =>
    sources.has(path) && inCrate(path).startsWith("tests/") && !compiled.has(path);
  for (const [path, { hasTests }] of sources) if (hasTests && isStray(path)) tests.add(path);
  for (const test of tests) edges.push({ from: test, to: testedNode(crateOf(test)) });
  if (!crates.has("")) edges.push({ from: testedNode(""), to: crateNode("") });
  const included = [...parts.values()].flat().filter((path) => !sources.has(path));
  addMentions(edges, sources, new Set([...included, ...[...files].filter((path) => PROSE.test(path))]));

  return {
    edges,
    tests: [...tests],
    broad: [...sources].flatMap(([path, scan]) => (compiled.has(path) ? (broadOf(path, scan, crates) ?? []) : [])),
    runnerKey: crateOf,
    widen(path) {
      const folder = hostOf(path, crates) ?? (isStray(path) ? crateOf(path) : undefined);
      return folder === undefined ? widenForBuild(path) : { folder, reason: "may be a fixture" };
    },
  };
}

/** For a file of a crate that lies among another crate's tests, that other crate. */
function hostOf(path: string, crates: Crates): string | undefined {
  const [, ...outer] = foldersAbove(path).filter((folder) => crates.has(folder));
  return outer.findLast((folder) => crates.get(folder)?.name && pathWithin(folder, path).startsWith("tests/"));
}

/** The files compiled into this one. A root's modules lie beside it and another file's in a folder; both are tried. */
function partsOf(path: string, { modules, included }: SourceScan, files: ReadonlySet<string>): string[] {
  const folders = [folderOf(path), path.slice(0, -".rs".length)];
  const names = [...modules.flatMap((name) => [`${name}.rs`, `${name}/mod.rs`]), ...included];
  return folders.flatMap((folder) => names.map((name) => pathFrom(folder, name))).filter((file) => files.has(file));
}

/** Dependencies are matched by name, which covers paths, inheritance from the workspace and `[patch]` alike. */
function crateEdges(crates: Crates): Edge[] {
  const byName = new Map<string, string[]>();
  for (const [folder, { name }] of crates) addTo(byName, name, crateNode(folder));
  for (const { renamed } of crates.values())
    for (const [key, name] of renamed) for (const node of [...(byName.get(name) ?? [])]) addTo(byName, key, node);
  const nodesOf = (names: string[]): string[] => names.flatMap((name) => byName.get(name) ?? []);
  const edges: Edge[] = [];
  for (const [folder, { dependencies, devDependencies, roots }] of crates) {
    addEdges(edges, crateNode(folder), [...nodesOf(dependencies), ...roots.map((path) => pathFrom(folder, path))]);
    addEdges(edges, testedNode(folder), [crateNode(folder), ...nodesOf(devDependencies)]);
  }
  return edges;
}

/** No import shows who loads a native library, so all code in other languages is taken to. */
function nativeEdges(crates: Crates, files: ReadonlySet<string>): Edge[] {
  const libraries = [...crates].filter(([, { isNative }]) => isNative);
  const users = libraries.length > 0 ? [...files].filter((path) => OTHER_CODE.test(path)) : [];
  return [
    ...libraries.map(([folder]) => ({ from: "rust-native:", to: crateNode(folder) })),
    ...users.map((from) => ({ from, to: "rust-native:" })),
  ];
}

function broadOf(file: string, scan: SourceScan, crates: Crates): BroadTest | undefined {
  if (scan.drivesApplication || END_TO_END.test(file))
    return { file, folder: "", reason: "drives a running application" };
  if (!scan.runsPrograms) return undefined;
  const workspace = foldersAbove(file).find((folder) => crates.get(folder)?.isWorkspace);
  return { file, folder: workspace ?? nearestOf(crates, file) ?? "", reason: "runs programs" };
}

function widenForBuild(path: string): Widening | undefined {
  if (nameOf(path) === "Cargo.toml") return { folder: folderOf(path), reason: "is a Cargo manifest" };
  if (nameOf(path) === "Cargo.lock") return { folder: folderOf(path), reason: "is a lock file" };
  const at = path.search(SETTINGS);
  return at < 0 ? undefined : { folder: path.slice(0, at), reason: "configures the Rust build" };
}
