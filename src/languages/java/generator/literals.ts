import { BOXES, unboxed } from "./types.ts";

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };
const LIMITS: Readonly<Record<string, string>> = {
  "int 2147483647": "MAX_VALUE",
  "int -2147483648": "MIN_VALUE",
  "long 9223372036854775807": "MAX_VALUE",
  "long -9223372036854775808": "MIN_VALUE",
};
const SPECIAL: Readonly<Record<string, string>> = {
  NaN: "NaN",
  Infinity: "POSITIVE_INFINITY",
  "-Infinity": "NEGATIVE_INFINITY",
};

/** In ASCII, so that the build's encoding has no say. */
export function quote(text: string, mark = '"'): string {
  const escaped = text.replace(/[^ -~]|["'\\]/g, (one) => {
    if (one === '"' || one === "'") return one === mark ? `\\${one}` : one;
    return ESCAPES[one] ?? `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
  return mark + escaped + mark;
}

/** A number of exactly that type, so that it picks its overload. `isItem` is for an array, which needs no casts. */
export function numberOf(text: string, type: string, isItem = false): string {
  const plain = unboxed(type);
  const name = LIMITS[`${plain} ${text}`] ?? SPECIAL[text];
  if (name) return `${BOXES[plain]}.${name}`;
  const fraction = /[.e]/i.test(text) ? text : `${text}.0`;
  if (plain === "double") return fraction;
  if (plain === "float") return `${fraction}f`;
  if (plain === "long") return `${text}L`;
  return plain === "int" || isItem ? text : `(${plain}) ${text}`;
}
