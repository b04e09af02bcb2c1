/**
 * How a language's files depend on each other. The core lists and reads the files, caches each scan, and walks the
 * graph backward from a change. Every path is relative to the repository's folder, with forward slashes; "" is that
 * folder. Where a language cannot tell, it links too much rather than too little.
 */
export interface Links<Scan = unknown> {
  /** Whether to scan a file: the language's sources, and the manifests that `link` needs. */
  reads(path: string): boolean;
  /** Quick and pure. The result is cached as JSON, so keep it small. The text is decoded, and may not parse. */
  scan(path: string, text: string): Scan;
  /** Pure: it reads no file, and changes no scan. It is not called where the language reads no file. */
  link(tree: Tree<Scan>): Graph;
  /** For a language whose types are erased before its code runs. */
  types?: {
    mayHave(path: string): boolean;
    /** Whether two texts of such a file differ in nothing that is left by then. */
    differAlone(path: string, before: string, after: string): Promise<boolean>;
  };
}

export interface Tree<Scan> {
  /** Every file of any kind that git does not ignore, and those that the change deleted. */
  files: ReadonlySet<string>;
  /**
   * Of the files that `reads` accepts. A deleted file is scanned as it was before the change, or as empty where that
   * is not known. Link it like any other, so that its importers are found.
   */
  scans: ReadonlyMap<string, Scan>;
  deleted: ReadonlySet<string>;
}

export interface Graph {
  edges: readonly Edge[];
  /** The files that hold tests to run, sources with tests inside included. Helpers and fixtures are not among them. */
  tests: readonly string[];
  /** Tests that depend on more than they import. */
  broad: readonly BroadTest[];
  /**
   * What a change to a file reaches beyond its edges: a manifest, a lock file, a runner's configuration. It is asked
   * of every changed file, of any language, and of every file that the walk reaches, so what a set-up file imports
   * widens too. A changed file that no language scans, links to or widens selects every test, prose excepted.
   */
  widen(path: string, isChanged: boolean): Widening | undefined;
  /** Whether a file that git lists is a build's output all the same. */
  isBuilt?(path: string): boolean;
  /** Tests with the same key have the same project and runner, which are then looked up once. Else a test's folder. */
  runnerKey?(test: string): string;
}

/** `from` uses `to`. Either may be a name that is no file, such as "go:example.com/shop/cart", which chains omit. */
export interface Edge {
  from: string;
  to: string;
  /** Erased before the code runs. */
  typesOnly?: boolean;
}

/** A file that boots, calls or loads by computed names a whole application. What imports it is affected with it. */
export interface BroadTest {
  /** Usually a test. It may be a helper, a base class or a plug-in loader. */
  file: string;
  /** Any change under this folder reaches it, as does a change to what those files use. Other tests do not count. */
  folder: string;
  /** Follows the file's name: "boots the Spring application". */
  reason: string;
}

export interface Widening {
  /**
   * Every test of this language under this folder is selected, and every test that uses a file under it. For a file
   * that no language scans, other languages' tests there are selected too.
   */
  folder: string;
  /** Only the tests under the folder, and not those that use its files: for a runner's set-up. */
  testsOnly?: boolean;
  /** Follows the file's name: "is a lock file". */
  reason: string;
}
