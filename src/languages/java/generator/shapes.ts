import { float, type Shape, str, type Value } from "../../../model/value.ts";
import type { Description, Member, TypeInfo } from "./description.ts";
import { containerFor, FROM_TEXT, NATIVES, STAND_INS } from "./library.ts";
import { argOf, isArray, OBJECT, OPTIONAL, rawOf, STRING, shortName, unboxed } from "./types.ts";

/** The variant that holds an object and the calls that set it up. Any other `#` is followed by a member's number. */
export const THEN = "#then";
/** A call that sets an object up by adding to one of its collections. It holds the getter's call, and the item. */
export const ADD = "#add";
export const PROPERTIES = "java.util.Properties";
export const PAGE = "org.springframework.data.domain.PageImpl";
/** How far objects are built inside one another. */
const DEEPEST = 2;
const BITS: Readonly<Record<string, bigint>> = { byte: 7n, short: 15n, int: 31n, long: 63n };
const SETS_UP = /^(?:set|add|put|with|append|register|push|enable)(?:\p{Lu}|$)/u;
const BUILDS = /^(?:build|create|get)$/;
const GROWS = /^java\.util\.(?:List|Set|Collection)<[^?]/;
export const FIRST_ID: Value = { t: "int", v: "1" };

export type Weighted = readonly [weight: number, shape: Shape | undefined];

export function union(choices: readonly Weighted[]): Shape | undefined {
  const options = choices.flatMap(([weight, shape]) => (shape && weight > 0 ? [{ shape, weight }] : []));
  return options.length > 1 ? { k: "union", options } : options[0]?.shape;
}

const constant = (value: Value): Shape => ({ k: "const", value });
const evenly = (shapes: readonly (Shape | undefined)[]): Shape | undefined => union(shapes.map((shape) => [1, shape]));

/** The values to try for each type. Undefined means that a test can make none. */
export class Shapes {
  /** The members that values and targets call, by number. */
  readonly members: Member[] = [];
  /** The types that arguments take from earlier steps. */
  readonly wanted = new Set<string>();
  readonly #description: Description;
  readonly #characters: Shape | undefined;
  readonly #built = new Map<string, Shape | undefined>();

  constructor(description: Description, characters: readonly string[]) {
    this.#description = description;
    this.#characters = evenly(
      [...new Set(["a", "b", "A", "1", " ", ",", ...characters])].map((one) => constant(str(one))),
    );
  }

  numberOf(member: Member): number {
    const known = this.members.indexOf(member);
    return known >= 0 ? known : this.members.push(member) - 1;
  }

  /** At depth 0, an object is the result of an earlier step. Deeper, it is built in place. */
  of(type: string, depth: number, name?: string): Shape | undefined {
    return this.#scalar(type, name) ?? this.#library(type, depth, name) ?? this.#declared(type, depth);
  }

  #scalar(type: string, name?: string): Shape | undefined {
    const plain = unboxed(rawOf(type));
    const bits = BITS[plain];
    if (bits) return { k: "int", min: String(-(2n ** bits)), max: String(2n ** bits - 1n) };
    if (plain === "boolean") return { k: "bool" };
    if (plain === "char") return this.#characters;
    if (plain === "double" || plain === "float") return { k: "float", special: true };
    if (plain === "java.math.BigDecimal") return { k: "float" };
    if (plain === "java.math.BigInteger") return { k: "int" };
    const text: Shape = { k: "str", name };
    if (plain === "byte[]")
      return union([
        [3, text],
        [1, { k: "list", of: this.#scalar("byte") as Shape }],
      ]);
    if (plain in FROM_TEXT) return text;
    const isAny = plain === OBJECT || plain === "java.io.Serializable";
    if (!isAny && plain !== "java.lang.Number") return undefined;
    return union([
      [isAny ? 5 : 0, text],
      [2, this.#scalar("int")],
      [0.5, { k: "float" }],
      [isAny ? 0.3 : 0, { k: "bool" }],
    ]);
  }

  #library(type: string, depth: number, name?: string): Shape | undefined {
    const raw = rawOf(type);
    if (raw === "java.lang.Class" && !/^[^<]*(?:<\?>)?$/.test(type))
      return constant({ t: "native", type: raw, v: rawOf(argOf(type)) });
    const natives = STAND_INS[raw] ?? (raw in NATIVES ? [raw] : undefined);
    if (natives)
      return evenly(natives.map((one) => ({ k: "native", type: one, samples: NATIVES[one]?.samples ?? [] })));
    if (raw === PROPERTIES)
      return { k: "variant", type: raw, name: "of", items: [{ k: "map", key: { k: "str" }, value: { k: "str" } }] };
    if (/^org\.springframework\.data\.domain\.(?:Page|Slice)$/.test(raw)) {
      const content = this.of(`java.util.List<${argOf(type)}>`, depth);
      return content && { k: "variant", type: PAGE, name: "page", items: [content] };
    }
    const container = containerFor(type);
    if (!container && !isArray(type) && raw !== OPTIONAL) return undefined;
    const item = this.of(argOf(type), depth, name);
    if (raw === OPTIONAL) {
      const option = (variant: string, items: Shape[]): Shape => ({ k: "variant", type: raw, name: variant, items });
      return union([
        [3, item && option("of", [item])],
        [1, option("empty", [])],
      ]);
    }
    if (!container?.endsWith("Map")) return item ? { k: "list", of: item } : constant({ t: "list", items: [] });
    const value = this.of(argOf(type, 1), depth);
    return item && value ? { k: "map", key: item, value } : constant({ t: "map", entries: [] });
  }

  #declared(type: string, depth: number): Shape | undefined {
    const info = this.#description.types[type];
    if (!info) return undefined;
    if (depth > 0 || info.isEnum) return this.built(type, depth);
    const isOwn = this.#description.own.includes(type);
    if (info.lambda && !isOwn) return this.built(type, 1);
    const kinds = [type, ...info.subtypes.filter((one) => this.#description.own.includes(one))];
    return evenly(
      kinds.map((kind) => {
        if (!this.built(kind, 0)) return undefined;
        this.wanted.add(kind);
        return { k: "object", type: shortName(kind) };
      }),
    );
  }

  /** The ways to make an object in one expression, with or without calls that set it up. */
  built(type: string, depth: number): Shape | undefined {
    const key = `${depth} ${type}`;
    const info = this.#description.types[type];
    if (!info || this.#built.has(key)) return this.#built.get(key);
    this.#built.set(key, undefined);
    const constants = evenly(info.constants.map((name) => constant({ t: "variant", type, name, items: [] })));
    const others: Weighted[] =
      info.isEnum || depth > DEEPEST
        ? []
        : [
            [3, this.#setUp(type, info, this.#stored(type, info, this.#makers(type, info, depth)), depth)],
            [3, this.#fromBuilder(type, info, depth)],
            [2, evenly(info.subtypes.map((subtype) => this.built(subtype, depth)))],
            [3, info.lambda && this.#lambda(type, info.lambda)],
          ];
    const shape = union([[1, constants], ...others]);
    this.#built.set(key, shape);
    return shape;
  }

  #call(member: Member, depth: number, receiver?: Shape): Shape | undefined {
    const items = member.isDeprecated ? [undefined] : member.params.map((param) => this.of(param, depth + 1));
    if (items.includes(undefined)) return undefined;
    const all = [...(receiver ? [receiver] : []), ...(items as Shape[])];
    return { k: "variant", type: member.returns, name: `#${this.numberOf(member)}`, items: all };
  }

  #makers(type: string, { members }: TypeInfo, depth: number): Shape | undefined {
    const makers = members.filter(({ kind, returns }) => kind !== "method" && returns === type);
    return evenly(preferPublic(makers).map((maker) => this.#call(maker, depth)));
  }

  /** An entity mostly has an id, and one that a request is likely to name. */
  #stored(type: string, { members, fields }: TypeInfo, made: Shape | undefined): Shape | undefined {
    const id = fields?.find((field) => field.marks.Id && BITS[unboxed(field.type)]);
    const setter = id && members.find((member) => isAccessor(member, "set", id.name) && member.params[0] === id.type);
    if (!made || !setter) return made;
    const ids = union([
      [3, constant(FIRST_ID)],
      [1, constant({ t: "int", v: "2" })],
    ]) as Shape;
    const call: Shape = { k: "variant", type: setter.returns, name: `#${this.numberOf(setter)}`, items: [ids] };
    return union([
      [3, { k: "variant", type, name: THEN, items: [made, { k: "tuple", items: [call] }] }],
      [1, made],
    ]);
  }

  /** A mapper fills a collection that has no setter, and a test can only do so through its getter. */
  #additions({ members, fields = [] }: TypeInfo, depth: number): Shape | undefined {
    return evenly(
      fields.map(({ name, type }) => {
        const getter = members.find((member) => isAccessor(member, "get", name) && member.returns === type);
        if (!getter || !GROWS.test(type) || members.some((member) => isAccessor(member, "set", name))) return undefined;
        const items = [this.#call(getter, depth), this.of(argOf(type), depth + 1)];
        return items.includes(undefined) ? undefined : { k: "variant", type, name: ADD, items: items as Shape[] };
      }),
    );
  }

  #setUp(type: string, info: TypeInfo, made: Shape | undefined, depth: number): Shape | undefined {
    if (!made) return undefined;
    const { members } = info;
    const isBuilder = type.includes("Builder");
    const setters = members.filter(
      ({ kind, name, params, returns }) =>
        kind === "method" && (isBuilder && returns === type ? true : SETS_UP.test(name) && params.length > 0),
    );
    const call = union([
      [2, evenly(preferPublic(setters).map((setter) => this.#call(setter, depth)))],
      [1, this.#additions(info, depth)],
    ]);
    return call ? { k: "variant", type, name: THEN, items: [made, { k: "list", of: call }] } : made;
  }

  #fromBuilder(type: string, info: TypeInfo, depth: number): Shape | undefined {
    const starts = info.members.filter(({ kind, returns }) => kind === "static" && returns !== type);
    const builders = new Set([...starts.map(({ returns }) => returns), `${type}$Builder`]);
    return evenly(
      [...builders].map((builder) => {
        const builderInfo = this.#description.types[builder];
        const end = builderInfo?.members.find(
          ({ kind, name, params, returns }) =>
            kind === "method" && BUILDS.test(name) && params.length === 0 && returns === type,
        );
        if (!builderInfo || !end) return undefined;
        const opened = evenly(
          starts.filter(({ returns }) => returns === builder).map((start) => this.#call(start, depth)),
        );
        const ready = this.#setUp(builder, builderInfo, opened ?? this.#makers(builder, builderInfo, depth), depth);
        return ready && this.#call(end, depth, ready);
      }),
    );
  }

  #lambda(type: string, { params, returns }: Member): Shape | undefined {
    if (returns === "void") return { k: "callback", params: [] };
    const result = this.of(returns, DEEPEST);
    const [first = "", second] = params.map(unboxed);
    const isPlain = ["int", "long", "double", STRING].includes(first);
    const does = (behaviour: "adds" | "subtracts" | "exceeds" | "returns-first", value?: Value): Shape =>
      constant({ t: "callback", does: behaviour, value });
    const keepsType = first === unboxed(returns);
    return union([
      [2, result && { k: "callback", params: [], returns: result }],
      [keepsType ? 2 : 0, does("returns-first")],
      [isPlain && keepsType && second === first ? 2 : 0, does("adds")],
      [isPlain && rawOf(type) === "java.util.Comparator" ? 6 : 0, does("subtracts")],
      [isPlain && unboxed(returns) === "boolean" ? 3 : 0, does("exceeds", float(3))],
    ]);
  }
}

function isAccessor({ kind, name, params }: Member, verb: "get" | "set", field: string): boolean {
  const isNamed = name.toLowerCase() === verb + field.toLowerCase();
  return kind === "method" && isNamed && params.length === (verb === "set" ? 1 : 0);
}

function preferPublic(members: readonly Member[]): readonly Member[] {
  return members.some(({ isPublic }) => isPublic) ? members.filter(({ isPublic }) => isPublic) : members;
}
