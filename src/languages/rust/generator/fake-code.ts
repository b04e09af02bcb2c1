import type { Abilities } from "./abilities.ts";
import type { Fake, Method } from "./crate/fakes.ts";
import { lensesOf } from "./lenses.ts";
import { type Names, referent, type Type, typesIn } from "./types.ts";

const PATH = /(?<!['\w:])[A-Za-z_]\w*(?:::\w+)*/g;
const MOST_PARTS_SHOWN = 4;

/** The code that a fake has in common in the probe and in the printed tests. */
export class FakeCode {
  readonly #abilities: Abilities;
  readonly #fake: Fake;
  readonly #names: Names;

  constructor(abilities: Abilities, fake: Fake, names: Names) {
    this.#abilities = abilities;
    this.#fake = fake;
    this.#names = names;
  }

  /** The lines that open the impl of the trait. */
  opening(): string[] {
    const { trait, name } = this.#fake;
    const macros = trait.attributes.match(/^#\[(?:\w+::)*async_trait\b.*/gm) ?? [];
    return [...macros.map((one) => this.moved(one)), `impl ${this.#names.own(trait)} for ${name} {`];
  }

  /** `isLogged` names the parameters that `logEntry` uses. */
  head(method: Method, isLogged: boolean): string {
    const { node, self, params, name } = method;
    const part = (type: string): string => this.moved(node.children.find((one) => one.type === type)?.text ?? "");
    const given = params.map(
      (one) => `${isLogged && this.#shown(one.name, one.type) ? one.name : "_"}: ${this.moved(one.text)}`,
    );
    const receiver = self ? [this.moved(self.text.replace(/^mut /, ""))] : [];
    return [
      part("function_modifiers"),
      `fn ${name}${part("type_parameters")}(${[...receiver, ...given].join(", ")})`,
      node.parts.type && `-> ${this.moved(node.parts.type.text)}`,
      part("where_clause"),
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** A `String` that shows a call, with `_` for each argument that has no text. */
  logEntry({ name, params }: Method): string {
    const shown = params.map((one) => this.#shown(one.name, one.type) ?? { format: "_", values: [] });
    const format = `"${name}(${shown.map((one) => one.format).join(", ")})"`;
    const values = shown.flatMap((one) => one.values);
    if (values.length === 0) return `${format}.into()`;
    return `${this.#names.foreign("std::format")}!(${format}, ${values.join(", ")})`;
  }

  /** Code from the trait's module, as it has to be written here. Its own text keeps lifetimes and aliases. */
  moved(code: string): string {
    const { scopes } = this.#abilities.crate;
    const { module } = this.#fake.trait;
    const line = code.replace(/\/\/.*/g, "").replace(/\s+/g, " ");
    return line.replace(PATH, (path) => {
      const [first = "", ...rest] = path.split("::");
      const meaning = /^self$/i.test(path) ? path : scopes.resolve(module, [first, ...rest]);
      if (typeof meaning !== "string") return meaning.kind === "module" ? path : this.#names.own(meaning);
      const imported = scopes.lookUp(module, first);
      return typeof imported === "string" ? [this.#names.foreign(imported), ...rest].join("::") : path;
    });
  }

  #shown(name: string, type: Type): { format: string; values: string[] } | undefined {
    const abilities = this.#abilities;
    if (typesIn(type).some(({ k }) => /foreign|param|impl|dyn|assoc|fn/.test(k))) return undefined;
    if (abilities.hasDebug(type)) return { format: "{:?}", values: [name] };
    if (abilities.crate.has(referent(type), "Display")) return { format: "{}", values: [name] };
    const lenses = lensesOf(abilities, type)
      .filter(({ text, guards, path }) => !text && guards.length === 0 && path.length > 0)
      .slice(0, MOST_PARTS_SHOWN);
    const format = `{{ ${lenses.map(({ path }) => `${path.join(".")}: {:?}`).join(", ")} }}`;
    return lenses.length > 0 ? { format, values: lenses.map(({ code }) => code(name, this.#names)) } : undefined;
  }
}
