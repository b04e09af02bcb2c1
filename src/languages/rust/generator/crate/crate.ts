import { groupBy } from "../../../../model/lists.ts";
import type { Node } from "../../../../model/outline.ts";
import { type Bindings, inner, keyOf, lastOf, make, substitute, type Type, UNKNOWN, unify } from "../types.ts";
import { Fakes } from "./fakes.ts";
import {
  type Declaration,
  type Field,
  type Generic,
  type Impl,
  type Module,
  type Signature,
  type Variant,
  visibilityOf,
} from "./items.ts";
import type { Item, Modules } from "./load.ts";
import { TypeReader } from "./read-type.ts";
import { Scopes } from "./scope.ts";

/** What a crate declares: its types, their impls and every function's signature. */
export class Crate {
  readonly modules: Modules;
  readonly scopes: Scopes;
  readonly impls: Impl[] = [];
  readonly signatures: Signature[] = [];
  readonly fakes: Fakes = new Fakes(this);
  readonly #variants = new Map<string, Variant[]>();

  constructor(modules: Modules, edition: number) {
    this.modules = modules;
    this.scopes = new Scopes(modules.all, edition);
    const own = modules.all.filter((module) => !modules.forTests.has(module));
    const types = own.flatMap(({ declarations }) => declarations).filter(({ kind }) => /struct|enum/.test(kind));
    for (const [name, same] of groupBy(types, (type) => type.name))
      for (const type of same.slice(1)) type.key = [...type.module.path, name].join("::");
    const items = own.flatMap((module) => modules.itemsOf(module.body).map((item) => ({ module, item })));
    for (const { module, item } of items) this.#read(module, item);
    // A trait's own methods are called on the first type that has the trait.
    for (const { module, item } of items) if (item.node.type === "trait_item") this.#readTrait(module, item);
  }

  /** The variants of an enum, or the one of a struct, with the type's arguments filled in. */
  variantsOf(type: Type): Variant[] {
    const known =
      this.#variants.get(keyOf(type)) ?? (type.declaration ? this.#readVariants(type, type.declaration) : []);
    this.#variants.set(keyOf(type), known);
    return known;
  }

  /** Whether an own type derives a trait or has an impl of it for itself. */
  has(type: Type, trait: string): boolean {
    const derives = type.declaration?.attributes.match(/^#\[derive\(.*/gm)?.join() ?? "";
    return derives.split(/\W+/).includes(trait) || this.implOf(type, trait) !== undefined;
  }

  implOf(type: Type, trait: string): { impl: Impl; bindings: Bindings } | undefined {
    for (const impl of this.impls) {
      const bindings: Bindings = new Map();
      if (!impl.trait || lastOf(impl.trait.name) !== trait || impl.type.k === "param") continue;
      const isForItself = trait !== "PartialEq" || impl.trait.args.every((arg) => keyOf(arg) === keyOf(impl.type));
      if (isForItself && unify(impl.type, type, bindings)) return { impl, bindings };
    }
    return undefined;
  }

  /** The type with each `T::Name` replaced by what an impl says. `own` is looked at first. */
  normalise(type: Type, own?: Impl, depth = 0): Type {
    const args = type.args.map((arg) => this.normalise(arg, own, depth));
    if (type.k !== "assoc") return { ...type, args };
    const [base = UNKNOWN] = args;
    for (const impl of depth < 4 ? [...(own ? [own] : []), ...this.impls] : []) {
      const bindings: Bindings = new Map();
      const found = impl.associated.get(type.name);
      if (found && unify(impl.type, base, bindings)) return this.normalise(substitute(found, bindings), own, depth + 1);
    }
    if (type.name === "Item" && base.k === "std") return inner(base);
    return type.name === "Output" && base.k === "primitive" ? base : UNKNOWN;
  }

  #read(module: Module, item: Item): void {
    const { node } = item;
    const outer = new TypeReader(this.scopes, module);
    if (node.type === "function_item") this.#readFunction(module, item, outer);
    if (node.type !== "impl_item") return;
    const { reader, generics } = outer.enter(node, (inside) => inside.read(node.parts.type));
    const members = this.modules.itemsOf(node.parts.body);
    const aliases = members.filter((member) => member.node.type === "type_item").map((member) => member.node.parts);
    const impl: Impl = {
      type: reader.read(node.parts.type),
      trait: node.parts.key && reader.read(node.parts.key),
      generics,
      associated: new Map(aliases.map((parts) => [parts.name?.text ?? "", reader.read(parts.type)])),
      module,
    };
    if (!item.unmet) this.impls.push(impl);
    for (const member of members)
      this.#readFunction(module, { ...member, unmet: item.unmet ?? member.unmet }, reader, impl);
  }

  #readTrait(module: Module, { node, unmet }: Item): void {
    const impls = this.impls.filter(({ trait }) => trait?.declaration?.node === node);
    for (const member of this.modules.itemsOf(node.parts.body)) {
      if (member.node.type !== "function_item") continue;
      const name = member.node.parts.name?.text;
      const model = impls.find((one) => !this.signatures.some((own) => own.impl === one && own.name === name));
      const nobody: Impl = {
        type: make("foreign", node.parts.name?.text ?? ""),
        generics: [],
        associated: new Map(),
        module,
      };
      const impl = model ?? nobody;
      const { reader } = new TypeReader(this.scopes, module).enter(node, () => impl.type);
      const blocker = model ? undefined : "no type of the crate uses this default method";
      this.#readFunction(module, { ...member, unmet: unmet ?? member.unmet }, reader, impl, blocker);
    }
  }

  #readFunction(module: Module, item: Item, outer: TypeReader, impl?: Impl, blocker?: string): void {
    const { node, attributes } = item;
    const isConstant = node.type === "const_item";
    if (node.type !== "function_item" && !isConstant) return;
    const { reader, generics } = outer.enter(node);
    const params = (node.parts.parameters?.children ?? [])
      .filter(({ type }) => type.endsWith("parameter"))
      .map((param, index) => paramOf(param, index, reader, impl));
    this.signatures.push({
      name: node.parts.name?.text ?? "",
      node,
      module,
      declaration: module.declarations.find((one) => one.node === node),
      impl,
      generics,
      params,
      returns: reader.read(node.parts.type),
      visibility: impl?.trait ? "public" : visibilityOf(node.children[0], module),
      attributes,
      isConstant,
      blocker: blocker ?? blockerOf(item, impl),
    });
  }

  #readVariants(type: Type, { node, module, kind }: Declaration): Variant[] {
    const { reader, generics } = new TypeReader(this.scopes, module).enter(node, () => type);
    const bindings = new Map(namesOf(generics).map((name, at) => [name, inner(type, at)]));
    const variantOf = (name: string, body: Node | undefined): Variant => {
      const style = !body ? "unit" : body.type === "field_declaration_list" ? "named" : "tuple";
      const items = this.modules
        .itemsOf(body)
        .filter(({ unmet }) => !unmet)
        .map((item) => item.node);
      const fields = items
        .filter((field) => field.type !== "visibility_modifier")
        .map((field, index): Field => {
          const modifier = style === "named" ? field.children[0] : items[items.indexOf(field) - 1];
          const held = this.normalise(substitute(reader.read(style === "named" ? field.parts.type : field), bindings));
          return {
            name: style === "named" ? (field.parts.name?.text ?? "") : String(index),
            type: this.fakes.behind(held) ?? held,
            visibility: kind === "enum" ? "public" : visibilityOf(modifier, module),
            isPrivate: kind !== "enum" && modifier?.type !== "visibility_modifier",
          };
        });
      return { name, style, fields };
    };
    if (kind !== "enum") return kind === "struct" ? [variantOf("", node.parts.body)] : [];
    return this.modules
      .itemsOf(node.parts.body)
      .flatMap(({ node: { parts }, unmet }) => (unmet ? [] : variantOf(parts.name?.text ?? "", parts.body)));
  }
}

/** Each parameter once, though a `where` clause names it again. */
export function namesOf(generics: readonly Generic[]): string[] {
  return [...new Set(generics.map(({ name }) => name))];
}

function paramOf(node: Node, index: number, reader: TypeReader, impl: Impl | undefined): Signature["params"][number] {
  if (node.type !== "self_parameter") {
    const name = node.parts.name?.text.replace(/^mut /, "") ?? "";
    return { name: /^[a-z]\w*$/.test(name) ? name : `arg${index}`, type: reader.read(node.parts.type) };
  }
  const self = impl?.type ?? UNKNOWN;
  const type = node.text.startsWith("&") ? make(/\bmut\b/.test(node.text) ? "mut" : "ref", "", self) : self;
  return { name: "self", type };
}

function blockerOf({ node, unmet }: Item, impl: Impl | undefined): string | undefined {
  const modifiers = node.children.find(({ type }) => type === "function_modifiers")?.text ?? "";
  if (unmet) return `it is built only with cfg(${unmet})`;
  if (modifiers.includes("unsafe")) return "it is unsafe, so made-up arguments could be undefined behaviour";

  if (!impl && node.parts.name?.text === "main") return "it is the program's entry point";
  return lastOf(impl?.trait?.name ?? "") === "Drop" ? "it runs only when a value is dropped" : undefined;
}
