// What the dialects of most languages have in common.
import { type Data, type Known, UNKNOWN } from "./dialect.ts";
import { enclosing, type Node, walk } from "./outline.ts";

export type Valuer = (node: Node | undefined) => Known;

/** Division and remainder are left out: each language rounds them in its own way. */
export const NUMERIC: Readonly<Record<string, (a: number, b: number) => Data>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const MAX_TEXT = 10_000;

/** Unknown where a text has grown too long to follow, or a number too large to be exact. */
export function manageable(value: Known): Known {
  if (typeof value === "string") return value.length > MAX_TEXT ? UNKNOWN : value;
  return typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER) ? UNKNOWN : value;
}

/** The values of all the nodes, or none where one is unknown. */
export function valuesOf(nodes: readonly Node[], part: Valuer): Data[] | typeof UNKNOWN {
  const values = nodes.map((node) => part(node));
  return values.includes(UNKNOWN) ? UNKNOWN : (values as Data[]);
}

/** The value of `&&` or `||`: the operand that settles it. */
export function shortCircuit({ operator, parts }: Node, part: Valuer, isTrue: (value: Data) => boolean): Known {
  const left = part(parts.left);
  if (left === UNKNOWN) return UNKNOWN;
  return isTrue(left) === (operator === "||") ? left : part(parts.right);
}

export function sameData(a: Data, b: Data): boolean {
  return a === b || (typeof a === "object" && typeof b === "object" && JSON.stringify(a) === JSON.stringify(b));
}

/** A quoted text's content with the escapes of C read. Unknown where it has one that JSON lacks. */
export function unescaped(content: string): Known {
  const asJson = content.replace(/\\.|["\n\r\t]/gs, (piece) =>
    piece === "\\'" ? "'" : piece.length === 1 ? JSON.stringify(piece).slice(1, -1) : piece,
  );
  try {
    return JSON.parse(`"${asJson}"`);
  } catch {
    return UNKNOWN;
  }
}

/** The places in a function that spell the same expression. */
export function usesLike(use: Node): Node[] {
  return [...walk(enclosing(use, "function") ?? use)].filter(({ text }) => text === use.text);
}
