import { clip } from "../../model/text.ts";

/** A printed value, read back: the text of a plain value, or a structure's entries. */
type Shape = string | { isList: boolean; entries: Map<string, Shape> };

export interface Difference {
  /** Keys from the outside in; `[2]` for a list's. Empty where the values differ as a whole. */
  path: string[];
  expected: string;
  received: string;
}

const MAX_CHARACTERS = 200_000;
const MAX_DEPTH = 100;
const TOKEN = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|=>|[[\]{},:]|[^\s[\]{},:"']+/gs;

/** Where two printed values first differ, as runners print them: JSON and its looser kin. Undefined where they agree. */
export function firstDifference(expected: string, received: string): Difference | undefined {
  return compare(read(expected), read(received), []);
}

export function pathText(path: readonly string[]): string {
  return path
    .map((key) => (/^\[\d+\]$/.test(key) ? key : /^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? `.${key}` : `["${key}"]`))
    .join("")
    .replace(/^\./, "");
}

function compare(expected: Shape | undefined, received: Shape | undefined, path: string[]): Difference | undefined {
  if (typeof expected === "object" && typeof received === "object" && expected.isList === received.isList) {
    for (const key of new Set([...expected.entries.keys(), ...received.entries.keys()])) {
      const found = compare(expected.entries.get(key), received.entries.get(key), [...path, key]);
      if (found) return found;
    }
    return undefined;
  }
  return expected === received ? undefined : { path, expected: show(expected), received: show(received) };
}

function show(shape: Shape | undefined): string {
  if (typeof shape !== "object") return shape ?? "nothing";
  const entries = [...shape.entries].map(([key, inner]) => (shape.isList ? show(inner) : `${key}: ${show(inner)}`));
  return clip(shape.isList ? `[${entries.join(", ")}]` : `{${entries.join(", ")}}`, 200);
}

function read(text: string): Shape {
  const tokens = text.slice(0, MAX_CHARACTERS).match(TOKEN) ?? [];
  let at = 0;
  const value = (depth: number): Shape => {
    const words: string[] = [];
    for (let token = tokens[at]; token !== undefined && !/^(?:[\]},:]|=>)$/.test(token); token = tokens[at]) {
      at++;
      // Words before a bracket name its type, as in `Object {`.
      if ((token === "{" || token === "[") && depth < MAX_DEPTH) return structure(token === "[", depth + 1);
      words.push(token.replace(/^'(.*)'$/s, '"$1"'));
    }
    return words.join(" ");
  };
  const structure = (isList: boolean, depth: number): Shape => {
    const entries = new Map<string, Shape>();
    while (at < tokens.length && tokens[at] !== "]" && tokens[at] !== "}") {
      const first = value(depth);
      if (tokens[at] === ":" || tokens[at] === "=>") {
        at++;
        entries.set(show(first).replace(/^"(.*)"$/s, "$1"), value(depth));
      } else if (first !== "") entries.set(`[${entries.size}]`, first);
      if (tokens[at] === ",") at++;
    }
    at++;
    return { isList, entries };
  };
  const shape = value(0);
  return at < tokens.length ? text.trim() : shape;
}
