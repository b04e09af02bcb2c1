import { type Declaration, isVisible, type Module, rootOf, type Vantage, type Visibility } from "./items.ts";

/** What a name stands for: something of the crate, or the path of something outside it. */
export type Meaning = Declaration | string;

interface Entry {
  name: string;
  meaning: Meaning;
  visibility: Visibility;
}

const isValue = (meaning: Meaning): boolean =>
  typeof meaning !== "string" && (meaning.kind === "function" || meaning.kind === "constant");

/** Name resolution across a crate's modules, through imports, globs and re-exports. */
export class Scopes {
  readonly #root: Module;
  readonly #importsFromRoot: boolean;
  readonly #entries = new Map<Module, Entry[]>();
  readonly #paths = new Map<Vantage, Map<Declaration, string[]>>();

  constructor(modules: readonly Module[], edition: number) {
    this.#root = modules[0] as Module;
    this.#importsFromRoot = edition < 2018;
    for (const module of modules) {
      const own = module.declarations.map((meaning) => ({
        name: meaning.name,
        meaning,
        visibility: meaning.visibility,
      }));
      this.#entries.set(module, own);
    }
    // Imports lean on each other in any order, so they are resolved until none adds anything.
    for (const outside of [false, true]) while (modules.filter((module) => this.#import(module, outside)).length > 0);
  }

  /** What a name means in a module, among types or among values. */
  lookUp(module: Module, name: string, asValue = false): Meaning | undefined {
    return this.#entries.get(module)?.find((entry) => entry.name === name && isValue(entry.meaning) === asValue)
      ?.meaning;
  }

  /** The type or trait that a path names. */
  resolve(module: Module, path: readonly string[]): Meaning {
    return this.#meanings(module, path, true).find((meaning) => !isValue(meaning)) ?? path.join("::");
  }

  /** The shortest path from the crate's root by which the vantage may name it. */
  pathTo(declaration: Declaration, from: Vantage): string[] | undefined {
    const known = this.#paths.get(from) ?? this.#pathsFrom(from);
    this.#paths.set(from, known);
    return known.get(declaration);
  }

  #pathsFrom(from: Vantage): Map<Declaration, string[]> {
    const paths = new Map<Declaration, string[]>();
    const open: [Module, string[]][] = [[this.#root, []]];
    for (const [module, path] of open) {
      for (const { name, meaning, visibility } of this.#entries.get(module) ?? []) {
        if (typeof meaning === "string" || paths.has(meaning) || name === "_") continue;
        // A module's private imports are its own business, and may change.
        const isBorrowed = meaning.module !== module && visibility === module;
        if (isBorrowed || !isVisible(visibility, from) || !isVisible(meaning.visibility, from)) continue;
        paths.set(meaning, [...path, name]);
        if (meaning.contents) open.push([meaning.contents, [...path, name]]);
      }
    }
    return paths;
  }

  #import(module: Module, outside: boolean): boolean {
    const entries = this.#entries.get(module) ?? [];
    const before = entries.length;
    const add = (entry: Entry): void => {
      if (this.lookUp(module, entry.name, isValue(entry.meaning)) === undefined) entries.push(entry);
    };
    for (const { name, path, visibility } of module.imports.toSorted((a, b) => +(a.name === "*") - +(b.name === "*"))) {
      const start = this.#importsFromRoot && !/^(self|super)$/.test(path[0] ?? "") ? this.#root : module;
      if (name !== "*") {
        for (const meaning of this.#meanings(start, path, outside)) add({ name, meaning, visibility });
        continue;
      }
      const from = this.#moduleAt(start, path);
      for (const entry of (from && this.#entries.get(from)) ?? [])
        if (isVisible(entry.visibility, module)) add({ ...entry, visibility });
    }
    return entries.length > before;
  }

  #moduleAt(start: Module, path: readonly string[]): Module | undefined {
    return path.reduce<Module | undefined>((module, name) => {
      if (!module || name === "self") return module;
      if (name === "crate" || name === "") return rootOf(module);
      const meaning = this.lookUp(module, name);
      return name === "super" ? module.parent : typeof meaning === "object" ? meaning.contents : undefined;
    }, start);
  }

  #meanings(start: Module, path: readonly string[], outside: boolean): Meaning[] {
    const holder = this.#moduleAt(start, path.slice(0, -1));
    const found = [false, true].flatMap((asValue) => (holder && this.lookUp(holder, path.at(-1) ?? "", asValue)) ?? []);
    if (found.length > 0 || !outside) return found;
    const [head = "", ...rest] = path[0] === "" ? path.slice(1) : path;
    const first = this.lookUp(start, head) ?? head;
    if (typeof first !== "string" || /^(crate|self|super)$/.test(first)) return [];
    return [[first.replace(/^(core|alloc)\b/, "std"), ...rest].join("::")];
  }
}
