import { folderOf, foldersAbove, nameOf, pathFrom, pathWithin } from "../../../model/linking.ts";
import { addTo, groupBy } from "../../../model/lists.ts";

/** A file, and the folder that must be on the search path for it to have a certain name. */
interface Place {
  file: string;
  root: string;
}

const INIT = "__init__.py";

/** Finds modules without knowing the search path: any folder that is not itself a package may be on it. */
export class Modules {
  readonly #files: ReadonlySet<string>;
  /** The folders that are taken not to be on the search path. */
  readonly #packages: ReadonlySet<string>;
  readonly #inits: ReadonlyMap<string, string>;
  readonly #along = new Map<string, Place[][]>();
  readonly #byName = new Map<string, Place[]>();
  readonly #byFolder: Map<string, string[]>;
  readonly #isPathEdited: boolean;

  constructor(files: ReadonlySet<string>, deleted: ReadonlySet<string>, isPathEdited: boolean) {
    this.#files = files;
    const inits = [...files].filter((file) => nameOf(file) === INIT);
    this.#inits = new Map(inits.map((init) => [folderOf(init), init]));
    const standing = inits.filter((init) => !deleted.has(init)).map(folderOf);
    this.#packages = new Set(standing.filter((folder) => folder !== "" && nameOf(folder) !== "src"));
    this.#isPathEdited = isPathEdited;
    this.#byFolder = groupBy(files, folderOf);
    for (const file of files) {
      const module = nameOf(file) === INIT ? folderOf(file) : file.slice(0, -".py".length);
      for (const root of foldersAbove(module))
        addTo(this.#byName, pathWithin(root, module).replaceAll("/", "."), { file, root });
    }
  }

  /** The `__init__.py` that runs before a file does. */
  packageOf(file: string): string[] {
    for (const folder of foldersAbove(file)) {
      const init = this.#inits.get(folder);
      if (init && init !== file) return [init];
    }
    return [];
  }

  /** The files that a dotted name loads. `project` is the folder of the importer's project. */
  resolve(name: string, importer: string, project: string): string[] {
    const dots = name.search(/[^.]|$/);
    const isStar = name.endsWith("*");
    const rest = name.slice(dots, isStar ? -".*".length : undefined);
    const found =
      dots > 0
        ? this.#under(foldersAbove(importer)[dots - 1] ?? "", rest ? rest.split(".") : [])
        : this.#absolute(rest, folderOf(importer), project);
    // A package's `__all__` may name its submodules.
    const members = (file: string): string[] => (nameOf(file) === INIT && this.#byFolder.get(folderOf(file))) || [file];
    return isStar ? found.flatMap(members) : found;
  }

  #under(folder: string, parts: readonly string[]): string[] {
    for (let length = parts.length; length >= 0; length--) {
      const path = pathFrom(folder, parts.slice(0, length).join("/"));
      const found = [...(length > 0 ? [`${path}.py`] : []), pathFrom(path, INIT)].filter((one) => this.#files.has(one));
      if (found.length > 0) return found;
    }
    return [];
  }

  #absolute(name: string, folder: string, project: string): string[] {
    const found: string[] = [];
    for (const places of this.#placesAlong(name))
      for (const { file } of this.#likeliest(places, folder, project)) found.push(file);
    // Where the top folder is itself a package, its name is not known.
    return found.length === 0 && this.#files.has(INIT) ? this.#under("", name.split(".").slice(1)) : found;
  }

  /** What a name and each of its parents may stand for. */
  #placesAlong(name: string): Place[][] {
    let along = this.#along.get(name);
    if (!along) {
      const dot = name.lastIndexOf(".");
      const parents = dot < 0 ? [] : this.#placesAlong(name.slice(0, dot));
      const own = this.#byName.get(name);
      along = own ? [...parents, own] : parents;
      this.#along.set(name, along);
    }
    return along;
  }

  /** Services of one repository often share names such as `app`. Each then means its own. */
  #likeliest(places: readonly Place[], folder: string, project: string): readonly Place[] {
    if (this.#isPathEdited) return places;
    const possible = places.filter(({ root }) => root === folder || !this.#packages.has(root));
    if (possible.length < 2 || project === "") return possible;
    const hasOwn = possible.some(({ root }) => root === project || root === `${project}/src`);
    return hasOwn ? possible.filter(({ file }) => file.startsWith(`${project}/`)) : possible;
  }
}
