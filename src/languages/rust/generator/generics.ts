import { type Crate, namesOf } from "./crate/crate.ts";
import type { Generic, Signature } from "./crate/items.ts";
import {
  type Bindings,
  inner,
  is,
  isReference,
  keyOf,
  lastOf,
  make,
  primitive,
  refTo,
  STRING,
  std,
  substitute,
  TEXT,
  type Type,
  typesIn,
  UNKNOWN,
} from "./types.ts";

const NUMBER = primitive("i32");
const BYTE = primitive("u8");

export interface Parameter {
  name: string;
  type: Type;
  /** Its type is inferred from the argument, which therefore has to show it. */
  isGeneric: boolean;
  /** It is declared as a slice, so an array turns into one. */
  isSlice?: boolean;
}

/** A signature at concrete types. */
export interface Instance {
  owner?: Type;
  trait?: Type;
  params: Parameter[];
  returns: Type;
  /** The generic arguments that a call has to name, since no argument shows them. */
  turbofish: Type[];
}

/** Chooses a simple type for each generic parameter and `impl Trait` that `given` leaves open. */
export function instantiate(crate: Crate, signature: Signature, given: Bindings = new Map()): Instance {
  const { impl } = signature;
  const generics = [...(impl?.generics ?? []), ...signature.generics];
  const bindings = new Map(given);
  const choosing = new Set<string>();
  const concrete = (type: Type): Type => {
    for (const { k, name } of typesIn(type)) {
      if (k !== "param" || bindings.has(name) || choosing.has(name)) continue;
      choosing.add(name);
      const own = generics.filter((generic) => generic.name === name);
      bindings.set(name, own.find(({ fallback }) => fallback)?.fallback ?? standIn(boundsOf(own)));
    }
    return crate.normalise(substitute(type, bindings), impl);
  };
  const choose = (bounds: Type[]): Type =>
    bounds.map((bound) => typeFor(bound, crate, (type) => opened(concrete(type)))).find(Boolean) ?? NUMBER;
  const standIn = (bounds: Type[]): Type => crate.fakes.meeting(bounds) ?? choose(bounds);
  const opened = (type: Type): Type => {
    if (type.k === "impl") return standIn(type.args);
    return type.k === "dyn" ? choose(type.args) : { ...type, args: type.args.map(opened) };
  };

  const fixed = impl ? typesIn(impl.type).map(({ k, name }) => k === "param" && name) : [];
  const isOpen = ({ k, name }: Type): boolean =>
    k === "impl" || k === "dyn" || (k === "param" && !fixed.includes(name));
  // Of several impls of one trait, such as `From`, the argument picks one.
  const isOverloaded = crate.impls.some(
    (other) =>
      other !== impl && other.trait && other.trait.name === impl?.trait?.name && keyOf(other.type) === keyOf(impl.type),
  );
  const params = signature.params.map(({ name, type }) => ({
    name,
    type: crate.fakes.behind(type) ?? opened(concrete(type)),
    isSlice: isReference(type) && inner(type).k === "slice",
    isGeneric: isOverloaded || typesIn(type).some(isOpen),
  }));
  const own = namesOf(signature.generics).filter((name) => !impl?.generics.some((one) => one.name === name));
  const shown = [...signature.params.map(({ type }) => type), ...boundsOf(signature.generics)].flatMap(typesIn);
  const isInferred = own.every((name) => shown.some((type) => type.k === "param" && type.name === name));
  return {
    owner: impl && concrete(impl.type),
    trait: impl?.trait && concrete(impl.trait),
    params,
    returns: concrete(signature.returns),
    turbofish: isInferred ? [] : own.map((name) => concrete(make("param", name))),
  };
}

function boundsOf(generics: readonly Generic[]): Type[] {
  return generics.flatMap(({ bounds }) => bounds);
}

/** The plainest type with a trait. Undefined where a number has it too. */
function typeFor(bound: Type, crate: Crate, concrete: (type: Type) => Type): Type | undefined {
  if (bound.k === "fn") return concrete(bound);
  if (bound.declaration) {
    const impls = crate.impls.filter(({ trait }) => trait?.declaration === bound.declaration);
    const type = impls.map((impl) => impl.type).find((one) => typesIn(one).every(({ k }) => k !== "param"));
    return type && is(type, "str") ? TEXT : type;
  }
  const item = (): Type => {
    const binding = bound.args.find(({ k }) => k === "binding");
    return binding ? concrete(inner(binding)) : NUMBER;
  };
  switch (lastOf(bound.name)) {
    case "AsRef":
    case "Into":
      return sourceOf(concrete(inner(bound)), lastOf(bound.name) === "AsRef");
    case "IntoIterator":
      return std("Vec", item());
    case "Iterator":
    case "DoubleEndedIterator":
    case "ExactSizeIterator":
      return std("IntoIter", item());
    case "Read":
    case "BufRead":
      return refTo(make("slice", "", BYTE));
    case "Write":
      return bound.name.includes("fmt") ? STRING : std("Vec", BYTE);
    case "RangeBounds":
      return std("Range", concrete(inner(bound)));
    case "Float":
      return primitive("f64");
    case "Hasher":
    case "Error":
    case "Future":
      return { ...UNKNOWN, name: bound.name };
    default:
      return undefined;
  }
}

/** What people pass where something is converted to the target. */
function sourceOf(target: Type, isBorrowed: boolean): Type {
  if (is(target, "str String Path PathBuf OsStr OsString Cow")) return TEXT;
  return isBorrowed && !isReference(target) ? refTo(target) : target;
}
