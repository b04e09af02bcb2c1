export type Field = [name: string, value: Value];

/** What a function passed as an argument does. Each behaviour is one that every printer can spell in a line. */
export type Behaviour = "records" | "returns" | "returns-first" | "adds" | "subtracts" | "exceeds" | "throws";

/**
 * Data as tagged JSON. Numbers are text, so that 64-bit integers, NaN and -0 survive.
 * `type` is the language's own name for a container or class; absent means its usual list, map or record.
 */
export type Value =
  | { t: "unit" }
  | { t: "null" }
  | { t: "bool"; v: boolean }
  | { t: "int"; v: string }
  | { t: "float"; v: string }
  | { t: "str"; v: string }
  | { t: "list"; items: Value[]; type?: string }
  | { t: "map"; entries: [Value, Value][]; type?: string }
  | { t: "record"; fields: Field[]; type?: string }
  /** An enum's member, with its payload where it has one. */
  | { t: "variant"; type: string; name: string; items: Value[] }
  /** A library type that is made from one text: a date, a regex, a URL. */
  | { t: "native"; type: string; v: string }
  | { t: "callback"; does: Behaviour; value?: Value; async?: boolean }
  /** The result of an earlier step. */
  | { t: "ref"; step: number }
  /** Seen, but known by its type alone. */
  | { t: "opaque"; type: string };

export interface FieldShape {
  name: string;
  shape: Shape;
  optional: boolean;
}

/** The values that a parameter takes. */
export type Shape =
  | { k: "any" }
  /** An `odd` one is of the wrong kind on purpose, to reach a check. */
  | { k: "const"; value: Value; odd?: boolean }
  | { k: "bool" }
  | { k: "int"; min?: string; max?: string }
  /** `special` admits NaN and the infinities. */
  | { k: "float"; special?: boolean }
  | { k: "str"; name?: string }
  | { k: "list"; of: Shape; type?: string }
  | { k: "tuple"; items: Shape[]; type?: string }
  | { k: "map"; key: Shape; value: Shape; type?: string }
  | { k: "record"; fields: FieldShape[]; type?: string }
  | { k: "variant"; type: string; name: string; items: Shape[] }
  | { k: "native"; type: string; samples: string[] }
  /** Without `returns`, its result is unused and its calls are what matters. */
  | { k: "callback"; params: Shape[]; returns?: Shape; async?: boolean }
  /** Made by calls: a constructor or a factory. */
  | { k: "object"; type: string }
  | { k: "union"; options: { shape: Shape; weight: number }[] };

export const UNIT: Value = { t: "unit" };

export function str(v: string): Value {
  return { t: "str", v };
}

export function float(number: number): Value {
  return { t: "float", v: Object.is(number, -0) ? "-0" : String(number) };
}

export function sameValue(a: Value, b: Value): boolean {
  if (a.t !== b.t || ("v" in a && "v" in b && a.v !== b.v)) return false;
  return JSON.stringify(a) === JSON.stringify(b);
}

export function childrenOf(value: Value): Value[] {
  switch (value.t) {
    case "list":
    case "variant":
      return value.items;
    case "map":
      return value.entries.flat();
    case "record":
      return value.fields.map(([, inner]) => inner);
    case "callback":
      return value.value ? [value.value] : [];
    default:
      return [];
  }
}

/** The same container with other children, in the order of `childrenOf`. */
export function mapChildren(value: Value, change: (child: Value, index: number) => Value): Value {
  switch (value.t) {
    case "list":
    case "variant":
      return { ...value, items: value.items.map(change) };
    case "map":
      return { ...value, entries: value.entries.map(([k, v], i) => [change(k, 2 * i), change(v, 2 * i + 1)]) };
    case "record":
      return { ...value, fields: value.fields.map(([name, inner], i) => [name, change(inner, i)]) };
    case "callback":
      return value.value ? { ...value, value: change(value.value, 0) } : value;
    default:
      return value;
  }
}

/** The value and all that it holds, outermost first. */
export function partsOf(value: Value): Value[] {
  return [value, ...childrenOf(value).flatMap(partsOf)];
}
