import type { Crate } from "./crate/crate.ts";
import { isVisible, type Signature, type Vantage, type Variant } from "./crate/items.ts";
import { inner, is, isReference, keyOf, lastOf, type Type, typesIn } from "./types.ts";

const MOST_IN_TUPLE = 4;

/** A function's result: what it gives when all goes well, and the layers around that. */
export interface Outcome {
  core: Type;
  /** Of a `Result`. */
  error?: Type;
  isOptional: boolean;
}

export function outcomeOf(returns: Type): Outcome {
  const error = is(returns, "Result") ? inner(returns, 1) : undefined;
  const success = error ? inner(returns) : returns;
  const isOptional = is(success, "Option");
  return { core: isOptional ? inner(success) : success, error, isOptional };
}

/** What a test can do with a type, from where it stands. */
export class Abilities {
  readonly crate: Crate;
  readonly vantage: Vantage;
  readonly #plain = new Map<string, boolean>();

  constructor(crate: Crate, vantage: Vantage) {
    this.crate = crate;
    this.vantage = vantage;
  }

  canName(type: Type): boolean {
    return typesIn(type).every(({ k, fake, declaration = fake?.trait }) =>
      declaration ? this.crate.scopes.pathTo(declaration, this.vantage) : !/foreign|param|impl|dyn|assoc/.test(k),
    );
  }

  canCall({ blocker, visibility, declaration, impl }: Signature): boolean {
    const named = [
      declaration,
      impl?.trait?.declaration,
      ...(impl ? typesIn(impl.type) : []).map((one) => one.declaration),
    ];
    const isReachable = named.every((one) => !one || this.crate.scopes.pathTo(one, this.vantage));
    return !blocker && isReachable && (declaration !== undefined || isVisible(visibility, this.vantage));
  }

  /**
   * The variants that a test may write out. Private fields keep invariants, so a struct with one is written out only
   * where no function makes it.
   */
  literalsOf(type: Type): Variant[] {
    const { declaration } = type;
    if (!declaration || !this.canName(type)) return [];
    const variants = this.crate.variantsOf(type);
    if (declaration.kind === "enum") return variants;
    const fields = variants[0]?.fields ?? [];
    if (this.vantage === "outside" && declaration.attributes.includes("non_exhaustive")) return [];
    if (!fields.every(({ visibility }) => isVisible(visibility, this.vantage))) return [];
    const isMade = this.crate.signatures.some(
      ({ returns, params, impl }) =>
        outcomeOf(returns).core.declaration === declaration &&
        !(params[0]?.name === "self" && impl?.type.declaration === declaration),
    );
    return fields.some(({ isPrivate }) => isPrivate) && (isMade || this.crate.has(type, "Default")) ? [] : variants;
  }

  /** Whether `assert_eq!` can compare it with a literal. */
  isPlain(type: Type): boolean {
    if (type.k === "primitive" || type.k === "number") return true;
    if (type.k === "own") return this.#isPlainOwn(type);
    if (is(type, "Chars IntoIter") || (type.k === "tuple" && type.args.length > MOST_IN_TUPLE)) return false;
    if (is(type, "Cow")) return is(inner(type), "str");
    if (is(type, "Box Rc Arc") && (inner(type).k === "slice" || is(inner(type), "str Path OsStr"))) return false;
    if (type.k === "array") return this.isPlain(inner(type));
    return /std|ref|mut|slice|tuple/.test(type.k) && type.args.every((arg) => this.isPlain(arg));
  }

  hasDebug(type: Type): boolean {
    if (type.k === "own") return this.crate.has(type, "Debug") && type.args.every((arg) => this.hasDebug(arg));
    if (type.k === "impl" || type.k === "dyn")
      return type.args.some(({ name }) => /^(Debug|Error)$/.test(lastOf(name)));
    return type.k !== "fn" && !type.fake && type.args.every((arg) => this.hasDebug(arg));
  }

  /** What it yields, where it is an iterator. */
  itemOf(type: Type): Type | undefined {
    if (is(type, "Box")) return this.itemOf(inner(type));
    if (is(type, "IntoIter")) return inner(type);
    if (is(type, "Chars")) return { k: "primitive", name: "char", args: [] };
    if (type.k === "own" && this.crate.implOf(type, "Iterator"))
      return this.crate.normalise(
        { k: "assoc", name: "Item", args: [type] },
        this.crate.implOf(type, "Iterator")?.impl,
      );
    if (type.name === "std::slice::Iter") return { k: "ref", name: "", args: type.args };
    const bound = /impl|dyn/.test(type.k) ? type.args.find(({ name }) => /(?<!Into)Iterator$/.test(name)) : undefined;
    const binding = bound?.args.find(({ k }) => k === "binding");
    return binding && inner(binding);
  }

  /** Whether it has the trait, as far as its own arguments allow. */
  has(type: Type, trait: "Clone" | "Copy"): boolean {
    const isSimple = (arg: Type): boolean =>
      arg.k === "own"
        ? this.has(arg, trait)
        : (trait === "Clone" && !arg.fake) || arg.k === "primitive" || isReference(arg);
    return this.crate.has(type, trait) && type.args.every(isSimple);
  }

  #isPlainOwn(type: Type): boolean {
    const key = keyOf(type);
    const known = this.#plain.get(key);
    if (known !== undefined) return known;
    // A recursive type is plain if all the rest of it is.
    const assumed = this.#plain.size;
    this.#plain.set(key, key.length < 200);
    const variants = this.literalsOf(type);
    const isPlain =
      key.length < 200 &&
      variants.length > 0 &&
      this.crate.has(type, "PartialEq") &&
      this.crate.has(type, "Debug") &&
      !(this.vantage === "outside" && type.declaration?.node.text.includes("non_exhaustive")) &&
      variants.every(({ fields }) => fields.every((field) => this.isPlain(field.type)));
    if (!isPlain) for (const later of [...this.#plain.keys()].slice(assumed)) this.#plain.delete(later);
    this.#plain.set(key, isPlain);
    return isPlain;
  }
}
