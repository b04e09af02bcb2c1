import { clip } from "../../model/text.ts";

/** A printed value, read back: the text of a plain value, or a structure's entries. */
type Shape = string | Structure;
interface Structure {
  /** Its type's or its variant's. */
  name: string;
  bracket: string;
  entries: Map<string, Shape>;
}

export interface Difference {
  /** Keys from the outside in; `[2]` for a list's. Empty where the values differ as a whole. */
  path: string[];
  expected: string;
  received: string;
}

const MAX_CHARACTERS = 200_000;
const MAX_DEPTH = 100;
const TEXT = String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?`;
/** Names that hold brackets: `Map(2) {`, `[]shop.Line{` and `map[string]int{`. */
const TYPE = String.raw`\w{1,50}\(\d{1,9}\)(?= [{[])|(?:\[\d{0,9}\]|map\[[\w.]{1,100}\]){1,9}(?:interface \{\}|[\w.*]{1,100})(?=[{(])`;
const TOKEN = new RegExp(String.raw`${TEXT}|${TYPE}|=>|[[\]{}(),:=]|[^\s[\]{}(),:="']+`, "gs");
const CLOSERS: Readonly<Record<string, string>> = { "{": "}", "[": "]", "(": ")" };
const isOpener = (token = ""): boolean => /^[{[(]$/.test(token);
const isCloser = (token = ""): boolean => /^[}\])]$/.test(token);
const isArrow = (token = ""): boolean => /^(?::|=>?)$/.test(token);

/**
 * Where two printed values first differ, as runners print them: JSON and its looser kin, records and tuples.
 * `isSpaced` says that a space may part items. Undefined where they agree.
 */
export function firstDifference(expected: string, received: string, isSpaced = false): Difference | undefined {
  const texts = [expected, received];
  const tokens = texts.map((text) => text.slice(0, MAX_CHARACTERS).match(TOKEN) ?? []);
  const bySpaces = isSpaced && !tokens.some((all) => all.some((token) => token === ","));
  const [left, right] = tokens.map((all, at) => new Reader(all, bySpaces).whole() ?? texts[at]?.trim());
  return compare(left, right, []);
}

export function pathText(path: readonly string[]): string {
  return path
    .map((key) => (/^\[\d+\]$/.test(key) ? key : /^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? `.${key}` : `["${key}"]`))
    .join("")
    .replace(/^\./, "");
}

/** Some printers name plain objects and lists, or give a size, and some do not. */
function isAlike(a: Structure, b: Structure): boolean {
  const [first, second] = [a, b].map(({ name }) => name.replace(/^(?:Object|Array)$|\(\d+\)$/, ""));
  return a.bracket === b.bracket && (first === second || !first || !second);
}

function compare(expected: Shape | undefined, received: Shape | undefined, path: string[]): Difference | undefined {
  if (typeof expected === "object" && typeof received === "object" && isAlike(expected, received)) {
    const keys = new Set([...expected.entries.keys(), ...received.entries.keys()]);
    // What only wraps a value, as `Some(1)` does, is no step on the way to it.
    const wraps = expected.bracket === "(" && expected.name !== "" && keys.size === 1 && keys.has("[0]");
    for (const key of keys) {
      const found = compare(expected.entries.get(key), received.entries.get(key), wraps ? path : [...path, key]);
      if (found) return found;
    }
    return undefined;
  }
  return expected === received ? undefined : { path, expected: show(expected), received: show(received) };
}

function show(shape: Shape | undefined): string {
  if (typeof shape !== "object") return shape ?? "nothing";
  const entries = [...shape.entries].map(([key, inner]) =>
    key.startsWith("[") ? show(inner) : `${key}: ${show(inner)}`,
  );
  const name = shape.name.replace(/^(?:Object|Array)$/, "");
  return clip(`${name}${shape.bracket}${entries.join(", ")}${CLOSERS[shape.bracket]}`, 200);
}

class Reader {
  private readonly tokens: readonly string[];
  private readonly bySpaces: boolean;
  private at = 0;

  constructor(tokens: readonly string[], bySpaces: boolean) {
    this.tokens = tokens;
    this.bySpaces = bySpaces;
  }

  /** Undefined where the text is more than one value. */
  whole(): Shape | undefined {
    const shape = this.value(0, false);
    return this.at < this.tokens.length ? undefined : shape;
  }

  private peek(ahead = 0): string | undefined {
    return this.tokens[this.at + ahead];
  }

  /** Where spaces part items, a key's value runs to the next key, and any other is one word. */
  private value(depth: number, hasKey: boolean): Shape {
    const words: string[] = [];
    for (let token = this.peek(); token !== undefined; token = this.peek()) {
      if (token === "," || isCloser(token) || (isArrow(token) && !(hasKey && words.length > 0))) break;
      if (this.bySpaces && depth > 0 && words.length > 0) {
        const isNamed = isOpener(token) && /^(?:map|&)$/.test(words.join());
        if (!isNamed && (!hasKey || isOpener(token) || isArrow(this.peek(1)))) break;
      }
      this.at++;
      // A word before a bracket names its type, as in `Object {`. Several before a parenthesis are prose.
      if (isOpener(token) && depth < MAX_DEPTH && (token !== "(" || words.length < 2)) {
        return this.structure(words.join(" "), token, depth + 1);
      }
      const isProse = token === "(" && depth < MAX_DEPTH;
      const word = isProse ? show(this.structure("", token, depth + 1)) : token.replace(/^'(.*)'$/s, '"$1"');
      // A time or an address holds colons.
      words.push(isArrow(token) || isArrow(this.peek(-2)) ? (words.pop() ?? "") + word : word);
    }
    return words.join(" ");
  }

  private structure(name: string, bracket: string, depth: number): Shape {
    const entries = new Map<string, Shape>();
    while (this.peek() !== undefined && !isCloser(this.peek())) {
      const first = this.value(depth, false);
      if (isArrow(this.peek())) {
        this.at++;
        entries.set(show(first).replace(/^"(.*)"$/s, "$1"), this.value(depth, true));
      } else if (first !== "") entries.set(`[${entries.size}]`, first);
      if (this.peek() === ",") this.at++;
    }
    this.at++;
    return { name, bracket, entries };
  }
}
