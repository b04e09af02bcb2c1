import type { Node } from "../../../../model/outline.ts";
import type { Type } from "../types.ts";

export interface Module {
  /** From the crate's root. */
  path: string[];
  parent?: Module;
  file: string;
  /** Its items. */
  body: Node;
  declarations: Declaration[];
  imports: Import[];
}

/** Something with a name in a module. */
export interface Declaration {
  kind: "module" | "struct" | "enum" | "trait" | "alias" | "function" | "constant";
  name: string;
  /** Its name, made unique among the crate's types. */
  key: string;
  module: Module;
  node: Node;
  attributes: string;
  visibility: Visibility;
  lifetimes: number;
  /** Of a `module`. */
  contents?: Module;
}

export interface Import {
  /** `*` for a glob. */
  name: string;
  path: string[];
  visibility: Visibility;
}

/** The module inside which a thing can be named, or everywhere. */
export type Visibility = Module | "public";

/** Where tests stand: in a module of the crate, or in a crate of their own. */
export type Vantage = Module | "outside";

export interface Generic {
  name: string;
  bounds: Type[];
  fallback?: Type;
}

export interface Field {
  /** A tuple's fields are numbered. */
  name: string;
  type: Type;
  visibility: Visibility;
  isPrivate: boolean;
}

/** A struct has one variant, without a name. */
export interface Variant {
  name: string;
  style: "named" | "tuple" | "unit";
  fields: Field[];
}

export interface Impl {
  type: Type;
  trait?: Type;
  generics: Generic[];
  associated: Map<string, Type>;
  module: Module;
}

/** A function, or an associated constant, as it is declared. */
export interface Signature {
  name: string;
  node: Node;
  module: Module;
  /** Of a free function. */
  declaration?: Declaration;
  impl?: Impl;
  generics: Generic[];
  /** `self` comes first, under that name. */
  params: { name: string; type: Type }[];
  returns: Type;
  visibility: Visibility;
  attributes: string;
  isConstant: boolean;
  /** Why no test can call it. */
  blocker?: string;
}

export function isVisible(visibility: Visibility, from: Vantage): boolean {
  if (visibility === "public") return true;
  for (let module = from === "outside" ? undefined : from; module; module = module.parent)
    if (module === visibility) return true;
  return false;
}

export function rootOf(module: Module): Module {
  return module.parent ? rootOf(module.parent) : module;
}

/** What a `pub…` before the node means. `pub(in …)` is taken for the whole crate, and the compiler corrects that. */
export function visibilityOf(modifier: Node | undefined, module: Module): Visibility {
  if (modifier?.type !== "visibility_modifier" || modifier.text.includes("self")) return module;
  if (modifier.text === "pub") return "public";
  return modifier.text.includes("super") ? (module.parent ?? module) : rootOf(module);
}
