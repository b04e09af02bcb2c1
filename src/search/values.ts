import {
  type Behaviour,
  childrenOf,
  type Field,
  float,
  mapChildren,
  type Shape,
  str,
  type Value,
} from "../model/value.ts";
import type { Pool } from "./pool.ts";
import type { Random } from "./random.ts";
import { proposeNumber, proposeText, varyNumber, varyText, wholeNumber } from "./scalars.ts";
import { childShape, fits, narrow, UNKNOWN } from "./shapes.ts";

const KEYS = ["a", "b", "c", "name", "id"];
const MAX_ITEMS = 12;

/** Thrown when a shape asks for an object that nothing can make. */
export class Unbuildable extends Error {}

export interface Supply {
  random: Random;
  pool: Pool;
  /** Values that the case holds already. Using them again makes keys meet and arguments relate. */
  nearby: readonly Value[];
  /** A reference to an object of that type, adding the steps that make it. Throws `Unbuildable`. */
  object(type: string): Value;
}

export function proposeValue(shape: Shape, supply: Supply): Value {
  const { random, pool } = supply;
  if ((shape.k === "str" || shape.k === "float" || shape.k === "int" || shape.k === "any") && random.chance(0.25)) {
    const known = supply.nearby.filter((value) => value.t !== "ref" && value.t !== "callback" && fits(shape, value));
    if (known.length > 0) return random.chance(0.6) ? random.pick(known) : varyValue(random.pick(known), shape, supply);
  }
  switch (shape.k) {
    case "any":
      return proposeValue(UNKNOWN, supply);
    case "union":
      return proposeValue(random.weighted(shape.options, (option) => option.weight).shape, supply);
    case "const":
      return shape.value;
    case "bool":
      return { t: "bool", v: random.chance(0.5) };
    case "int":
      return { t: "int", v: wholeNumber(proposeNumber(random, pool), shape, random) };
    case "float":
      return float(proposeNumber(random, pool, shape.special));
    case "str":
      return str(proposeText(random, pool, shape.name));
    case "list":
      return { t: "list", items: proposeItems(shape.of, supply), type: shape.type };
    case "tuple":
      return { t: "list", items: shape.items.map((item) => proposeValue(item, supply)), type: shape.type };
    case "map":
      return { t: "map", entries: proposeEntries(shape, supply), type: shape.type };
    case "record":
      return { t: "record", fields: proposeFields(shape, supply), type: shape.type };
    case "variant":
      return {
        t: "variant",
        type: shape.type,
        name: shape.name,
        items: shape.items.map((item) => proposeValue(item, supply)),
      };
    case "native":
      return { t: "native", type: shape.type, v: random.pick(shape.samples) };
    case "callback":
      return proposeCallback(shape, supply);
    case "object":
      return supply.object(shape.type);
  }
}

/** Lists hold one kind of item, as real ones do, and are often in order. */
function proposeItems(of: Shape, supply: Supply): Value[] {
  const { random } = supply;
  const kind = of.k === "any" ? random.weighted(UNKNOWN.options, (option) => option.weight ** 2).shape : of;
  const items = Array.from({ length: random.pick([0, 1, 1, 2, 2, 3, 3, 4, 5]) }, () => proposeValue(kind, supply));
  const rank = (value: Value): number => (value.t === "float" || value.t === "int" ? Number(value.v) : 0);
  return random.chance(0.5) ? items.sort((a, b) => rank(a) - rank(b)) : items;
}

function proposeEntries(shape: Shape & { k: "map" }, supply: Supply): [Value, Value][] {
  const entries = new Map<string, [Value, Value]>();
  for (const value of proposeItems(shape.value, supply).slice(0, 3)) {
    const plain = fits(shape.key, str("a")) && supply.random.chance(0.7);
    const key = plain ? str(supply.random.pick(KEYS)) : proposeValue(shape.key, supply);
    entries.set(JSON.stringify(key), [key, value]);
  }
  return [...entries.values()];
}

function proposeFields(shape: Shape & { k: "record" }, supply: Supply): Field[] {
  const share = supply.random.pick([0.2, 0.5, 0.9]);
  return shape.fields
    .filter((field) => !field.optional || supply.random.chance(share))
    .map((field) => [field.name, proposeValue(field.shape, supply)]);
}

function proposeCallback(shape: Shape & { k: "callback" }, supply: Supply): Value {
  const { params, returns, async } = shape;
  if (!returns)
    return { t: "callback", does: supply.pool.catches && supply.random.chance(0.2) ? "throws" : "records", async };
  const [first, second] = params;
  const number = float(1);
  const takesNumber = (param: Shape | undefined): boolean => param !== undefined && fits(param, number);
  const combines = takesNumber(first) && takesNumber(second) && fits(returns, number) ? 1 : 0;
  const passes = first !== undefined && (first.k === "any" || returns.k === "any" || first.k === returns.k);
  const plain = (does: Behaviour) => (): Value => ({ t: "callback", does, async });
  const using = (does: Behaviour, of: Shape) => (): Value => ({
    t: "callback",
    does,
    value: proposeValue(of, supply),
    async,
  });
  return supply.random.choose([
    [2, using("returns", returns)],
    [passes ? 3 : 0, plain("returns-first")],
    [combines, plain("adds")],
    [combines, plain("subtracts")],
    [takesNumber(first) && fits(returns, { t: "bool", v: true }) ? 2 : 0, using("exceeds", { k: "float" })],
    [supply.pool.catches ? 1.5 : 0, plain("throws")],
  ]);
}

/** A small change to a value that keeps to its shape. */
export function varyValue(value: Value, declared: Shape, supply: Supply): Value {
  const { random, pool } = supply;
  const shape = narrow(declared, value);
  if (shape.k === "const" || random.chance(0.15)) return proposeValue(declared, supply);
  if (value.t === "str") return str(random.chance(0.25) ? proposeText(random, pool) : varyText(value.v, random, pool));
  if (value.t === "float" && random.chance(0.6)) return float(varyNumber(Number(value.v), random));
  if (value.t === "int" && shape.k === "int" && random.chance(0.6)) {
    return { t: "int", v: wholeNumber(varyNumber(Number(value.v), random), shape) };
  }
  if (value.t === "list" && shape.k === "list" && random.chance(0.5)) return varyList(value, shape.of, supply);
  if (value.t === "record" && shape.k === "record" && random.chance(0.4)) return toggleField(value, shape, supply);
  const children = childrenOf(value);
  if (children.length === 0) return proposeValue(shape, supply);
  const chosen = random.below(children.length);
  return mapChildren(value, (child, index) => {
    if (index !== chosen) return child;
    const inner = childShape(shape, value, index);
    return varyValue(child, shape.k === "list" && inner.k === "any" ? narrow(inner, child) : inner, supply);
  });
}

function varyList(list: Value & { t: "list" }, of: Shape, supply: Supply): Value {
  const { random } = supply;
  const { items } = list;
  const at = random.below(items.length + 1);
  const kind = of.k === "any" && items[0] ? narrow(of, items[0]) : of;
  const grows = items.length < MAX_ITEMS ? 1 : 0;
  const varied = random.choose<Value[]>([
    [3 * grows, () => items.toSpliced(at, 0, proposeValue(kind, supply))],
    [items.length > 0 ? grows : 0, () => items.toSpliced(at, 0, random.pick(items))],
    [2, () => items.toSpliced(random.below(items.length), 1)],
    [0.5, () => items.toReversed()],
  ]);
  return { ...list, items: varied };
}

function toggleField(record: Value & { t: "record" }, shape: Shape & { k: "record" }, supply: Supply): Value {
  const optional = shape.fields.filter((field) => field.optional);
  if (optional.length === 0) return record;
  const toggled = supply.random.pick(optional);
  const present = new Map(record.fields);
  if (!present.delete(toggled.name)) present.set(toggled.name, proposeValue(toggled.shape, supply));
  const fields = shape.fields.flatMap(({ name }): Field[] => {
    const value = present.get(name);
    return value ? [[name, value]] : [];
  });
  return { ...record, fields };
}
