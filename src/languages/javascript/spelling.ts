/** Facts on which the probe, which builds values, and the printer, which spells them, must agree. */

import type { Value } from "../../model/value.ts";

export const TYPED_ARRAYS = [
  "Int8",
  "Uint8",
  "Uint8Clamped",
  "Int16",
  "Uint16",
  "Int32",
  "Uint32",
  "Float32",
  "Float64",
].map((element) => `${element}Array`);
export const CALLBACK_ERROR = "callback failed";
/** How many items of an endless sequence a test looks at. */
export const FIRST_ITEMS = 4;

export function stubError(name: string): string {
  return `${name} failed`;
}

export function fieldAt(value: Value | undefined, path: readonly string[]): Value | undefined {
  return path.reduce(
    (outer, name) => (outer?.t === "record" ? outer.fields.find(([key]) => key === name)?.[1] : undefined),
    value,
  );
}
