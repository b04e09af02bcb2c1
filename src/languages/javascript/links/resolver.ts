import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Tree } from "../../../model/links.ts";
import { addTo } from "../../../model/lists.ts";
import { OUTPUT_FOLDER } from "../naming.ts";
import type { CompilerScan, Mapping, PackageScan, Scan } from "./settings.ts";

/** The files that a specifier may name. Where they cannot be told, `folder` holds them all. */
export interface Resolution {
  files: readonly string[];
  folder?: string;
}

/** Mappings, and the folder that their targets start from. */
interface Aliases {
  from: string;
  mappings: Mapping[];
}

/** What holds for the bare specifiers of a folder's files. */
interface Scope {
  aliases: Aliases[];
  dependencies: ReadonlySet<string>;
  /** A tool's settings define aliases, in code that is not run. */
  hasHiddenAliases: boolean;
  packageFolder: string;
  resolved: Map<string, Resolution>;
}

const ENDING = /(?:\.d)?\.(?:[cm]?[jt]sx?|json|vue|svelte)$/;
const PLATFORM = /\.(?:ios|android|native|web)$/;
const BUILT = new RegExp(`${OUTPUT_FOLDER.source}(?:(?:esm?|cjs|src|types)/)?`);
const NOWHERE: Resolution = { files: [] };

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function joined(folder: string, path: string): string {
  return posix.join(folder, path).replace(/^\.\/?$|\/$/, "");
}

export function isRelative(specifier: string): boolean {
  return /^\.\.?(?:\/|$)/.test(specifier);
}

function matches(mappings: Mapping[], specifier: string): string[] {
  return mappings.flatMap(([pattern, targets]) => {
    const [start = "", end] = pattern.split("*");
    if (end === undefined) return specifier === start ? targets : [];
    if (!specifier.startsWith(start) || !specifier.endsWith(end)) return [];
    return targets.map((target) =>
      target.split("*").join(specifier.slice(start.length, specifier.length - end.length)),
    );
  });
}

/** Runners and bundlers resolve differently, so a specifier stands for every file that one of them could take. */
export class Resolver {
  private readonly tree: Tree<Scan>;
  private readonly stems = new Map<string, string[]>();
  private readonly packages = new Map<string, PackageScan>();
  private readonly foldersByName = new Map<string, string[]>();
  private readonly settingsIn = new Map<string, string[]>();
  private readonly scopes = new Map<string, Scope>();
  private stemsByName?: Map<string, string[]>;

  constructor(tree: Tree<Scan>) {
    this.tree = tree;
    for (const file of tree.files) {
      const stem = file.replace(ENDING, "");
      if (stem !== file) addTo(this.stems, stem, file);
      if (PLATFORM.test(stem)) addTo(this.stems, stem.replace(PLATFORM, ""), file);
    }
    for (const [path, scan] of tree.scans) {
      if (scan.tool || scan.compiler) addTo(this.settingsIn, folderOf(path), path);
      if (scan.package) this.packages.set(folderOf(path), scan.package);
      if (scan.package?.name) addTo(this.foldersByName, scan.package.name, folderOf(path));
    }
  }

  /** The folder of the nearest package at or above a folder, or the top. */
  packageOf(folder: string): string {
    return this.scopeOf(folder).packageFolder;
  }

  /** The nearest folder, at or above one, that holds a manifest or a tool's settings. */
  settingsFolderOf(folder: string): string {
    return folder === "" || this.settingsIn.has(folder) ? folder : this.settingsFolderOf(folderOf(folder));
  }

  /** The folders of the repository's packages that a folder's manifests depend on. */
  neighboursOf(folder: string): string[] {
    return [...this.scopeOf(folder).dependencies].flatMap((name) => this.foldersByName.get(name) ?? []);
  }

  resolve(written: string, folder: string): Resolution {
    const specifier = written.replace(/(?<!^)\?.*/s, "");
    if (isRelative(specifier)) return this.local(joined(folder, specifier));
    const scope = this.scopeOf(folder);
    const resolution = scope.resolved.get(specifier) ?? this.bare(specifier, scope);
    scope.resolved.set(specifier, resolution);
    return resolution;
  }

  /** The files at a path, with any extension. TypeScript writes `./a.js` for `a.ts`. */
  filesAt(path: string): string[] {
    const found =
      this.stems.get(path) ?? (path.endsWith(".json") ? undefined : this.stems.get(path.replace(ENDING, "")));
    return this.tree.files.has(path) && !found?.includes(path) ? [path, ...(found ?? [])] : (found ?? []);
  }

  /** The files whose path ends so, whatever their extension. */
  endingIn(tail: string): string[] {
    if (!this.stemsByName) {
      this.stemsByName = new Map();
      for (const stem of this.stems.keys()) addTo(this.stemsByName, posix.basename(stem.replace(/\/index$/, "")), stem);
    }
    const wanted = tail.replace(ENDING, "").replace(/\/index$/, "");
    return (this.stemsByName.get(posix.basename(wanted)) ?? [])
      .filter((stem) => `/${stem.replace(/\/index$/, "")}`.endsWith(`/${wanted}`))
      .flatMap((stem) => this.stems.get(stem) ?? []);
  }

  /** What a committed file is built from: its namesake under `src`, in a package that has a build script. */
  sourcesOf(file: string): string[] {
    const folder = this.packageOf(folderOf(file));
    const inner = file.slice(folder ? folder.length + 1 : 0);
    if (!this.packages.get(folder)?.hasBuild || !BUILT.test(inner) || !/\.[cm]?js$/.test(inner)) return [];
    return this.filesAt(joined(folder, inner.replace(BUILT, "src/")));
  }

  /** The files that a tsconfig extends. */
  parentsOf(path: string): string[] {
    return (this.tree.scans.get(path)?.compiler?.extends ?? []).flatMap((name) =>
      isRelative(name)
        ? this.filesAt(joined(folderOf(path), name))
        : this.members(name).flatMap(([folder, rest]) => this.filesAt(joined(folder, rest || "tsconfig.json"))),
    );
  }

  private moduleAt(path: string): string[] {
    const index = this.stems.get(path ? `${path}/index` : "index");
    return index ? [...this.filesAt(path), ...index] : this.filesAt(path);
  }

  /** A file that git does not list is built or generated, from what its package holds. */
  private local(path: string): Resolution {
    if (this.packages.has(path)) return this.entryOf(path, "");
    const files = this.moduleAt(path);
    if (files.length > 0 && !/(?:^|\/)dist\//.test(path))
      return { files: [...files, ...files.flatMap((file) => this.sourcesOf(file))] };
    if (path.startsWith("..") || path.includes("node_modules/")) return NOWHERE;
    const folder = this.packageOf(folderOf(path));
    const inner = path.slice(folder ? folder.length + 1 : 0);
    const sources = BUILT.test(`${inner}/`)
      ? ["src", "source", ""].flatMap((root) =>
          this.moduleAt(joined(joined(folder, root), `${inner}/`.replace(BUILT, ""))),
        )
      : [];
    return sources.length > 0 ? { files: [...files, ...sources] } : { files, folder };
  }

  private entryOf(folder: string, subpath: string): Resolution {
    const targets = matches(this.packages.get(folder)?.exports ?? [], subpath ? `./${subpath}` : ".");
    const paths = (targets.length > 0 ? targets : [subpath || "index"]).map((target) => joined(folder, target));
    const found = paths.map((path) => this.local(path === folder ? joined(path, "index") : path));
    const files = found.flatMap((one) => one.files);
    const isOpen = found.some((one, at) => one.folder !== undefined && !/\.d\.[cm]?ts$/.test(paths[at] ?? ""));
    return isOpen || files.length === 0 ? { files, folder } : { files };
  }

  /** The repository's own packages that a specifier names, each with the path inside it. */
  private members(specifier: string): [folder: string, subpath: string][] {
    const name = packageName(specifier);
    return (this.foldersByName.get(name) ?? []).map((folder) => [folder, specifier.slice(name.length + 1)]);
  }

  private bare(specifier: string, scope: Scope): Resolution {
    const targets = scope.aliases.flatMap(({ from, mappings }) =>
      matches(mappings, specifier).map((target) => joined(from, target)),
    );
    const members = this.members(specifier).map(([folder, subpath]) => this.entryOf(folder, subpath));
    const aliased = targets.flatMap((path) => this.moduleAt(path));
    const files = [...aliased, ...members.flatMap((one) => one.files)];
    // An alias for a package says where the sources of its built files are.
    const open = aliased.length > 0 ? [] : members.flatMap(({ folder }) => folder ?? []);
    if (files.length > 0 || open.length > 0) return { files, folder: open.length > 1 ? "" : open[0] };
    if (isBuiltin(specifier) || specifier.includes(":") || scope.dependencies.has(packageName(specifier)))
      return NOWHERE;
    return this.guess(specifier, scope);
  }

  /** For a name that nobody declares: an alias of a bundler's or a runner's. */
  private guess(specifier: string, { hasHiddenAliases, packageFolder }: Scope): Resolution {
    const isAlias = /^(?:@\/|[~#$/])/.test(specifier);
    if (!isAlias && !hasHiddenAliases && !specifier.includes("/")) return NOWHERE;
    const tail = specifier.replace(/^[@~#$]?\/?/, "");
    const files = this.endingIn(tail);
    if (files.length > 0) return { files };
    return isAlias || hasHiddenAliases
      ? { files: this.endingIn(tail.replace(/^[^/]*\//, "")), folder: packageFolder }
      : NOWHERE;
  }

  private scopeOf(folder: string): Scope {
    const known = this.scopes.get(folder);
    if (known) return known;
    const outer: Scope =
      folder === ""
        ? { aliases: [], dependencies: new Set(), hasHiddenAliases: false, packageFolder: "", resolved: new Map() }
        : this.scopeOf(folderOf(folder));
    const settings = this.settingsIn.get(folder);
    const own = this.packages.get(folder);
    const scope: Scope = !settings
      ? outer
      : {
          aliases: [
            ...(own ? [{ from: folder, mappings: own.imports }] : []),
            ...settings.flatMap((path) => this.aliasesOf(path)),
            ...outer.aliases,
          ],
          dependencies: new Set([...outer.dependencies, ...(own?.dependencies ?? [])]),
          hasHiddenAliases:
            outer.hasHiddenAliases || settings.some((path) => this.tree.scans.get(path)?.tool?.hasAliases),
          // A package.json that only sets the module type marks no package.
          packageFolder: own && (own.name || own.dependencies.length > 0) ? folder : outer.packageFolder,
          resolved: new Map(),
        };
    this.scopes.set(folder, scope);
    return scope;
  }

  private aliasesOf(path: string): Aliases[] {
    const family = new Set([path]);
    for (const member of family) for (const parent of this.parentsOf(member)) family.add(parent);
    const chain = [...family].flatMap((file): [string, CompilerScan][] => {
      const compiler = this.tree.scans.get(file)?.compiler;
      return compiler ? [[folderOf(file), compiler]] : [];
    });
    const bases = chain.flatMap(([folder, { baseUrl }]) => (baseUrl === undefined ? [] : [joined(folder, baseUrl)]));
    return [
      ...chain.flatMap(([folder, { paths }]) => [...bases, folder].map((from) => ({ from, mappings: paths }))),
      ...bases.map((from): Aliases => ({ from, mappings: [["*", ["*"]]] })),
    ];
  }
}

function packageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}
