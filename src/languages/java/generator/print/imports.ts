import { isPrimitive, mapClasses } from "../types.ts";

const IMPORT = /^\s*import\s+(static\s+)?([\p{L}\d_$.*]+)\s*;/u;

/** The names that a test file uses, and the imports that it lacks for them. */
export class Imports {
  readonly #home: string;
  /** By simple name: the class that it means. */
  readonly #meanings = new Map<string, string>();
  readonly #present = new Set<string>();
  readonly #added = new Set<string>();

  /** `neighbours` are the classes of the package, which an import must not hide. */
  constructor(home: string, existing: string, neighbours: readonly string[]) {
    this.#home = home;
    for (const name of neighbours) this.#meanings.set(name, home ? `${home}.${name}` : name);
    for (const line of existing.split("\n")) {
      const [, isStatic, name] = IMPORT.exec(line) ?? [];
      if (!name) continue;
      this.#present.add(isStatic ? `static ${name}` : name);
      this.#meanings.set(name.slice(name.lastIndexOf(".") + 1), name);
    }
  }

  type(type: string): string {
    return mapClasses(type, (binary) => {
      if (isPrimitive(binary) || binary === "void") return binary;
      const [top = "", ...nested] = binary.split("$");
      return [this.#name(top, ""), ...nested].join(".");
    });
  }

  /** A static method, by its class. */
  member(owner: string, name: string): string {
    const named = this.#name(`${owner}.${name}`, "static ");
    return named === name ? name : `${this.type(owner)}.${name}`;
  }

  #name(full: string, kind: string): string {
    const dot = full.lastIndexOf(".");
    const [from, simple] = [full.slice(0, Math.max(0, dot)), full.slice(dot + 1)];
    if ((this.#meanings.get(simple) ?? full) !== full) return full;
    this.#meanings.set(simple, full);
    const isImplied = !kind && (from === this.#home || from === "java.lang");
    if (!isImplied && !this.#present.has(kind + full) && !this.#present.has(`${kind}${from}.*`))
      this.#added.add(kind + full);
    return simple;
  }

  /** The lines with each new import in its place among those of its kind. */
  insertInto(lines: readonly string[]): string[] {
    const result = [...lines];
    const keyOf = (line: string): string | undefined => {
      const [, isStatic, name] = IMPORT.exec(line) ?? [];
      return name && (isStatic ? `static ${name}` : name);
    };
    for (const added of [...this.#added].sort()) {
      const isStatic = added.startsWith("static ");
      const keys = result.map(keyOf);
      const isPeer = (key: string | undefined): key is string =>
        key !== undefined && key.startsWith("static ") === isStatic;
      const after = keys.findLastIndex((key) => isPeer(key) && key < added);
      const peerPlace = after >= 0 ? after + 1 : keys.findIndex(isPeer);
      const line = `import ${added};`;
      const above = Math.max(
        result.findIndex((one) => /^\uFEFF?\s*package\s/.test(one)),
        isStatic ? -1 : keys.findLastIndex(Boolean),
      );
      if (peerPlace >= 0) result.splice(peerPlace, 0, line);
      else if (above >= 0) result.splice(above + 1, 0, "", line);
      else result.splice(result[0]?.startsWith("//") ? 2 : 0, 0, line, "");
    }
    return result;
  }
}
