import { claim } from "./names.ts";

const IMPORT = /^(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)/gm;

/** Top-level modules. Any other is a library's. */
export interface Origins {
  standard: string[];
  project: string[];
}

/** As isort has it: constants, classes, then the rest. */
function sortKey(name: string): string {
  return `${/^[A-Z][A-Z\d_]+\b/.test(name) ? 0 : /^[A-Z]/.test(name) ? 1 : 2}${name.toLowerCase()}`;
}

/** What a test file imports. Where the file exists, its own imports are reused and its names are left alone. */
export class Imports {
  /** Every name at the top level of the file. */
  readonly taken = new Set<string>();
  /** The offset just past the last import that comes before any definition. */
  readonly end: number | undefined;
  /** Local names, by `module:Name`, or by `module:` for a whole module. */
  readonly #known = new Map<string, string>();
  readonly #added: string[] = [];

  constructor(existing: string) {
    for (const [, defined, assigned] of existing.matchAll(/^(?:(?:async +)?def|class) +(\w+)|^(\w+) *[:=]/gm))
      this.taken.add(defined ?? assigned ?? "");
    const body = existing.search(/^(?:def|class|async|@)/m);
    for (const { 0: statement, 1: from, 2: list = "", index } of existing.matchAll(IMPORT)) {
      if (body < 0 || index < body) this.end = existing.indexOf("\n", index + statement.length - 1) + 1 || undefined;
      for (const [, name = "", alias] of list.replace(/#.*/g, "").matchAll(/([\w.]+)(?: +as +(\w+))?/g)) {
        this.#known.set(from ? `${from}:${name}` : `${name}:`, alias ?? name);
        this.taken.add(alias ?? name);
      }
    }
  }

  use(qualified: string): string {
    const [module = "", name = ""] = qualified.split(":");
    if (module === "builtins") return name;
    if (!this.#known.has(qualified)) {
      // pytest would take an imported `test_x` or `TestX` for a test. The test client opts out of that by itself.
      const looksLikeTest = /^(test|Test)/.test(name) && module !== "fastapi.testclient";
      this.#known.set(qualified, claim(looksLikeTest ? `subject_${name}` : name || module, this.taken));
      this.#added.push(qualified);
    }
    return this.#known.get(qualified) as string;
  }

  /** The new import lines in isort's groups: the standard library, pytest and frameworks, the project. */
  groups({ standard, project }: Origins): [standard: string[], runner: string[], project: string[]] {
    const groups: ReturnType<Imports["groups"]> = [[], [], []];
    const entries = this.#added.map(
      (qualified) => [...qualified.split(":"), this.#known.get(qualified)] as [string, string, string],
    );
    const named = (name: string, local: string): string => (name === local ? name : `${name} as ${local}`);
    const add = (module: string, line: string): void => {
      const [top = ""] = module.split(".");
      groups[standard.includes(top) ? 0 : project.includes(top) ? 2 : 1].push(line);
    };
    for (const [module, , local] of entries.filter(([, name]) => !name).sort())
      add(module, `import ${named(module, local)}`);
    for (const module of [...new Set(entries.filter(([, name]) => name).map(([from]) => from))].sort()) {
      const names = entries
        .filter(([from, name]) => from === module && name)
        .map(([, name, local]) => named(name, local))
        .sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
      const line = `from ${module} import ${names.join(", ")}`;
      for (const part of line.length <= 88
        ? [line]
        : [`from ${module} import (`, ...names.map((name) => `    ${name},`), ")"])
        add(module, part);
    }
    return groups;
  }
}
