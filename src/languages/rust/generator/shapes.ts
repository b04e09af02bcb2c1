import type { Behaviour, Shape } from "../../../model/value.ts";
import { str, UNIT } from "../../../model/value.ts";
import type { Abilities } from "./abilities.ts";
import { type Answer, answersOf, fakeShape } from "./answers.ts";
import type { Fake } from "./crate/fakes.ts";
import type { Variant } from "./crate/items.ts";
import {
  BOOL,
  inner,
  is,
  isFloat,
  isInteger,
  isNothing,
  isNumber,
  isReference,
  keyOf,
  referent,
  type Type,
} from "./types.ts";

const DEEPEST = 3;
const LONGEST_ARRAY = 32;
/** Sizes and indexes beyond this only exhaust memory. */
const LARGEST_SIZE = "4096";
const NANOS: Shape = union([
  [{ k: "const", value: { t: "int", v: "0" } }, 4],
  ...["500000000", "1000", "123456789"].map((v): Option => [{ k: "const", value: { t: "int", v } }, 1]),
  [{ k: "int", min: "0", max: "999999999" }, 2],
]);
/** Seconds that fall in each month of a leap year, and at the edges of days, years and centuries. */
const MOMENTS = [
  ...Array.from({ length: 12 }, (_, month) => Date.UTC(2024, month, 15, 12, 34, 56)),
  ...[Date.UTC(2000, 1, 29), Date.UTC(2024, 1, 29), Date.UTC(2023, 11, 31, 23, 59, 59), Date.UTC(2100, 2, 1)],
].map((ms) => ms / 1000);
const SPANS = [90, 3600, 86_400, 93_784, 40_000_000, 100_000_000];

type Option = [shape: Shape | undefined, weight: number];

function union(options: readonly Option[]): Shape & { k: "union" } {
  return { k: "union", options: options.flatMap(([shape, weight]) => (shape ? { shape, weight } : [])) };
}

const variant = (type: string, name: string, ...items: Shape[]): Shape => ({ k: "variant", type, name, items });

export function limitsOf({ name }: Type): { min: bigint; max: bigint } {
  const bits = BigInt(Number(name.slice(1)) || 64);
  return name.startsWith("u")
    ? { min: 0n, max: 2n ** bits - 1n }
    : { min: -(2n ** (bits - 1n)), max: 2n ** (bits - 1n) - 1n };
}

/** The values that the search may propose for each type. */
export class Shapes {
  /** Those that have a shape, by name. */
  readonly fakes = new Map<string, Fake>();
  readonly #answers = new Map<Fake, Answer[]>();
  readonly #abilities: Abilities;
  readonly #source: string;
  readonly #characters: readonly string[];
  readonly #isMade: (type: Type) => boolean;

  /** `isMade` is asked about each own type that is wanted, and says whether some function gives one. */
  constructor(abilities: Abilities, source: string, characters: readonly string[], isMade: (type: Type) => boolean) {
    this.#abilities = abilities;
    this.#source = source;
    this.#characters = characters;
    this.#isMade = isMade;
  }

  /** Undefined where the harness cannot make one. */
  of(type: Type, name?: string, depth = 0): Shape | undefined {
    const part = (index = 0): Shape | undefined => this.of(inner(type, index), name, depth);
    if (isReference(type) || is(type, "Box Rc Arc Cow")) return part();
    if (is(type, "str String Path PathBuf OsStr OsString Chars")) return { k: "str", name };
    if (type.k === "primitive") return this.#primitive(type);
    if (type.k === "own") return this.#own(type, depth);
    if (type.fake)
      return this.#abilities.canName(type) ? fakeShape(type.fake, this.answersOf(type.fake), this.#source) : undefined;
    if (type.k === "fn") return depth === 0 ? this.#callback(type) : undefined;
    if (isNothing(type)) return { k: "const", value: UNIT };
    if (type.k === "array") {
      const [of, length] = [part(), Number(inner(type, 1).name)];
      return of && length <= LONGEST_ARRAY ? { k: "tuple", items: Array(length).fill(of) } : undefined;
    }
    const parts = type.args.map((arg) => this.of(arg, name, depth + Number(arg.k === "fn")));
    if (parts.every((shape) => shape !== undefined)) return this.#container(type, parts, name);
    // What cannot be filled may still be empty.
    if (!this.#abilities.canName(type) || inner(type).k === "fn") return undefined;
    if (is(type, "Option")) return { k: "const", value: { t: "null" } };
    return is(type, "Vec VecDeque") ? { k: "const", value: { t: "list", items: [] } } : undefined;
  }

  answersOf(fake: Fake): Answer[] {
    if (!this.fakes.has(fake.name)) {
      this.fakes.set(fake.name, fake);
      this.#answers.set(
        fake,
        answersOf(fake, (type, name) => this.of(type, name, 1)),
      );
    }
    return this.#answers.get(fake) ?? [];
  }

  /** The literals of an own type. */
  literal(type: Type, depth = 0): Shape | undefined {
    const options = this.#abilities.literalsOf(type).map((one): Option => [this.#variant(type, one, depth), 1]);
    const all = union(options);
    return all.options.length > 1 ? all : all.options[0]?.shape;
  }

  #own(type: Type, depth: number): Shape | undefined {
    if (!this.#abilities.canName(type) || depth > DEEPEST) return undefined;
    const literal = this.literal(type, depth);
    const isEnum = type.declaration?.kind === "enum";
    const made: Shape | undefined = this.#isMade(type) ? { k: "object", type: keyOf(type) } : undefined;
    if (!made || !literal) return made ?? literal;
    return isEnum || depth > 0
      ? literal
      : union([
          [literal, 1],
          [made, 1],
        ]);
  }

  #variant(type: Type, { name, fields }: Variant, depth: number): Shape | undefined {
    const shapes = fields.map((field) => this.of(field.type, field.name, depth + 1));
    if (!shapes.every((shape) => shape !== undefined)) return undefined;
    if (name) return variant(keyOf(type), name, ...shapes);
    const all = shapes.map((shape, at) => ({ name: fields[at]?.name ?? "", shape, optional: false }));
    return { k: "record", type: keyOf(type), fields: all };
  }

  #primitive(type: Type): Shape {
    if (isFloat(type)) return { k: "float" };
    if (type.name === "bool") return { k: "bool" };
    if (!isInteger(type)) return union(this.#characters.map((one) => [{ k: "const", value: str(one) }, 1]));
    const { min, max } = limitsOf(type);
    if (type.name.endsWith("size")) return { k: "int", min: min < 0n ? `-${LARGEST_SIZE}` : "0", max: LARGEST_SIZE };
    return { k: "int", min: String(min), max: String(max) };
  }

  #container(type: Type, parts: Shape[], name: string | undefined): Shape | undefined {
    const [first = { k: "any" }, second = { k: "any" }] = parts;
    const seconds = (usual: number[]): Shape =>
      union([
        [{ k: "int", min: "0", max: "300000000000" }, usual.length / 2],
        ...usual.map((one): Option => [{ k: "const", value: { t: "int", v: String(one) } }, 1]),
      ]);
    if (type.k === "tuple") return { k: "tuple", items: parts };
    if (type.k === "slice" || is(type, "Vec VecDeque HashSet BTreeSet IntoIter")) {
      const list: Shape = { k: "list", of: first };
      const isBytes = is(inner(type), "u8") && (type.k === "slice" || is(type, "Vec"));
      return isBytes
        ? union([
            [{ k: "str", name }, 2],
            [list, 1],
          ])
        : list;
    }
    switch (type.k === "std" && type.name) {
      case "Option":
        return union([
          [variant("Option", "Some", first), 3],
          [{ k: "const", value: { t: "null" } }, 1],
        ]);
      case "Result":
        return union([
          [variant("Result", "Ok", first), 2],
          [variant("Result", "Err", second), 1],
        ]);
      case "HashMap":
      case "BTreeMap":
        return { k: "map", key: first, value: second };
      case "Range":
      case "RangeInclusive":
        return variant("Range", type.name === "Range" ? ".." : "..=", first, first);
      case "Duration":
        return variant("Duration", "new", seconds(SPANS), NANOS);
      case "SystemTime":
        return variant("SystemTime", "+", seconds(MOMENTS), NANOS);
      case "Ordering":
        return union(["Less", "Equal", "Greater"].map((one) => [variant("Ordering", one), 1]));
      default:
        return undefined;
    }
  }

  #callback({ args }: Type): Shape | undefined {
    const result = args.at(-1) as Type;
    if (isNothing(result)) return { k: "callback", params: [] };
    const returns = this.#abilities.isPlain(result) ? this.of(result, undefined, 1) : undefined;
    if (!returns) return undefined;
    const [first, second] = args.slice(0, -1).map((type) => referent(type));
    const isNumeric = first !== undefined && isNumber(first);
    const isPair = isNumeric && second !== undefined && keyOf(second) === keyOf(first);
    const gives = (type: Type | undefined): boolean => type !== undefined && keyOf(type) === keyOf(result);
    const does = (behaviour: Behaviour, fits: boolean): Option => [
      fits ? { k: "const", value: { t: "callback", does: behaviour } } : undefined,
      1,
    ];
    return union([
      [{ k: "callback", params: isNumeric && gives(BOOL) ? [{ k: "float" }] : [], returns }, 1],
      does("returns-first", isNumeric && gives(first)),
      does("adds", isPair && gives(first)),
      does("subtracts", isPair && isInteger(first) && is(result, "Ordering")),
    ]);
  }
}
