import type { Token } from "./tokens.ts";

export function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

export function isName(token: Token | undefined): token is Token {
  return token?.kind === "word" || token?.kind === "name";
}

/** Reserved words that no statement ends with. */
const DEMAND_NAME = words(
  "TO COLUMN ADD TABLE FROM ALTER EXISTS CONSTRAINT SCHEMA INDEX VIEW INTO REFERENCES TRUNCATE",
);

/** PostgreSQL lets even `delete` and `begin` be names. */
export function isNamePlace(tokens: readonly Token[], index: number): boolean {
  const [second, previous = ""] = [tokens[index - 2]?.key, tokens[index - 1]?.key];
  if (previous === ".") return true;
  if (previous === "ONLY") return DEMAND_NAME.has(second ?? "");
  if (previous === "DROP") return second !== "COMMIT";
  if (previous === "SEQUENCE") return second === "DROP";
  if (previous === "RENAME") return tokens[index + 1]?.key === "TO";
  return DEMAND_NAME.has(previous);
}

export function depthStep({ key }: Token): number {
  return key === "(" || key === "[" ? 1 : key === ")" || key === "]" ? -1 : 0;
}

/** The index of the first token outside parentheses that passes `test`, or -1. */
export function findOuter(tokens: readonly Token[], test: (key: string, index: number) => boolean): number {
  let depth = 0;
  return tokens.findIndex((token, index) => {
    const found = depth === 0 && test(token.key, index);
    depth += depthStep(token);
    return found;
  });
}

export function hasOuter(tokens: readonly Token[], first: string, second?: string): boolean {
  return findOuter(tokens, (key, index) => key === first && (!second || tokens[index + 1]?.key === second)) >= 0;
}

/** The tokens before the first of `keys` that is outside parentheses. */
export function before(tokens: readonly Token[], ...keys: string[]): readonly Token[] {
  const end = findOuter(tokens, (key) => keys.includes(key));
  return end < 0 ? tokens : tokens.slice(0, end);
}

/** The tokens after the first `key` that is outside parentheses; none if there is no such key. */
export function after(tokens: readonly Token[], key: string): readonly Token[] {
  return tokens.slice(before(tokens, key).length + 1);
}

/** The parts between the separators that are outside parentheses. */
export function split(tokens: readonly Token[], separators: readonly string[] = [","]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (depth === 0 && separators.includes(token.key)) parts.push([]);
    else parts.at(-1)?.push(token);
    depth += depthStep(token);
  }
  return parts.filter((part) => part.length > 0);
}

/** Reads one statement, or a part of one, from left to right. */
export class Cursor {
  readonly tokens: readonly Token[];
  private index = 0;

  constructor(tokens: readonly Token[]) {
    this.tokens = tokens;
  }

  peek(ahead = 0): Token | undefined {
    return this.tokens[this.index + ahead];
  }

  key(ahead = 0): string {
    return this.peek(ahead)?.key ?? "";
  }

  next(): string {
    return this.tokens[this.index++]?.key ?? "";
  }

  /** Passes these keys if they come next, all of them and in this order. */
  take(...keys: string[]): boolean {
    const found = keys.every((key, ahead) => this.key(ahead) === key);
    if (found) this.index += keys.length;
    return found;
  }

  /** Passes any run of these keys, and returns it. */
  skip(keys: ReadonlySet<string>): string[] {
    const passed = [];
    while (keys.has(this.key())) passed.push(this.next());
    return passed;
  }

  /** A name with its qualifiers, joined by dots. Empty if none comes next. SQLite takes a string for a name. */
  name(): string {
    const parts = [];
    while (isName(this.peek()) || this.peek()?.kind === "string") {
      parts.push(this.peek()?.text);
      this.index++;
      if (!this.take(".")) break;
      this.take(".");
    }
    return parts.join(".");
  }

  /** The tokens inside the parentheses that come next. */
  group(): readonly Token[] | undefined {
    if (this.key() !== "(") return undefined;
    const start = this.index;
    let depth = 0;
    do depth += depthStep(this.tokens[this.index++] as Token);
    while (depth > 0 && this.peek());
    return this.tokens.slice(start + 1, this.index - 1);
  }

  rest(): readonly Token[] {
    return this.tokens.slice(this.index);
  }
}

export function nameOf(tokens: readonly Token[]): string {
  return new Cursor(tokens).name();
}

export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(".") + 1);
}
