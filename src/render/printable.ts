const COLOUR_CODE = /\x1b\[[\d;]{0,40}m/g;
/** Control characters but tab and line feed, and the marks that reorder text on screen. */
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

function spelledOut(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function withoutColour(text: string): string {
  return text.replace(COLOUR_CODE, "");
}

/** Text that cannot drive a terminal: colours are dropped, and other control characters are spelled out. */
export function printable(text: string): string {
  return withoutColour(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, spelledOut);
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " ")).trim();
}

/** A copy of JSON data in which every text is printable. */
export function printableData<T>(value: T): T {
  if (typeof value === "string") return printable(value) as T;
  if (Array.isArray(value)) return value.map(printableData) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [printable(key), printableData(inner)])) as T;
}

/** JSON that reads back as the same data, with the control characters that `JSON.stringify` leaves raw escaped too. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNPRINTABLE, spelledOut);
}
