import type { Fact } from "../../../model/case.ts";
import { float, str, type Value } from "../../../model/value.ts";
import { dataFields, isObject, isPlainObject, literalOf } from "./encode.ts";
import { watched } from "./state.ts";

export type Sighting = Pick<Fact, "path" | "view" | "value" | "approximate" | "weak">;

const MOST_SIGHTINGS = 24;
const MOST_ITEMS = 4;
const DEEPEST = 3;

/** Names that the source declares private or protected. Reading one would not pass a type check. */
export const hiddenFields = new Set<string>();

/** What a test can assert about a value: that it equals a literal, or else what its public parts equal. */
export function describe(value: unknown, path: (string | number)[] = []): Sighting[] {
  const literal = literalOf(value);
  if (literal) return [{ path, value: literal, approximate: isComputed(value) || undefined }];
  if (typeof value === "string") return [{ path: [...path, "length"], value: float(value.length) }];
  if (!isObject(value) || typeof value === "function" || path.length >= DEEPEST) return [];
  const sightings =
    value instanceof Error ? [{ path: [...path, "message"], value: str(value.message) }] : views(value, path);
  const fields = dataFields(value).filter(
    ([name]) => !isPrivate(name, value) && !(Array.isArray(value) && /^\d+$/.test(name)),
  );
  // Filled fields say more than empty ones and flags.
  const parts = fields.flatMap(([name, field]) => describe(field, [...path, name]));
  sightings.push(...parts.filter(isFilled), ...parts.filter((part) => !isFilled(part)));
  return sightings.slice(0, MOST_SIGHTINGS);
}

function views(value: object, path: (string | number)[]): Sighting[] {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as unknown[];
    const items = list.length <= 100 && literalOf(Array.from(list));
    if (items) return [{ path, view: "items", value: items }];
    const some = Array.from({ length: Math.min(MOST_ITEMS, list.length) }, (_, index) =>
      describe(list[index], [...path, index]),
    );
    return [{ path: [...path, "length"], value: float(list.length) }, ...some.flat()];
  }
  if (value instanceof Map || value instanceof Set) return [{ path: [...path, "size"], value: float(value.size) }];
  const text = ownText(value);
  return text ? [{ path, view: "text", value: text }] : [];
}

/** `String(value)`, where its class says what that is. */
function ownText(value: object): Value | undefined {
  if (value.toString === Object.prototype.toString || value instanceof Date) return undefined;
  try {
    return literalOf(watched(() => String(value)));
  } catch {
    return undefined;
  }
}

function isPrivate(name: string, owner: object): boolean {
  return name.startsWith("_") || name.endsWith("_") || (hiddenFields.has(name) && !isPlainObject(owner));
}

function isFilled({ value }: Sighting): boolean {
  if (value.t === "list") return value.items.length > 0;
  if (value.t === "map") return value.entries.length > 0;
  if (value.t === "record") return value.fields.length > 0;
  return value.t !== "unit" && value.t !== "null" && value.t !== "bool";
}

/** A float whose last digits are rounding, and large enough for a fixed tolerance to mean something. */
function isComputed(value: unknown): boolean {
  if (typeof value !== "number" || Math.abs(value) < 1e-4 || Math.abs(value) > 1e6) return false;
  return Number.isFinite(value) && Number(value.toPrecision(12)) !== value;
}
