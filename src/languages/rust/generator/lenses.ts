import type { Abilities } from "./abilities.ts";
import { isVisible } from "./crate/items.ts";
import { readsCapacity, textCode } from "./forms.ts";
import { instantiate } from "./generics.ts";
import {
  type Bindings,
  BOOL,
  baseCode,
  inner,
  is,
  isNothing,
  isReference,
  type Names,
  STRING,
  std,
  type Type,
  USIZE,
  unify,
} from "./types.ts";

const DEEPEST = 2;
const MOST_LENSES = 14;
const ITEMS_SHOWN = 2;
/** A method that does any of this is no mere accessor. */
const ACTS =
  /\b(fs|File|env|process|net|thread|Command|rand|now|elapsed|borrow_mut|set|replace|fetch_\w+|store|lock|recv|loop|println|todo|unimplemented)\b/;
/** What depends on the allocator, or on the layout of a type. */
const INCIDENTAL = /capacity|ptr|addr|hash/;

type Code = (subject: string, names: Names) => string;

/** One thing that a test can read of a value, as a plain value. */
export interface Lens {
  path: string[];
  type: Type;
  /** What is read. */
  code: Code;
  /** It is read as text, if the type has that trait, which only the compiler knows for sure. */
  text?: "displayed" | "debugged";
  /** Conditions under which `code` does not panic. */
  guards: Code[];
  /** Asserted only where nothing else shows, or a fault would pass without it. */
  isFallback?: boolean;
}

export function lensCode({ code, text }: Lens, subject: string, names: Names): string {
  return text ? textCode(code(subject, names), text === "debugged" ? "?" : "", names) : code(subject, names);
}

const whole = (type: Type, more: Partial<Lens> = {}): Lens => ({
  path: [],
  type,
  code: (it) => it,
  guards: [],
  ...more,
});
const read = (name: string, type: Type): Lens => whole(type, { path: [name], code: (it) => `${it}.${name}()` });

/** The ways to look at a value of a type, the most telling first. */
export function lensesOf(abilities: Abilities, type: Type, depth = 0): Lens[] {
  if (abilities.isPlain(type)) return isNothing(type) ? [] : [whole(type)];
  if (type.fake) return [];
  if (isReference(type) || is(type, "Box Rc Arc")) return lensesOf(abilities, inner(type), depth);
  const within = (key: string, code: Code, part: Type, guard?: Code): Lens[] =>
    (depth < DEEPEST ? lensesOf(abilities, part, depth + 1) : []).map((lens) => ({
      ...lens,
      path: [key, ...lens.path],
      code: (it, names) => lens.code(code(it, names), names),
      guards: [
        ...(guard ? [guard] : []),
        ...lens.guards.map(
          (one): Code =>
            (it, names) =>
              one(code(it, names), names),
        ),
      ],
    }));
  const debug = whole(STRING, { path: ["debug"], text: "debugged", isFallback: true });

  if (type.k === "tuple") return type.args.flatMap((part, at) => within(String(at), (it) => `${it}.${at}`, part));
  if (is(type, "Option")) {
    const present = read("is_some", BOOL);
    const value = within("value", (it) => `${it}.as_ref().unwrap()`, inner(type), present.code);
    return [...value, { ...present, isFallback: true }];
  }
  if (is(type, "Vec VecDeque") || type.k === "slice" || type.k === "array") {
    const items = Array.from({ length: ITEMS_SHOWN }, (_, at) =>
      within(
        String(at),
        (it) => `${it}[${at}]`,
        inner(type),
        (it) => `${it}.len() > ${at}`,
      ),
    );
    return [read("len", USIZE), ...items.flat(), debug];
  }
  if (is(type, "HashMap HashSet BTreeMap BTreeSet")) return [read("len", USIZE), debug];
  const texts = whole(STRING, { text: "displayed" });
  if (type.k !== "own") return [texts, debug];

  const { crate, vantage } = abilities;
  const variants = abilities.canName(type) ? crate.variantsOf(type) : [];
  const fields = variants.flatMap((variant) => (variant.name ? [] : variant.fields));
  const fieldLenses = (isPrivate: boolean): Lens[] =>
    fields
      .filter((field) => field.isPrivate === isPrivate && isVisible(field.visibility, vantage))
      .flatMap(({ name, type: part }) => within(name, (it) => `${it}.${name}`, part));
  const open = [...fieldLenses(false), ...(depth < DEEPEST ? accessorsOf(abilities, type) : [])].slice(0, MOST_LENSES);
  if (abilities.hasDebug(type) && type.declaration?.kind === "enum") return [texts, { ...debug, isFallback: false }];
  const hidden = fieldLenses(true).map((lens) => ({
    ...lens,

    isFallback: open.length > 0,
  }));
  return [texts, ...open, ...(abilities.hasDebug(type) ? [] : [...variantLenses(type, variants), ...hidden]), debug];
}

function variantLenses(type: Type, variants: readonly { name: string }[]): Lens[] {
  return variants.flatMap(({ name }) => {
    const code: Code = (it, names) => `matches!(${it}, ${baseCode(type, names)}::${name} { .. })`;
    return name ? [whole(BOOL, { path: [name], code, guards: [code] })] : [];
  });
}

/** The methods that take only `&self`, and give something plain or an iterator over such. */
function accessorsOf(abilities: Abilities, type: Type): Lens[] {
  const { crate } = abilities;
  const lenses = crate.signatures.flatMap((signature): Lens[] => {
    const { impl, params, name, node, generics } = signature;
    const bindings: Bindings = new Map();
    if (!impl || impl.trait || params.length !== 1 || params[0]?.name !== "self" || params[0].type.k !== "ref")
      return [];
    if (generics.length > 0 || !unify(impl.type, type, bindings) || !abilities.canCall(signature)) return [];
    if (ACTS.test(node.text) || signature.attributes.includes("deprecated")) return [];
    const { returns } = instantiate(crate, signature, bindings);
    const item = name === "iter" ? abilities.itemOf(returns) : undefined;
    if (item && abilities.isPlain(item)) {
      const code: Code = (it, names) => `${it}.iter().collect::<${names.foreign("std::vec::Vec")}<_>>()`;
      return [whole(std("Vec", item), { path: ["items"], code, guards: [(it) => `${it}.iter().nth(64).is_none()`] })];
    }
    if (readsCapacity(signature))
      return [whole(BOOL, { path: [`has_${name}`], code: (it) => `${it}.${name}() > 0`, isFallback: true })];
    if (!abilities.isPlain(returns) || isNothing(returns)) return [];
    return [{ ...read(name, returns), path: [`${name}()`], isFallback: INCIDENTAL.test(name) }];
  });
  const rank = ({ path, isFallback }: Lens): number => (path[0] === "items" ? 0 : isFallback ? 2 : 1);
  return lenses.sort((a, b) => rank(a) - rank(b));
}

/** How an iterator's items are read: as they are, or through the first lens that gives a value of its own. */
export function itemLens(abilities: Abilities, item: Type): Lens | undefined {
  if (abilities.isPlain(item)) return whole(item);
  if (abilities.crate.has(item, "Display")) return whole(STRING, { text: "displayed" });
  if (abilities.hasDebug(item)) return whole(STRING, { text: "debugged" });
  return lensesOf(abilities, item).find(({ type, guards }) => type.k === "primitive" && guards.length === 0);
}
