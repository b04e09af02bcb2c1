import type { Fact } from "../../../../model/case.ts";
import { childrenOf, type Value } from "../../../../model/value.ts";
import type { Abilities } from "../abilities.ts";
import { dereferenced } from "../forms.ts";
import { itemLens, lensCode, lensesOf } from "../lenses.ts";
import { atom, type Speller } from "../spell.ts";
import { inner, is, isFloat, isReference, type Names, referent, std, type Type, UNKNOWN } from "../types.ts";

/** As many as the harness reads of a long sequence. */
const FIRST_ITEMS = 5;

/** Spells facts as assertions. */
export class Asserter {
  readonly #abilities: Abilities;
  readonly #names: Names;
  readonly #speller: Speller;

  constructor(abilities: Abilities, names: Names, speller: Speller) {
    this.#abilities = abilities;
    this.#names = names;
    this.#speller = speller;
  }

  /** A fact about an expression of some type, read through the lens that its path names. */
  fact(subject: string, type: Type, { path, view, value, approximate }: Fact): string {
    if (view === "items" || view === "first-items") return this.#items(subject, type, value, view === "first-items");
    const lens = lensesOf(this.#abilities, type)
      .filter((one) => one.path.every((key, at) => path[at] === key) && (one.text !== undefined) === (view === "text"))
      .sort((a, b) => b.path.length - a.path.length)[0];
    const isWhole = !lens || (path.length === 0 && !view);
    let code = isWhole ? subject : lensCode(lens, atom(subject), this.#names);
    let seen = isWhole ? type : lens.type;
    // Of a struct whose other fields vary, single fields are left.
    for (const key of path.slice(lens?.path.length)) {
      code = `${atom(code)}.${key}`;
      seen =
        this.#abilities.crate.variantsOf(referent(seen))[0]?.fields.find(({ name }) => name === key)?.type ?? UNKNOWN;
    }
    return this.equal(code, seen, value, approximate);
  }

  equal(code: string, type: Type, value: Value, isApproximate = false): string {
    if (isReference(type) && !is(inner(type), "str Path OsStr") && inner(type).k !== "slice")
      return this.equal(dereferenced(code), inner(type), value, isApproximate);
    if (value.t === "bool" && is(type, "bool")) return truth(code, value.v);
    const isEmpty = (value.t === "list" || value.t === "map") && childrenOf(value).length === 0;
    const collected = /\.collect::<[\w:]+<_>>\(\)$/.exec(code);
    if (isEmpty && collected) return `assert_eq!(${code.slice(0, collected.index)}.count(), 0);`;
    if (isEmpty && !is(type, "Box Rc Arc")) return `assert!(${atom(code)}.is_empty());`;
    const expected = this.#speller.expected(value, type);
    if (!isApproximate || !isFloat(type) || Math.abs(Number(expected)) > 1e6)
      return `assert_eq!(${code}, ${expected});`;
    const difference = expected.startsWith("-") ? `+ ${expected.slice(1)}` : `- ${expected}`;
    return `assert!((${code} ${difference}).abs() < ${type.name === "f32" ? "1e-6" : "5e-9"});`;
  }

  #items(subject: string, type: Type, value: Value, isLong: boolean): string {
    const lens = itemLens(this.#abilities, this.#abilities.itemOf(type) ?? UNKNOWN);
    const read = lens ? lensCode(lens, "item", this.#names) : "item";
    const source = `${atom(subject)}${isLong ? `.take(${FIRST_ITEMS})` : ""}`;

    const all = `${source}${read === "item" || childrenOf(value).length === 0 ? "" : `.map(|item| ${read})`}`;
    return this.equal(
      `${all}.collect::<${this.#names.foreign("std::vec::Vec")}<_>>()`,
      std("Vec", lens?.type ?? UNKNOWN),
      value,
    );
  }
}

function truth(code: string, holds: boolean): string {
  if (holds) return `assert!(${code});`;
  if (code.endsWith(" > 0")) return `assert_eq!(${code.slice(0, -" > 0".length)}, 0);`;
  return atom(code) !== code && code.split(" == ").length === 2
    ? `assert!(${code.replace(" == ", " != ")});`
    : `assert!(!${atom(code)});`;
}
