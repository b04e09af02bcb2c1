import type { Node } from "../../../../model/outline.ts";
import { type Bindings, lastOf, make, NOTHING, STANDARD, std, substitute, type Type, UNKNOWN } from "../types.ts";
import type { Declaration, Generic, Module } from "./items.ts";
import type { Scopes } from "./scope.ts";

const PRELUDE = /^(Option|Result|Vec|String|Box)$/;
const MOST_ALIASES = 8;

/** Reads the types that are written in one place, where some generic parameters are known. */
export class TypeReader {
  readonly #scopes: Scopes;
  readonly #module: Module;
  readonly #known: Bindings;
  readonly #depth: number;

  constructor(scopes: Scopes, module: Module, known: Bindings = new Map(), depth = 0) {
    this.#scopes = scopes;
    this.#module = module;
    this.#known = known;
    this.#depth = depth;
  }

  /** A reader for inside an item, and the generic parameters that the item declares or bounds further. */
  enter(item: Node, self?: (reader: TypeReader) => Type): { reader: TypeReader; generics: Generic[] } {
    const childrenOf = (type: string): Node[] => item.children.find((child) => child.type === type)?.children ?? [];
    const declared = childrenOf("type_parameters").filter(({ text }) => !/^['#]/.test(text));
    const nameOf = (node: Node): string => (node.parts.name ?? node.parts.left ?? node).text;
    const known = new Map([
      ...this.#known,
      ...declared.map((node) => [nameOf(node), make("param", nameOf(node))] as const),
    ]);
    const reader = new TypeReader(this.#scopes, this.#module, known, this.#depth);
    if (self) known.set("Self", self(reader));
    const generics = [...declared, ...childrenOf("where_clause")].map((node): Generic => {
      const written = node.parts.value && reader.read(node.parts.value);
      const fallback = node.type === "const_parameter" ? (written ?? make("number", "2")) : written;
      return { name: nameOf(node), bounds: reader.#bounds(node.parts.right?.children ?? []), fallback };
    });
    return { reader, generics: generics.filter(({ name }) => known.get(name)?.k === "param") };
  }

  read(node: Node | undefined): Type {
    if (!node) return NOTHING;
    const { type, text, parts, children } = node;
    const all = (nodes: Node[]): Type[] => nodes.filter((one) => one.type !== "lifetime").map((one) => this.read(one));
    switch (type) {
      case "primitive_type":
        return make("primitive", text);
      case "integer_literal":
        return make("number", text);
      case "unit_type":
      case "tuple_type":
        return children.length === 1 && !/,\s*\)$/.test(text)
          ? this.read(children[0])
          : make("tuple", "", ...all(children));
      case "reference_type":
        return make(
          children.some((one) => one.type === "mutable_specifier") ? "mut" : "ref",
          "",
          this.read(parts.type),
        );
      case "array_type":
        return make(parts.right ? "array" : "slice", "", ...all(children));
      case "type_binding":
        return make("binding", parts.name?.text ?? "", this.read(parts.type));
      case "function_type": {
        const params = (parts.parameters?.children ?? []).map(
          (one) => (one.type === "parameter" && one.parts.type) || one,
        );
        return make("fn", "", ...all(params), this.read(parts.type));
      }
      case "higher_ranked_trait_bound":
        return this.read(parts.type);
      case "abstract_type":
      case "dynamic_type":
      case "bounded_type":
        return make(text.startsWith("impl") ? "impl" : "dyn", "", ...this.#bounds(children));
      case "generic_type":
        return this.#named(parts.type?.text ?? "", all(children.at(-1)?.children ?? []));
      case "identifier":
      case "type_identifier":
      case "scoped_type_identifier":
        return this.#named(text, []);
      default:
        return UNKNOWN;
    }
  }

  #bounds(nodes: readonly Node[]): Type[] {
    return nodes
      .filter(({ type }) => !/lifetime|removed_trait_bound|type_parameters|use_bounds/.test(type))
      .map((node) => this.read(node))
      .flatMap((bound) => (bound.k === "impl" || bound.k === "dyn" ? bound.args : bound));
  }

  #named(text: string, args: Type[]): Type {
    const path = text
      .replace(/^<(\w+) as .*>(?=::\w+$)/s, "$1")
      .replace(/\s/g, "")
      .split("::");
    const generic = this.#known.get(path[0] ?? "");
    if (generic) return path.slice(1).reduce((base, name) => make("assoc", name, base), generic);
    const meaning = this.#scopes.resolve(this.#module, path);
    return typeof meaning === "string" ? foreign(meaning, args) : this.#own(meaning, args);
  }

  #own(declaration: Declaration, args: Type[]): Type {
    const { kind, node, module, name } = declaration;
    if (kind === "constant") return UNKNOWN;
    const own: Type = { k: "own", name, args, declaration };
    if (this.#depth > MOST_ALIASES) return kind === "alias" ? UNKNOWN : own;
    const hasDefaults = node.children.some((one) => one.type === "type_parameters" && one.text.includes("="));
    if (kind === "trait" || (kind !== "alias" && !hasDefaults)) return own;
    const { reader, generics } = new TypeReader(this.#scopes, module, new Map(), this.#depth + 4).enter(node);
    const declared = generics.filter((one, at) => generics.findIndex((other) => other.name === one.name) === at);
    const bindings = new Map(declared.map((one, at) => [one.name, args[at] ?? one.fallback ?? UNKNOWN]));
    return kind === "alias"
      ? substitute(reader.read(node.parts.type), bindings)
      : { ...own, args: [...bindings.values()] };
  }
}

function foreign(path: string, args: Type[]): Type {
  const name = lastOf(path);
  const isCollection = path.startsWith("std::collections::") && STANDARD[name]?.includes("collections");
  if (name === "Result" && args.length < 2) {
    const error = /^(std|anyhow)::/.test(path) ? path.replace(/Result$/, "Error") : "_";
    return std(name, args[0] ?? NOTHING, make("foreign", error));
  }
  const isStandard = STANDARD[name] === path || PRELUDE.test(path) || isCollection;
  return isStandard ? std(name, ...args) : make("foreign", path, ...args);
}
