import { HOLE } from "../change.ts";
import { before, Cursor, split } from "./cursor.ts";
import type { Token } from "./tokens.ts";

const MAX_TEXTS = 32;
const MAX_LENGTH = 1_000_000;
const MAX_DEPTH = 20;

/** Works out the SQL that a script builds as text. An expression has several values where branches differ. */
export class Variables {
  private readonly values = new Map<string, { texts: string[]; wasRun: boolean }>();

  /** Either branch of a condition may have run, so a variable keeps its earlier values until they have been run. */
  assign(name: string, expression: readonly Token[]): void {
    const earlier = this.values.get(name);
    const texts = [...(earlier && !earlier.wasRun ? earlier.texts : []), ...this.evaluate(expression, 0)];
    this.values.set(name, { texts: bounded(texts), wasRun: false });
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** The texts that running `expression` may run. */
  run(expression: readonly Token[]): string[] {
    const variable = this.values.get(expression[0]?.key ?? "");
    if (variable) variable.wasRun = true;
    return this.evaluate(expression, 0);
  }

  private evaluate(tokens: readonly Token[], depth: number): string[] {
    if (tokens.length === 0 || depth > MAX_DEPTH) return [HOLE];
    if (tokens[0]?.key === "SELECT") return this.evaluate(before(tokens.slice(1), "INTO", "FROM", "WHERE"), depth + 1);
    return this.joined(split(tokens, ["||", "+"]), depth);
  }

  private joined(parts: readonly Token[][], depth: number): string[] {
    let texts = [""];
    for (const part of parts) {
      const ends = this.operand(part, depth + 1);
      texts = bounded(texts.flatMap((start) => ends.map((end) => start + end)));
    }
    return texts;
  }

  private operand(tokens: readonly Token[], depth: number): string[] {
    if (tokens.every(({ kind }) => kind === "string" || kind === "name"))
      return [tokens.map(({ text }) => text).join("")];
    if (tokens.length === 1) return this.values.get(tokens[0]?.key ?? "")?.texts ?? [HOLE];
    const cursor = new Cursor(tokens);
    const name = cursor.key() === "(" ? "" : cursor.next();
    const inner = cursor.group();
    if (!inner || cursor.peek() || depth > MAX_DEPTH) return [HOLE];
    if (name === "") return this.evaluate(inner, depth);
    const [first = [], ...others] = split(inner);
    if (name === "CONCAT") return this.joined([first, ...others], depth);
    if (name === "IF" || name === "IIF") return bounded(others.flatMap((branch) => this.evaluate(branch, depth)));
    if (name === "FORMAT") return this.evaluate(first, depth).map((text) => text.replace(/%(?:\d\$)?[sIL]/g, HOLE));
    return name === "CHAR" || name === "CHR" || name === "NCHAR"
      ? [/^(?:9|10|13)$/.test(first[0]?.key ?? "") ? "\n" : HOLE]
      : [HOLE];
  }
}

function bounded(texts: readonly string[]): string[] {
  const distinct = [...new Set(texts)].map((text) => (text.length > MAX_LENGTH ? HOLE : text));
  return distinct.length > MAX_TEXTS ? [...distinct.slice(0, MAX_TEXTS - 1), HOLE] : distinct;
}
