import { type Kind, LIKELY, SURE } from "./guess.ts";

const words = (text: string): string[] => text.split(" ");
const MEMBERS: readonly [names: string[], votes: [Kind, number][]][] = [
  [
    words(
      "charAt charCodeAt codePointAt startsWith endsWith match matchAll normalize padStart padEnd repeat replace replaceAll search split substring substr toLowerCase toUpperCase trim trimStart trimEnd localeCompare",
    ),
    [["string", SURE]],
  ],
  [
    words(
      "map filter reduce reduceRight some every find findIndex findLast flat flatMap join push pop shift unshift splice sort toSorted reverse fill forEach",
    ),
    [["list", SURE]],
  ],
  [
    words("length slice indexOf lastIndexOf includes concat at"),
    [
      ["list", LIKELY],
      ["string", LIKELY],
    ],
  ],
  [words("toFixed toPrecision toExponential"), [["number", SURE]]],
  [words("call apply bind"), [["callback", SURE]]],
  [words("hasOwnProperty"), [["dict", SURE]]],
  [
    words("has"),
    [
      ["Set", LIKELY],
      ["Map", LIKELY],
    ],
  ],
  [words("toString valueOf constructor prototype toLocaleString __proto__"), []],
];

/** What a use of one of the built-in types' members says of its owner. Undefined for any other name. */
export function votesFor(member: string): [Kind, number][] | undefined {
  return MEMBERS.find(([names]) => names.includes(member))?.[1];
}

/** The built-in class that has a method of this name. */
export function classWith(method: string): string | undefined {
  if (/^([gs]et(UTC)?(FullYear|Month|Date|Day|Hours|Minutes|Seconds|Milliseconds)|getTime|toISOString)$/.test(method))
    return "Date";
  return method === "test" || method === "exec" ? "RegExp" : undefined;
}

/** Methods whose result holds the same items as their owner. */
export const KEEPS_ITEMS = words("slice filter concat sort toSorted reverse");
/** Methods whose result is one of their owner's items. */
export const GIVES_ITEM = words("pop shift at find findLast");

/** What a built-in function's argument is, where its declared type is too wide to say. */
export function kindTakenBy(callee: string, index: number): Kind | undefined {
  if (callee === "Object.assign") return "dict";
  if (index > 0) return undefined;
  if (/^(Array\.isArray|\w*Array\.from|Set)$/.test(callee)) return "list";
  if (/^Object\.(keys|values|entries|hasOwn)$/.test(callee)) return "dict";
  return /^Number\.is/.test(callee) ? "number" : undefined;
}

export const TAKES_ANYTHING = /^(String|Boolean|JSON\.stringify|console\.\w+|\w*Error)$/;
