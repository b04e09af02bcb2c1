import type { BroadTest, Edge, Graph, Tree, Widening } from "../../../model/links.ts";
import { folderOf, isRelative, joined, Resolver } from "./resolver.ts";
import {
  breadthOf,
  type Candidate,
  DECLARATIONS,
  holdsTests,
  importedRunner,
  isImplicitSetUp,
  LOCK_FILE,
  MODULE,
  RUNNER_SETTINGS,
} from "./roles.ts";
import type { Scan, ToolScan } from "./settings.ts";

/** The files that a runner keeps for a test, and that test. */
const SNAPSHOT = /^(.*?)__snapshots__\/(.+)\.snap$|^(.+\.[cm]?[jt]sx?)(?:-snapshots\/.+|\.snapshot)$/;

export class ModuleGraph implements Graph {
  readonly edges: Edge[] = [];
  readonly broad: BroadTest[] = [];
  readonly tests: string[];
  private readonly tree: Tree<Scan>;
  private readonly resolver: Resolver;
  private readonly imported = new Set<string>();
  private readonly testSet: ReadonlySet<string>;

  constructor(tree: Tree<Scan>) {
    this.tree = tree;
    this.resolver = new Resolver(tree);
    for (const [path, scan] of tree.scans) this.linkImports(path, scan);
    this.tests = [...tree.scans.keys()].filter((path) => holdsTests(this.candidate(path)));
    this.testSet = new Set(this.tests);
    for (const [path, scan] of tree.scans) {
      if (scan.tool) this.linkSettings(path, scan.tool);
      else this.linkUnwritten(path, scan);
    }
    for (const file of tree.files) this.linkCompanion(file);
  }

  widen(path: string, isChanged: boolean): Widening | undefined {
    const folder = folderOf(path);
    if (LOCK_FILE.test(path)) return { folder, reason: "decides what is installed" };
    const scan = this.tree.scans.get(path);
    if (!scan) return undefined;
    const own = scan.package ? folder : this.resolver.packageOf(folder);
    if (scan.package && isChanged) return { folder, reason: "is a package's manifest" };
    if (scan.package || (scan.tool && RUNNER_SETTINGS.test(path))) {
      return { folder: own, testsOnly: true, reason: "sets up the test runner" };
    }
    if (scan.compiler || scan.tool) return { folder: own, reason: "configures the build" };
    if (this.testSet.has(path) || !isImplicitSetUp(this.candidate(path), isChanged)) return undefined;
    return { folder: own, testsOnly: true, reason: "may be loaded for every test" };
  }

  isBuilt(path: string): boolean {
    return this.resolver.sourcesOf(path).length > 0;
  }

  runnerKey(test: string): string {
    const folder = this.resolver.settingsFolderOf(folderOf(test));
    return `${importedRunner(this.tree.scans.get(test) ?? {})} ${folder}`;
  }

  private candidate(path: string): Candidate {
    const folder = this.resolver.packageOf(folderOf(path));
    const inner = folder ? path.slice(folder.length + 1) : path;
    return { inner, scan: this.tree.scans.get(path) ?? {}, isImported: this.imported.has(path) };
  }

  private linkImports(from: string, scan: Scan): void {
    const link = (specifier: string, isType: boolean): void => {
      const { files, folder } = this.resolver.resolve(specifier, folderOf(from));
      for (const to of files) {
        this.edges.push({ from, to, typesOnly: isType || DECLARATIONS.test(to) });
        this.imported.add(to);
      }
      if (folder === undefined || isType || scan.tool) return;
      this.broad.push({ file: from, folder, reason: `imports ${specifier}, whose source is not known` });
    };
    for (const specifier of scan.imports ?? []) link(specifier, false);
    for (const specifier of scan.typeImports ?? []) link(specifier, true);
    if (scan.compiler) for (const to of this.resolver.parentsOf(from)) this.edges.push({ from, to });
  }

  /** What a file uses without importing it. */
  private linkUnwritten(from: string, scan: Scan): void {
    const folder = folderOf(from);
    const own = this.resolver.packageOf(folder);
    for (const mention of scan.mentions ?? []) {
      for (const to of this.mentioned(mention, folder, own)) this.edges.push({ from, to });
    }
    for (const under of new Set(scan.computed?.flatMap((start) => this.foldersBehind(start, folder, own)))) {
      this.broad.push({ file: from, folder: under, reason: "loads modules by computed names" });
    }
    const breadth = breadthOf(this.candidate(from).inner, scan);
    if (breadth) this.broad.push({ file: from, folder: breadth.isEverything ? "" : own, reason: breadth.reason });
    // Declarations that nobody imports are global to their package.
    const globals = `javascript:globals:${own}`;
    if (this.testSet.has(from)) this.edges.push({ from, to: globals, typesOnly: true });
    if (DECLARATIONS.test(from) && !this.imported.has(from)) this.edges.push({ from: globals, to: from });
  }

  /** Where a specifier of which only the start is known may lead. */
  private foldersBehind(start: string, folder: string, own: string): string[] {
    if (!isRelative(start)) return [own, ...this.resolver.neighboursOf(folder)];
    const under = joined(folder, start.slice(0, start.lastIndexOf("/") + 1));
    if (under.startsWith("..")) return [own];
    return /(?:^|\/)(?:dist|build|out)(?:\/|$)/.test(under) ? [this.resolver.packageOf(under)] : [under];
  }

  /** Only code and prose: a data file that one test names may be found by another's listing, so it stays unplaced. */
  private mentioned(mention: string, folder: string, own: string): string[] {
    const isWanted = (file: string): boolean => (MODULE.test(file) || file.endsWith(".md")) && !this.testSet.has(file);
    const starts = [...new Set([folder, own, ""])];
    const files = starts.flatMap((start) => this.resolver.filesAt(joined(start, mention)));
    if (files.length > 0) return files.filter(isWanted);
    if (!isRelative(mention)) return this.resolver.endingIn(mention.replace(/^\//, "")).filter(isWanted);
    return /[^./]/.test(mention) ? this.resolver.resolve(mention, folder).files.filter(isWanted) : [];
  }

  private linkSettings(path: string, { setUp, others }: ToolScan): void {
    const own = this.resolver.packageOf(folderOf(path));
    const named = (words: string[]): string[] =>
      words.flatMap((word) => [
        ...[folderOf(path), own].flatMap((start) => this.resolver.filesAt(joined(start, word))),
        ...(word.startsWith("@") ? [word, `${word}/jest-preset`] : []).flatMap(
          (name) => this.resolver.resolve(name, own).files,
        ),
      ]);
    for (const file of [...named(setUp), ...named(others).filter((other) => !this.imported.has(other))]) {
      if (!this.testSet.has(file) && MODULE.test(file)) this.edges.push({ from: path, to: file });
    }
  }

  /** Snapshots and manual mocks are found by their names. */
  private linkCompanion(to: string): void {
    if (to.includes("__mocks__/")) {
      for (const from of this.resolver.filesAt(to.replace("__mocks__/", ""))) {
        this.edges.push({ from, to });
        this.imported.add(to);
      }
    }
    const [, folder = "", name, whole] = (to.includes("snap") && SNAPSHOT.exec(to)) || [];
    const from = whole ?? (name && folder + name);
    if (from && this.testSet.has(from)) this.edges.push({ from, to });
  }
}
