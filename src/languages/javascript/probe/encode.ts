import { type Field, float, str, UNIT, type Value } from "../../../model/value.ts";
import { TYPED_ARRAYS } from "../spelling.ts";

/** The most that one assertion spells out. */
const MOST_PARTS = 80;
const LONGEST_TEXT = 400;
const DEEPEST = 6;

export const dates = { local: false };

export function isObject(value: unknown): value is object {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

export function isPlainObject(value: object): boolean {
  return Object.getPrototypeOf(value) === Object.prototype;
}

export function typeName(value: object): string {
  return typeof value === "function" ? "Function" : String(Object.getPrototypeOf(value)?.constructor?.name ?? "Object");
}

/** Own data properties, which can be read without running any code. */
export function dataFields(value: object): [string, unknown][] {
  return Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([name, property]): [string, unknown][] =>
    property.enumerable && "value" in property ? [[name, property.value]] : [],
  );
}

/** The value as a literal that a strict deep comparison would find equal to it, or undefined where there is none. */
export function literalOf(root: unknown, deepest = DEEPEST): Value | undefined {
  let left = MOST_PARTS;
  const all = (items: Iterable<unknown>, depth: number): Value[] | undefined => {
    const values: Value[] = [];
    for (const item of items) {
      const value = encode(item, depth + 1);
      if (!value) return undefined;
      values.push(value);
    }
    return values;
  };
  const encode = (value: unknown, depth: number): Value | undefined => {
    if (left-- <= 0 || depth > deepest || typeof value === "function") return undefined;
    if (!isObject(value)) return primitive(value);
    const type = typeName(value);
    if (Object.getOwnPropertySymbols(value).length > 0 && type !== "URL") return undefined;
    if (isPlainObject(value)) {
      const fields = dataFields(value);
      const values =
        fields.length === Object.keys(value).length &&
        all(
          fields.map(([, field]) => field),
          depth,
        );
      return values
        ? { t: "record", fields: fields.map(([name], index) => [name, values[index]] as Field) }
        : undefined;
    }
    if (Object.getPrototypeOf(value) !== Reflect.get(globalThis, type)?.prototype) return undefined;
    if (value instanceof Date)
      return Number.isNaN(value.getTime()) ? undefined : { t: "native", type, v: dateText(value) };
    if (value instanceof RegExp) return { t: "native", type, v: String(value) };
    if (value instanceof Map) {
      const [keys, values] = [all(value.keys(), depth), all(value.values(), depth)];
      return keys && values && { t: "map", entries: keys.map((key, index) => [key, values[index] as Value]), type };
    }
    if (!(value instanceof Set || isBareList(value, type))) return undefined;
    const items = all(value as Iterable<unknown>, depth);
    return items && (type === "Array" ? { t: "list", items } : { t: "list", items, type });
  };
  return encode(root, 0);
}

/** A list with no holes and no properties besides its items. */
function isBareList(value: object, type: string): boolean {
  if (type !== "Array" && type !== "Buffer" && !TYPED_ARRAYS.includes(type)) return false;
  const { length } = value as unknown[];
  return (
    length <= MOST_PARTS &&
    Object.keys(value).length === length &&
    Object.keys(value).every((key, index) => key === String(index))
  );
}

function primitive(value: unknown): Value | undefined {
  switch (typeof value) {
    case "undefined":
      return UNIT;
    case "boolean":
      return { t: "bool", v: value };
    case "number":
      return float(value);
    case "bigint":
      return String(value).length <= LONGEST_TEXT ? { t: "int", v: String(value) } : undefined;
    case "string":
      return value.length <= LONGEST_TEXT ? str(value) : undefined;
    default:
      return value === null ? { t: "null" } : undefined;
  }
}

function dateText(date: Date): string {
  const shown = dates.local ? new Date(date.getTime() - date.getTimezoneOffset() * 60_000) : date;
  return shown.toISOString().replace(/(\.000)?Z$/, dates.local ? "" : "Z");
}
