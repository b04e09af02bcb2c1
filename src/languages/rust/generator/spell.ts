import { childrenOf, type Value } from "../../../model/value.ts";
import type { Crate } from "./crate/crate.ts";
import type { Variant } from "./crate/items.ts";
import { textCode } from "./forms.ts";
import { limitsOf } from "./shapes.ts";
import {
  baseCode,
  inner,
  is,
  isFloat,
  isInteger,
  isNothing,
  isReference,
  type Names,
  pathCode,
  referent,
  type Type,
  typeCode,
  UNKNOWN,
} from "./types.ts";

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0" };

export function textLiteral(text: string, quote = '"'): string {
  const escaped = text.replace(/[\\"'\p{C}\p{M}\p{Z}]/gu, (character) => {
    if (character === quote || character === "\\") return `\\${character}`;
    if (/['" ]/.test(character)) return character;
    return ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
  });
  return quote + escaped + quote;
}

export function literalCode(base: string, { name, style, fields }: Variant, parts: readonly string[]): string {
  const head = name ? `${base}::${name}` : base;
  if (style !== "named") return style === "unit" ? head : `${head}(${parts.join(", ")})`;
  const members = fields.map((field, at) => (field.name === parts[at] ? field.name : `${field.name}: ${parts[at]}`));
  return `${head} { ${members.join(", ")} }`;
}

/** A closure, with the references and boxes that its parameter's type puts around it. */
export function wrapClosure(type: Type, closure: string, names: Names): string {
  if (type.k === "fn") return closure;
  const inside = wrapClosure(inner(type), closure, names);
  return isReference(type) ? `&${type.k === "mut" ? "mut " : ""}${inside}` : `${baseCode(type, names)}::new(${inside})`;
}

/** Code that a method call or an operator can be put next to. */
export function atom(code: string): string {
  let bare = code.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\[^']+|\\')'/g, "x");
  for (let last = ""; last !== bare; )
    [last, bare] = [bare, bare.replace(/\([^()]*\)|\[[^[\]]*\]|<[^<>]*>|\s\{[^{}]*\}/g, "")];
  return /^[-&*!]|\s|\.\./.test(bare) ? `(${code})` : code;
}

function digits(text: string): string {
  return text.length > 5 ? text.replace(/\B(?=(\d{3})+$)/g, "_") : text;
}

/** How much of its type a literal must show by itself. */
export interface Manner {
  /** Nothing else tells the compiler its type. */
  isTyped?: boolean;
  /** An array does not turn into a slice where it stands, as inside another value. */
  isExact?: boolean;
}

/** The first item of a list shows the type of all. */
function itemManner({ isTyped }: Manner, index: number): Manner {
  return { isTyped: isTyped && index === 0, isExact: true };
}

/** The variable that holds an earlier result or a fake, borrowed as the type says. */
type Variable = (value: Value & { t: "ref" | "record" }, type: Type) => string;

/** Writes values as Rust expressions of their declared types. */
export class Speller {
  readonly #crate: Crate;
  readonly #names: Names;
  readonly #variable: Variable;

  constructor(crate: Crate, names: Names, variable: Variable) {
    this.#crate = crate;
    this.#names = names;
    this.#variable = variable;
  }

  spell(value: Value, type: Type, manner: Manner = {}): string {
    const names = this.#names;
    if (value.t === "ref" && referent(type).k === "own") return this.#variable(value, type);
    if (value.t === "record" && referent(type).fake) return this.#variable(value, type);
    if (value.t === "callback") return this.#closure(value, type);
    if (isReference(type)) return this.#reference(value, type, manner);
    if (type.k === "own") return this.#own(value, type, manner);
    if (is(type, "Box Rc Arc") && !is(inner(type), "str"))
      return `${baseCode(type, names)}::new(${this.spell(value, inner(type), manner)})`;
    const part = (child: Value, at = 0): string => this.spell(child, inner(type, at), { ...manner, isExact: true });
    switch (value.t) {
      case "bool":
        return String(value.v);
      case "int":
      case "float":
        return numberCode(value.v, type, manner);
      case "str":
        return this.#text(value.v, type);
      case "null":
        return manner.isTyped ? `None::<${typeCode(inner(type), names)}>` : "None";
      case "list":
        if (type.k !== "tuple")
          return this.#collection(
            value.items.map((item, at) => this.spell(item, inner(type), itemManner(manner, at))),
            type,
            manner,
          );
        return `(${value.items.map(part).join(", ")}${value.items.length === 1 ? "," : ""})`;
      case "map":
        return this.#collection(
          value.entries.map(([key, item]) => `(${part(key)}, ${part(item, 1)})`),
          type,
          manner,
        );
      case "variant":
        return this.#standard(value, type, part);
      default:
        return "()";
    }
  }

  /** For the right side of `assert_eq!`, where a `String` may stand against a `&str`, and a `Vec` against an array. */
  expected(value: Value, type: Type): string {
    const held = isReference(type) ? inner(type) : type;
    if (value.t === "str" && is(held, "String str Cow")) return textLiteral(value.v);
    if (value.t !== "list" || !(is(type, "Vec VecDeque") || held.k === "slice")) return this.spell(value, type);
    const bytes = is(inner(held), "u8") ? printable(value.items) : undefined;
    const item = (one: Value): string =>
      is(inner(held), "String") ? this.expected(one, inner(held)) : this.spell(one, inner(held), { isExact: true });
    return bytes ?? `[${value.items.map(item).join(", ")}]`;
  }

  #reference(value: Value, type: Type, manner: Manner): string {
    const [held, sign] = [inner(type), type.k === "mut" ? "&mut " : "&"];
    if (value.t === "str" && is(held, "str")) return textLiteral(value.v);
    if (value.t === "str" && is(held, "Path OsStr"))
      return `${baseCode(held, this.#names)}::new(${textLiteral(value.v)})`;
    if (held.k !== "slice") return sign + atom(this.spell(value, held, manner));
    const isSliced = manner.isExact;
    const text = value.t === "str" ? bytesLiteral(value.v) : is(inner(held), "u8") && printable(childrenOf(value));
    if (text && type.k === "ref") return isSliced && text.startsWith("b") ? `&${text}[..]` : text;
    const array = this.array(value, held, manner);
    return `${sign}${array}${isSliced ? "[..]" : ""}`;
  }

  /** The items of a slice, as a value that a variable can hold. */
  array(value: Value, slice: Type, manner: Manner): string {
    if (value.t === "str") return `${bytesLiteral(value.v)}.to_vec()`;
    const items = childrenOf(value).map((item, at) => this.spell(item, inner(slice), itemManner(manner, at)));
    if (items.length > 0 || !manner.isTyped) return `[${items.join(", ")}]`;
    return `${this.#names.foreign("std::vec::Vec")}::<${typeCode(inner(slice), this.#names)}>::new()`;
  }

  #text(text: string, type: Type): string {
    const literal = textLiteral(text);
    if (is(type, "char")) return textLiteral(text, "'");
    if (is(type, "String")) return textCode(literal, "", this.#names);
    if (is(type, "Chars")) return `${literal}.chars()`;
    if (is(type, "Vec")) return `${bytesLiteral(text)}.to_vec()`;
    return `${baseCode(type, this.#names)}::from(${literal})`;
  }

  #collection(items: string[], type: Type, { isTyped }: Manner): string {
    const names = this.#names;
    if (type.k === "array" || type.k === "slice") return `[${items.join(", ")}]`;
    if (is(type, "IntoIter")) return `${this.#collection(items, { ...type, name: "Vec" }, { isTyped })}.into_iter()`;
    if (items.length === 0 && (isTyped || !is(type, "Vec")))
      return `${isTyped ? pathCode(type, names) : baseCode(type, names)}::new()`;
    const array = `[${items.join(", ")}]`;
    return is(type, "Vec") ? `${names.foreign("std::vec")}!${array}` : `${baseCode(type, names)}::from(${array})`;
  }

  #standard(
    { name, items }: Value & { t: "variant" },
    type: Type,
    part: (child: Value, at?: number) => string,
  ): string {
    if (is(type, "Option Result")) return `${name}(${part(items[0] as Value, Number(name === "Err"))})`;
    if (is(type, "Range RangeInclusive")) return items.map((item) => part(item)).join(name);
    if (is(type, "Ordering")) return `${baseCode(type, this.#names)}::${name}`;
    const [seconds = "0", nanos = "0"] = items.map((item) => ("v" in item ? String(item.v) : "0"));
    const epoch = is(type, "SystemTime") ? this.#names.foreign("std::time::UNIX_EPOCH") : undefined;
    if (epoch && seconds === "0" && nanos === "0") return epoch;
    const span = `${this.#names.foreign("std::time::Duration")}::${spanCode(seconds, nanos)}`;
    return epoch ? `${epoch} ${name} ${span}` : span;
  }

  #own(value: Value, type: Type, { isTyped }: Manner): string {
    const name = value.t === "variant" ? value.name : "";
    const variant = this.#crate.variantsOf(type).find((one) => one.name === name) as Variant;
    const parts = childrenOf(value).map((child, at) => this.spell(child, variant.fields[at]?.type ?? UNKNOWN));
    return literalCode((isTyped ? pathCode : baseCode)(type, this.#names), variant, parts);
  }

  #closure(value: Value & { t: "callback" }, type: Type): string {
    let closure = type;
    while (closure.k !== "fn" && closure.args[0]) closure = closure.args[0];
    const [params, result] = [closure.args.slice(0, -1), closure.args.at(-1) ?? UNKNOWN];
    const stars = (held: Type): string => (isReference(held) ? `*${stars(inner(held))}` : "");
    const [a, b] = ["a", "b"].map((name, at) => stars(params[at] ?? UNKNOWN) + name);
    const given = value.value;
    const bodies: Partial<Record<typeof value.does, () => [used: number, body: string]>> = {
      returns: () => [0, given && !isNothing(result) ? this.spell(given, result, { isTyped: true }) : "{}"],
      "returns-first": () => [1, `${a}`],
      adds: () => [2, `${a} + ${b}`],
      subtracts: () => [2, `a.cmp(${isReference(params[0] ?? UNKNOWN) ? "" : "&"}b)`],
      exceeds: () => {
        const bound = Math.floor(Math.abs(Number(given && "v" in given ? given.v : 0)));
        return [1, `${a} > ${numberCode(String(bound), referent(params[0] ?? UNKNOWN), {})}`];
      },
    };
    const [used, body] = bodies[value.does]?.() ?? [0, "{}"];
    const head = params.map((_, at) => (at < used ? "ab"[at] : "_")).join(", ");
    return wrapClosure(type, `|${head}| ${body}`, this.#names);
  }
}

function numberCode(text: string, type: Type, { isTyped }: Manner): string {
  const suffix = isTyped && !is(type, "i32 f64") ? `_${type.name}` : "";
  if (isFloat(type)) {
    const special = { NaN: "NAN", Infinity: "INFINITY", "-Infinity": "NEG_INFINITY" }[text];
    return special
      ? `${type.name}::${special}`
      : `${/[.e]/.test(text) ? text.replace("e+", "e") : `${text}.0`}${suffix}`;
  }
  const { min, max } = limitsOf(type);
  const isWide = isInteger(type) && max > 255n;
  if (isWide && text === String(max)) return `${type.name}::MAX`;
  return isWide && min < 0n && text === String(min) ? `${type.name}::MIN` : digits(text) + suffix;
}

function spanCode(seconds: string, nanos: string): string {
  if (nanos === "0") return `from_secs(${digits(seconds)})`;
  if (seconds !== "0") return `new(${digits(seconds)}, ${digits(nanos)})`;
  const [, amount = "", zeros = ""] = /^(\d+?)((?:000){0,2})$/.exec(nanos) ?? [];
  return `from_${["nanos", "micros", "millis"][zeros.length / 3]}(${digits(amount)})`;
}

function bytesLiteral(text: string): string {
  const literal = textLiteral(text);
  return /^[ -~\n\r\t]*$/.test(text) ? `b${literal}` : `${literal}.as_bytes()`;
}

/** Bytes as a byte string, where they read as text. */
function printable(items: readonly Value[]): string | undefined {
  const text = items.map((item) => String.fromCharCode(item.t === "int" ? Number(item.v) : 0)).join("");
  return /^[ -~][ -~\n]+$/.test(text) ? bytesLiteral(text) : undefined;
}

/** A value in brief, for a test's name or a report, where its type is not known. */
export function summary(value: Value): string {
  const parts = childrenOf(value).map(summary);
  switch (value.t) {
    case "str":
      return textLiteral(value.v);
    case "null":
      return "None";
    case "list":
      return `[${parts.join(", ")}]`;
    case "map":
      return `{${value.entries.map((pair) => pair.map(summary).join(": ")).join(", ")}}`;
    case "record":
      if (value.type?.startsWith("Fake") && childrenOf(value).every(({ t }) => t === "callback")) return "a fake";
      return `${value.type} { ${value.fields.map(([name], at) => `${name}: ${parts[at]}`).join(", ")} }`;
    case "variant":
      if (value.type === "Range") return parts.join(value.name);
      if (/^(Duration|SystemTime)$/.test(value.type)) return `${Number(parts[0]) + Number(parts[1]) / 1e9}s`;
      return parts.length > 0 ? `${value.name}(${parts.join(", ")})` : value.name;
    case "callback":
      return "a closure";
    case "opaque":
    case "ref":
      return "a value";
    default:
      return "v" in value ? String(value.v) : "()";
  }
}
