import type { Fake } from "./crate/fakes.ts";
import type { Declaration } from "./crate/items.ts";

/**
 * A Rust type, or a trait with its arguments. What `args` holds: for `ref`, `mut` and `slice` the one inner type; for
 * `array` that and its length; for `fn` the parameters and then the result; for `impl` and `dyn` the bounds; for `assoc`
 * the type that it belongs to; for a `binding` such as `Item = T` its type; else the generic arguments.
 */
export interface Type {
  k: Kind;
  /** A `foreign` type's whole path. */
  name: string;
  args: Type[];
  /** Of an `own` type or trait. */
  declaration?: Declaration;
  /** Of a `fake`. */
  fake?: Fake;
}

/** `std` is a type of `STANDARD`; `param` is generic and not yet chosen. */
type Kind =
  | ("primitive" | "std" | "own" | "fake" | "foreign" | "param" | "number" | "binding" | "assoc")
  | ("ref" | "mut" | "slice" | "array" | "tuple" | "fn" | "impl" | "dyn");

export type Bindings = Map<string, Type>;

/** The standard types that the harness can make or read, by their paths. */
export const STANDARD: Readonly<Record<string, string>> = Object.fromEntries(
  `option::Option result::Result vec::Vec string::String boxed::Box rc::Rc sync::Arc borrow::Cow cmp::Ordering
   collections::HashMap collections::HashSet collections::BTreeMap collections::BTreeSet collections::VecDeque
   time::Duration time::SystemTime ops::Range ops::RangeInclusive path::Path path::PathBuf str::Chars vec::IntoIter
   ffi::OsStr ffi::OsString`
    .split(/\s+/)
    .map((path) => [lastOf(path), `std::${path}`]),
);

export function lastOf(path: string): string {
  return path.slice(path.lastIndexOf(":") + 1);
}

export const make = (k: Kind, name: string, ...args: Type[]): Type => ({ k, name, args });
export const primitive = (name: string): Type => make("primitive", name);
export const std = (name: string, ...args: Type[]): Type => make("std", name, ...args);
export const refTo = (type: Type): Type => make("ref", "", type);
export const NOTHING = make("tuple", "");
export const UNKNOWN = make("foreign", "_");
export const BOOL = primitive("bool");
export const USIZE = primitive("usize");
export const TEXT = refTo(primitive("str"));
export const STRING = std("String");

export const inner = (type: Type, index = 0): Type => type.args[index] ?? UNKNOWN;
export const isReference = ({ k }: Type): boolean => k === "ref" || k === "mut";
export const isNothing = ({ k, args }: Type): boolean => k === "tuple" && args.length === 0;
export const isInteger = ({ k, name }: Type): boolean => k === "primitive" && /^[iu]/.test(name);
export const isFloat = ({ k, name }: Type): boolean => k === "primitive" && name.startsWith("f");
export const isNumber = (type: Type): boolean => isInteger(type) || isFloat(type);
export const referent = (type: Type): Type => (isReference(type) ? referent(inner(type)) : type);

/** Whether it is one of these primitive or standard types, which spaces part. */
export function is({ k, name }: Type, names: string): boolean {
  return (k === "std" || k === "primitive") && names.split(" ").includes(name);
}

export function typesIn(type: Type): Type[] {
  return [type, ...type.args.flatMap(typesIn)];
}

/** Whether a value of it may hold a reference. */
export function borrows(type: Type): boolean {
  return typesIn(type).some(
    (part) => isReference(part) || is(part, "Cow Chars") || /impl|foreign/.test(part.k) || part.declaration?.lifetimes,
  );
}

export function substitute(type: Type, bindings: Bindings): Type {
  if (type.k === "param") return bindings.get(type.name) ?? type;
  return { ...type, args: type.args.map((arg) => substitute(arg, bindings)) };
}

/** Binds the pattern's generic parameters so that it equals the type, where that can be done. */
export function unify(pattern: Type, type: Type, bindings: Bindings): boolean {
  if (pattern.k === "param") {
    const bound = bindings.get(pattern.name) ?? type;
    bindings.set(pattern.name, bound);
    return keyOf(bound) === keyOf(type);
  }
  return (
    pattern.k === type.k &&
    pattern.name === type.name &&
    pattern.declaration === type.declaration &&
    pattern.args.every((arg, index) => unify(arg, inner(type, index), bindings))
  );
}

/** How some piece of code names things. Asking for a name may add an import. */
export interface Names {
  /** A function, type or trait of the crate. */
  own(item: Declaration): string;
  /** Anything else, by its whole path. */
  foreign(path: string): string;
  /** Brings a trait's methods into scope. */
  bring(trait: Type): void;
  /** What each lifetime is written as. Without one they are left out. */
  lifetime?: string;
}

const BARE_NAMES: Names = { own: ({ key }) => key, foreign: lastOf, bring: () => {} };

export function keyOf(type: Type): string {
  return typeCode(type, BARE_NAMES);
}

export function typeCode(type: Type, names: Names): string {
  const args = type.args.map((arg) => typeCode(arg, names));
  const lifetime = names.lifetime ? `${names.lifetime} ` : "";
  switch (type.k) {
    case "ref":
      return `&${lifetime}${args[0]}`;
    case "mut":
      return `&${lifetime}mut ${args[0]}`;
    case "slice":
    case "array":
      return `[${args.join("; ")}]`;
    case "tuple":
      return `(${args.join(", ")}${args.length === 1 ? "," : ""})`;
    case "fn":
      return `Fn(${args.slice(0, -1).join(", ")}) -> ${args.at(-1)}`;
    case "impl":
    case "dyn":
      return `${type.k} ${args.join(" + ")}`;
    case "binding":
      return `${type.name} = ${args[0]}`;
    default: {
      const lifetimes = type.declaration?.lifetimes ?? Number(is(type, "Cow Chars"));
      const all = [...(names.lifetime ? Array(lifetimes).fill(names.lifetime) : []), ...args];
      return baseCode(type, names) + (all.length > 0 ? `<${all.join(", ")}>` : "");
    }
  }
}

export function baseCode({ k, name, declaration }: Type, names: Names): string {
  if (declaration) return names.own(declaration);
  return k === "std" || k === "foreign" ? names.foreign(STANDARD[name] ?? name) : name;
}

/** The type as it stands before `::` in an expression. */
export function pathCode(type: Type, names: Names): string {
  const code = typeCode(type, names);
  return /^[\p{L}_]/u.test(code) ? code.replace("<", "::<") : `<${code}>`;
}
