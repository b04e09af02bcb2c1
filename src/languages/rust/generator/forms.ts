import type { Crate } from "./crate/crate.ts";
import type { Signature } from "./crate/items.ts";
import type { Instance } from "./generics.ts";
import {
  BOOL,
  inner,
  is,
  isReference,
  keyOf,
  lastOf,
  type Names,
  NOTHING,
  pathCode,
  referent,
  STRING,
  type Type,
  typeCode,
} from "./types.ts";

/** One way to call a function. The probe and the printed test use the same code. */
export interface Form extends Instance {
  /** What a reader would call it. */
  name: string;
  /** A receiver is the first of `args`, as a place: without `&` or `&mut`. */
  code(args: string[], names: Names): string;
}

/** The helper that a test of `Hash` calls. */
export const HASH_OF = "hash_of";
/** The helper that polls the future of an `async fn`. */
export const FINISHED = "finished";

const OPERATORS: Record<string, string> = {
  ...{ Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%" },
  ...{ BitAnd: "&", BitOr: "|", BitXor: "^", Shl: "<<", Shr: ">>" },
};
const FORMATS: Record<string, string> = {
  ...{ Display: "", Debug: "?", LowerHex: "x", UpperHex: "X" },
  ...{ Binary: "b", Octal: "o", LowerExp: "e", UpperExp: "E" },
};
/** The flags that are worth trying, by the formatter's methods that heed them. */
const FLAGS: [RegExp, string[]][] = [
  [/\.(width|align|fill)\(\)/, ["24", ">24", "*^24", "2"]],
  [/\.pad(_integral)?\(/, [">24"]],
  [/\.alternate\(\)/, ["#"]],
  [/\.precision\(\)/, [".2"]],
  [/\.sign_plus\(\)/, ["+"]],
];

export function hasReceiver({ params: [first] }: Instance): boolean {
  return first?.name === "self" && referent(first.type).k === "own";
}

/** How much room a collection has is the allocator's business. Only whether it has any is asserted. */
export function readsCapacity({ name, node, returns }: Signature): boolean {
  return /cap/.test(name) && is(returns, "usize") && node.text.includes(".capacity()");
}

/** The ways in which people call it, the usual one first. */
export function formsOf(crate: Crate, signature: Signature, instance: Instance): Form[] {
  const trait = instance.trait?.k === "own" ? "" : lastOf(instance.trait?.name ?? "");
  const call = callCode(crate, signature, instance);
  const isAsync = signature.node.children.some(
    ({ type, text }) => type === "function_modifiers" && text.includes("async"),
  );
  const code: Form["code"] = isAsync ? (args, names) => `${names.foreign(FINISHED)}(${call(args, names)})` : call;
  const usual: Form = { ...instance, name: signature.name, code };
  if (trait === "FromStr" && instance.owner) {
    const { owner } = instance;
    return [{ ...usual, code: ([text], names) => `${text}.parse::<${typeCode(owner, names)}>()` }];
  }
  if (!hasReceiver(instance)) return [usual];
  if (readsCapacity(signature)) return [{ ...usual, returns: BOOL, code: (args, names) => `${code(args, names)} > 0` }];
  const format = FORMATS[trait];
  if (format === undefined) return [{ ...usual, ...sugarOf(trait, usual) }];
  const text = crate.modules.texts.get(signature.module.file) ?? "";
  const flags = trait === "Debug" ? [] : FLAGS.flatMap(([heeds, tried]) => (heeds.test(text) ? tried : []));
  return [...new Set(["", ...flags])].map((flag) => ({
    ...instance,
    name: flag ? "format" : trait === "Display" ? "to_string" : trait.toLowerCase(),
    params: instance.params.slice(0, 1),
    returns: STRING,
    code: ([self = ""], names) => textCode(self, flag + format, names),
  }));
}

export function textCode(subject: string, format: string, names: Names): string {
  if (format) return `${names.foreign("std::format")}!("{:${format}}", ${subject})`;
  names.foreign("std::string::ToString");
  return `${subject}.to_string()`;
}

/** Operators, in place of the methods behind them. */
function sugarOf(trait: string, { name, params, owner, returns }: Form): Partial<Form> {
  const borrow = owner?.k === "ref" ? "&" : owner?.k === "mut" ? "&mut " : "";
  const operator = OPERATORS[trait] ?? (trait.endsWith("Assign") && `${OPERATORS[trait.slice(0, -"Assign".length)]}=`);
  if (operator) return { code: ([a, b]) => `${borrow}${a} ${operator} ${b}` };
  const [self] = params;
  if (!self) return {};
  switch (`${trait}::${name}`) {
    case "Neg::neg":
    case "Not::not":
      return { code: ([a]) => `${trait === "Neg" ? "-" : "!"}${borrow}${a}` };
    case "PartialEq::eq":
      return { code: ([a, b = ""]) => `${borrow}${a} == ${dereferenced(b)}` };
    case "Index::index":
      return { code: ([a, b]) => `&${a}[${b}]` };
    case "IndexMut::index_mut":
      return {
        params: [...params, { name: "value", type: inner(returns), isGeneric: false }],
        returns: NOTHING,
        code: ([a, b, value]) => `${a}[${b}] = ${value}`,
      };
    case "Deref::deref":
      return { code: ([a]) => `&*${a}` };
    case "DerefMut::deref_mut":
      return { code: ([a]) => `&mut *${a}` };
    case "Hash::hash":
      // A hash differs between releases of Rust. Whether two are equal does not.
      return {
        params: [self, { ...self, name: "other" }],
        returns: BOOL,
        code: ([a, b], names) => `${names.foreign(HASH_OF)}(&${a}) == ${HASH_OF}(${b})`,
      };
    default:
      return {};
  }
}

export function dereferenced(code: string): string {
  return code.startsWith("&") ? code.replace(/^&(mut )?/, "") : `*${code}`;
}

function callCode(crate: Crate, signature: Signature, instance: Instance): Form["code"] {
  const { name, declaration, isConstant } = signature;
  const { owner, trait, turbofish } = instance;
  const isAmbiguous = trait !== undefined && owner !== undefined && hasRival(crate, signature, owner);
  return (args, names) => {
    const generics = turbofish.map((type) => (type.k === "fn" ? "_" : typeCode(type, names))).join(", ");
    const call = (given: string[]): string =>
      isConstant ? "" : `${generics && `::<${generics}>`}(${given.join(", ")})`;
    if (!owner) return `${declaration ? names.own(declaration) : name}${call(args)}`;
    const [self = "", ...rest] = args;
    const first = instance.params[0]?.type;
    if (trait && (isAmbiguous || referent(owner).k !== "own")) {
      const given = first && hasReceiver(instance) ? [borrowed(self, first), ...rest] : args;
      return `<${typeCode(owner, names)} as ${typeCode(trait, names)}>::${name}${call(given)}`;
    }
    if (trait) names.bring(trait);
    if (!hasReceiver(instance)) return `${pathCode(owner, names)}::${name}${call(args)}`;
    return `${isReference(owner) ? `(${borrowed(self, owner)})` : self}.${name}${call(rest)}`;
  };
}

export function borrowed(place: string, type: Type): string {
  return isReference(type) ? `${type.k === "mut" ? "&mut " : "&"}${borrowed(place, inner(type))}` : place;
}

/** Whether method syntax could mean another function, or leave its result's type open. */
function hasRival(crate: Crate, signature: Signature, owner: Type): boolean {
  const ownKey = keyOf(signature.impl?.type ?? owner);
  return (
    signature.name === "into" ||
    crate.signatures.some(
      ({ name, impl }) =>
        name === signature.name &&
        impl &&
        impl !== signature.impl &&
        keyOf(impl.type) === ownKey &&
        !/^(from|try_from|from_iter|extend)$/.test(name),
    )
  );
}
