import { folderOf, foldersAbove, grouped, nameOf, pathFrom, pathWithin } from "../../../model/linking.ts";
import { addTo } from "../../../model/lists.ts";

/** A file, and the folder that must be on the search path for it to have a certain name. */
interface Place {
  file: string;
  root: string;
}

const INIT = "__init__.py";

/** Finds modules without knowing the search path: any folder that is not itself a package may be on it. */
export class Modules {
  readonly #files: ReadonlySet<string>;
  readonly #deleted: ReadonlySet<string>;
  readonly #byName = new Map<string, Place[]>();
  readonly #byFolder: Map<string, string[]>;
  readonly #isPathEdited: boolean;

  constructor(files: ReadonlySet<string>, deleted: ReadonlySet<string>, isPathEdited: boolean) {
    this.#files = files;
    this.#deleted = deleted;
    this.#isPathEdited = isPathEdited;
    this.#byFolder = grouped(files, folderOf);
    for (const file of files) {
      const module = nameOf(file) === INIT ? folderOf(file) : file.slice(0, -".py".length);
      for (const root of foldersAbove(module))
        addTo(this.#byName, pathWithin(root, module).replaceAll("/", "."), { file, root });
    }
  }

  /** The `__init__.py` that runs before a file does. */
  packageOf(file: string): string[] {
    const inits = foldersAbove(file).map((folder) => (folder ? `${folder}/${INIT}` : INIT));
    return inits.filter((init) => init !== file && this.#files.has(init)).slice(0, 1);
  }

  /** The files that a dotted name loads. `project` is the folder of the importer's project. */
  resolve(name: string, importer: string, project: string): string[] {
    const dots = name.search(/[^.]|$/);
    const parts = name.slice(dots).split(".");
    const isStar = parts.at(-1) === "*";
    if (isStar) parts.pop();
    const found =
      dots > 0
        ? this.#under(foldersAbove(importer)[dots - 1] ?? "", parts)
        : this.#absolute(parts, folderOf(importer), project);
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

  #absolute(parts: readonly string[], folder: string, project: string): string[] {
    const found = new Set<string>();
    for (let length = 1; length <= parts.length; length++) {
      const places = this.#byName.get(parts.slice(0, length).join("."));
      if (places) for (const { file } of this.#likeliest(places, folder, project)) found.add(file);
    }
    // Where the top folder is itself a package, its name is not known.
    return found.size === 0 && this.#files.has(INIT) ? this.#under("", parts.slice(1)) : [...found];
  }

  /** Services of one repository often share names such as `app`. Each then means its own. */
  #likeliest(places: readonly Place[], folder: string, project: string): readonly Place[] {
    if (this.#isPathEdited) return places;
    const isRoot = (root: string): boolean => {
      const init = `${root}/${INIT}`;
      return root === folder || nameOf(root) === "src" || !this.#files.has(init) || this.#deleted.has(init);
    };
    const possible = places.filter(({ root }) => isRoot(root));
    if (possible.length < 2 || project === "") return possible;
    const hasOwn = possible.some(({ root }) => root === project || root === `${project}/src`);
    return hasOwn ? possible.filter(({ file }) => file.startsWith(`${project}/`)) : possible;
  }
}
