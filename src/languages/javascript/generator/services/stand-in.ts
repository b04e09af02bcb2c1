import { isMaker, type Stub } from "../../probe/manifest.ts";
import type { Doc } from "../print/layout.ts";

/** The object that replaces a module, which the probe and the test file must build alike. */
export class StandIn {
  /** What a constructor or a factory gives is declared first, so that the source and the test get the same one. */
  readonly declarations: Doc[] = [];
  readonly #leaf: (stub: Stub) => Doc;

  constructor(leaf: (stub: Stub) => Doc) {
    this.#leaf = leaf;
  }

  /** The stubs by the name that they have at this depth. */
  members(stubs: readonly Stub[], depth = 0): [string, Doc][] {
    const names = new Set(stubs.flatMap(({ path }) => path[depth] ?? []));
    return [...names]
      .filter((name) => !isMaker(name))
      .map((name) => [
        name,
        this.value(
          stubs.filter(({ path }) => path[depth] === name),
          depth + 1,
        ),
      ]);
  }

  value(stubs: readonly Stub[], depth = 0): Doc {
    const items = this.members(stubs, depth).map(([name, value]) => [`${name}: `, value]);
    const object = { open: "{", items, close: "}" };
    const made = stubs.filter(({ path }) => isMaker(path[depth] ?? ""));
    const own = stubs.find(({ path }) => path.length === depth);
    const callable = made.length > 0 ? this.#maker(made, depth) : own && this.#leaf(own);
    if (!callable) return object;
    return items.length > 0 ? ["Object.assign(", callable, ", ", object, ")"] : callable;
  }

  #maker(stubs: readonly Stub[], depth: number): Doc {
    const value = this.value(stubs, depth + 1);
    if (stubs.every((stub) => stub.isMiddleware)) return ["() => ", value];
    const name = `instance${this.declarations.length || ""}`;
    this.declarations.push([`const ${name} = `, value]);
    return `function () { return ${name} }`;
  }
}
